"""The command and the Python API: their start-up, and a whole site through each."""

import sys
from collections.abc import Iterator
from functools import partial

from benchmarks.bench import DOCUMENTATION_SITES, Bench, program
from benchmarks.generated import write_small_pages
from benchmarks.measure import Row, measure
from benchmarks.peers import beside_katana


def rows(bench: Bench) -> Iterator[Row]:
    katanapy = program("katanapy")
    yield Row("`katanapy -h`", bench.median(lambda: measure([katanapy, "-h"])))
    with bench.nginx(write_small_pages(bench.new_path(), 3)) as served:
        command = [katanapy, "-u", served.url]
        yield Row("Three pages, the command", bench.median(lambda: measure(command)))
        script = [sys.executable, "-c", f"import katanapy; list(katanapy.crawl({served.url!r}))"]
        yield Row("Three pages, the Python API", bench.median(lambda: measure(script)))
    yield from _whole_sites(bench)


def _whole_sites(bench: Bench) -> Iterator[Row]:
    with bench.nginx(DOCUMENTATION_SITES["Python docs"]) as served:
        command = [program("katanapy"), "-u", served.url, "-d", 50, "-rl", 0, "-silent"]
        call = f"katanapy.crawl({served.url!r}, depth=50, rate_limit=0)"
        script = [sys.executable, "-c", f"import katanapy\nfor record in {call}: pass"]
        for name, ours, flags in (
            ("the command", command, ()),
            ("the command with `-j` and bodies", [*command, "-j"], ("-j",)),
            ("the Python API", script, ("-j",)),
        ):
            yield beside_katana(
                bench, f"Python docs, {name}", served, partial(measure, ours), flags
            )
