import pytest

from tests.login.app import ACCOUNT, PRIVATE, App
from tests.support.server import Reply, links, redirect

LOGIN_BOX = "<form method=post action=/login><input name=u><input type=password name=p></form>"
REFUSALS = {
    "redirect": lambda: redirect("/login?next=/"),
    "401": lambda: Reply("{}", 401, "application/json"),
    "form in place": lambda: LOGIN_BOX,
    "public page": lambda: '<a href="/login">Sign in</a> Welcome, guest',
}


def bodies(result, app):
    return [result.record(app.url + path)["response"].get("body", "") for path in PRIVATE]


@pytest.mark.parametrize("refusal", REFUSALS)
def test_lost_session_is_renewed_and_requests_redone(serve, crawl, refusal):
    app = App(serve, lifetime=5, refusal=REFUSALS[refusal])
    result = crawl(app.url, auto_login=ACCOUNT, login_url="/login")
    assert result.status == 0
    assert all(path in body for path, body in zip(PRIVATE, bodies(result, app), strict=True))
    assert result.summary["logins"] == len(app.attempts) <= 8


def test_one_login_serves_all_workers(serve, crawl):
    app = App(serve, lifetime=16)
    result = crawl(app.url, auto_login=ACCOUNT)
    assert (result.status, len(app.attempts)) == (0, 2)
    assert app.served >= set(PRIVATE)


def test_logged_in_check_notices_what_nothing_else_shows(serve, crawl):
    app = App(serve, lifetime=10, refusal=lambda: "Hello, stranger")
    result = crawl(app.url, auto_login=ACCOUNT, logged_in_check="Log out")
    assert result.status == 0
    assert not any("stranger" in body for body in bodies(result, app))


def test_without_a_login_it_stops_and_can_be_resumed(serve, crawl):
    app = App(serve, lifetime=5)
    result = crawl(app.url, headers=f"Cookie: sid={app.new_session()}")
    assert (result.status, result.summary["stop_reason"]) == (1, "Logged out")
    assert "was lost" in result.stderr
    app.lifetime = 100
    options = {"resume": result.folder, "output_dir": result.folder}
    resumed = crawl(app.url, headers=f"Cookie: sid={app.new_session()}", **options)
    assert resumed.status == 0, resumed.stderr
    assert app.served >= set(PRIVATE)


def test_stale_cookie_stops_at_once_but_an_idle_one_does_not(serve, crawl):
    app = App(serve)
    assert crawl(app.url, headers="Cookie: sid=stale").status == 1
    assert crawl(app.url, headers="Cookie: consent=1").status == 0


def test_page_that_refuses_this_user_is_no_lost_session(serve, crawl):
    app = App(serve, extra=links("/boss", "/api", "/login"))
    app.site.routes |= {"/boss": redirect("/login"), "/api": Reply("no", 401)}
    result = crawl(app.url, auto_login=ACCOUNT)
    assert (result.status, len(app.attempts)) == (0, 1)
    assert result.record(f"{app.url}/api")["response"]["status_code"] == 401


def test_unrecognised_logout_is_named_and_survived(serve, crawl):
    app = App(serve, extra=links("/ciao"))
    app.site.routes["/ciao"] = app.logout
    result = crawl(app.url, auto_login=ACCOUNT)
    assert (result.status, result.summary["session_ended_by"]) == (0, [f"{app.url}/ciao"])
    assert app.served >= set(PRIVATE)


def test_failed_second_login_is_not_repeated(serve, crawl):
    app = App(serve, lifetime=5)

    def login(request):
        is_locked = request.method == "POST" and app.attempts
        return Reply("Account locked", 403) if is_locked else app.login(request)

    app.site.routes["/login"] = login
    result = crawl(app.url, auto_login=ACCOUNT)
    assert result.status == 1
    assert "Account locked" in result.stderr
    assert sum(request.method == "POST" for request in app.site.received) == 2


def test_robots_rules_and_a_login_do_not_wait_for_each_other(serve, crawl):
    app = App(serve, lifetime=7)
    app.site.routes["/robots.txt"] = Reply("User-agent: *\nDisallow: /x", type="text/plain")
    assert crawl(app.url, auto_login=ACCOUNT, obey_robots=True, aff=True).status == 0
    assert app.served >= set(PRIVATE)
