"""Running one crawl in this process, for every way in."""

import asyncio
import gc
from collections.abc import Mapping
from typing import Any

from scrapy.crawler import Crawler

from katanapy.errors import ExitStatus


def launch(process: Any, crawler: Crawler, arguments: Mapping[str, object]) -> ExitStatus:
    """Block until the crawl ends. Raises `KatanapyError` if it could not start."""
    # What is loaded by now lives as long as the process, and a crawl makes few cycles.
    gc.freeze()
    gc.set_threshold(20_000)
    task: asyncio.Task[None] = process.crawl(crawler, **arguments)
    process.start()
    gc.freeze()
    if task.done() and not task.cancelled():
        task.result()
    run = getattr(crawler.spider, "run", None)
    if run is not None and run.exit_status:
        return ExitStatus(run.exit_status)
    stats = crawler.stats.get_stats()
    feed_failed = any(name.startswith("feedexport/failed_count") for name in stats)
    return ExitStatus.FAILED if feed_failed or process.bootstrap_failed else ExitStatus.FINISHED
