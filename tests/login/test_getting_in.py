import json
import ssl
from base64 import b64encode

import pytest
import trustme

from katanapy.errors import UsageError
from katanapy.options import load_options
from tests.login.app import ACCOUNT, PASSWORD, PRIVATE, USER, App, cookie, posted
from tests.support.server import Reply, links, redirect

FORM = """<form method="post" action="{}"><input name="user">
    <input type="password" name="pass"><button>Log in</button></form>"""


def test_login_form_is_found_and_sent_once(serve, crawl):
    app = App(serve)
    result = crawl(app.url, auto_login=ACCOUNT)
    (sent,) = app.attempts
    assert (sent["user"], sent["pass"], sent["website"]) == (USER, PASSWORD, "")
    assert app.served >= set(PRIVATE)
    assert (result.status, result.summary["logins"]) == (0, 1)
    assert result.record(f"{app.url}/logout")["reason"] == "unsafe"
    assert not {"/logout", "/join"} & set(app.site.paths)


@pytest.mark.parametrize("seed", ["/login", "/welcome"])
def test_seed_may_be_the_login_page_or_link_it(serve, crawl, seed):
    app = App(serve)
    app.site.routes["/welcome"] = '<a href="/door">Anmelden</a>'
    app.site.routes["/door"] = redirect("/login")
    assert crawl(app.url + seed, auto_login=ACCOUNT).status == 0
    assert app.served >= set(PRIVATE)
    assert len(app.attempts) == 1


def test_name_and_password_on_pages_of_their_own(serve, crawl):
    def second(request):
        ok = posted(request) == {"who": USER, "pass": PASSWORD}
        return redirect("/", Set_Cookie="in=1") if ok else Reply("no", 403)

    first = "<form method=post action=/signin><input name=username><button>Next</button></form>"
    site = serve(
        {
            "/": lambda request: links("/a", "/logout") if cookie(request, "in") else first,
            "/signin": lambda request: (
                f"""<form method=post action=/second>
                <input type=hidden name=who value={posted(request)["username"]}>
                <input type=password name=pass></form>"""
            ),
            "/second": second,
        }
    )
    assert crawl(site, auto_login=ACCOUNT).status == 0
    assert "/a" in site.paths


def test_wrong_password_is_tried_once_and_says_what_was_seen(serve, crawl):
    app = App(serve)
    result = crawl(app.url, auto_login=f"{USER}:n0t-the-one")
    assert (result.status, result.summary["stop_reason"]) == (1, "Logged out")
    assert "Wrong password, two tries left" in result.stderr
    assert len(app.attempts) == 1


def test_refusal_without_a_form_is_a_failure_too(serve, crawl):
    site = serve({"/": redirect("/login"), "/login": FORM.format("/check"), "/check": "Go away"})
    result = crawl(site, auto_login=ACCOUNT)
    assert result.status == 1
    assert "Go away" in result.stderr


def test_refused_password_is_not_tried_on_every_host(serve, crawl):
    apps = [App(serve) for _ in range(4)]
    result = crawl([app.url for app in apps], auto_login=f"{USER}:n0t-the-one")
    assert result.status == 1
    assert sum(len(app.attempts) for app in apps) == 2


@pytest.mark.parametrize("by_redirect", [False, True])
def test_password_stays_in_scope(serve, crawl, by_redirect):
    other = serve({"*": "thanks"})
    action = "/check" if by_redirect else other.url
    site = serve({"/": FORM.format(action), "/check": redirect(other.url, 307)})
    result = crawl(site, auto_login=ACCOUNT)
    assert (result.status, other.received) == (1, [])
    assert other.url in result.stderr


def test_missing_form_names_the_pages_that_were_tried(serve, crawl):
    site = serve({"/": "Nothing here"})
    result = crawl(site, auto_login=ACCOUNT)
    assert result.status == 1
    assert f"HTTP 404 at {site.url}/login" in result.stderr


def test_cookie_file(serve, crawl, tmp_path):
    app = App(serve)
    lines = [
        "# Netscape HTTP Cookie File",
        f"#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\t{app.new_session()}",
        "127.0.0.1 FALSE / FALSE 0 empty",
        "127.0.0.1\tFALSE\t/\tFALSE\t1000\texpired\t1",
        ".example.org\tTRUE\t/\tFALSE\t0\tforeign\t1",
    ]
    (path := tmp_path / "cookies.txt").write_text("\r\n".join(lines), encoding="utf-16")
    assert crawl(app.url, cookie_file=path).status == 0
    assert app.served >= set(PRIVATE)
    sent = app.site.request("/").headers["Cookie"]
    assert sorted(pair.partition("=")[0] for pair in sent.split("; ")) == ["empty", "sid"]


