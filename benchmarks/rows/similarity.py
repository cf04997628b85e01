"""The cost of each `-pcs` mode as a site grows."""

from collections.abc import Iterator

from benchmarks.bench import Bench
from benchmarks.generated import write_small_pages
from benchmarks.measure import Row

SIMILAR_PAGES = 100_000


def rows(bench: Bench) -> Iterator[Row]:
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
