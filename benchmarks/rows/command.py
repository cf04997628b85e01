"""Start-up of the command and the Python API, and the cost of `-pcs` as a site grows."""

import sys
from collections.abc import Iterator

from benchmarks.bench import Bench, program
from benchmarks.generated import write_small_pages
from benchmarks.measure import Row, measure

SIMILAR_PAGES = 100_000


def rows(bench: Bench) -> Iterator[Row]:
    katanapy = program("katanapy")
    yield Row("`katanapy -h`", bench.median(lambda: measure([katanapy, "-h"])))
    with bench.nginx(write_small_pages(bench.new_path(), 3)) as served:
        command = [katanapy, "-u", served.url]
        yield Row("Three pages, the command", bench.median(lambda: measure(command)))
        script = [sys.executable, "-c", f"import katanapy; list(katanapy.crawl({served.url!r}))"]
        yield Row("Three pages, the Python API", bench.median(lambda: measure(script)))
    yield from _similarity(bench)


def _similarity(bench: Bench) -> Iterator[Row]:
    """No two pages are alike, so every one of them goes into the index."""
    with bench.nginx(write_small_pages(bench.new_path(), SIMILAR_PAGES)) as served:
        for mode in ("simhash", "tfidf", "bm25"):
            ours = bench.spider(served.url, pcs=True, pcsm=mode, trap_control=False)
            times = [at for at, status, _ in served.take_log() if status == 200]
            tenth = len(times) // 10
            early = (times[2 * tenth] - times[tenth]) / tenth * 1000
            late = (times[-1] - times[-tenth - 1]) / tenth * 1000
            note = f"{early:.2f} ms a page in the second tenth, {late:.2f} in the last"
            yield Row(f"`-pcsm {mode}`, {len(times):,} pages", ours, note=note)
