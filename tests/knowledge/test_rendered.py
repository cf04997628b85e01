from katanapy.knowledge import pages, secrets
from katanapy.knowledge.rendered import merge_rendered
from katanapy.knowledge.results import PAGE, SECRETS, TECHNOLOGIES, PageKind, Secret
from tests.knowledge.samples import CONTACT_FORM, LOGIN_FORM, inspect, made_up_secrets, page

SHELL = page("Acme", "<script>start()</script>")


def merged(inspector, *bodies, **details):
    analysis = inspect(inspector, bodies[0], **details)
    for body in bodies[1:]:
        merge_rendered(analysis, inspect(inspector, body))
    return analysis


def test_the_first_view_gives_the_type_and_every_view_its_forms():
    views = page("Log in", LOGIN_FORM), page("Contact us", CONTACT_FORM + LOGIN_FORM)
    kind = merged(pages.inspector(None), SHELL, *views).extra(PAGE, PageKind)
    assert kind.type == "login"
    assert [form.type for form in kind.forms] == ["login", "contact/comment"]


def test_an_error_stays_one_whatever_it_draws():
    analysis = merged(pages.inspector(None), SHELL, page("Log in", LOGIN_FORM), status=404)
    assert analysis.extra(PAGE, PageKind).type == "error"


def test_each_secret_is_listed_once():
    first, second = (made_up_secrets()[rule][0] for rule in ("github-pat", "gitlab-pat"))
    analysis = merged(secrets.inspector(None), first, f"\n{second}\n{first}")
    found = analysis.extra(SECRETS, list[Secret])
    assert [(each.rule, each.line) for each in found] == [("github-pat", 1), ("gitlab-pat", 2)]


def test_a_version_replaces_the_bare_name():
    def listing(page):
        page.analysis.put_extra(TECHNOLOGIES, page.document.body.decode().split())

    analysis = merged(listing, "Nginx jQuery", "jQuery:3.7.1")
    assert analysis.extra(TECHNOLOGIES, list[str]) == ["Nginx", "jQuery:3.7.1"]
