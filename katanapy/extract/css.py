"""URLs in style sheets and `style` attributes."""

import re

from katanapy.extract.page import Page

_STRING = r""""((?:[^"\\\n]|\\.)*+)"|'((?:[^'\\\n]|\\.)*+)'"""
_URL = re.compile(rf"url\(\s*+(?:{_STRING}|((?:[^\s()\\]|\\.)*+))", re.IGNORECASE)
_IMPORT = re.compile(rf"@import\s*+(?:{_STRING})", re.IGNORECASE)
_IMAGE_SET = re.compile(r"image-set\(((?:[^()]|\([^()]*+\))*+)\)", re.IGNORECASE)
_IMAGE_SET_ITEM = re.compile(rf"(?:^|,)\s*+(?:{_STRING})")
_ESCAPE = re.compile(r"\\(?:([0-9a-fA-F]{1,6})\s?|(.))")


def read_css(source: bytes, page: Page, tag: str = "css") -> None:
    text = source.decode()
    found = [("url", groups) for groups in _URL.findall(text)]
    found += [("import", groups) for groups in _IMPORT.findall(text)]
    for items in _IMAGE_SET.findall(text):
        found += [("image-set", groups) for groups in _IMAGE_SET_ITEM.findall(items)]
    for attribute, groups in found:
        reference = _ESCAPE.sub(_unescape, "".join(groups))
        if reference and not reference.startswith("#"):
            page.add(reference, tag, attribute)


def _unescape(escape: re.Match[str]) -> str:
    if not escape[1]:
        return escape[2]
    point = int(escape[1], 16)
    return chr(point) if 0 < point < 0xD800 or 0xDFFF < point <= 0x10FFFF else "\ufffd"
