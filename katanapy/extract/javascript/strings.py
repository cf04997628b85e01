"""The text that a JavaScript literal spells."""

import re

from katanapy.extract.javascript.terms import HOLE_END, HOLE_START

_ESCAPE = re.compile(
    r"\\(?:u\{([\da-fA-F]{1,6})\}|u([\da-fA-F]{4})|x([\da-fA-F]{2})|(\r\n|.))", re.S
)
_SIMPLE = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0"}
_SIMPLE |= {"\n": "", "\r\n": ""}


def unescape(raw: bytes) -> str:
    text = raw.decode(errors="replace")
    if "\\" in text:
        text = _ESCAPE.sub(_character, text)
        if not text.isascii():
            # Joins surrogate pairs, and replaces lone halves.
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text.replace(HOLE_START, " ").replace(HOLE_END, " ")


def _character(escape: re.Match[str]) -> str:
    if digits := escape[1] or escape[2] or escape[3]:
        return chr(min(int(digits, 16), 0x10FFFF))
    return _SIMPLE.get(escape[4], escape[4])
