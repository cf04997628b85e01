"""Headers and cookies, chosen afresh for the host of each hop."""

from scrapy import Request
from scrapy.http import Response

from katanapy.engine.component import Component
from katanapy.net.requests import entry_of
from katanapy.scope.urls import split_url

# What this middleware added, so that a request which is sent again starts without it.
_ADDED = "katanapy_added_headers"


class CredentialsMiddleware(Component):
    def process_request(self, request: Request) -> None:
        run, headers = self.run, request.headers
        for name in request.meta.get(_ADDED, ()):
            headers.pop(name, None)
        url = split_url(request.url)
        wanted = run.credentials.headers_for(url)
        if cookie := run.cookies.header_for(url.href, wanted.get("Cookie", "")):
            wanted = wanted | {"Cookie": cookie}
        if headers:
            wanted = {name: value for name, value in wanted.items() if name not in headers}
        # None of these names is there yet, so Scrapy's slow search for each can be skipped.
        dict.update(headers, {name.encode(): [value.encode()] for name, value in wanted.items()})
        request.meta[_ADDED] = tuple(wanted)
        entry = entry_of(request)
        if entry.link.method == "POST" and entry.link.control and "Origin" not in headers:
            _say_where_from(request, entry.source)
        if run.credentials.given and not entry.external and run.credentials.withholds(url):
            run.targets[entry.target].hosts_without_credentials.add(url.origin)

    def process_response(self, request: Request, response: Response) -> Response:
        if values := dict.get(response.headers, b"Set-Cookie"):
            lines = [value.decode(errors="replace") for value in values]
            self.run.cookies.store(request.url, lines)
        return response


def _say_where_from(request: Request, page: str) -> None:
    """As a browser does for a form. Forgery checks refuse a POST that names no page."""
    if page:
        origin = split_url(page).origin
        is_own = origin == split_url(request.url).origin
        request.headers.setdefault("Origin", origin)
        request.headers.setdefault("Referer", page.partition("#")[0] if is_own else f"{origin}/")
