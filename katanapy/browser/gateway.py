"""The only way from a tab to the network: the run's own downloader.

Scope, credentials, the cookie jar, the proxy, rate limits and the 429 stop therefore hold for a
page's requests, and for each hop of their redirects, as they do for the crawl's own.
"""

import asyncio
from collections.abc import Coroutine
from typing import Any

from playwright.async_api import WebSocketRoute
from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from katanapy.browser.paused import Answer, Paused
from katanapy.browser.sockets import Socket
from katanapy.browser.storage import TabCookies
from katanapy.browser.tasks import Tasks
from katanapy.engine.records import header_pairs
from katanapy.engine.run import Run
from katanapy.engine.target import Target
from katanapy.frontier.interface import Entry
from katanapy.link import Link
from katanapy.net.outcomes import RequestFailed
from katanapy.net.requests import request_for
from katanapy.scope.urls import split_url

# A page may need these from anywhere.
THIRD_PARTY_KINDS = ("script", "stylesheet")
_THIRD_PARTY_HEADERS = ("user-agent", "accept", "accept-language", "origin")


class Gateway:
    """Lets all that is in scope through, and records nothing. That suits a login."""

    def __init__(self, run: Run, target: Target, meta: dict[str, object] | None = None) -> None:
        self.run, self.target = run, target
        self.cookies = TabCookies(run)
        self._meta = meta or {}
        self._tasks = Tasks()

    def take(self, paused: Paused) -> None:
        self._tasks.start(self.serve(paused))

    async def serve(self, paused: Paused) -> None:
        if paused.header("access-control-request-method"):
            await paused.answer(_allow_preflight(paused))
            return
        try:
            answer = await self.decide(paused)
        except (IgnoreRequest, RequestFailed):
            answer = None
        if answer:
            self.cookies.note_set(answer)
        await (paused.answer(answer) if answer else paused.refuse())

    async def decide(self, paused: Paused) -> Answer | None:
        link = Link(paused.url, method=paused.method, code=paused.kind == "script")
        if self.run.scope.place(split_url(paused.url), self.target.name) is None:
            return await self.third_party(paused)
        return answer_from(await self.download(paused, self._entry(link)))

    async def download(self, paused: Paused, entry: Entry, depth: int = 0) -> Response:
        url, run = split_url(paused.url), self.run
        # The user's headers win over the browser's, except that it knows best what it accepts.
        given = {name.lower() for name in run.credentials.headers_for(url)} - {"accept"}
        headers = {
            name: value
            for name, value in paused.headers.items()
            if name.lower() not in given and name.lower() != "cookie"
        }
        if cookie := self.cookies.with_scripted(url, paused.header("cookie")):
            headers["Cookie"] = cookie
        return await run.download(self._request(entry, headers, paused.body, depth))

    async def third_party(self, paused: Paused) -> Answer | None:
        """A script or style from out of scope, fetched with no credential and past the
        middlewares. What the user has ruled out by name, and private addresses, stay closed."""
        url, run = split_url(paused.url), self.run
        if paused.kind not in THIRD_PARTY_KINDS or paused.method != "GET" or run.scope.forbids(url):
            return None
        try:
            if await run.addresses.refusal(url.host, self.target):
                return None
            headers = {n: v for n, v in paused.headers.items() if n.lower() in _THIRD_PARTY_HEADERS}
            request = self._request(self._entry(Link(url.href, code=True)), headers)
            response = await run.crawler.engine.downloader.handlers.download_request_async(request)
        except (IgnoreRequest, RequestFailed):
            return None
        return answer_from(response).without("set-cookie")

    async def take_socket(self, route: WebSocketRoute) -> None:
        socket, origin = Socket(route), self.target.seeds[0].url.origin
        if await socket.connect(self.run, self._entry(Link(route.url)), origin):
            self.start(socket.carry())

    def note_socket(self, url: str) -> None:
        """A worker's socket, which is not connected."""

    def start(self, work: Coroutine[Any, Any, None]) -> "asyncio.Task[None]":
        return self._tasks.start(work)

    def _entry(self, link: Link) -> Entry:
        placement = self.run.scope.place(split_url(link.url), self.target.name)
        return Entry(link.key(), placement.target if placement else self.target.name, 0, link)

    def _request(
        self, entry: Entry, headers: dict[str, str], body: bytes = b"", depth: int = 0
    ) -> Request:
        request = request_for(entry)
        meta = request.meta | {"depth": depth} | self._meta
        return request.replace(headers=headers, body=body, meta=meta)

    def close(self) -> None:
        self._tasks.cancel()


def answer_from(response: Response) -> Answer:
    return Answer(response.status, header_pairs(response.headers), response.body)


def _allow_preflight(paused: Paused) -> Answer:
    """The request that follows is the one to judge and to record."""
    allowed = {
        "Origin": paused.header("origin"),
        "Methods": paused.header("access-control-request-method"),
        "Headers": paused.header("access-control-request-headers"),
        "Credentials": "true",
    }
    return Answer(204, [(f"Access-Control-Allow-{name}", value) for name, value in allowed.items()])
