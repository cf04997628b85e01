"""OpenAPI 3.1."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

import msgspec

from katanapy import __version__
from katanapy.formats.exports.operations import Operation
from katanapy.formats.printable import printable_json
from katanapy.formats.results.endpoints import is_endpoint
from katanapy.formats.results.source import Results
from katanapy.formats.results.templates import Templates
from katanapy.link import PLACEHOLDER

# The only ones that a path item can hold.
_METHODS = ("GET", "PUT", "POST", "DELETE", "OPTIONS", "HEAD", "PATCH", "TRACE")


def openapi_chunks(results: Results) -> Iterator[bytes]:
    operations = _gather(results)
    used = {origin for operation in operations.values() for origin in operation.origins}
    origins = sorted(used, key=lambda origin: (origin not in results.seeds, origin))
    head = {
        "openapi": "3.1.0",
        "info": {
            "title": origins[0].partition("//")[2] if origins else "No endpoints",
            "version": "0",
            "description": f"Inferred from a crawl by katanapy {__version__}.",
        },
        "servers": [{"url": origin} for origin in origins],
    }
    yield _indented(head, 0).removesuffix(b"\n}") + b',\n "paths": {'
    separator = b"\n  "
    for path, keys in groupby(sorted(operations), itemgetter(0)):
        item = {key[1].lower(): operations.pop(key).describe(len(origins)) for key in keys}
        yield separator + _indented(path, 0) + b": " + _indented(item, 2)
        separator = b",\n  "
    yield b"\n }\n}\n"


def _gather(results: Results) -> dict[tuple[str, str], Operation]:
    templates = Templates(results.paths)
    operations: dict[tuple[str, str], Operation] = {}
    # Two servers may name one placeholder differently, which the format forbids.
    spellings: dict[str, str] = {}
    for record in results:
        method = record.request.method
        if is_endpoint(record) and record.is_http and method in _METHODS and not record.is_asset:
            template = templates.of(record)
            if "{" in template:
                template = spellings.setdefault(PLACEHOLDER.sub("{}", template), template)
            if (template, method) not in operations:
                operations[template, method] = Operation()
            operations[template, method].add(record, template)
    return {key: operation for key, operation in operations.items() if not operation.is_missing}


def _indented(value: object, level: int) -> bytes:
    text = msgspec.json.format(msgspec.json.encode(value), indent=1)
    return printable_json(text.replace(b"\n", b"\n" + b" " * level))
