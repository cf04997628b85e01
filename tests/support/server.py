"""A real HTTP server on loopback that remembers what it received."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    type: str | None = "text/html; charset=utf-8"
    headers: dict | list = field(default_factory=dict)
    delay: float = 0


@dataclass
class Received:
    method: str
    path: str
    headers: Message
    body: bytes
    time: float
    # For a route that writes its own bytes, and returns None.
    wire: object = field(repr=False)


def redirect(location, status=302, **headers):
    extra = {name.replace("_", "-"): value for name, value in headers.items()}
    return Reply(status=status, headers={"Location": location, **extra})


def links(*references):
    return "".join(f'<a href="{reference}">link</a>' for reference in references)


class Site(ThreadingHTTPServer):
    """A route is HTML, a `Reply`, or a function of the `Received` that gives one.

    It is looked up by path and query, then by path, then as "*".
    """

    request_queue_size = 256

    def __init__(self, routes=None, *, tls=None, address="127.0.0.1"):
        super().__init__((address, 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(
                self.socket, server_side=True, do_handshake_on_connect=False
            )
        self.routes = dict(routes or {})
        self.received = []
        self.connections = 0
        self.most_at_once = 0
        self.port = self.server_address[1]
        self.host = f"{address}:{self.port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"
        self._at_once = 0
        self._lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    @property
    def paths(self):
        """Those requested, in order, without the two well-known files."""
        known = ("/robots.txt", "/sitemap.xml")
        return [request.path for request in self.received if request.path not in known]

    def request(self, path):
        (only,) = [request for request in self.received if request.path == path]
        return only

    def process_request(self, request, client_address):
        self.connections += 1
        super().process_request(request, client_address)

    def handle_error(self, request, client_address):
        """Crawlers hang up in mid-reply, and that is no fault."""

    def stop(self):
        self.shutdown()
        self.server_close()

    def count(self, change):
        with self._lock:
            self._at_once += change
            self.most_at_once = max(self.most_at_once, self._at_once)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        site = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        path = self.requestline.split()[1]
        request = Received(self.command, path, self.headers, body, time.monotonic(), self.wfile)
        site.received.append(request)
        found = (site.routes.get(key) for key in (path, path.partition("?")[0], "*"))
        reply = next((route for route in found if route is not None), Reply("missing", 404))
        site.count(1)
        try:
            reply = reply(request) if callable(reply) else reply
            reply = Reply(reply) if isinstance(reply, str | bytes) else reply
            time.sleep(reply.delay if reply else 0)
        finally:
            site.count(-1)
        if reply is None:
            self.close_connection = True
            return
        with suppress(OSError):
            self.send(reply)

    def send(self, reply):
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        headers = reply.headers.items() if isinstance(reply.headers, dict) else reply.headers
        for name, value in (*headers, ("Content-Type", reply.type), ("Content-Length", len(body))):
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_HEAD = do_OPTIONS = answer

    def log_message(self, format, *args):
        pass
