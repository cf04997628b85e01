"""What a Scrapy user would write in five minutes, at the same concurrency."""

from typing import ClassVar

from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule


class StockSpider(CrawlSpider):
    name = "stock"
    allowed_domains: ClassVar = ["127.0.0.1"]
    rules = (Rule(LinkExtractor(), callback="parse_page", follow=True),)
    custom_settings: ClassVar = {
        "CONCURRENT_REQUESTS": 10,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 10,
        "LOG_LEVEL": "INFO",
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
    }

    def __init__(self, url):
        super().__init__(start_urls=[url])

    def parse_page(self, response):
        yield {"url": response.url, "status": response.status}
