"""`scrapy crawl site` on real documentation sites and on small pages."""

from collections.abc import Iterator

from benchmarks.bench import DOCUMENTATION_SITES, Bench, Served
from benchmarks.generated import write_small_pages
from benchmarks.measure import Row
from benchmarks.peers import pages_in, time_katana, time_stock_spider

# It would take many minutes there.
_TOO_BIG_FOR_THE_STOCK_SPIDER = "JDK docs"


def rows(bench: Bench) -> Iterator[Row]:
    sites = {"Small pages": write_small_pages(bench.new_path(), 5000), **DOCUMENTATION_SITES}
    for name, root in sites.items():
        with bench.nginx(root) as served:
            yield from _compare(bench, name, served)


def _compare(bench: Bench, name: str, served: Served) -> Iterator[Row]:
    ours = bench.median(lambda: bench.spider(served.url))
    pages = pages_in(served.take_log())
    peers = {}
    if bench.katana:
        peers["Katana"] = time_katana(bench, served, ["-u", served.url])
    if name != _TOO_BIG_FOR_THE_STOCK_SPIDER:
        peers["Stock CrawlSpider"] = time_stock_spider(bench, served)
    if not peers:
        yield Row(name, ours, note=f"{pages} pages")
    for peer, (seconds, its_pages) in peers.items():
        yield Row(name, ours, peer, seconds, f"{pages} pages; the peer {its_pages}")
