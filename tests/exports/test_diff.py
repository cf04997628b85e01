import json

import pytest

from tests.exports.support import SITE, record, seed
from tests.support.server import Reply, links, redirect


def test_ids_tokens_row_numbers_and_builds_make_no_noise(saved, command):
    def run(n, token):
        form = record(f"/u/{n}", method="POST", body=f"rows-{n}-a=1&t={token}", reason="write")
        return seed(), form, record(f"/r/{token}?{n}"), record(f"/chunk{n}.js"), record(f"/u/{n}")

    old = saved(*run(1, "kX9f2LmQ7rTzW4vB"))
    new = saved(*run(2, "Zp0qT8wK3nVx5RjD"), record("/u/9", 404), record("/x", 404, guess=True))
    done = command("diff", old, new, "--fail-on", "any")
    assert (done.status, done.out) == (0, "")
    assert "chunk2.js" in command("diff", old, new, "--assets").out


def test_what_trap_control_happened_to_sample_makes_no_noise(saved, command):
    common = (seed(), record("/rows"), record("/history"))
    cut = saved(*common, record("/rows?filter=1", reason="trap"))
    sampled = saved(*common, record("/rows?filter=1"), record("/history?filter=1"))
    for runs in ((cut, sampled), (sampled, cut)):
        assert command("diff", *runs, "--fail-on", "any").status == 0


@pytest.fixture
def changed(saved):
    graphql = {"method": "POST", "reason": "write"}
    old = saved(seed(), record("/old"), record("/s?q=1&x=1"), record("/p/1", 403))
    new = saved(
        *(seed(), record("/new/7?a=1"), record("/s?q=2&de%1Bbug=1"), record("/p/2")),
        record("/graphql", **graphql, request={"operation": "Me"}),
    )
    return old, new


def test_text(changed, command):
    assert command("diff", *changed).out.replace(SITE, "").splitlines() == [
        *("Endpoints added (2)", "+ POST /graphql Me  [no status]", "+ GET /new/{id}  [200]  a"),
        *("", "Endpoints gone (1)", "- GET /old  [200]"),
        *("", "Parameters added (1)", "+ GET /s  de%1Bbug"),
        *("", "Parameters gone (1)", "- GET /s  x"),
        *("", "Statuses changed (1)", "~ GET /p/{id}  403 -> 200"),
    ]


def test_json(changed, command):
    assert json.loads(command("diff", *changed, "--json").out)["status_changed"] == [
        {
            "method": "GET",
            "endpoint": f"{SITE}/p/{{id}}",
            "example": f"{SITE}/p/2",
            "old_statuses": [403],
            "new_statuses": [200],
        }
    ]


@pytest.mark.parametrize(
    ("kinds", "status"),
    [("added", 1), ("incomplete,gone", 1), ("params", 1), ("incomplete", 0), ("new", 2), ("", 2)],
)
def test_fail_on(changed, command, kinds, status):
    assert command("diff", *changed, "--fail-on", kinds).status == status


def test_one_site_at_two_addresses(saved, command):
    old = saved(seed("http://localhost:1/"), record("http://localhost:1/a"))
    done = command("diff", old, saved(seed(), record("/a")))
    assert done.out == ""
    assert f"http://localhost:1 is compared with {SITE}" in done.err


def test_a_run_that_stopped_early_loses_no_endpoints(serve, crawl, command):
    site = serve({"/": links("/a"), "/a": links("/b?x=1"), "/b": "end"})
    whole = crawl(site, known_files="none").folder
    site.routes["/a"] = Reply("slow down", 429)
    cut = crawl(site, known_files="none").folder
    done = command("diff", whole, cut, "--fail-on", "gone,status", "--json")
    found = json.loads(done.out)
    assert (done.status, found["gone"]) == (0, [])
    assert [each["endpoint"] for each in found["not_reached"]] == [f"{site.url}/b"]
    assert "The new run stopped early (127.0.0.1: 429 status code)" in done.err
    assert command("diff", whole, cut, "--fail-on", "incomplete").status == 1
    assert command("diff", whole, cut / "records.jsonl", "--fail-on", "gone").status == 0
    for summary in whole.glob("summary/*"):
        summary.unlink()
    assert "killed" in command("diff", cut, whole).err


def test_a_stop_covers_only_its_own_site(saved, command):
    other = seed("https://other.test/")
    old = saved(seed(), other, record("/a"), record("https://other.test/a"))
    new = saved(seed(), other, record("https://other.test/b", reason="stopped"))
    found = json.loads(command("diff", old, new, "-j").out)
    assert [each["endpoint"] for each in found["gone"]] == [f"{SITE}/a"]


def test_what_lies_behind_a_page_that_timed_out_is_not_gone(saved, command):
    behind = record("/a/b", request={"source": f"{SITE}/a"})
    deeper = record("/a/b/c", request={"source": f"{SITE}/a/b"})
    old = saved(seed(), record("/a"), behind, deeper, record("/removed"))
    new = saved(seed(), record("/a", reason="timeout", outcome="failed"))
    found = json.loads(command("diff", old, new, "-j").out)
    assert [each["endpoint"] for each in found["gone"]] == [f"{SITE}/removed"]
    assert len(found["not_reached"]) == 2


def test_two_roles(serve, crawl, command, export, tmp_path):
    def is_admin(request):
        return request.headers["X-Role"] == "admin"

    site = serve(
        {
            "/": lambda r: links("/me", *(["/users", "/keys", "/audit"] if is_admin(r) else [])),
            "/users": lambda r: "<form method=post></form>" if is_admin(r) else Reply("no", 403),
            "/keys": lambda r: "keys" if is_admin(r) else redirect("/me"),
            "/audit": "open to all by mistake",
            "/me": "me",
        }
    )
    admin = crawl(site, headers="X-Role: admin", known_files="none").folder
    user = crawl(site, headers="X-Role: user", known_files="none").folder
    export(admin, "har", "-o", tmp_path / "admin.har")
    tried = crawl(site, headers="X-Role: user", seed_from=tmp_path / "admin.har").folder

    def access(*runs):
        return command("diff", *runs, "--access").out.replace(site.url, "").splitlines()[1:]

    assert access(tried, admin) == [
        "+ GET /keys  302 -> 200",
        "+ GET /users  403 -> 200",
        "+ POST /users  not linked -> no status",
    ]
    assert access(user, tried) == ["+ GET /audit  not linked -> 200"]
