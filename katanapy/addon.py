"""The Scrapy add-on that registers katanapy's parts. The user's own settings win over it."""

from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.settings import Settings

from katanapy import wiring
from katanapy.options import Options

_HANDLER = "katanapy.net.handler.HttpHandler"
_FIXED: dict[str, Any] = {
    # No handler for file:, data:, ftp: or s3:, so that no link can read a disk or a bucket.
    "DOWNLOAD_HANDLERS_BASE": {"http": _HANDLER, "https": _HANDLER},
    # For the requests that other code yields; error pages are as telling as any other.
    "SPIDER_MIDDLEWARES_BASE": {"scrapy.spidermiddlewares.depth.DepthMiddleware": 900},
    # Without the consoles, which listen on a port and run the Python that is sent to it.
    "EXTENSIONS_BASE": {
        "scrapy.extensions.corestats.CoreStats": 0,
        "scrapy.extensions.closespider.CloseSpider": 0,
        "scrapy.extensions.feedexport.FeedExporter": 0,
        "scrapy.extensions.logstats.LogStats": 0,
    },
    "ITEM_PROCESSOR": "katanapy.pipelines.manager.PipelineManager",
}


class Addon:
    def __init__(self, options: Options) -> None:
        self._options = options

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not (run := getattr(crawler.spider, "run", None)):
            raise NotConfigured
        return cls(run.options)

    def update_settings(self, settings: Settings) -> None:
        parts = {
            # In place of Scrapy's own, which would follow redirects unchecked, resend
            # credentials and download a suffix list.
            "DOWNLOADER_MIDDLEWARES_BASE": wiring.downloader_middlewares(self._options),
            "ITEM_PIPELINES_BASE": wiring.pipelines(self._options),
        }
        for name, value in (_FIXED | parts).items():
            settings.set(name, value, "addon")
