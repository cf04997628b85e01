"""`obey_robots`: skipping what an origin's robots.txt disallows."""

import asyncio

from protego import Protego
from scrapy import Request

from katanapy.engine.component import Component
from katanapy.engine.run import Run
from katanapy.frontier.interface import Entry
from katanapy.link import Link
from katanapy.net.outcomes import RequestFailed, RequestSkipped
from katanapy.net.requests import entry_of, request_for
from katanapy.record import Reason
from katanapy.scope.paths import KNOWN_FILE_TAG
from katanapy.scope.urls import split_url

# RFC 9309 asks a crawler to follow at least this many.
_MOST_REDIRECTS = 5


class RobotsMiddleware(Component):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._rules: dict[str, asyncio.Task[Protego]] = {}

    async def process_request(self, request: Request) -> None:
        entry, origin = entry_of(request), split_url(request.url).origin
        if entry.link.tag == KNOWN_FILE_TAG and entry.link.attribute == "robotstxt":
            return
        if origin not in self._rules:
            self._rules[origin] = asyncio.create_task(self._fetch(origin, entry.target))
        rules = await asyncio.shield(self._rules[origin])
        if not rules.can_fetch(request.url, self.run.credentials.public["User-Agent"]):
            raise RequestSkipped(Reason.ROBOTS)

    async def _fetch(self, origin: str, target: str) -> Protego:
        url = f"{origin}/robots.txt"
        for _ in range(_MOST_REDIRECTS + 1):
            link = Link(url, KNOWN_FILE_TAG, "robotstxt")
            try:
                response = await self.run.download(request_for(Entry(link.key(), target, 0, link)))
            except (RequestFailed, RequestSkipped):
                break
            if response.status == 200:
                return Protego.parse(response.body.decode("utf-8-sig", "replace"))
            if not (location := response.headers.get("Location")):
                break
            url = response.urljoin(location.decode(errors="replace"))
        return Protego.parse("")
