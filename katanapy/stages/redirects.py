"""Redirects. Each hop is a request of its own, with its own scope check, headers and record."""

from typing import NamedTuple

from msgspec.structs import replace

from katanapy.engine.admission import MAX_FREE_HOPS
from katanapy.engine.crawl import Crawl
from katanapy.engine.stage import Stage
from katanapy.engine.visit import Visit
from katanapy.link import Link
from katanapy.record import Outcome, Reason
from katanapy.scope.urls import split_url

_REDIRECTS = (301, 302, 303, 307, 308)
_KEEP_METHOD = (307, 308)
_REMEMBERED_HOPS = 20_000


class _Hop(NamedTuple):
    location: str
    # The `Cookie` header that the redirected request had.
    cookies: str


class Redirects(Stage):
    def __init__(self, crawl: Crawl) -> None:
        super().__init__(crawl)
        self._hops: dict[str, _Hop] = {}

    async def review(self, visit: Visit) -> None:
        if visit.document is None or visit.document.status not in _REDIRECTS:
            return
        if self.run.options.disable_redirects:
            visit.links = []
            return
        found = next((link for link in visit.links if link.attribute == "location"), None)
        if found is None:
            return
        visit.links.remove(found)
        before = visit.entry.link
        hop = replace(found, free=True, code=before.code, page=before.page, guess=before.guess)
        if before.method != "GET" and visit.document.status in _KEEP_METHOD:
            hop = replace(before, url=hop.url, tag=hop.tag, attribute=hop.attribute, free=True)
            hop.unsafe |= found.unsafe
        if visit.entry.hops >= MAX_FREE_HOPS:
            _fail(visit, f"more than {MAX_FREE_HOPS} redirects")
        elif before.method != "GET" or not self._closes_loop(visit, hop):
            visit.links.insert(0, hop)
        elif self._hops[hop.url].cookies != self._cookies_for(hop.url):
            # A site sets a cookie and sends the browser back; the answer may differ now.
            hop.identity = f"{before.url} hop {visit.entry.hops}"
            visit.links.insert(0, hop)
        else:
            _fail(visit, f"{hop.url} leads back here")

    def _closes_loop(self, visit: Visit, hop: Link) -> bool:
        start, url = visit.entry.link.url, hop.url
        if len(self._hops) >= _REMEMBERED_HOPS:
            del self._hops[next(iter(self._hops))]
        self._hops[start] = _Hop(url, visit.cookies_sent)
        for _ in range(MAX_FREE_HOPS):
            if url == start:
                return True
            if url not in self._hops:
                return False
            url = self._hops[url].location
        return False

    def _cookies_for(self, url: str) -> str:
        given = self.run.credentials.headers_for(split_url(url)).get("Cookie", "")
        return self.run.cookies.header_for(url, given)


def _fail(visit: Visit, detail: str) -> None:
    record = visit.record
    record.outcome, record.reason = Outcome.FAILED, Reason.REDIRECT_LOOP
    record.error = f"{record.reason.text}: {detail}"
