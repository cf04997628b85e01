import stat

import pytest

from tests.support.crawls import read_jsonl, run_spider
from tests.support.server import Reply, links

ARTICLE = " ".join(f"word{n}" for n in range(3000))


def test_record(serve, crawl):
    headers = [("x-twice", "1"), ("X-TWICE", "2")]
    site = serve({"/": links("/a?b=1"), "/a": Reply("<p>é", headers=headers)})
    record = crawl(site).record(f"{site.url}/a?b=1")
    assert list(record) == ["timestamp", "request", "response", "depth", "outcome"]
    raw = record["request"].pop("raw")
    assert raw.startswith(f"GET /a?b=1 HTTP/1.1\r\nHost: {site.host}\r\n")
    assert raw.splitlines()[1:-1] == [": ".join(h) for h in site.request("/a?b=1").headers.items()]
    assert record["request"] == {
        "method": "GET",
        "endpoint": f"{site.url}/a?b=1",
        "tag": "a",
        "attribute": "href",
        "source": f"{site.url}/",
    }
    response = record["response"]
    assert (response["body"], response["content_length"]) == ("<p>é", 5)
    assert response["headers"]["X-Twice"] == "1;2"
    assert response["raw"].startswith("HTTP/1.1 200 OK\r\n")
    assert response["raw"].endswith("\r\n\r\n<p>é")


def test_equal_pages_are_marked_and_still_read_in_full(serve, crawl):
    site = serve(
        {
            "/": links("/one", "/two", "/x/same", "/y/same", "/long", "/near"),
            "/one": "<p>Hi<script>var a=1</script>",
            "/two": '<p>Hi<script>fetch("/from-script"); var to="ann@example.org"</script>',
            "/x/same": links("relative"),
            "/y/same": links("relative"),
            "/long": f"<p>{ARTICLE} today",
            "/near": f"<p>{ARTICLE} tomorrow {links('/from-near')}",
        }
    )
    result = crawl(site, concurrency=1)
    two, same = result.record(f"{site.url}/two"), result.record(f"{site.url}/y/same")
    assert two["duplicate_of"] == f"{site.url}/one"
    assert two["request"]["custom_fields"] == {"email": ["ann@example.org"]}
    assert "ann@" in two["response"]["body"]
    assert same["duplicate_of"] == f"{site.url}/x/same"
    assert "body" not in same["response"]
    assert result.record(f"{site.url}/near")["similar_to"] == f"{site.url}/long"
    assert {"/from-script", "/x/relative", "/y/relative", "/from-near"} <= set(site.paths)


def test_two_scripts_are_both_read(serve, crawl):
    scripts = {f"/{n}.js": Reply(f'fetch("/api/{n}")', type="text/javascript") for n in "ab"}
    site = serve(scripts | {"/": "<script src=a.js></script><script src=b.js></script>"})
    result = crawl(site)
    assert {"/api/a", "/api/b"} <= set(site.paths)
    assert not any("duplicate_of" in result.record(site.url + path) for path in scripts)


@pytest.mark.parametrize(
    ("options", "shown"),
    [
        ({}, {"/", "/a", "/b", "/c.pdf"}),
        ({"display_out_scope": True}, {"/", "/a", "/b", "/c.pdf", "http://out.invalid/"}),
        ({"drop_duplicates": True}, {"/", "/a", "/c.pdf"}),
    ],
)
def test_feed_carries_the_same_records(serve, crawl, tmp_path, options, shown):
    site = serve({"/": links("/a", "/b", "/c.pdf", "/d.png", "//out.invalid"), "*": "same"})
    feed = tmp_path / "feed.jsonl"
    result = crawl(site, "-o", feed, known_files="none", concurrency=1, **options)
    items = read_jsonl(feed)
    assert {item["request"]["endpoint"].removeprefix(site.url) for item in items} == shown
    assert all(item in result.records for item in items)


def test_run_folder_is_private_and_never_overwritten(serve, tmp_path):
    site = serve({"/": "home"})
    folder = run_spider(tmp_path / "run", domain=site.url).folder
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    assert {path.name for path in folder.iterdir()} == {"records.jsonl", "state.sqlite", "summary"}
    assert not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (folder, *before))
    again = run_spider(folder, domain=site.url)
    assert again.status == 2
    assert "holds another run" in again.stderr
    assert {path: path.read_bytes() for path in folder.rglob("*.*")} == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dept": 2}, "option dept: unknown; did you mean depth?"),
        ({"depth": "x"}, "option depth: 'x' is not a whole number"),
        ({"crawl_out_scope": "a("}, "'a(' is not a valid RE2 pattern"),
        ({"field_scope": "(?=a)"}, "option field_scope"),
        ({"proxy": "ftp://a"}, "option proxy"),
        ({"field_config": "missing.yaml"}, "missing.yaml: no such file"),
        ({"field_config": "LICENSE"}, "LICENSE"),
        ({"domain": "https://"}, "'https://': not a host or an http(s) URL"),
    ],
)
def test_bad_option_stops_the_run_before_any_request(serve, tmp_path, options, message):
    site = serve()
    result = run_spider(tmp_path / "run", **{"domain": site.url} | options)
    (line,) = result.stderr.splitlines()
    assert message in line
    assert (result.status, site.connections, result.folder.exists()) == (2, 0, False)
