"""The `site` spider. It connects the parts and holds no policy."""

from collections.abc import AsyncIterator
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler

from katanapy import wiring
from katanapy.engine.workers import WorkerPool
from katanapy.extract.fields import load_fields
from katanapy.options import Options, load_options

if TYPE_CHECKING:
    from katanapy.engine.crawl import Crawl
    from katanapy.engine.run import Run


class SiteSpider(Spider):
    name = "site"
    run: "Run"
    crawl: "Crawl"

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **arguments: Any) -> Self:
        """Takes options by name, or an `Options` as `options`."""
        # Scrapyd adds arguments of its own, such as `_job`, which feed URIs may name.
        own = {name: arguments.pop(name) for name in list(arguments) if name.startswith("_")}
        given = arguments.get("options")
        options = given if isinstance(given, Options) else load_options(arguments)
        workers = WorkerPool(options, load_fields(options.field_config), wiring.inspectors(options))
        # Imported only now, so that the workers load their parsers while this process loads
        # its HTTP client, and neither carries the other's.
        from katanapy.engine.run import Run

        spider = super().from_crawler(crawler, *args, **own)
        try:
            if options.feed or options.feed_batch_size or crawler.settings["FEEDS"]:
                from katanapy.feeds.plan import plan_feeds

                plan_feeds(crawler.settings, options, dir(spider))
            spider.run = Run(crawler, options, workers)
            spider.crawl = resolve_name(wiring.crawl(options))(spider.run)
        except BaseException:
            workers.close()
            raise
        return spider

    async def start(self) -> AsyncIterator[Any]:
        self.logger.info("Writing to %s", self.run.folder.path)
        await self.crawl.complete()
        return
        # Scrapy requires a generator; the crawl sends its own requests.
        yield
