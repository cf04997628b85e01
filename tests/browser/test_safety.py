import json
import socket
from base64 import b64encode
from itertools import pairwise

from tests.browser.course import javascript, script
from tests.support.server import Reply, links, redirect


def button(code, label="go"):
    return f'<button onclick="{code}">{label}</button>'


def post(path, body="x", method="POST"):
    """The path is put together as the page runs, so that only the browser sees it."""
    url = f"atob('{b64encode(path.encode()).decode()}')"
    return f"fetch({url}, {{method: '{method}', body: {body!r}}})"


def writes(site):
    return sorted(f"{r.method} {r.path}" for r in site.received if r.method != "GET")


def test_nothing_leaves_scope(serve, explore):
    outside = serve()
    away, far = outside.url, outside.url.replace("http", "ws")
    page = (
        links("/go")
        + button(f"location = '{away}/' + 'moved'.toUpperCase()")
        + button(f"window.open('{away}/' + 'popup'.toUpperCase())", "open")
        + button(f"window.open().location = '{away}/blank'", "blank")
        + f"<img src={away}/i><iframe src={away}/f></iframe><link rel=preconnect href={away}>"
        + f"<link rel=prefetch href={away}/p><a href=/x ping={away}/ping onclick=0>x</a>"
        + f"<form action={away}/form method=post onsubmit=1><button>send</button></form>"
        + script(
            f"fetch('/go'); fetch('{away}/x'); new WebSocket('{far}/ws'); new Worker('/w.js');"
            f"new EventSource('{away}/e'); navigator.sendBeacon('{away}/b')"
        )
    )
    worker = javascript(f"fetch('{away}/w'); new WebSocket('{far}/w'); postMessage(1)")
    site = serve({"/": page, "/go": redirect(f"{away}/hop", 307), "/w.js": worker})
    done = explore(site, headers=["X-Api-Key: secret-1"], automatic_form_fill=True)
    assert outside.connections == 0
    for path in ("/MOVED", "/POPUP", "/hop"):
        assert done.record(away + path)["reason"] == "out_of_scope"
    assert done.record(f"{site.url}/go")["response"]["status_code"] == 307


def test_third_party_scripts_load_without_credentials(serve, explore):
    code = javascript("fetch('/ap' + 'i'.repeat(1))")
    cdn = serve({"/lib.js": redirect("/real.js"), "/real.js": code, "/banned.js": code})
    page = f"<script src={cdn.url}/lib.js></script><script src={cdn.url}/banned.js></script>"
    site = serve({"/": page})
    explore(site, headers=["Authorization: Bearer s", "Cookie: sid=1"], crawl_out_scope="banned")
    assert site.request("/api").headers["Authorization"] == "Bearer s"
    assert cdn.paths == ["/lib.js", "/real.js"]
    for request in cdn.received:
        assert not {"authorization", "cookie", "referer"} & {n.lower() for n in request.headers}


def test_cookies_of_the_user_the_server_and_scripts_merge(serve, explore):
    code = "document.cookie = 'js=3'; fetch('/next?' + document.cookie.replaceAll('; ', '&'))"
    headers = [("Set-Cookie", "t=2"), ("Set-Cookie", "h=4; HttpOnly")]
    site = serve({"/": Reply(script(code) + links("/page"), headers=headers)})
    explore(f"http://localhost:{site.port}", headers=["Cookie: sid=1"])
    (asked,) = [request for request in site.received if "js=3" in request.path]
    assert sorted(asked.path.partition("?")[2].split("&")) == ["js=3", "sid=1", "t=2"]
    for request in (asked, site.request("/page")):
        assert sorted(request.headers["Cookie"].split("; ")) == ["h=4", "js=3", "sid=1", "t=2"]


