import secrets

from tests.login.app import posted
from tests.support.server import Reply, links, redirect

FORM = """<form method=post action=/save><input type=hidden name=token value=t0k3n>
    <textarea name=text></textarea><select name=size><option>S<option selected>M</select>
    <button name=do value=draft>Draft</button><button name=do value=send>Send</button></form>"""
BODIES = [f"token=t0k3n&text=katana&size=M&do={button}" for button in ("draft", "send")]


def posts(site):
    return [request for request in site.received if request.method == "POST"]


def check_form_is_recorded_and_sent_only_when_asked(serve, crawl, **mode):
    site = serve({"/": FORM, "/save": "saved"})
    result = crawl(site, **mode)
    records = [record for record in result.records if record["request"]["method"] == "POST"]
    assert sorted(record["request"]["body"] for record in records) == BODIES
    assert {record["reason"] for record in records} == {"write"}
    assert site.paths == ["/"]
    crawl(site, automatic_form_fill=True, **mode)
    assert sorted(request.body.decode() for request in posts(site)) == BODIES
    assert {request.headers["Origin"] for request in posts(site)} == {site.url}


def test_form_is_recorded_and_sent_only_when_asked(serve, crawl):
    check_form_is_recorded_and_sent_only_when_asked(serve, crawl)


def test_token_is_fresh_although_every_page_voids_it(serve, crawl):
    valid, accepted = [], []

    def page(request):
        valid[:] = [token := secrets.token_hex(8)]
        form = FORM.replace("t0k3n", token).replace("/save", f"/save?from={request.path}")
        return form + links(*(f"/{n}" for n in range(6)))

    def save(request):
        accepted.append(posted(request)["token"] in valid)
        valid.clear()
        return "saved"

    crawl(serve({"*": page, "/save": save}), automatic_form_fill=True, known_files="none")
    assert accepted == [True] * 14


def step(number):
    return f"<form method=post><input type=hidden name=step value={number}><input name=a></form>"


def test_wizard_that_answers_with_its_next_step(serve, crawl):
    def wizard(request):
        done = int(posted(request).get("step", 0))
        return step(done + 1) if done < 5 else links("/end")

    site = serve({"/": wizard})
    crawl(site, automatic_form_fill=True)
    assert "/end" in site.paths


def test_wizard_that_redirects_to_itself(serve, crawl):
    def wizard(request):
        if request.method == "POST":
            return redirect("/", 303)
        done = len(posts(site))
        return step(done + 1) if done < 2 else links("/end")

    site = serve({"/": wizard})
    crawl(site, automatic_form_fill=True)
    assert "/end" in site.paths


def test_post_is_never_repeated(serve, crawl):
    page = "<form method=post action=/drops></form><form method=post action=/refuses></form>"
    site = serve({"/": page, "/drops": lambda _: None, "/refuses": Reply("no", 401)})
    crawl(site, automatic_form_fill=True, retry=3, headers="Cookie: sid=1")
    assert sorted(request.path for request in posts(site)) == ["/drops", "/refuses"]


def test_destructive_form_needs_its_own_option(serve, crawl):
    site = serve({"/": "<form method=post action=/x><button>Close my account</button></form>"})
    result = crawl(site, automatic_form_fill=True)
    assert (result.record(f"{site.url}/x", "POST")["reason"], posts(site)) == ("unsafe", [])
    crawl(site, automatic_form_fill=True, allow_destructive=True)
    assert len(posts(site)) == 1
