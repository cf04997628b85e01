"""Scrapy's feed exporter, with a failed feed ending the run in one clear line."""

import logging
from typing import Any

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedExporter, FeedSlot

from katanapy.engine.folder import file_name
from katanapy.engine.run import Run
from katanapy.errors import KatanapyError, UsageError

logger = logging.getLogger(__name__)


class StoreFailed(BaseException):
    """No `Exception`, which Scrapy would catch, to log it with a traceback."""


class Feeds(FeedExporter):
    def __init__(self, crawler: Crawler) -> None:
        self._run = Run.of(crawler)
        self._is_broken = False
        self._failed_store: KatanapyError | None = None
        try:
            super().__init__(crawler)
        except ValueError as error:
            if not self._run.options.resume:
                self._run.folder.discard()
            raise UsageError(str(error)) from None

    def _get_uri_params(
        self, spider: Spider, uri_params_function: Any, slot: FeedSlot | None = None
    ) -> dict[str, Any]:
        own = {
            "domain": file_name(next(iter(self._run.targets))),
            "run": self._run.folder.path.name,
        }
        return own | super()._get_uri_params(spider, uri_params_function, slot)

    async def item_scraped(self, item: Any, spider: Spider) -> None:
        if self._is_broken:
            return
        try:
            await super().item_scraped(item, spider)
        except (OSError, KatanapyError) as error:
            self._fail(error)

    async def _close_slot(self, slot: FeedSlot, spider: Spider) -> None:
        try:
            await super()._close_slot(slot, spider)
        except StoreFailed as failure:
            # The crawl goes on: its records are safe, and the next batch may get through.
            logger.error("%s", failure)
            self._failed_store = KatanapyError(str(failure))
        except (OSError, KatanapyError) as error:
            self._fail(error)

    async def close_spider(self, spider: Spider) -> None:
        await super().close_spider(spider)
        self._run.failure = self._run.failure or self._failed_store

    def _skip(self, slot: FeedSlot) -> None:
        slot._skipped = True
        self._fail(KatanapyError(f"the feed {slot.uri} exists already, and its mode is create"))

    def _fail(self, error: Exception) -> None:
        self._is_broken = True
        if not isinstance(error, KatanapyError):
            error = KatanapyError(f"cannot write a feed: {error}")
        self._run.fail(error)
