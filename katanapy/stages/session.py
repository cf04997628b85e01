"""Logs in to each target before its first request, and keeps it logged in."""

import asyncio
from collections.abc import Sequence

from scrapy import Request
from scrapy.http import Response

from katanapy.engine.crawl import Crawl
from katanapy.engine.run import Send
from katanapy.engine.stage import Stage
from katanapy.engine.target import Target
from katanapy.frontier.interface import Entry
from katanapy.link import Link
from katanapy.login.methods import Arrival, log_in
from katanapy.login.plain import PasswordRefused
from katanapy.login.session import Session
from katanapy.login.visitor import FOR_LOGIN, LoginFailed, Visitor
from katanapy.net.outcomes import RequestSkipped
from katanapy.net.requests import ENTRY
from katanapy.scope.urls import split_url

# Many hosts may check one directory of accounts, which commonly locks after three failures.
MAX_REFUSALS = 2


class Sessions(Stage):
    def __init__(self, crawl: Crawl) -> None:
        super().__init__(crawl)
        self._sessions: dict[str, Session] = {}
        self._one_login_at_a_time = asyncio.Lock()
        self._refusals = 0
        self.run.wrap_download(self._download)

    async def start_target(self, target: Target) -> Sequence[Link]:
        session = self._sessions[target.name] = Session(Visitor(self.run, target), self._log_in)
        try:
            async with session.gate.alone():
                landing = await session.begin()
        except RequestSkipped:
            return ()
        # A seed is often the login page itself, which links nothing behind it.
        return [Link(landing, "login", "redirect")] if landing else ()

    async def _log_in(self, visitor: Visitor) -> Arrival:
        async with self._one_login_at_a_time:
            if self._refusals >= MAX_REFUSALS:
                raise LoginFailed(f"not tried, since {self._refusals} hosts refused the password")
            try:
                return await log_in(visitor)
            except PasswordRefused:
                self._refusals += 1
                raise

    async def _download(self, send: Send, request: Request) -> Response:
        if FOR_LOGIN in request.meta:
            response: Response = await request.meta[FOR_LOGIN](send, request)
            return response
        entry: Entry | None = request.meta.get(ENTRY)
        session = entry and not entry.external and self._sessions.get(entry.target)
        if not session or session.gate.is_passed:
            return await send(request)
        if self.run.credentials.withholds(split_url(request.url)):
            return await send(request)
        return await session.download(send, request)

    def summarise(self, target: Target) -> dict[str, object]:
        session = self._sessions.get(target.name)
        if session is None or not session.logins:
            return {}
        ended = {"session_ended_by": session.ended_by} if session.ended_by else {}
        return {"logins": session.logins, **ended}
