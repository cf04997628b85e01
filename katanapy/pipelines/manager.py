"""Scrapy's pipeline manager, made to wait for the crawl's last records."""

from typing import Any

from scrapy.pipelines import ItemPipelineManager
from scrapy.utils.defer import ensure_awaitable

from katanapy.engine.component import Component
from katanapy.engine.item import Item


class PipelineManager(ItemPipelineManager):
    async def process_item_async(self, item: Any) -> Any:
        if isinstance(item, Item):
            return await super().process_item_async(item)
        # Some other code's item: katanapy's own pipelines have nothing to say about it.
        for process in self.methods["process_item"]:
            if process and not isinstance(getattr(process, "__self__", None), Component):
                item = await ensure_awaitable(process(item))
        return item

    async def close_spider_async(self) -> None:
        # After Ctrl-C, Scrapy closes the pipelines at once; the unfinished URLs are still to come.
        spider: Any = self._spider
        if hasattr(spider, "crawl"):
            await spider.crawl.close()
        await super().close_spider_async()
