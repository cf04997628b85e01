"""The parameters that a request takes, in its query and in its body."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote_plus

import msgspec

from katanapy.formats.results.identifiers import VARIABLE, shape
from katanapy.formats.results.stored import StoredRecord, StoredRequest, media_type
from katanapy.forms.submission import MULTIPART, URL_ENCODED

QUERY, BODY = "query", "body"

_PART = re.compile(
    r'^content-disposition: *form-data; *name="([^"\r\n]*)"(; *filename)?', re.I | re.M
)
# The row number in `items[3][name]` and `form-3-name`.
_ROW_NUMBER = re.compile(r"(?<=[\[._-])\d+(?=[\]._-]|$)")
_DEEPEST_KEY = 6
_ITEMS_READ = 5


class Parameter(NamedTuple):
    place: str
    # A nested JSON key has its parents before it, as in `user.email`.
    name: str
    value: str = ""
    parents: str = ""


def parameters(record: StoredRecord) -> list[Parameter]:
    request = record.request
    found = _pairs(QUERY, record.query) if record.query else []
    if request.body:
        found += _body_parameters(request)
    if request.parameters:
        # An unticked box or an optional argument is named here and has no value anywhere.
        known = {parameter.name for parameter in found}
        place = QUERY if request.method in ("GET", "HEAD") else BODY
        found += [
            Parameter(place, name)
            for name in request.parameters
            if name and name not in known and f"{{{name}}}" not in record.path
        ]
    return found


def parameter_names(record: StoredRecord) -> set[tuple[str, str]]:
    """Places and names, with rows of one list taken as one."""
    return {(place, _without_row_number(name)) for place, name, _, _ in parameters(record)}


def body_type(request: StoredRequest) -> str:
    if declared := media_type(request.headers):
        return declared
    return "application/json" if request.body.startswith(("{", "[")) else URL_ENCODED


def json_value(text: str) -> object:
    """None if it is not JSON."""
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        return None


def multipart_names(body: str) -> list[str]:
    return [name for name, _ in _PART.findall(body) if name]


def uploaded_names(body: str) -> set[str]:
    return {name for name, is_file in _PART.findall(body) if is_file}


@lru_cache(maxsize=4096)
def _without_row_number(name: str) -> str:
    return _ROW_NUMBER.sub("{n}", name)


def _pairs(place: str, text: str) -> list[Parameter]:
    found = []
    for pair in text.split("&"):
        name, equals, value = pair.partition("=")
        # A bare `?1699999999` is there to defeat caches.
        if name and (equals or shape(name) != VARIABLE):
            found.append(Parameter(place, unquote_plus(name), unquote_plus(value)))
    return found


def _body_parameters(request: StoredRequest) -> list[Parameter]:
    kind = body_type(request)
    if kind == MULTIPART:
        return [Parameter(BODY, name) for name in multipart_names(request.body)]
    if request.body.startswith(("{", "[")) or "json" in kind:
        return list(_keys(json_value(request.body), "", 0))
    return _pairs(BODY, request.body) if kind == URL_ENCODED else []


def _keys(value: object, parents: str, depth: int) -> Iterator[Parameter]:
    if depth > _DEEPEST_KEY:
        return
    if isinstance(value, list):
        for item in value[:_ITEMS_READ]:
            yield from _keys(item, parents, depth + 1)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key and shape(key) != VARIABLE:
                yield Parameter(BODY, parents + key, "", parents)
                yield from _keys(item, f"{parents}{key}.", depth + 1)
