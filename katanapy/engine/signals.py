"""Sending Scrapy's per-request signals without its cost of one task for each receiver."""

import logging

from pydispatch.dispatcher import getAllReceivers, liveReceivers
from pydispatch.robustapply import robustApply
from scrapy.crawler import Crawler
from scrapy.utils.defer import ensure_awaitable

logger = logging.getLogger(__name__)


async def send_signal(crawler: Crawler, signal: object, **arguments: object) -> None:
    for receiver in liveReceivers(getAllReceivers(crawler, signal)):
        try:
            result = robustApply(
                receiver, signal=signal, sender=crawler, spider=crawler.spider, **arguments
            )
            if result is not None:
                await ensure_awaitable(result)
        except Exception:
            logger.exception("Error in the signal handler %s", receiver)
