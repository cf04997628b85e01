"""What a request of the browser's is, and whether it may leave. Values in, values out."""

import json
import re
from enum import Enum, auto
from urllib.parse import parse_qsl, urlencode

from katanapy.link import Link
from katanapy.options import Options
from katanapy.record import Reason
from katanapy.scope.parameters import is_action_name
from katanapy.scope.unsafe import is_unsafe
from katanapy.scope.writes import READ_METHODS, held_back

TAG = "browser"
# What a page is built from, as opposed to what it says or does.
ASSETS = ("script", "stylesheet", "image", "font", "media", "manifest", "texttrack")

# The browser adds these by itself; the rest are the page's choice, and part of the request.
_AUTOMATIC_HEADER = re.compile(
    r"cookie|user-agent|referer|origin|accept-(?:encoding|language)|sec-.*|content-length"
    r"|upgrade-insecure-requests|cache-control|pragma",
    re.IGNORECASE,
)
_ONE_OFF = re.compile(r"trace|request-?id|correlation|baggage|nonce|time|date|[cx]srf", re.I)
_CACHE_BUSTER = re.compile(r"(?<=[?&=])(?:1\d{9}(?:\d{3})?|0\.\d{8,})(?=&|$)")
_GRAPHQL_TEXT = re.compile(r'"""[\s\S]*?"""|"(?:[^"\\\n]|\\.)*+"|#[^\n]*')
_GRAPHQL_START = re.compile(r"\s*(?:\{|(?:query|mutation|subscription|fragment)\b[^{]*\{)")
_GRAPHQL_OPERATION = re.compile(r"(?:^|\})\s*(query|mutation|subscription)\b\s*(\w*)")
_PART = re.compile(r'; name="([^"\r\n]*)"[^\r\n]*\r\n(?:[^\r\n]+\r\n)*\r\n([^\r\n]{0,200})')
_PAGING_NAME = re.compile(r"page.*|offset|limit|skip|cursor|after|start|from|size|per_?page", re.I)
_OVERRIDES = ("_method", "x-http-method-override", "x-http-method", "x-method-override")


class Cause(Enum):
    """Why the page is making requests just now."""

    LOAD = auto()
    ACTION = auto()
    # The action sends a form.
    FORM = auto()
    # The page was handed a captcha's token, at the user's wish.
    CAPTCHA = auto()
    # A fast-forwarded timer, or an action that no person could have made.
    UNASKED = auto()
    # The control logs out or destroys. It is pressed only to learn what it would send.
    UNSAFE = auto()


class PageRequest:
    def __init__(
        self, method: str, url: str, headers: dict[str, str], body: bytes, kind: str
    ) -> None:
        text = body.decode(errors="replace")
        chosen = {n: v for n, v in headers.items() if not _AUTOMATIC_HEADER.fullmatch(n)}
        self.kind = kind
        self.link = link = Link(url, TAG, kind, method, text, code=kind == "script")
        self._fields = _fields(text)
        documents = [str(value) for name, value in self._fields if name == "query"] or [text]
        operations = [found for document in documents for found in _graphql_operations(document)]
        link.operation = ",".join(name for _, name in operations if name)
        link.parameters = list(dict.fromkeys(name for name, _ in self._fields)) or None
        link.headers = chosen if kind not in ASSETS else None
        self._only_queries = bool(operations) and all(k != "mutation" for k, _ in operations)
        commands = [(n, v) for n, v in self._fields if isinstance(v, str) and is_action_name(n)]
        link.unsafe = (
            is_unsafe(url)
            or (bool(commands) and is_unsafe(f"http://host/?{urlencode(commands)}"))
            or (bool(operations) and not self._only_queries)
            or any(
                name.lower() in _OVERRIDES and str(value).upper() not in (*READ_METHODS, "POST")
                for name, value in (*self._fields, *headers.items())
            )
        )
        if text:
            # Its shape, so that a fresh token or another row number is no new request.
            link.identity = f"{link.parameters} {commands}"
        # Equal for requests that only differ in the time that they carry.
        telling = [pair for pair in (link.headers or {}).items() if not _ONE_OFF.search(pair[0])]
        self.sameness = f"{method} {_CACHE_BUSTER.sub('', url)} {telling} {text}"

    @property
    def reading(self) -> str:
        """Equal for POSTs that ask for different pages of the same thing."""
        rest = [pair for pair in self._fields if not _PAGING_NAME.fullmatch(pair[0])]
        return f"{self.link.url} {rest if self._fields else self.link.body}"

    def refusal(self, cause: Cause, options: Options, known_reads: set[str]) -> Reason | None:
        """Why it is held back, if it is. Marks the link to match.

        `known_reads` are the `reading`s of the POSTs that pages have sent while loading.
        """
        link = self.link
        is_read = link.method in READ_METHODS
        if cause is Cause.UNSAFE and not (is_read and self.kind in ASSETS):
            link.unsafe = True
        if reason := held_back(link, options):
            if reason is not Reason.WRITE:
                return reason
        elif cause is not Cause.FORM or self.kind in ASSETS:
            return None
        if link.method == "POST" and self.kind != "ping" and cause is not Cause.FORM:
            if cause is Cause.LOAD:
                known_reads.add(self.reading)
            if cause is Cause.CAPTCHA or self._only_queries or self.reading in known_reads:
                return None
        is_controls = cause in (Cause.ACTION, Cause.FORM, Cause.UNSAFE)
        return None if is_controls and options.automatic_form_fill else Reason.WRITE


def _fields(body: str) -> list[tuple[str, object]]:
    """The named values of a JSON, URL-encoded or multipart body."""
    if body.startswith("--"):
        return _PART.findall(body)
    try:
        parsed = json.loads(body)
    except (ValueError, RecursionError):
        return list(parse_qsl(body, keep_blank_values=True)) if re.match(r"[^\s={]+=", body) else []
    items = parsed if isinstance(parsed, list) else [parsed]
    return [pair for item in items if isinstance(item, dict) for pair in item.items()]


def _graphql_operations(document: str) -> list[tuple[str, str]]:
    """The kind and name of each operation, if this is GraphQL."""
    if re.match(r'\s*\{\s*["}]', document):
        return []
    code = _GRAPHQL_TEXT.sub("", document)
    if not _GRAPHQL_START.match(code):
        return []
    return _GRAPHQL_OPERATION.findall(code) or [("query", "")]
