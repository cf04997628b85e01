import gzip
import ssl

import trustme

from tests.support.server import Reply, links, redirect


def tls_server(hellos):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)

    def note(connection, direction, version, content_type, message_type, data):
        if direction == "read" and message_type == 1 and content_type == 22:
            hellos.append(data)

    context._msg_callback = note
    return context


def has_grease(hello):
    """Only browsers open their list of ciphers with a reserved value such as 0x1a1a."""
    start = 39 + hello[38] + 2
    return hello[start] == hello[start + 1] and hello[start] & 0x0F == 0x0A


def test_https_has_the_browsers_handshake_and_the_crawls_rules(serve, explore):
    hellos, outside = [], serve()
    page = (
        links("/go", "/zipped", "/big")
        + "<script>fetch('/api', {method: 'POST', body: 'a=é'})</script>"
    )
    routes = {
        "/": Reply(page, headers=[("Set-Cookie", "t=2; HttpOnly"), ("Set-Cookie", "u=3")]),
        "/go": redirect(f"{outside.url}/", 307),
        "/zipped": Reply(
            gzip.compress(links("/inner").encode()), headers={"Content-Encoding": "gzip"}
        ),
        "/big": "x" * 50_000,
        "/api": Reply("{}", type="application/json"),
    }
    site = serve(routes, tls=tls_server(hellos))
    done = explore(
        site, headers=["Cookie: sid=1", "X-Key: k"], insecure=True, max_response_size=9000
    )
    assert hellos and all(map(has_grease, hellos))
    assert sorted(set(site.paths)) == ["/", "/api", "/big", "/go", "/inner", "/zipped"]
    api = site.request("/api")
    assert (api.method, api.body.decode(), api.headers["X-Key"]) == ("POST", "a=é", "k")
    assert sorted(api.headers["Cookie"].split("; ")) == ["sid=1", "t=2", "u=3"]
    assert not [name for name in api.headers if "katanapy" in name.lower()]
    assert done.record(f"{site.url}/go")["response"]["status_code"] == 307
    assert done.record(f"{site.url}/big")["truncated"]
    assert outside.connections == 0


def test_a_certificate_is_still_verified_when_there_are_credentials(serve, explore):
    site = serve({"/": "hello"}, tls=tls_server([]))
    done = explore(site, headers=["Authorization: Bearer secret-1"])
    assert done.record(f"{site.url}/")["reason"] == "tls"
    assert not site.received