def test_storage_state_without_a_browser(serve, crawl, tmp_path):
    app = App(serve)
    cookies = [{"name": "sid", "value": app.new_session(), "domain": "127.0.0.1", "path": "/"}]
    (path := tmp_path / "state.json").write_text(json.dumps({"cookies": cookies, "origins": []}))
    assert crawl(app.url, storage_state=path).status == 0
    assert app.served >= set(PRIVATE)


def test_each_host_gets_its_own_headers(serve, crawl, monkeypatch):
    monkeypatch.setenv("SECOND_KEY", "two")
    first, second = serve({"/": "1"}), serve({"/": "2"})
    headers = {first.host: {"X-Key": "one"}, second.host: {"X-Key": "{{env:SECOND_KEY}}"}}
    crawl([first.url, second.url], host_headers=headers)
    assert [site.request("/").headers["X-Key"] for site in (first, second)] == ["one", "two"]


def test_session_cookie_stays_with_the_seed(serve, crawl):
    other = serve({"/": "other"})
    app = App(serve, extra=links(other.url))
    result = crawl(app.url, auto_login=ACCOUNT, no_scope=True)
    assert other.request("/").headers["Cookie"] is None
    assert result.summary["hosts_without_credentials"] == [other.url]


def test_basic_authentication(serve, crawl, tmp_path):
    expected = "Basic " + b64encode(ACCOUNT.encode()).decode()

    def page(request):
        return links("/a") if request.headers["Authorization"] == expected else Reply("no", 401)

    site = serve({"*": page})
    (path := tmp_path / "account").write_text(ACCOUNT + "\n")
    assert crawl(site, basic_auth=path).status == 0
    assert site.paths == ["/", "/a"]
    refused = crawl(site, basic_auth="ann:wrong")
    assert refused.status == 1
    assert "did not accept the credentials: HTTP 401" in refused.stderr


def test_client_certificate_is_shown_to_the_seed_alone(serve, crawl, tmp_path):
    authority = trustme.CA()
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.configure_trust(context)
    context.verify_mode = ssl.CERT_REQUIRED
    other = serve({"/": "other"}, tls=context)
    site = serve({"/": links("/a", other.url)}, tls=context)
    authority.cert_pem.write_to_path(ca_file := tmp_path / "ca.pem")
    authority.issue_cert("ann").private_key_and_cert_chain_pem.write_to_path(tmp_path / "ann.pem")
    crawl(site, client_cert=tmp_path / "ann.pem", ca_file=ca_file, no_scope=True)
    assert site.paths == ["/", "/a"]
    assert (other.connections > 0, other.received) == (True, [])


def test_account_from_the_environment(monkeypatch):
    monkeypatch.setenv("AUTH_CREDENTIALS", "ann:a:b")
    monkeypatch.setenv("PW", "x y")
    assert load_options({}).auto_login == "ann:a:b"
    assert load_options({"al": "bob:{{env:PW}}"}).auto_login == "bob:x y"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("cookie_file", "sid=1; a=2", "line 1: not the seven columns"),
        ("cookie_file", "# Netscape HTTP Cookie File", "no cookies"),
        ("storage_state", '{"cookies": [{"name": "a"}]}', "not a Playwright storage state"),
        ("storage_state", "{}", "neither cookies nor"),
        ("auto_login", "ann:a\nbob:b", "expected one line"),
        ("auto_login", "just-a-password", "expected user:password"),
        ("recorded_flow", '{"steps": [{"action": "dance"}]}', "step 1: cannot replay 'dance'"),
        ("recorded_flow", '[{"action": "click"}]', "needs a selector"),
        (
            "recorded_flow",
            '[{"action":"fill","selector":"a","value":"{{password}}"}]',
            "auto_login",
        ),
        ("recorded_flow", "<html>", "not JSON"),
    ],
)
def test_bad_files_are_named(tmp_path, name, content, message):
    (path := tmp_path / "given").write_text(content)
    with pytest.raises(UsageError, match=message) as error:
        load_options({name: path})
    assert "just-a-password" not in str(error.value)
