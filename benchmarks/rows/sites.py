"""`scrapy crawl site` on real documentation sites and on small pages."""

from collections.abc import Iterator

from benchmarks.bench import DOCUMENTATION_SITES, Bench, Served
from benchmarks.generated import write_small_pages
from benchmarks.measure import Row
from benchmarks.peers import beside_katana, time_stock_spider

# It would take many minutes there.
_TOO_BIG_FOR_THE_STOCK_SPIDER = "JDK docs"


def rows(bench: Bench) -> Iterator[Row]:
    sites = {"Small pages": write_small_pages(bench.new_path(), 5000), **DOCUMENTATION_SITES}
    for name, root in sites.items():
        with bench.nginx(root) as served:
            yield from _compare(bench, name, served)


def _compare(bench: Bench, name: str, served: Served) -> Iterator[Row]:
    row = beside_katana(bench, name, served, lambda: bench.spider(served.url))
    yield row
    if name != _TOO_BIG_FOR_THE_STOCK_SPIDER:
        seconds, pages = time_stock_spider(bench, served)
        yield Row(name, row.ours, "Stock CrawlSpider", seconds, f"the peer {pages} pages")
