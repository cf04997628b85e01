"""A recorded request as a link, without the credentials that it carried."""

import json
from urllib.parse import parse_qsl, urlencode

import can_ada

from katanapy.formats.results.parameters import json_value, multipart_names
from katanapy.formats.results.secrecy import is_secret_name
from katanapy.formats.results.stored import IMPORT_TAG, METHOD, media_type
from katanapy.formats.traffic.recordings import Recorded
from katanapy.forms.submission import URL_ENCODED
from katanapy.link import Link
from katanapy.scope.masking import MASK
from katanapy.scope.unsafe import is_unsafe
from katanapy.scope.urls import resolve

_DEEPEST_VALUE = 50


def as_link(recorded: Recorded, kind: str) -> Link | None:
    """Never a page's own control, so that no option sends a recorded write."""
    method = recorded.method.upper()
    try:
        url = resolve(can_ada.parse(recorded.url), recorded.url)
    except ValueError:
        return None
    if url is None or not METHOD.fullmatch(method) or _is_plumbing(method, recorded):
        return None
    link = Link(url, IMPORT_TAG, kind, method, unsafe=is_unsafe(url))
    headers = {}
    # Some routes answer with a page unless the request looks like a script's.
    if recorded.headers.get("accept", "").startswith("application/json"):
        headers["Accept"] = "application/json, */*"
    if recorded.headers.get("x-requested-with") == "XMLHttpRequest":
        headers["X-Requested-With"] = "XMLHttpRequest"
    if recorded.body and method not in ("GET", "HEAD"):
        headers |= _take_body(link, recorded)
    link.headers = headers or None
    return link


def _is_plumbing(method: str, recorded: Recorded) -> bool:
    return method == "CONNECT" or "access-control-request-method" in recorded.headers


def _take_body(link: Link, recorded: Recorded) -> dict[str, str]:
    """A recorded login holds the password. A body whose fields cannot be told apart is dropped."""
    kind = media_type(recorded.headers)
    value = json_value(recorded.body)
    if isinstance(value, dict | list):
        link.body = json.dumps(_masked(value, 0), separators=(",", ":"))
        names = list(value) if isinstance(value, dict) else []
        if isinstance(value, dict) and isinstance(value.get("operationName"), str):
            link.operation = value["operationName"]
            link.unsafe |= str(value.get("query")).lstrip().startswith("mutation")
    elif kind == URL_ENCODED:
        pairs = parse_qsl(recorded.body, keep_blank_values=True)
        masked = [(name, MASK if is_secret_name(name) else text) for name, text in pairs]
        link.body, names = urlencode(masked, safe="[]"), [name for name, _ in pairs]
    else:
        names = multipart_names(recorded.body)
    link.parameters = list(dict.fromkeys(names)) or None
    link.identity = "&".join(sorted(set(names)))
    return {"Content-Type": kind} if kind.isprintable() and kind else {}


def _masked(value: object, depth: int) -> object:
    if depth > _DEEPEST_VALUE:
        return None
    if isinstance(value, list):
        return [_masked(item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {
            key: MASK if is_secret_name(key) else _masked(item, depth + 1)
            for key, item in value.items()
        }
    return value
