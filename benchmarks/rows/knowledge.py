"""What the knowledge base adds to a crawl."""

from collections.abc import Iterator

from benchmarks.bench import DOCUMENTATION_SITES, Bench
from benchmarks.measure import Row

_FLAGS = dict.fromkeys(("knowledge_base", "kb_secrets", "kb_endpoints", "tech_detect"), True)


def rows(bench: Bench) -> Iterator[Row]:
    with bench.nginx(DOCUMENTATION_SITES["PostgreSQL docs"]) as served:
        # The first run on a machine compiles the secret rules, and leaves them in a cache.
        bench.spider(served.url, depth=0, **_FLAGS)
        plain = bench.median(lambda: bench.spider(served.url))
        ours = bench.median(lambda: bench.spider(served.url, **_FLAGS))
    note = f"{ours.seconds / plain.seconds:.2f} times the plain crawl; the aim is 2 at most"
    name = "PostgreSQL docs, `-kb -kb-secrets -kb-endpoints -td`"
    yield Row(name, ours, "Without them", plain.seconds, note)
