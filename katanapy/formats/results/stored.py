"""A record as it is read back. Unlike `katanapy.record`, it also fits Katana's own JSONL."""

import re
from typing import Any

import msgspec
from msgspec import Raw, Struct

from katanapy.record import FormInfo, Reason, RequestInfo
from katanapy.scope.paths import KNOWN_FILE_TAG, MEDIA_EXTENSIONS
from katanapy.scope.unsafe import is_unsafe
from katanapy.scope.writes import READ_METHODS

NO_TEXT = Raw(b'""')
METHOD = re.compile(r"[A-Z][A-Z_-]*")
# The `tag` of a request that came from recorded traffic.
IMPORT_TAG = "import"
NOT_FOUND = frozenset((404, 410))
_CODE_EXTENSIONS = frozenset(("js", "mjs", "cjs", "css", "map", "wasm"))
_FOREIGN = (Reason.OUT_OF_SCOPE, Reason.PRIVATE_ADDRESS)


def header_value(headers: dict[str, str], lower_case_name: str) -> str:
    for name, value in headers.items():
        if name.lower() == lower_case_name:
            return value
    return ""


def media_type(headers: dict[str, str]) -> str:
    return header_value(headers, "content-type").partition(";")[0].strip().lower()


def decode_text(text: Raw) -> str:
    try:
        return msgspec.json.decode(text, type=str)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return ""


class StoredForm(FormInfo, kw_only=True):
    method: str = "GET"
    action: str = ""


class StoredRequest(RequestInfo, kw_only=True):
    method: str = "GET"


class StoredResponse(Struct, gc=False):
    status_code: int = 0
    headers: dict[str, str] = {}
    # These two are nearly all of a file, and stay encoded until something needs them.
    body: Raw = NO_TEXT
    raw: Raw = NO_TEXT
    content_length: int = 0
    technologies: list[str] = []
    forms: list[StoredForm] = []
    xhr_requests: list[StoredRequest] = []
    knowledgebase: dict[str, Any] = {}


NO_RESPONSE = StoredResponse()


class StoredRecord(Struct, gc=False):
    request: StoredRequest
    timestamp: str = ""
    response: StoredResponse | None = None
    error: str = ""
    # Katana writes neither of these.
    depth: int | None = None
    outcome: str = ""
    reason: str = ""
    duplicate_of: str = ""
    similar_to: str = ""
    truncated: bool = False
    guess: bool = False
    external: bool = False
    knowledgebase: dict[str, Any] = {}

    # The reader fills in the rest.
    from_katana: bool = False
    # The parts of `request.endpoint`.
    origin: str = ""
    path: str = ""
    query: str = ""
    # A client route, such as `#/users`.
    route: str = ""

    @property
    def status(self) -> int:
        return self.response.status_code if self.response else 0

    @property
    def in_scope(self) -> bool:
        return not self.external and self.reason not in _FOREIGN

    @property
    def is_seed(self) -> bool:
        return not (self.request.tag or self.request.source)

    @property
    def is_http(self) -> bool:
        """Neither a WebSocket nor a route that only the browser sees."""
        return self.origin.startswith("http") and not self.route

    @property
    def is_media(self) -> bool:
        return self._extension in MEDIA_EXTENSIONS and self._is_bare_get

    @property
    def is_asset(self) -> bool:
        """A script, style, image or font: part of a page, not a place in the application."""
        return (self._extension in _CODE_EXTENSIONS and self._is_bare_get) or self.is_media

    @property
    def is_destructive(self) -> bool:
        """Also if it was sent, as Katana and `allow_destructive` do."""
        if self.reason == Reason.UNSAFE or self.request.method not in (*READ_METHODS, "POST"):
            return True
        return is_unsafe(self.request.endpoint)

    @property
    def is_wrong_guess(self) -> bool:
        """Nothing linked it, and the server does not know it."""
        unlinked = self.guess or self.request.tag == KNOWN_FILE_TAG
        # A single-page application answers every path with its shell.
        return unlinked and (self.status in NOT_FOUND or self.duplicate_of == f"{self.origin}/")

    @property
    def _extension(self) -> str:
        return self.path[-6:].rpartition(".")[2].lower()

    @property
    def _is_bare_get(self) -> bool:
        return self.request.method == "GET" and not self.route
