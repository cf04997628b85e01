"""Scrapy's download handler for http and https, on aiohttp.

Concurrency, rate limits and a target's stop are enforced here, at the last moment before a
request leaves, because a request that waits in any queue has already passed the middlewares.
"""

import asyncio
import re
import ssl
from contextvars import ContextVar
from functools import lru_cache
from time import monotonic
from typing import Any, Self

import aiohttp
from aiohttp.connector import Connection
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response, TextResponse
from yarl import URL

from katanapy.engine.records import header_pairs
from katanapy.engine.run import Run
from katanapy.engine.target import Target
from katanapy.net.outcomes import RequestFailed, RequestSkipped
from katanapy.net.requests import TRUNCATED, entry_of
from katanapy.net.sloppy import MAX_HEAD_BYTES, TidyingParser
from katanapy.options import Options
from katanapy.record import Reason
from katanapy.scope.urls import split_url

PAGE_BYTES = 8 * 1024 * 1024
CODE_BYTES = 32 * 1024 * 1024
# A meta key. On a request, the subprotocols of a WebSocket to open; afterwards, that socket.
SOCKET = "katanapy_socket"
# An event stream has no end, so it is read until it has been quiet for this long.
EVENT_STREAM = "text/event-stream"
_STREAM_PAUSE = 0.3
_STREAM_SECONDS = 1.5

# Told by its type, for the media that has no extension to tell by. SVG can hold links.
_UNREAD_TYPE = re.compile(r"image/(?!svg)|video/|audio/|font/|application/(?:pdf|zip\b|font)")
# Reading a short body costs less than the new connection that leaving it unread would.
_ALWAYS_READ_BYTES = 64 * 1024

_NETWORK_ERRORS: tuple[type[Exception], ...] = (aiohttp.ClientError, OSError, ValueError)

_sending_for: ContextVar[Target] = ContextVar("sending_for")
_socket_url: ContextVar[URL | None] = ContextVar("socket_url", default=None)


class _LastCheckRequest(aiohttp.ClientRequest):
    def update_host(self, url: URL) -> None:
        # aiohttp would follow a handshake's redirect, which no browser does.
        if _socket_url.get() not in (None, url):
            raise ValueError("a WebSocket handshake was redirected")
        super().update_host(url)

    async def send(self, conn: Connection) -> aiohttp.ClientResponse:
        # Connecting takes time, during which the target may have answered 429.
        if _sending_for.get().stop_reason:
            raise RequestSkipped(Reason.STOPPED)
        protocol: Any = conn.protocol
        protocol._parser = TidyingParser(protocol._parser)
        return await super().send(conn)


