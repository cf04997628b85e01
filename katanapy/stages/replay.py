"""Sending the earlier records of a resumed run to its outputs, which then hold the whole crawl."""

import asyncio
import logging

from katanapy.engine.item import Item
from katanapy.engine.stage import Stage
from katanapy.record import Record
from katanapy.scope.urls import split_url

logger = logging.getLogger(__name__)

_RECORDS_PER_TURN = 50


class Replay(Stage):
    async def open(self) -> None:
        run, count = self.run, 0
        for count, (record, omitted_body) in enumerate(run.folder.earlier_records(), 1):
            await self.crawl.ledger.replay(Item(record, self._target(record), None, omitted_body))
            if not count % _RECORDS_PER_TURN:
                # Lets Ctrl-C through, and full batches of a feed leave.
                await asyncio.sleep(0)
            if run.interrupted or run.failure:
                return
        logger.info("Resuming after %d records", count)

    def _target(self, record: Record) -> str:
        first = next(iter(self.run.targets))
        for url in (record.request.endpoint, record.request.source):
            try:
                placement = self.run.scope.place(split_url(url), first)
            except ValueError:
                continue
            if placement and not placement.external:
                return placement.target
        return first
