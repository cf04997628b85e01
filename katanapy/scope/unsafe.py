"""Recognising the links and controls that end a session."""

import re

_LOGOUT = re.compile(r"(?<![a-z])(?:log|sign)[ _-]?(?:out|off)(?![a-z])")


def is_unsafe(url: str, label: str = "") -> bool:
    """Whether a request for `url`, from a control that reads `label`, would log out."""
    last_segment = url.partition("?")[0].rstrip("/").rpartition("/")[2].partition(".")[0]
    return bool(_LOGOUT.fullmatch(last_segment.lower()) or _LOGOUT.fullmatch(label.strip().lower()))
