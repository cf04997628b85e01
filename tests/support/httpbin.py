"""httpbin, with its Swagger UI, on loopback."""

import threading
from contextlib import contextmanager


@contextmanager
def httpbin():
    """Yields its URL, and the list of the (method, path) pairs that it receives."""
    from httpbin import core
    from werkzeug.serving import make_server

    received = []

    def application(environ, start_response):
        received.append((environ["REQUEST_METHOD"], environ["PATH_INFO"]))
        return core.app(environ, start_response)

    server = make_server("127.0.0.1", 0, application, threaded=True)
    host = f"127.0.0.1:{server.server_port}"
    # As it comes, its description names the public service.
    core.template.update(host=host, schemes=["http"])
    core.swagger.apispecs.clear()
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield f"http://{host}", received
    finally:
        server.shutdown()
