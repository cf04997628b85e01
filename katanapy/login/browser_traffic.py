"""The requests that a browser makes while it logs in."""

import asyncio
from time import monotonic

from scrapy import Request
from scrapy.http import Response

from katanapy.engine.records import header_pairs
from katanapy.engine.run import Send
from katanapy.login.signs import is_token_header
from katanapy.login.visitor import LoginFailed, Visitor
from katanapy.net.outcomes import RequestSkipped
from katanapy.record import Reason
from katanapy.scope.masking import spellings
from katanapy.scope.urls import split_url
from katanapy.scope.writes import READ_METHODS

_QUIET_SECONDS = 0.5


class LoginTraffic:
    def __init__(self, visitor: Visitor) -> None:
        self._visitor, self._run = visitor, visitor.run
        self._passwords: list[str] = []
        self._open = 0
        self._last_change = monotonic()
        # Why the request with the password came to nothing, if that is known.
        self.refusal = ""
        # The page must send its own again, now that the old ones are no good.
        adopted = self._run.credentials.adopted
        for origin in list(adopted):
            placement = self._run.scope.place(split_url(origin), visitor.target.name)
            if placement is None or placement.target == visitor.target.name:
                del adopted[origin]

    @property
    def has_failed(self) -> bool:
        return bool(self.refusal)

    def guard(self, password: str) -> None:
        self._run.masker.add_password(password)
        self._passwords += spellings(password)

    async def download(self, send: Send, request: Request) -> Response:
        sent = request.body.decode(errors="replace") + request.url.partition("?")[2]
        has_password = any(password in sent for password in self._passwords)
        if has_password:
            try:
                self._visitor.check_may_get_password(request.url)
            except LoginFailed as error:
                self.refusal = str(error)
                raise RequestSkipped(Reason.OUT_OF_SCOPE) from None
        elif request.method not in (*READ_METHODS, "POST"):
            raise RequestSkipped(Reason.UNSAFE)
        own = {n: v for n, v in header_pairs(request.headers) if is_token_header(n)}
        self._open += 1
        try:
            response = await send(request)
        finally:
            self._open -= 1
            self._last_change = monotonic()
        if has_password and request.body and response.status >= 400:
            self.refusal = f"{request.url} answered HTTP {response.status}"
        elif own and response.status < 400:
            self._adopt(request.url, own)
        return response

    def _adopt(self, url: str, headers: dict[str, str]) -> None:
        """A script sends its token in a header, which the crawl's own requests need as well."""
        for name, value in headers.items():
            self._run.masker.add_header(name, value)
        self._run.credentials.adopted[split_url(url).origin] = headers

    async def settle(self) -> None:
        """Wait until the page has made no request for a moment, or has polled for too long."""
        self._last_change = monotonic()
        deadline = monotonic() + self._run.options.timeout
        while monotonic() < deadline:
            if not self._open and monotonic() - self._last_change > _QUIET_SECONDS:
                return
            await asyncio.sleep(_QUIET_SECONDS / 10)
