"""What a crawl reports about one request: Katana's JSONL record, plus its outcome.

Fields are declared in output order. A field at its default is left out of the JSON.
"""

from enum import StrEnum
from typing import Any

from msgspec import Struct


class Outcome(StrEnum):
    FETCHED = "fetched"
    FAILED = "failed"
    SKIPPED = "skipped"


class Reason(StrEnum):
    """Why a request was skipped, or how it failed."""

    OUT_OF_SCOPE = "out_of_scope"
    PRIVATE_ADDRESS = "private_address"
    MAX_CRAWL_DEPTH = "max_crawl_depth_reached"
    MAX_PATH_DEPTH = "max_path_depth_reached"
    EXTENSION = "extension"
    ROBOTS = "robots"
    WRITE = "write"
    UNSAFE = "unsafe"
    TEMPLATE = "template"
    WEBSOCKET = "websocket"
    CLIENT_ROUTE = "client_route"
    URL_TOO_LONG = "url_too_long"
    TRAP = "trap"
    SIMILAR = "similar"
    PAGE_LIMIT = "page_limit"
    MIDDLEWARE = "middleware"
    STOPPED = "stopped"

    DNS = "dns"
    CONNECT = "connect"
    PROXY = "proxy"
    TLS = "tls"
    TIMEOUT = "timeout"
    PROTOCOL = "protocol"
    REDIRECT_LOOP = "redirect_loop"
    BROWSER = "browser"

    @property
    def text(self) -> str:
        """The record's `error`, in Katana's words where it has some."""
        return "max depth reached" if self is Reason.MAX_CRAWL_DEPTH else self.replace("_", " ")


class FormInfo(Struct, kw_only=True, omit_defaults=True):
    method: str
    action: str
    enctype: str = ""
    parameters: list[str] = []


class RequestInfo(Struct, kw_only=True, omit_defaults=True):
    method: str
    endpoint: str
    body: str = ""
    headers: dict[str, str] = {}
    tag: str = ""
    attribute: str = ""
    source: str = ""
    custom_fields: dict[str, list[str]] = {}
    raw: str = ""
    parameters: list[str] = []
    operation: str = ""


class ResponseInfo(Struct, kw_only=True, omit_defaults=True):
    status_code: int = 0
    headers: dict[str, str] = {}
    body: str = ""
    content_length: int = 0
    technologies: list[str] = []
    raw: str = ""
    forms: list[FormInfo] = []
    xhr_requests: list[RequestInfo] = []
    stored_response_path: str = ""
    knowledgebase: dict[str, Any] = {}
    captchas: list[str] = []


class Record(Struct, kw_only=True, omit_defaults=True):
    timestamp: str
    request: RequestInfo
    response: ResponseInfo | None = None
    error: str = ""
    depth: int
    outcome: Outcome
    reason: Reason | None = None
    duplicate_of: str = ""
    similar_to: str = ""
    truncated: bool = False
    guess: bool = False
    # Another party's host, fetched by exception. Exports keep it from the scanners that follow.
    external: bool = False
    # For a request that was not sent, and so has no `response` to carry it.
    knowledgebase: dict[str, Any] = {}
