import json
from urllib.request import urlopen

import pytest

from tests.support.httpbin import httpbin
from tests.support.server import Reply


def script(text, delay=0):
    return Reply(text, type="text/javascript", delay=delay)


def data(value):
    return Reply(json.dumps(value), type="application/json")


@pytest.mark.parametrize("slow", ["/client.js", "/users.js"])
def test_an_app_is_mapped_whatever_the_order_of_replies(serve, crawl, slow):
    other = serve()
    description = {
        "openapi": "3.0.0",
        "servers": [{"url": "/api/v2"}, {"url": other.url}],
        "paths": {"/users/{user_id}": {"delete": {}}, "/health": {"get": {}}},
    }
    site = serve(
        {
            "/": '<script src="/client.js"></script><script src="/users.js"></script>',
            "/client.js": script(
                'export const c=axios.create({baseURL:"/api/v2"});fetch("/openapi.json")'
            ),
            "/users.js": script(
                'import{c}from"./client.js";c.get("/users");c.get(`/users/${e}/roles`);'
                'c.post("/users",{name:n});c.delete(`/users/${e}?hard=${h}`)'
            ),
            "/openapi.json": data(description),
        }
    )
    site.routes[slow].delay = 0.3
    crawled = crawl(site, automatic_form_fill=True)
    api = site.url + "/api/v2"
    assert {
        (r["request"]["method"], r["request"]["endpoint"].removeprefix(api), r.get("reason"))
        for r in crawled.records
        if r["request"]["endpoint"].startswith(api)
    } == {
        ("GET", "/users", None),
        ("GET", "/health", None),
        ("GET", "/users/{id}/roles", "template"),
        ("POST", "/users", "write"),
        ("DELETE", "/users/{user_id}", "unsafe"),
    }
    files = {"/", "/client.js", "/users.js", "/openapi.json"}
    assert set(site.paths) == files | {"/api/v2/users", "/api/v2/health"}
    assert {request.method for request in site.received} == {"GET"}
    assert not other.received


def test_a_base_url_from_the_configuration_that_the_app_loads(serve, crawl):
    site = serve(
        {
            "/": '<script src="/a.js"></script>',
            "/a.js": script(
                'fetch(root()+"/config.json");const c=x.create({baseURL:cfg.apiUrl});c.get("/me")'
            ),
            "/config.json": data({"apiUrl": "/backend"}),
        }
    )
    crawl(site)
    assert "/backend/me" in site.paths
    assert "/me" not in site.paths


def test_an_app_shell_does_not_multiply_guesses(serve, crawl):
    def shell(request):
        return f'<script nonce="{len(site.received)}" src="static/a.js"></script>'

    site = serve({"*": shell, "/static/a.js": script('x=["/one/two","/three/four"]')})
    crawled = crawl(site, depth=10)
    assert sorted(site.paths) == ["/", "/one/two", "/static/a.js", "/three/four"]
    assert crawled.record(site.url + "/one/two")["guess"]


def test_a_stopped_crawl_still_reports_what_waited(serve, crawl):
    site = serve(
        {
            "/": '<script src="/a.js"></script><a href="/busy">x</a>',
            "/a.js": script('fetch("/api/x",{method:"POST"})'),
            "/busy": Reply(status=429, delay=1),
        }
    )
    assert crawl(site).record(site.url + "/api/x", "POST")["reason"] == "write"


def test_httpbin(crawl):
    with httpbin() as (url, received):
        with urlopen(url + "/spec.json") as reply:
            paths = json.load(reply)["paths"]
        crawled = crawl(url, depth=2)
    reported = {
        (record["request"]["method"], record["request"]["endpoint"].partition("?")[0])
        for record in crawled.records
    }
    described = {(method.upper(), url + path) for path in paths for method in paths[path]}
    assert len(described) == 78
    assert described <= reported
    assert {method for method, _ in received} == {"GET"}