class HttpHandler:
    lazy = True

    def __init__(self, run: Run) -> None:
        self._run = run
        self._proxy = run.proxy
        self._proxy_errors: tuple[type[Exception], ...] = (aiohttp.ClientProxyConnectionError,)
        connector = self._connector()
        self._network_errors = _NETWORK_ERRORS + self._proxy_errors
        self._session = aiohttp.ClientSession(
            connector=connector,
            request_class=_LastCheckRequest,
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(),
            max_line_size=MAX_HEAD_BYTES,
            max_field_size=MAX_HEAD_BYTES,
            max_headers=10_000,
            read_bufsize=1024 * 1024,
        )

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(Run.of(crawler))

    def _connector(self) -> aiohttp.TCPConnector:
        # Idle connections close soon, or a long list of targets would use up the file handles.
        shared: dict[str, Any] = {"limit": 0, "ssl": self._run.tls, "keepalive_timeout": 2}
        if self._proxy is None or self._proxy.scheme != "socks5":
            return aiohttp.TCPConnector(resolver=self._run.resolver, use_dns_cache=False, **shared)
        import aiohttp_socks as socks

        self._proxy_errors = (socks.ProxyError, socks.ProxyConnectionError)
        proxy, self._proxy = self._proxy.with_port(self._proxy.port or 1080), None
        return socks.ProxyConnector.from_url(str(proxy), rdns=True, **shared)

    async def download_request(self, request: Request) -> Response:
        run = self._run
        target = run.targets[entry_of(request).target]
        async with target.slots:
            await run.pacer.wait_turn(target, split_url(request.url).host)
            _sending_for.set(target)
            target.first_sent_at = target.first_sent_at or monotonic()
            try:
                if SOCKET in request.meta:
                    return await self._open_socket(request)
                carried = await run.carrier(request) if run.carrier else None
                return carried or await self._exchange(request)
            except self._network_errors as error:
                raise self._failure(error) from None

    async def _exchange(self, request: Request) -> Response:
        reply, flags = None, []
        chunks: list[bytes] = []
        try:
            async with asyncio.timeout(self._run.options.timeout):
                reply = await self._session.request(
                    request.method,
                    URL(request.url.partition("#")[0], encoded=True),
                    headers=[
                        (name.decode(), value.decode())
                        for name, values in dict.items(request.headers)
                        for value in values
                    ],
                    data=request.body or None,
                    allow_redirects=False,
                    proxy=self._proxy,
                    ssl=self._client_tls(request) or True,
                )
                if not await self._read(reply, request, chunks):
                    flags.append(TRUNCATED)
        except (aiohttp.ClientError, OSError):
            if reply is None:
                raise
            # What came before the trouble is still evidence.
            flags.append(TRUNCATED)
        finally:
            if reply is not None:
                reply.release()
        return _response(request, reply, b"".join(chunks), flags)

    async def _open_socket(self, request: Request) -> Response:
        url = URL(request.url, encoded=True)
        before = _socket_url.set(url)
        try:
            async with asyncio.timeout(self._run.options.timeout):
                request.meta[SOCKET] = await self._session.ws_connect(
                    url,
                    protocols=request.meta[SOCKET],
                    headers=header_pairs(request.headers),
                    proxy=self._proxy,
                    ssl=self._client_tls(request) or True,
                )
        except aiohttp.WSServerHandshakeError as refusal:
            return Response(request.url, refusal.status, request=request)
        finally:
            _socket_url.reset(before)
        return Response(request.url, 101, request=request)

    def _client_tls(self, request: Request) -> ssl.SSLContext | None:
        """A client certificate is a credential, and is shown only where those go."""
        context = self._run.client_tls
        return context if context and self._run.credentials.trusts(split_url(request.url)) else None

    async def _read(
        self, reply: aiohttp.ClientResponse, request: Request, chunks: list[bytes]
    ) -> bool:
        """Collect the body up to its limit, and say whether that was all of it."""
        content, content_type = reply.content, reply.headers.get("Content-Type", "")
        room = body_limit(self._run.options, request, content_type)
        ends_at = monotonic() + _STREAM_SECONDS if content_type.startswith(EVENT_STREAM) else 0
        if reply.status == 429:
            # Every moment spent on this body lets more requests leave.
            chunks.append(content.read_nowait(room))
            return content.at_eof()
        while not content.at_eof():
            if ends_at:
                pause = _STREAM_PAUSE if chunks else _STREAM_SECONDS
                chunk = await asyncio.wait_for(content.readany(), min(pause, ends_at - monotonic()))
            else:
                chunk = await content.readany()
            chunks.append(chunk[:room])
            room -= len(chunk)
            if room < 0:
                return False
        return True

    def _failure(self, error: Exception) -> RequestFailed:
        detail = " ".join(str(error).split()) or type(error).__name__
        if isinstance(error, TimeoutError):
            return RequestFailed(Reason.TIMEOUT, f"no answer in {self._run.options.timeout:g} s")
        if isinstance(error, aiohttp.ClientHttpProxyError):
            return RequestFailed(Reason.PROXY, f"it answered {error.status} {error.message}")
        if isinstance(error, self._proxy_errors):
            return RequestFailed(Reason.PROXY, detail)
        if isinstance(error, aiohttp.ClientSSLError | ssl.SSLError):
            return RequestFailed(Reason.TLS, str(error.__cause__ or detail))
        if isinstance(error, aiohttp.ClientConnectorError):
            cause = error.os_error.strerror or str(error.os_error) or "connection reset"
            return RequestFailed(Reason.CONNECT, f"{error.host}:{error.port}: {cause}")
        return RequestFailed(Reason.PROTOCOL, detail)

    async def close(self) -> None:
        await self._session.close()


def body_limit(options: Options, request: Request, content_type: str) -> int:
    is_code = entry_of(request).link.code or "script" in content_type
    room = options.max_response_size or (CODE_BYTES if is_code else PAGE_BYTES)
    if not options.no_default_ext_filter and _UNREAD_TYPE.match(content_type):
        return min(room, _ALWAYS_READ_BYTES)
    return room


@lru_cache(maxsize=512)
def _canonical(name: bytes) -> bytes:
    return b"-".join(part.capitalize() for part in name.split(b"-"))


def _response(
    request: Request, reply: aiohttp.ClientResponse, body: bytes, flags: list[str]
) -> Response:
    headers: dict[bytes, list[bytes]] = {}
    for name, value in reply.raw_headers:
        headers.setdefault(_canonical(name), []).append(value)
    kind = HtmlResponse if "html" in reply.headers.get("Content-Type", "") else TextResponse
    response = kind(request.url, reply.status, body=body, flags=flags, request=request)
    # The names are canonical already; Scrapy's own update compares each with all the others.
    dict.update(response.headers, headers)
    return response
