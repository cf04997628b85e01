"""The kind of API that a request belongs to, whether or not it was sent."""

import re
from typing import Any
from urllib.parse import parse_qsl

from katanapy.link import PLACEHOLDER
from katanapy.record import Record, RequestInfo

_WRITES = ("POST", "PUT", "PATCH", "DELETE")
_API_PATH = re.compile(r"/(?:api|v\d+|rest|rpc|\.well-known|oauth)/|/jsonrpc|/openapi|/api$")
_DATA_TYPE = re.compile(r"application/(?:[\w.-]+\+)?json|application/xml")
_FORM_TYPES = ("application/x-www-form-urlencoded", "multipart/form-data")
# `request.tag` of an operation in an API description, and of a request that a script makes.
_DESCRIBED = {"openapi": "rest", "wsdl": "soap"}
_SCRIPTED = re.compile(r"xhr|fetch|client|jquery|htmx")
_GRAPHQL_BODY = re.compile(
    r'"operationName":|"query": ?"(?:\s|\\n)*(?:query\b[^"]{0,500}\{|mutation\b|subscription\b|\{)'
)
_KEY_HEADER = re.compile(r"(?:x-)?(?:api-?key|(?:auth|access|api)-token)")
_SCHEME = re.compile(r"([a-z][\w-]{1,30})(?: |$)")


def describe_endpoint(record: Record) -> dict[str, Any] | None:
    """None for a request that is no API call."""
    request, response = record.request, record.response
    sent = _request_headers(request)
    received = {
        name.lower(): value for name, value in (response.headers if response else {}).items()
    }
    types = [_media_type(received), _media_type(sent)]
    url = request.endpoint.partition("#")[0]
    address, _, query = url.partition("?")
    path = "/" + address.lower().split("/", 3)[-1]
    kind = _api_class(record, path, sent, types)
    if kind is None:
        return None
    names = [slot[1:-1] for slot in PLACEHOLDER.findall(address)]
    names += [name for name, _ in parse_qsl(query, keep_blank_values=True)]
    described = {
        "class": kind,
        "method": request.method,
        "url": url,
        "content_type": types[0] or types[1],
        "auth": _auth_scheme(sent, received),
        "params": list(dict.fromkeys(names + request.parameters)),
    }
    return {key: value for key, value in described.items() if value}


def _api_class(record: Record, path: str, sent: dict[str, str], types: list[str]) -> str | None:
    request = record.request
    if "soapaction" in sent or any("soap+xml" in each for each in types):
        return "soap"
    # An endpoint may answer a GET with its console, but /blog/graphql is an article.
    is_article = "html" in types[0] and not (path.startswith("/graphql") or _API_PATH.search(path))
    if ("graphql" in path.split("/") and not is_article) or any(
        "application/graphql" in each for each in types
    ):
        return "graphql"
    if _GRAPHQL_BODY.search(request.body[:2000]):
        return "graphql"
    if request.endpoint.startswith("ws") or request.attribute == "sourcemap":
        return None
    if request.tag in _DESCRIBED and request.attribute == "operation":
        return _DESCRIBED[request.tag]
    writes, is_api_path = request.method in _WRITES, _API_PATH.search(path)
    if any(_DATA_TYPE.fullmatch(each) for each in types):
        if writes or is_api_path:
            return "rest"
        if any("json" in each for each in types):
            return "xhr"
    if writes and (types[1] in _FORM_TYPES or is_api_path or request.method != "POST"):
        return "rest"
    if record.response:
        return None
    # With no answer to go by, the address and the way it was found have to do.
    is_scripted = writes or _SCRIPTED.search(f"{request.tag} {request.attribute}")
    if is_api_path and (is_scripted or "." not in path.rpartition("/")[2]):
        return "rest"
    return "xhr" if is_scripted else None


def _request_headers(request: RequestInfo) -> dict[str, str]:
    """The user's own headers are in the raw request alone."""
    lines = request.raw.partition("\r\n\r\n")[0].split("\r\n")[1:]
    pairs = [*request.headers.items(), *(line.partition(": ")[::2] for line in lines)]
    return {name.lower(): value for name, value in pairs}


def _media_type(headers: dict[str, str]) -> str:
    return headers.get("content-type", "").partition(";")[0].strip().lower()


def _auth_scheme(sent: dict[str, str], received: dict[str, str]) -> str:
    """The scheme that was sent or, failing that, the one that the server asks for."""
    given = sent.get("authorization", "").lower()
    # A value of one word is a bare token, not the name of a scheme.
    if " " in given and (scheme := _SCHEME.match(given)):
        return scheme[1]
    if scheme := _SCHEME.match(received.get("www-authenticate", "").lower()):
        return scheme[1]
    return "api_key" if given or any(map(_KEY_HEADER.fullmatch, sent)) else ""
