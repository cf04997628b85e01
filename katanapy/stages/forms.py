"""Sending forms: with a token that is still good, and on through the steps of a wizard."""

from collections import defaultdict

from scrapy import Request
from scrapy.http import Response

from katanapy.engine.crawl import Crawl
from katanapy.engine.records import read_document
from katanapy.engine.run import Send
from katanapy.engine.stage import Stage
from katanapy.engine.visit import Visit
from katanapy.forms.submission import has_changing_values
from katanapy.frontier.interface import Entry
from katanapy.link import Link
from katanapy.login.visitor import FOR_LOGIN
from katanapy.net.gate import Gate
from katanapy.net.outcomes import RequestFailed
from katanapy.net.requests import ENTRY, request_for


class FormSending(Stage):
    def __init__(self, crawl: Crawl) -> None:
        super().__init__(crawl)
        self._gates: defaultdict[str, Gate] = defaultdict(Gate)
        self.run.wrap_download(self._download)

    async def _download(self, send: Send, request: Request) -> Response:
        entry: Entry | None = request.meta.get(ENTRY)
        # A login may be under way on behalf of a request that is still inside the gate.
        if (
            entry is None
            or FOR_LOGIN in request.meta
            or (gate := self._gates[entry.target]).is_passed
        ):
            return await send(request)
        # A form that came in answer to a POST has no page to load again.
        if not has_changing_values(entry.link) or entry.link.free:
            async with gate.together():
                return await send(request)
        # Alone, because on many sites each page that is loaded voids the token before it.
        async with gate.alone():
            if fresh := await self._load_again(send, entry):
                entry.link.body = fresh.body
            request = request.replace(body=entry.link.body)
            return await send(request)

    async def _load_again(self, send: Send, form: Entry) -> Link | None:
        page = Entry(0, form.target, 0, Link(form.source))
        try:
            document, _ = read_document(page, await send(request_for(page)))
        except RequestFailed:
            return None
        analysis = await self.run.workers.analyse(document)
        key = form.link.key()
        return next((link for link in analysis.links if link.key() == key), None)

    async def review(self, visit: Visit) -> None:
        """A wizard may answer each step by redirecting to one address, which then has the next."""
        entry = visit.entry
        if entry.link.control and entry.link.method == "POST":
            for link in visit.links:
                if link.attribute == "location" and link.url == entry.source:
                    link.identity = link.identity or f"after {entry.key}"
