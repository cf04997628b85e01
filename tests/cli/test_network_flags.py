"""`-proxy` and `-r`, against a proxy and a name server of the test's own."""

import select
import socket
import struct
import threading
from socketserver import BaseRequestHandler, ThreadingTCPServer, ThreadingUDPServer

import pytest

from tests.cli.command import crawled, katanapy
from tests.support.server import links


class Socks5(BaseRequestHandler):
    def handle(self):
        client = self.request
        client.recv(512)
        client.sendall(b"\5\0")
        (port,) = struct.unpack(">H", client.recv(512)[-2:])
        self.server.asked.append(port)
        with socket.create_connection(("127.0.0.1", port)) as target:
            client.sendall(b"\5\0\0\1" + bytes(6))
            other_end = {client: target, target: client}
            while data := (ready := select.select(list(other_end), [], [])[0][0]).recv(65536):
                other_end[ready].sendall(data)


class LoopbackNames(BaseRequestHandler):
    def handle(self):
        query, connection = self.request
        question = query[12 : query.index(b"\0", 12) + 5]
        self.server.asked.append(question)
        wants_ipv4 = question.endswith(b"\0\1\0\1")
        answer = b"\xc0\x0c" + struct.pack(">HHIH4B", 1, 1, 60, 4, 127, 0, 0, 1)
        head = query[:2] + struct.pack(">5H", 0x8180, 1, wants_ipv4, 0, 0)
        connection.sendto(head + question + answer * wants_ipv4, self.client_address)


@pytest.fixture
def listen():
    servers = []

    def start(kind, handler):
        server = kind(("127.0.0.1", 0), handler)
        server.asked, server.daemon_threads = [], True
        server.host = f"127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def test_an_http_proxy_gets_every_request(serve):
    site, proxy = serve(), serve({"*": links("/a")})
    crawled(site, "-proxy", proxy.url)
    assert (proxy.paths, site.received) == ([f"{site.url}/", f"{site.url}/a"], [])


def test_a_socks5_proxy_gets_every_connection(serve, listen):
    site, proxy = serve({"/": links("/a")}), listen(ThreadingTCPServer, Socks5)
    crawled(site, "-proxy", f"socks5://{proxy.host}")
    assert (site.paths, proxy.asked) == (["/", "/a"], [site.port] * site.connections)


def test_names_go_to_the_given_resolver(serve, listen):
    site, names = serve({"/": links("/a")}), listen(ThreadingUDPServer, LoopbackNames)
    assert katanapy("-u", f"http://shop.test:{site.port}", "-r", names.host).status == 0
    assert site.paths == ["/", "/a"]
    assert all(question.startswith(b"\4shop\4test") for question in names.asked)
