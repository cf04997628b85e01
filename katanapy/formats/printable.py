"""Keeping crawled text from acting on a terminal, or from starting a line of its own."""

import re
from urllib.parse import quote

# C0 and C1 controls, line separators, and the marks that reorder what is displayed.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
# JSON escapes the C0 controls itself. These are the C1 ones, in UTF-8.
_C1_CONTROL = re.compile(rb"\xc2([\x80-\x9f])")


def printable(text: str) -> str:
    """Percent-escapes control characters, which leaves a URL's meaning as it was."""
    return text if text.isprintable() else _CONTROL.sub(lambda found: quote(found[0]), text)


def printable_json(encoded: bytes) -> bytes:
    if b"\xc2" not in encoded:
        return encoded
    return _C1_CONTROL.sub(lambda found: b"\\u%04x" % found[1][0], encoded)
