"""Scrapy's pipeline manager, made to wait for the crawl's last records."""

from collections.abc import Iterable
from typing import Any

from scrapy.pipelines import ItemPipelineManager
from scrapy.utils.defer import ensure_awaitable

from katanapy.engine.component import Component
from katanapy.engine.item import Item
from katanapy.pipelines.jsonl import JsonlPipeline


class PipelineManager(ItemPipelineManager):
    async def process_item_async(self, item: Any) -> Any:
        steps: Iterable[Any] = self.methods["process_item"]
        if not isinstance(item, Item):
            # Some other code's item: katanapy's own pipelines have nothing to say about it.
            steps = [step for step in steps if not _belongs_to(step, Component)]
        return await self._through(item, steps)

    async def process_stored_item(self, item: Item) -> Any:
        steps = list(self.methods["process_item"])
        stores = [_belongs_to(step, JsonlPipeline) for step in steps]
        return await self._through(item, steps[stores.index(True) + 1 :])

    async def _through(self, item: Any, steps: Iterable[Any]) -> Any:
        for step in steps:
            extra = (self._spider,) if step in self._mw_methods_requiring_spider else ()
            item = step(item, *extra)
            # Asking Scrapy whether a result must be awaited costs more than most steps do.
            if not isinstance(item, (Item, dict)):
                item = await ensure_awaitable(item)
        return item

    async def close_spider_async(self) -> None:
        # After Ctrl-C, Scrapy closes the pipelines at once; the unfinished URLs are still to come.
        spider: Any = self._spider
        if hasattr(spider, "crawl"):
            await spider.crawl.close()
        await super().close_spider_async()


def _belongs_to(step: object, pipeline: type) -> bool:
    return isinstance(getattr(step, "__self__", None), pipeline)
