"""The shape of a URL: what is left when the parts that only pick one item of many are removed."""

import re
from collections.abc import Callable

from katanapy.scope.urls import Url

_KINDS = re.compile(
    r"(?P<date>\d{4}-\d\d-\d\d)|(?P<number>\d+)"
    r"|(?P<uuid>[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})|(?P<hex>[\da-f]{8,})",
    re.IGNORECASE,
)


def without_values(url: Url) -> str:
    return url.origin + url.path + _query_shape(url)


def shape(url: Url, is_a_name: Callable[[str, str], bool]) -> str:
    """`is_a_name(parent, segment)` is false once a parent has so many that they must be values."""
    result = url.origin
    for level, segment in enumerate(url.path.split("/")[1:]):
        if kind := _KINDS.fullmatch(segment):
            segment = f"{{{kind.lastgroup}}}"
        # Never at the top, where a site's many names are its sections.
        elif segment and level and not is_a_name(result, segment):
            segment = "{name}"
        result = f"{result}/{segment}"
    return result + _query_shape(url)


def _query_shape(url: Url) -> str:
    """A bare word, as in `?about`, counts as a name. A client route is a page of its own."""
    names = sorted({pair.partition("=")[0] for pair in url.query.split("&")})
    return f"?{'&'.join(names)}#{url.href.partition('#')[2].partition('?')[0]}"
