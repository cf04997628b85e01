"""A crawl outside any Scrapy project, streamed to a reader: for the command and the Python API."""

import asyncio
import shutil
import signal
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_state_path
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.settings import Settings

from katanapy.engine.launch import launch
from katanapy.engine.outlet import Outlet
from katanapy.errors import ExitStatus, KatanapyError
from katanapy.options import Options
from katanapy.record import Record
from katanapy.spiders.site import SiteSpider

if TYPE_CHECKING:
    from katanapy.engine.item import Item
    from katanapy.engine.run import Run

KEPT_DAYS = 30
_BACKLOG_BYTES = 4 * 1024 * 1024
# After Ctrl-C, all the time that a slow reader is given. The run folder has the rest.
_PATIENCE_SECONDS = 0.7
_POLL_SECONDS = 0.05


def runs_folder() -> Path:
    return user_state_path("katanapy", appauthor=False) / "runs"


class StandaloneCrawl:
    """Also the last item pipeline, which is how a slow reader slows the crawl."""

    run: "Run"

    def __init__(self, options: Options, outlet: Outlet, encode: Callable[[Record], bytes]) -> None:
        self.options, self._outlet, self._encode = options, outlet, encode
        self._patience = _PATIENCE_SECONDS
        self.started = False
        self.reader_left = False
        # Whether records were not delivered because the reader had stalled.
        self.cut_short = False
        # The run folder, if it is still there at the end.
        self.kept: Path | None = None

    def execute(self, settings: Mapping[str, object] = {}) -> ExitStatus:
        """Block until the crawl has ended and the reader has its records."""
        process = AsyncCrawlerProcess(self._settings(settings))
        crawler = process.create_crawler(SiteSpider)
        try:
            status = launch(process, crawler, {"options": self.options})
            status = self._deliver_rest(status)
        finally:
            if run := getattr(crawler.spider, "run", None):
                self.run = run
                self._tidy_up()
        return status

    def _settings(self, further: Mapping[str, object]) -> Settings:
        crawl = self

        class Pipeline:
            @staticmethod
            def from_crawler(crawler: Crawler) -> "StandaloneCrawl":
                crawl.run = crawler.spider.run  # type: ignore[union-attr]
                return crawl

        settings = Settings()
        settings.setmodule("katanapy.settings", "project")
        settings.setdict(
            {
                "SPIDER_MODULES": [],
                "LOG_INSTALL_ROOT_HANDLER": False,
                "KATANAPY_RUNS_DIR": str(runs_folder()),
                "ITEM_PIPELINES": {
                    Pipeline: 80,
                    "katanapy.pipelines.feed_item.FeedItemPipeline": None,
                    "katanapy.pipelines.trimmed.TrimmedPipeline": None,
                },
                **further,
            },
            "cmdline",
        )
        return settings

    def open_spider(self) -> None:
        self.started = True

    async def process_item(self, item: "Item") -> "Item":
        outlet = self._outlet
        if outlet.backlog > _BACKLOG_BYTES:
            await self._wait_for_reader()
        if not self.cut_short and (data := self._encode(item.record)):
            outlet.write(data)
        if outlet.error and not self.reader_left:
            self._on_write_error(outlet.error)
        return item

    async def _wait_for_reader(self) -> None:
        while self._outlet.backlog > _BACKLOG_BYTES and not self.cut_short:
            started = time.monotonic()
            await asyncio.to_thread(self._outlet.wait, _BACKLOG_BYTES, _POLL_SECONDS)
            if self.run.interrupted:
                self._patience -= time.monotonic() - started
                self.cut_short = self._patience <= 0

    def _on_write_error(self, error: OSError) -> None:
        if isinstance(error, ConnectionError):
            self.reader_left = True
            self.run.interrupt()
        else:
            self.run.fail(KatanapyError(f"cannot write the results: {error.strerror}"))

    def _deliver_rest(self, status: ExitStatus) -> ExitStatus:
        interrupted = status is ExitStatus.INTERRUPTED
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.default_int_handler)
        try:
            delivered = self._outlet.wait(0, max(self._patience, 0) if interrupted else None)
        except KeyboardInterrupt:
            delivered, status = False, ExitStatus.INTERRUPTED
        self.cut_short |= not delivered
        if self._outlet.error and not self.reader_left and not interrupted:
            self._on_write_error(self._outlet.error)
        if self.started and self.run.failure:
            return self.run.failure.status
        return ExitStatus.FINISHED if self.reader_left else status

    def _tidy_up(self) -> None:
        """Keep a run folder that the user named, or that has something to resume."""
        from katanapy.engine.target import StopReason

        folder, runs = self.run.folder.path, runs_folder()
        outcomes = {target.outcome for target in self.run.targets.values()}
        unfinished = outcomes - {StopReason.EMPTY_QUEUE, StopReason.UNREACHABLE}
        is_ours = not self.options.output_dir and folder.resolve().parent == runs.resolve()
        if self.started:
            is_needed = (unfinished or self.cut_short or self.run.failure) and not self.reader_left
        else:
            is_needed = bool(self.options.resume)
        if is_ours and not is_needed:
            shutil.rmtree(folder, ignore_errors=True)
        else:
            self.kept = folder
        for records in runs.glob("*/records.jsonl") if is_ours else ():
            with suppress(OSError):
                if time.time() - records.stat().st_mtime > KEPT_DAYS * 86400:
                    shutil.rmtree(records.parent)