def writing_site(serve):
    query, mutation = (json.dumps({"query": f"{k} Go {{ a }}"}) for k in ("query", "mutation"))
    page = (
        script(
            f"{post('/read')}.then((r) => r.text()).then((t) => document.body.innerHTML += t);"
            f"{post('/put-on-load', method='PUT')}; {post('/mutate', mutation)};"
            f"setTimeout(() => {post('/autosave', method='PUT')}, 30000);"
            f"setTimeout(() => {post('/late')}, 5000);"
            f"setTimeout(() => location = '/log' + 'OUT'.toLowerCase(), 600000);"
            f"onpagehide = () => {post('/bye')}; const ask = () => {post('/query', query)}"
        )
        + button(post("/like", "id=7"))
        + button("ask()", "ask")
        + button(post("/rows/7"), "Delete row")
        + button(f"confirm('Sure?') && {post('/confirmed')}", "Apply")
        + button("localStorage.clear()", "Sign out")
        + f'<p hidden onclick="{post("/hidden")}">x</p>'
    )
    return serve({"/": page, "/read": Reply("<a href='/rendered'>x</a>", type="text/plain")})


def test_writes_are_recorded_and_held_back(serve, explore):
    site = writing_site(serve)
    done = explore(site, xhr_extraction=True)
    assert writes(site) == ["POST /query", "POST /read"]
    assert "/rendered" in site.paths and "/logout" not in site.paths
    reasons = {
        ("POST", "/like"): "write",
        ("POST", "/late"): "write",
        ("POST", "/bye"): "write",
        ("POST", "/rows/7"): "unsafe",
        ("POST", "/mutate"): "unsafe",
        ("PUT", "/autosave"): "unsafe",
        ("PUT", "/put-on-load"): "unsafe",
        ("GET", "/logout"): "unsafe",
    }
    assert {key: done.record(site.url + key[1], key[0])["reason"] for key in reasons} == reasons
    assert done.record(f"{site.url}/like", "POST")["request"]["body"] == "id=7"
    assert f"{site.url}/confirmed" not in done.urls
    by_name = {record["request"].get("operation"): record for record in done.records}
    assert by_name["Sign out"]["reason"] == "unsafe"
    (page,) = [r for r in done.records if r["depth"] == 0]
    assert f"{site.url}/read" in {sent["endpoint"] for sent in page["response"]["xhr_requests"]}


def test_form_filling_sends_only_the_posts_of_harmless_controls(serve, explore):
    site = writing_site(serve)
    explore(site, automatic_form_fill=True)
    assert writes(site) == ["POST /like", "POST /query", "POST /read"]


def test_a_scripted_form_is_sent_once_for_each_button_and_only_when_asked(serve, explore):
    form = (
        "<form method=post action=/save onsubmit='this.stamp.value = 1'>"
        "<input type=hidden name=stamp>"
        "<input name=title><button name=do value=a>A</button>"
        "<button name=do value=b>B</button></form>"
    )
    site = serve({"/": form})
    done = explore(site)
    assert not writes(site)
    assert [r["reason"] for r in done.records if r["request"]["method"] == "POST"] == ["write"] * 2
    explore(site, automatic_form_fill=True)
    bodies = sorted(r.body.decode() for r in site.received if r.method == "POST")
    assert [(body[:7], body[-4:]) for body in bodies] == [("stamp=1", "do=a"), ("stamp=1", "do=b")]


def test_the_proxy_carries_everything_and_nothing_goes_round_it(serve, explore):
    site = serve()
    page = script("fetch('/a' + 'b'.repeat(2))")
    proxy = serve({f"{site.url}/": page})
    explore(site, proxy=proxy.url)
    assert {f"{site.url}/", f"{site.url}/abb"} <= set(proxy.paths)
    with socket.create_server(("127.0.0.1", 0)) as closed:
        port = closed.getsockname()[1]
    assert explore(site, proxy=f"http://127.0.0.1:{port}").status == 1
    assert site.connections == 0


def test_rate_limits_and_the_429_stop_cover_the_browser(serve, explore):
    code = "(async () => { for (let n = 0; n < 30; n++) await fetch('/n' + n).catch(() => 0) })()"
    site = serve({"/": script(code), "/n4": Reply("slow down", 429)})
    done = explore(site, rate_limit=4)
    assert site.paths == ["/", "/n0", "/n1", "/n2", "/n3", "/n4"]
    times = [request.time for request in site.received[1:]]
    assert sum(b - a for a, b in pairwise(times)) > 0.5
    assert done.status == 3
    assert done.record(f"{site.url}/")["outcome"] == "fetched"
