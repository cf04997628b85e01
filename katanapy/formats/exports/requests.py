"""Requests for scanners, and the names of their parameters."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

import msgspec

from katanapy.formats.exports.replay import Request
from katanapy.formats.printable import printable_json
from katanapy.formats.results.parameters import parameters
from katanapy.formats.results.stored import StoredRecord

_NOT_IN_FILE_NAME = re.compile(r"[^a-zA-Z0-9.-]+")
_LONGEST_FILE_NAME = 120
_WORD = re.compile(r"[^\s{}\"'<>]{1,100}")


def nuclei_lines(requests: Iterable[Request]) -> Iterator[bytes]:
    """Its `jsonl` input takes the URL from `endpoint`, and all else from `raw`."""
    for request in requests:
        fields = {"method": request.method, "endpoint": request.url, "raw": request.raw}
        yield printable_json(msgspec.json.encode({"request": fields})) + b"\n"


def raw_files(requests: Iterable[Request]) -> Iterator[tuple[str, bytes]]:
    """Names and contents. The name has the scheme, which the text of a request lacks."""
    for number, request in enumerate(requests, 1):
        address = _NOT_IN_FILE_NAME.sub("_", request.url.partition("?")[0]).rstrip("_")
        name = f"{number:06}-{request.method}-{address}"[:_LONGEST_FILE_NAME]
        yield f"{name}.txt", request.raw.encode()


def parameter_words(records: Iterable[StoredRecord]) -> Iterator[bytes]:
    """The commonest first."""
    uses: Counter[str] = Counter()
    for record in records:
        if record.in_scope:
            for parameter in parameters(record):
                uses[parameter.name.removeprefix(parameter.parents)] += 1
    for word in sorted(uses, key=lambda word: (-uses[word], word)):
        if word.isprintable() and _WORD.fullmatch(word):
            yield f"{word}\n".encode()
