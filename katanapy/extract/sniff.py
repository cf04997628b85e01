"""Choosing a parser by content type and content, since servers mislabel freely."""

import re
from enum import StrEnum

from katanapy.extract.document import Document
from katanapy.scope.urls import split_url


class Syntax(StrEnum):
    NONE = ""
    HTML = "html"
    JAVASCRIPT = "javascript"
    CSS = "css"
    JSON = "json"
    XML = "xml"
    # Only an API description; other YAML is read as text.
    YAML = "yaml"
    ROBOTS = "robots"
    TEXT = "text"


_HTML_START = re.compile(
    rb"(?:<\?xml[^>]*>\s*)?<(?:!doctype\s+html|!--|(?:html|head|body|script|iframe|h1|div|font"
    rb"|table|a|style|title|b|br|p|meta|form|svg)[\s>/])",
    re.IGNORECASE,
)
_OPENAPI_LINE = re.compile(rb"""\n["']?(?:openapi|swagger)["']?: *["']?[23]""")
# A source map may begin with a line that keeps it from being run as a script.
_JSON_START = re.compile(rb'(?:\)\]\}.*\s*)?\{\s*"|\[\s*[\[{"]')
_SCRIPT_EXTENSIONS = ("js", "mjs", "cjs", "jsx")


def sniff(document: Document) -> Syntax:
    if not document.body:
        return Syntax.NONE
    declared = document.header("content-type").partition(";")[0].lower()
    start = document.body[:512].lstrip()
    if start.startswith(b"<"):
        if "html" in declared or "svg" in declared:
            return Syntax.HTML
        if "xml" not in declared and _HTML_START.match(start):
            return Syntax.HTML
        return Syntax.JAVASCRIPT if "script" in declared else Syntax.XML
    url = split_url(document.link.url)
    if url.path == "/robots.txt":
        return Syntax.ROBOTS
    if "script" in declared or url.extension in _SCRIPT_EXTENSIONS:
        return Syntax.JAVASCRIPT
    if "css" in declared or url.extension == "css":
        return Syntax.CSS
    if _JSON_START.match(start):
        return Syntax.JSON
    if _OPENAPI_LINE.search(b"\n" + document.body):
        return Syntax.YAML
    if "json" in declared:
        return Syntax.JSON
    if document.link.tag == "script" and document.link.attribute == "src":
        return Syntax.JAVASCRIPT
    return Syntax.HTML if "html" in declared else Syntax.TEXT
