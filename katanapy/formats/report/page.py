"""The report's file: its markup, style and script around the data."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from hashlib import sha256
from importlib import resources

import msgspec

from katanapy import __version__
from katanapy.formats.report.rows import Rows
from katanapy.formats.report.states import state_graph
from katanapy.formats.results.endpoints import Inventory
from katanapy.formats.results.source import Results
from katanapy.formats.results.templates import Templates

_SCRIPTS = ("model", "widgets", "detail", "tree", "graph", "overview", "views", "app")


def report_chunks(results: Results) -> Iterator[bytes]:
    style = _asset("report.css")
    script = b'"use strict";\n' + b"".join(_asset(f"{name}.js") for name in _SCRIPTS)
    # Should crawled text ever become markup, it can still neither run nor load anything.
    policy = (
        b"default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; "
        b"style-src %b; script-src %b" % (_hash(style), _hash(script))
    )
    yield _asset("report.html").replace(b"{policy}", policy).replace(b"{style}", style)
    inventory = Inventory(Templates(results.paths))
    rows, started = Rows(inventory), ""

    def records() -> Iterator[list[object]]:
        nonlocal started
        for record in results:
            started = started or record.timestamp
            yield rows.items(record)

    yield from _data(b"records", records())
    endpoints = inventory.endpoints.items()
    yield from _data(b"endpoints", ([[*key, sorted(e.parameters)]] for key, e in endpoints))
    run = {
        "version": __version__,
        "started": started,
        "seeds": list(results.seeds or results.paths),
        "targets": results.stops.summaries,
        "stops": results.stops.summary,
        **state_graph(results.folder),
    }
    yield from _data(b"run", [[run]])
    yield b"<script>%b</script>\n</body>\n</html>\n" % script


def _data(name: bytes, batches: Iterable[list[object]]) -> Iterator[bytes]:
    """One array of all the batches' items. Without `<`, no text can end the element."""
    yield b'<script type="application/json" id="%b">[' % name
    separator = b""
    for batch in batches:
        yield separator + msgspec.json.encode(batch)[1:-1].replace(b"<", b"\\u003c")
        separator = b",\n"
    yield b"]</script>\n"


def _asset(name: str) -> bytes:
    # As text, since a browser hashes the content after it has made all line ends alike.
    return (resources.files(__package__) / name).read_text("utf-8").encode()


def _hash(content: bytes) -> bytes:
    return b"'sha256-%b'" % b64encode(sha256(content).digest())
