"""The base of katanapy's middlewares, pipelines and stages."""

from typing import Self

from scrapy.crawler import Crawler

from katanapy.engine.run import Run


class Component:
    def __init__(self, run: Run) -> None:
        self.run = run

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(Run.of(crawler))
