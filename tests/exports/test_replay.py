import json
import socket

from tests.exports.support import SITE, record, seed, valid_har
from tests.support.server import Reply, links

FORM = '<form method=post action=/search><input name=q value="é"><input name=page></form>'


def requests(text):
    return [json.loads(line)["request"] for line in text.splitlines()]


def test_requests_replay_with_fresh_credentials_and_nothing_destructive(serve, crawl, export):
    other = serve({"*": "another party"}, address="127.0.0.2")
    home = links("/u/1", "/u/2", "/u/2?tab=a", "/u/3?tab=b", "/logout", "/a.png", other.url) + FORM
    site = serve({"/": home, "*": "page"})
    headers = ["Cookie: sid=0ld0ld0ld", "X-Api-Key: 0ld0ld0ld"]
    run = crawl(site, headers=headers, known_files="none", valid_external_domains="127.0.0.2")
    assert other.paths == ["/"]
    site.received.clear()

    text = export(run.folder, "nuclei", "-H", "Cookie: sid=new")
    assert not site.received
    assert "masked" not in text
    for request in requests(text):
        assert request["endpoint"].startswith(site.url)
        with socket.create_connection(("127.0.0.1", site.port)) as connection:
            connection.sendall(request["raw"].encode())
            assert connection.recv(12) == b"HTTP/1.1 200"
    shapes = sorted((r.method, r.path[:3], "tab" in r.path) for r in site.received)
    assert shapes == [
        ("GET", "/", False),
        ("GET", "/u/", False),
        ("GET", "/u/", True),
        ("POST", "/se", False),
    ]
    assert site.request("/search").body.startswith(b"q=%C3%A9&page=")
    assert {(r.headers["Cookie"], r.headers["X-Api-Key"]) for r in site.received} == {
        ("sid=new", None)
    }
    assert f"{site.url}/logout" in export(run.folder, "nuclei", "--include-unsafe")
    for format in ("har", "openapi"):
        assert f'"{other.url}' not in export(run.folder, format).replace(f'\\"{other.url}', "")


def test_fresh_credentials_go_to_the_seeds_and_to_named_hosts(saved, command):
    path = saved(seed(), record("https://blog.site.test/"), record("http://site.test/plain"))
    words = ("export", path, "-f", "nuclei", "-H", "Authorization: Bearer t", "-H", "From: me")
    done = command(*words)
    assert ["Bearer t" in each["raw"] for each in requests(done.out)] == [True, False, False]
    assert all("From: me" in each["raw"] for each in requests(done.out))
    assert "https://blog.site.test" in done.err
    done = command(*words, "--credential-hosts", "*.site.test")
    assert ["Bearer t" in each["raw"] for each in requests(done.out)] == [True, True, False]


def test_the_best_example_stands_for_a_template(saved, export):
    path = saved(
        record("/a/{id}", reason="template"),
        record("/a/5", 404),
        record("/a/6"),
        record("/b/{name}?x={y}", reason="template"),
        record("/a/6", method="DELETE"),
        record("wss://site.test/live", reason="websocket"),
    )
    found = [each["endpoint"] for each in requests(export(path, "nuclei"))]
    assert found == [f"{SITE}/a/6", f"{SITE}/b/1?x=1"]


def test_raw_files_stay_in_their_folder_and_private(saved, export, tmp_path):
    path = saved(record("/..%2f..%2fx/" + "y" * 200), record("/p", method="POST", body="a=é"))
    export(path, "raw", "-o", tmp_path / "out")
    first, second = sorted((tmp_path / "out").iterdir())
    assert first.name.startswith("000001-GET-https_site.test_")
    assert second.read_bytes().endswith("Content-Length: 4\r\n\r\na=é".encode())
    assert second.stat().st_mode & 0o077 == 0


def test_parameter_names_come_from_queries_and_every_kind_of_body(saved, export):
    part = '--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n\r\n--b--'
    multipart = {"headers": {"Content-Type": "multipart/form-data; boundary=b"}}
    path = saved(
        record("/?id=1&1699999999&x%0Ay=1"),
        record("/a?id=2", method="POST", body='{"user":{"mail":""}}'),
        record("/b", method="POST", body=part, request=multipart | {"parameters": ["box"]}),
        record("https://ads.test/?track=1", reason="out_of_scope"),
    )
    assert export(path, "params").split() == ["id", "box", "file", "mail", "user"]


def test_har_has_the_bodies_of_duplicates_and_each_cookie(serve, crawl, export):
    cookies = Reply("set", headers=[("Set-Cookie", "a=1; Path=/"), ("Set-Cookie", "b=2")])
    home = links("/one", "/two", "/c?x[]=a|b") + FORM
    site = serve({"/": home, "/one": "<p>same é", "/two": "<p>same é", "/c": cookies})
    run = crawl(site, known_files="none")
    assert any("duplicate_of" in each and "body" not in each["response"] for each in run.records)
    entries = valid_har(export(run.folder, "har"))
    by_path = {entry["request"]["url"].removeprefix(site.url): entry for entry in entries}
    assert {by_path[p]["response"]["content"]["text"] for p in ("/one", "/two")} == {"<p>same é"}
    entry = by_path["/c?x%5B%5D=a%7Cb"]
    assert entry["request"]["queryString"] == [{"name": "x[]", "value": "a|b"}]
    assert [each["name"] for each in entry["response"]["headers"]].count("Set-Cookie") == 2
    assert by_path["/search"]["response"]["status"] == 0
    assert by_path["/search"]["request"]["postData"]["text"].startswith("q=")
