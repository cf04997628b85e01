"""Memory and steadiness on a very large site and on a very long list of seeds.

`SCALE=0.1` (or 0.01) makes both that much smaller. The full size needs 5 GB of scratch space.
"""

import math
import os
import random
from collections.abc import Iterator
from string import ascii_lowercase

from benchmarks.bench import Bench, Served
from benchmarks.measure import Row

_SCALE = float(os.environ.get("SCALE", "1"))


def rows(bench: Bench) -> Iterator[Row]:
    yield large_site(bench, round(6 + math.log10(_SCALE)))
    yield long_list(bench, round(18_000 * _SCALE))


def large_site(bench: Bench, digits: int) -> Row:
    with bench.nginx(bench.scratch, server=numbered_pages(digits)) as served:
        ours = bench.spider(f"{served.url}/p/{'0' * digits}")
        return Row(f"One site of {10**digits:,} URLs", ours, note=_steadiness(served, 10**digits))


def numbered_pages(digits: int) -> str:
    """nginx makes them up: `/p/123456` links `/p/234560` to `/p/234569`, and has its own words.

    Every page is linked from ten others that lie far apart, so the seen set is really asked.
    """
    names = [f"${number}" for number in range(1, digits + 1)]
    links = "".join(f"<a href=/p/{''.join(names[1:])}{last}>next</a>" for last in range(10))
    chance = random.Random(1)
    words = " ".join(
        "".join(chance.choices(ascii_lowercase, k=3) + chance.sample(names, 3)) for _ in range(40)
    )
    page = f"<!doctype html><title>Page {''.join(names)}</title><p>{words}</p>{links}"
    pattern = "^/p/" + r"(\d)" * digits + "$"
    return f'location ~ {pattern} {{ default_type text/html; return 200 "{page}"; }}'


def long_list(bench: Bench, count: int) -> Row:
    root, chance = bench.new_path(), random.Random(1)
    root.mkdir()
    words = ["".join(chance.choices(ascii_lowercase, k=6)) for _ in range(3000)]
    paragraphs = (f"<p>{' '.join(chance.choices(words, k=142))}</p>" for _ in range(100))
    (root / "index.html").write_text("".join(paragraphs))
    with bench.nginx(root) as served:
        port = served.url.rpartition(":")[2]
        seeds = root / "seeds.txt"
        seeds.write_text("".join(f"site{number}.localhost:{port}\n" for number in range(count)))
        ours = bench.spider(seeds)
        return Row(f"{count:,} seeds of 100 kB", ours, note=_steadiness(served, count))


def _steadiness(served: Served, expected: int) -> str:
    times = [at for at, status, _ in served.take_log() if status == 200]
    if len(times) != expected:
        raise RuntimeError(f"{len(times)} pages were fetched, not {expected}")
    tenth = len(times) // 10
    first, last = tenth / (times[tenth] - times[0]), tenth / (times[-1] - times[-1 - tenth])
    return f"{first:,.0f} pages/s in the first tenth, {last:,.0f} in the last ({last / first:.0%})"
