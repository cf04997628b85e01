"""What reading a large minified bundle costs, beside its bare tree-sitter parse.

`BUNDLE` names the file. Without it, 5 MB are joined from the minified apps that come with the
installed packages: Playwright's trace viewer and recorder, and Swagger UI.
"""

import os
import time
from collections.abc import Callable, Iterator
from importlib.resources import files
from pathlib import Path

import tree_sitter
from msgspec import msgpack

from benchmarks.bench import Bench
from benchmarks.measure import Measurement, Row
from katanapy.extract.analyse import analyse
from katanapy.extract.document import Document
from katanapy.extract.javascript.linking import Linker, Source
from katanapy.extract.javascript.scopes import LANGUAGE
from katanapy.extract.javascript.terms import Place, Unit
from katanapy.link import Link
from katanapy.options import load_options

BUNDLE_BYTES = 5_000_000
_SHORTEST_MINIFIED_LINES = 500


def rows(bench: Bench) -> Iterator[Row]:
    named = os.environ.get("BUNDLE")
    source = Path(named).read_bytes() if named else _joined_bundle()
    parse = bench.median(lambda: _timed(lambda: tree_sitter.Parser(LANGUAGE).parse(source)))
    # A fresh comment each time, or the second reading would come from the cache.
    ours = bench.median(lambda: _timed(lambda: _read(b"/*%d*/" % time.time_ns() + source)))
    note = f"{ours.seconds / parse.seconds:.1f} times the parse, in processor time"
    name = f"Reading and linking a {len(source) / 1e6:.1f} MB minified bundle"
    yield Row(name, ours, "bare tree-sitter parse", parse.seconds, note)


def _timed(work: Callable[[], object]) -> Measurement:
    started = time.process_time()
    work()
    return Measurement(time.process_time() - started, 0, time.time())


def _read(source: bytes) -> None:
    analysis = analyse(Document(Link("http://site.test/app.js"), body=source), load_options({}))
    if analysis.problems:
        raise RuntimeError(analysis.problems)
    units = [msgpack.decode(raw, type=tuple[Unit, Place]) for raw in analysis.extras.values()]
    Linker([Source(*pair) for pair in units]).links()


def _joined_bundle() -> bytes:
    folders = [Path(str(files(package))) for package in ("flasgger", "playwright")]
    joined = b""
    for path in sorted(path for folder in folders for path in folder.rglob("*.js")):
        text = path.read_bytes()
        is_minified = len(text) > _SHORTEST_MINIFIED_LINES * (text.count(b"\n") + 1)
        if is_minified and len(joined) < BUNDLE_BYTES:
            joined += text + b"\n;"
    return joined
