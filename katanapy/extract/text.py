"""URLs in text that has no grammar for them: prose, comments, and values of unknown meaning."""

import re
from collections.abc import Iterator

from katanapy.extract.page import Page

# Anchored on `://`, which a scan finds far faster than the start of a scheme.
_AFTER_SCHEME = re.compile(
    r"://(?:(?<=http://)|(?<=https://)|(?<=ws://)|(?<=wss://))"
    r"(?:\[[\da-fA-F:.]+\])?[^\s<>\"'`\\^|{}\[\]\u2018-\u201f\u3000-\u303f]*"
)
_SCHEME = re.compile(r"(?:http|ws)s?$")
_SEGMENT = r"[\w.~%@+-]"
_PATH = rf"(?:\.{{1,2}})?/{_SEGMENT}*[a-zA-Z](?:{_SEGMENT}|/)*+(?:\?[\w.~%+=&;,/:-]*+)?"
_PATH_IN_TEXT = re.compile(rf"(?<![^\s\"'`(=,]){_PATH}")
_WHOLE_PATH = re.compile(_PATH)
_ABSOLUTE = re.compile(r"(?:(?:http|ws)s?:)?//[\w\[][^\s<>\"`{}]*", re.IGNORECASE)
_FILE_NAME = re.compile(
    rf"(?:{_SEGMENT}++/)*+[\w-]{_SEGMENT}*\.(?:html?|php|aspx?|jspx?|cgi|do|action|json|xml|m?js)"
    r"(?:\?\S*)?"
)
_LONGEST_VALUE = 2048


def read_text(source: bytes, page: Page) -> None:
    read_prose(source.decode(), page, "text", "regex", paths=True)


def read_prose(text: str, page: Page, tag: str, attribute: str, *, paths: bool) -> None:
    for url in urls_in_prose(text, paths=paths):
        page.add(url, tag, attribute, guess=True)


def urls_in_prose(text: str, *, paths: bool) -> Iterator[str]:
    """Absolute URLs, and with `paths` also what looks like a path, such as `see /old/admin`."""
    for match in _AFTER_SCHEME.finditer(text):
        if scheme := _SCHEME.search(text, max(0, match.start() - 5), match.start()):
            yield scheme[0] + _trim(match[0])
    if paths and "/" in text:
        for path in _PATH_IN_TEXT.findall(text):
            yield _trim(path)


def read_value(value: str, page: Page, tag: str, attribute: str) -> bool:
    """Note `value` if the whole of it is spelled like a URL, and say whether it was."""
    if len(value) > _LONGEST_VALUE:
        return False
    if _ABSOLUTE.fullmatch(value):
        page.add(value, tag, attribute)
    elif _WHOLE_PATH.fullmatch(value) or ("." in value and _FILE_NAME.fullmatch(value)):
        page.add(value, tag, attribute, guess=True)
    else:
        return False
    return True


def _trim(url: str) -> str:
    """Without the punctuation of the sentence around it."""
    unopened = url.count(")") - url.count("(")
    end = len(url)
    while end and (url[end - 1] in ".,;:!?*" or (url[end - 1] == ")" and unopened > 0)):
        unopened -= url[end - 1] == ")"
        end -= 1
    return url[:end]
