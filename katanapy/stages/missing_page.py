"""Telling a soft 404 by what the site answers for a path that cannot exist."""

import asyncio
import re
from collections import defaultdict
from secrets import token_hex

from scrapy.exceptions import IgnoreRequest

from katanapy.engine.crawl import Crawl
from katanapy.engine.records import read_document
from katanapy.engine.stage import Stage
from katanapy.engine.target import Target
from katanapy.engine.visit import Visit
from katanapy.frontier.interface import Entry
from katanapy.knowledge.results import PAGE, SIGNATURE, PageKind
from katanapy.link import Link
from katanapy.net.outcomes import RequestFailed
from katanapy.net.requests import request_for
from katanapy.scope.urls import Url, split_url

_CONFIDENCE = 0.95
# A site that answers every path with one of these says nothing about whether the path exists.
_GATES = ("login", "captcha", "waf_block", "parked", "coming_soon", "default_page")
_FRONT_PAGE = re.compile(r"(?:(?:index|default|home)(?:\.\w+)?)?", re.IGNORECASE)


class MissingPage(Stage):
    """Sends one request for each origin, and one for the folder that the first seed is in."""

    def __init__(self, crawl: Crawl) -> None:
        super().__init__(crawl)
        # By target and folder: the wording of the page that came back with a success status.
        self._probes: defaultdict[str, dict[str, asyncio.Task[int | None]]] = defaultdict(dict)

    async def review(self, visit: Visit) -> None:
        entry, analysis, document = visit.entry, visit.analysis, visit.document
        if not (analysis and document and document.status < 300) or entry.external:
            return
        kind = analysis.extra(PAGE, PageKind)
        if not kind or not kind.wording or kind.type in _GATES:
            return
        url = split_url(entry.link.url)
        folder = self._folder(url, entry.target)
        # Where the front page is the catch-all, it is still the real thing at its own address.
        if _FRONT_PAGE.fullmatch(url.origin + url.path, len(folder)):
            return
        probes = self._probes[entry.target]
        if folder not in probes:
            probes[folder] = asyncio.create_task(self._probe(folder, entry.target))
        if await asyncio.shield(probes[folder]) == kind.wording:
            kind.type, kind.confidence, kind.source = "soft_404", _CONFIDENCE, SIGNATURE
            analysis.put_extra(PAGE, kind)

    def _folder(self, url: Url, target: str) -> str:
        """An application under `/shop/` has a not-found page of its own."""
        seed = self.run.targets[target].seeds[0].url
        folder = seed.origin + seed.path[: seed.path.rfind("/") + 1]
        return folder if url.href.startswith(folder) else url.origin + "/"

    async def _probe(self, folder: str, target: str) -> int | None:
        link = Link(f"{folder}katanapy-missing-{token_hex(6)}", "probe", "missing")
        entry = Entry(link.key(), target, 0, link)
        try:
            response = await self.run.download(request_for(entry))
        except (RequestFailed, IgnoreRequest):
            return None
        if response.status >= 300:
            return None
        document, _ = read_document(entry, response)
        kind = (await self.run.workers.analyse(document)).extra(PAGE, PageKind)
        return kind.wording if kind else None

    def retire(self, target: Target) -> None:
        for probe in self._probes.pop(target.name, {}).values():
            probe.cancel()

    async def close(self) -> None:
        for name in list(self._probes):
            self.retire(self.run.targets[name])
