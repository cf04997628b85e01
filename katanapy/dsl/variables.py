"""What a condition can ask about a record."""

from collections.abc import Callable
from typing import Any

from msgspec import to_builtins

from katanapy.knowledge import variables as knowledge
from katanapy.record import Record, ResponseInfo
from katanapy.scope.urls import split_url

# The option that fills a variable, and that naming the variable therefore turns on.
OPTION_OF = {**knowledge.FLAG_OF, "forms": "form_extraction"}

_OF_RECORD: dict[str, Callable[[Record], Any]] = {
    "endpoint": lambda record: record.request.endpoint,
    "url": lambda record: record.request.endpoint,
    "method": lambda record: record.request.method,
    "tag": lambda record: record.request.tag,
    "attribute": lambda record: record.request.attribute,
    "source": lambda record: record.request.source,
    "custom_fields": lambda record: record.request.custom_fields,
    "parameters": lambda record: record.request.parameters,
    "operation": lambda record: record.request.operation,
    "request_body": lambda record: record.request.body,
    "request_raw": lambda record: record.request.raw,
    "timestamp": lambda record: record.timestamp,
    "depth": lambda record: record.depth,
    "error": lambda record: record.error or None,
    "outcome": lambda record: record.outcome.value,
    "reason": lambda record: record.reason.value if record.reason else "",
    "duplicate_of": lambda record: record.duplicate_of,
    "similar_to": lambda record: record.similar_to,
    "truncated": lambda record: record.truncated,
    "guess": lambda record: record.guess,
}
_OF_RESPONSE: dict[str, Callable[[ResponseInfo], Any]] = {
    "status_code": lambda response: response.status_code,
    "content_length": lambda response: response.content_length,
    "headers": lambda response: response.headers,
    "forms": lambda response: to_builtins(response.forms),
    "xhr_requests": lambda response: to_builtins(response.xhr_requests),
    "captchas": lambda response: response.captchas,
}
BUILT_IN = frozenset((*_OF_RECORD, *_OF_RESPONSE, *OPTION_OF, "root_hostname", "body", "raw"))


def variable(record: Record, target: str, omitted_body: str, name: str) -> Any:
    """None if it is undefined. A site's header never stands in for a built-in name."""
    response = record.response
    if name in _OF_RECORD:
        return _OF_RECORD[name](record)
    if name in knowledge.FLAG_OF:
        return knowledge.variable(record, name)
    if name == "root_hostname":
        return split_url(f"http://{target}").host
    if response is None:
        return None
    if name in _OF_RESPONSE:
        return _OF_RESPONSE[name](response)
    if name in ("body", "raw"):
        return getattr(response, name) + omitted_body
    for header, value in response.headers.items():
        if header.lower().replace("-", "_") == name:
            return value
    return None
