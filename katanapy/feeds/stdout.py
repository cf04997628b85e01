"""A feed on standard output. A slow reader slows the crawl, and replies under way still arrive."""

import asyncio
import io
import sys
from typing import IO, Any, Self, cast

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import StdoutFeedStorage

from katanapy.engine.outlet import Outlet
from katanapy.engine.run import Run
from katanapy.feeds.extension import StoreFailed

_MOST_BACKLOG = 1024 * 1024
_POLL_SECONDS = 0.2


class StdoutStorage(StdoutFeedStorage):
    _crawler: Crawler

    @classmethod
    def from_crawler(
        cls, crawler: Crawler, uri: str, *, feed_options: dict[str, Any] | None = None
    ) -> Self:
        storage = cls(uri, feed_options=feed_options)
        storage._crawler = crawler
        return storage

    def open(self, spider: Spider) -> IO[bytes]:
        self._outlet = Outlet(sys.stdout.fileno())
        self._is_abandoned = False
        self._crawler.signals.connect(self._keep_pace, signals.item_scraped)
        return cast("IO[bytes]", _Writer(self._outlet))

    async def _keep_pace(self) -> None:
        await self._wait_for_reader(_MOST_BACKLOG)

    async def store(self, file: IO[bytes]) -> None:  # type: ignore[override]
        await self._wait_for_reader(0)
        if self._outlet.error:
            raise StoreFailed(f"cannot write the feed: {self._outlet.error.strerror}")

    async def _wait_for_reader(self, backlog: int) -> None:
        run = Run.of(self._crawler)
        while (before := self._outlet.backlog) > backlog and not self._is_abandoned:
            await asyncio.to_thread(self._outlet.wait, backlog, _POLL_SECONDS)
            # After Ctrl-C, a reader that has stalled must not keep the process alive.
            self._is_abandoned = run.interrupted and self._outlet.backlog >= before


class _Writer(io.RawIOBase):
    def __init__(self, outlet: Outlet) -> None:
        self._outlet = outlet

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if self._outlet.error:
            raise self._outlet.error
        self._outlet.write(bytes(data))
        return len(data)
