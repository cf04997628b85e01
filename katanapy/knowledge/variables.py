"""The names under which `-mdc` and `-fdc` see what is known about a record."""

from collections.abc import Callable
from typing import Any

from katanapy.record import Record

_Knowledge = dict[str, Any]


def _forms(known: _Knowledge) -> list[_Knowledge]:
    return list(known.get("Forms", ()))


def _findings(known: _Knowledge) -> list[_Knowledge]:
    return list(known.get("secrets", {}).get("findings", ()))


def _of_endpoint(key: str) -> Callable[[_Knowledge], object]:
    return lambda known: known.get("endpoints", {}).get(key)


_READERS: dict[str, dict[str, Callable[[_Knowledge], object]]] = {
    "knowledge_base": {
        "page_type": lambda known: known.get("PageType"),
        "page_type_confidence": lambda known: known.get("PageTypeConfidence"),
        "page_type_source": lambda known: known.get("PageTypeSource"),
        "form_types": lambda known: [form["type"] for form in _forms(known)],
        "field_types": lambda known: [
            kind for form in _forms(known) for kind in form.get("fields", {}).values()
        ],
    },
    "kb_secrets": {
        "findings": _findings,
        "secrets": _findings,
        "secret_rules": lambda known: [finding["rule"] for finding in _findings(known)],
        "severities": lambda known: [finding["severity"] for finding in _findings(known)],
    },
    "kb_endpoints": {key: _of_endpoint(key) for key in ("class", "auth", "params")},
}

# The option that naming a variable turns on.
FLAG_OF = {name: flag for flag, readers in _READERS.items() for name in readers}
FLAG_OF["technologies"] = "tech_detect"


def variable(record: Record, name: str) -> object:
    """The value of one of `FLAG_OF`'s names, or None where the record has none."""
    flag, response = FLAG_OF[name], record.response
    if response is None and flag != "kb_endpoints":
        return None
    if response and flag == "tech_detect":
        return response.technologies
    return _READERS[flag][name]((response or record).knowledgebase)
