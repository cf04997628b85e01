import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from katanapy.knowledge import pages
from katanapy.knowledge.forms import classify_form
from katanapy.knowledge.results import PAGE, PAGE_TYPES, PageKind
from tests.knowledge import samples
from tests.knowledge.samples import page

SIGN_OUT = '<a href="/logout">Leave</a>'
ESSAY = "<p>The committee met again and went through the remaining points in turn.</p>" * 60


def classify(body, **details):
    return samples.inspect(pages.inspector(None), body, **details).extra(PAGE, PageKind)


def form_of(markup):
    return classify_form(LexborHTMLParser(markup).css_first("form"))


@pytest.mark.parametrize(
    ("label", "path", "body"),
    [
        ("login", "/login", page("Log in", samples.LOGIN_FORM)),
        ("login", "/", page("Sign in", samples.LOGIN_FORM)),
        ("registration", "/signup", page("Create an account", samples.REGISTRATION_FORM)),
        ("password_reset", "/forgot", page("Forgot your password?", samples.RESET_FORM)),
        ("contact", "/contact", page("Contact us", samples.CONTACT_FORM)),
    ],
)
def test_the_model_tells_form_pages_apart(label, path, body):
    kind = classify(body, path=path)
    assert (kind.type, kind.source) == (label, "model")
    assert 0.5 < kind.confidence <= 1


@pytest.mark.parametrize(
    ("label", "status", "path", "body"),
    [
        ("error", 404, "/a", page("Page not found")),
        ("error", 500, "/a", page("Shop", ESSAY)),
        ("error", 200, "/a", page("Internal Server Error")),
        ("soft_404", 200, "/a", page("Page not found \u2013 Shop", ESSAY)),
        ("captcha", 403, "/a", page("Shop", "Please verify you are a human")),
        ("waf_block", 200, "/a", page("Request Rejected", "The requested URL was rejected.")),
        ("parked", 200, "/", page("site.test", "This domain may be for sale.")),
        ("coming_soon", 200, "/", page("Coming soon")),
        ("default_page", 200, "/", page("Welcome to nginx!")),
        ("directory_listing", 200, "/f/", page("Index of /f/", ESSAY)),
        ("directory_listing", 200, "/f/", '<a href="a.txt">a.txt</a> <a href="old/">old/</a>'),
        ("admin", 200, "/admin/users", page("Users", SIGN_OUT)),
        ("settings", 200, "/me", page("Account settings", SIGN_OUT + samples.REGISTRATION_FORM)),
        ("checkout", 200, "/checkout", page("Pay", '<input autocomplete="cc-number">')),
        ("search", 200, "/find?q=a", page("Search results", ESSAY)),
    ],
)
def test_signatures(label, status, path, body):
    kind = classify(body, path=path, status=status)
    assert (kind.type, kind.source) == (label, "signature")


@pytest.mark.parametrize(
    ("path", "title"),
    [
        ("/blog/captchas", "Verify you are a human: how captchas work"),
        ("/blog/404", "How to fix a page not found error"),
        ("/manual/admin", "Server administration"),
        ("/manual/forgot-password", "Forgot password"),
        ("/manual/login", "Login"),
    ],
)
def test_a_text_about_a_page_type_is_not_one(path, title):
    body = page(title, f"<h1>{title}</h1>{ESSAY}")
    assert classify(body, path=path).type in ("blog", "other")


def test_a_login_page_is_one_even_with_status_401_or_under_admin():
    body = page("Log in", samples.LOGIN_FORM)
    assert classify(body, path="/admin/login", status=401).type == "login"


def test_words_in_scripts_are_not_the_pages_words():
    body = page("Shop", '<script>alert("You have been blocked")</script>Hello')
    assert classify(body).source == "model"


def test_what_is_not_a_page_is_judged_by_its_status():
    assert classify('{"a": 1}', type="application/json").type == "other"
    assert classify('{"a": 1}', type="application/json", status=404).type == "error"
    assert classify(page("Log in"), path="/login", status=302).type == "other"
    assert classify("", status=500).type == "error"


@pytest.mark.parametrize(
    ("markup", "label", "fields"),
    [
        (samples.LOGIN_FORM, "login", {"username": "username", "password": "password"}),
        (samples.SEARCH_FORM, "search", {"q": "search query"}),
        (samples.RESET_FORM, "password/login recovery", {"email": "email"}),
        (
            samples.CONTACT_FORM,
            "contact/comment",
            {"name": "full name", "email": "email", "message": "comment text"},
        ),
        (
            samples.REGISTRATION_FORM,
            "registration",
            {
                "first_name": "first name",
                "last_name": "last name",
                "email": "email",
                "pass1": "password",
                "pass2": "password confirmation",
            },
        ),
    ],
)
def test_forms_and_their_fields(markup, label, fields):
    kind = form_of(markup)
    assert (kind.type, kind.fields) == (label, fields)


def test_a_form_that_repeats_with_a_new_token_is_classified_once():
    again = samples.LOGIN_FORM.replace('value="1"', 'value="2"')
    assert form_of(again) is form_of(samples.LOGIN_FORM)


def test_a_form_that_the_parser_empties_keeps_its_table_rows():
    def table(cell):
        return f"<table><form><tr><td>{cell}</td></tr></form></table>"

    login = form_of(table('<input name="username"><input name="password" type="password">'))
    assert login.fields["password"] == "password"
    assert form_of(table('<input name="q"><button>Search</button>')).type == "search"


PIECES = [
    *("<form>", "</form>", "<form action>", "<input name type>", "<input name=a type=password>"),
    *("<label for>", "<label for=a>", "<select name=s>", "<option>", "<button name=b>", "<table>"),
    *("<title>", "<h1>", "<script>", "</script>", "<svg>", "<frameset>", "<meta name>", "<a href>"),
    *("<body class>", "<template>", "\0"),
]


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=25),
    st.sampled_from(["/", "/a/", "/%00", "/%ff%20(", "/a?%=["]),
)
def test_any_markup_gets_a_label(pieces, path):
    kind = classify("".join(pieces), path=path)
    assert kind.type in PAGE_TYPES
    assert 0 <= kind.confidence <= 1
