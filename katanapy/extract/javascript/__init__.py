"""URLs and requests in JavaScript, read from its syntax tree. The code is never run."""

import re
from functools import lru_cache

import tree_sitter
import tree_sitter_javascript
from tree_sitter import Node

from katanapy.extract.page import Page
from katanapy.extract.text import read_prose, read_value

_LANGUAGE = tree_sitter.Language(tree_sitter_javascript.language())
_QUERY = tree_sitter.Query(
    _LANGUAGE,
    """(string) @literal (comment) @comment (call_expression) @call
    (variable_declarator name: (identifier) value: (string)) @constant
    (binary_expression operator: "+") @sum""",
)
_VERBS = ("get", "post", "put", "patch", "delete", "head")
_METHOD = re.compile(rb"""(?:method|type)["']?\s*:\s*["'](get|post|put|patch|delete)""", re.I)
_SMALL = 16 * 1024
# Text, how it was found, and the method if it is requested.
_Findings = list[tuple[str, str, str]]


def read_script(source: bytes, page: Page, tag: str = "js") -> None:
    if not page.options.js_crawl:
        return
    for text, attribute, method in (_cached if len(source) < _SMALL else _scan)(source):
        if method:
            page.add(text, tag, attribute, base=page.page_base, method=method)
        elif attribute == "comment":
            read_prose(text, page, tag, attribute, paths=True)
        else:
            read_value(text, page, tag, attribute)


def _scan(source: bytes) -> _Findings:
    if not re.search(rb"\bfunction\b|[\w)]\(.?[\"'`]|=\s*[\"'`]|=>|//|/\*", source[:100_000]):
        return []
    tree = tree_sitter.Parser(_LANGUAGE).parse(source)
    captures = tree_sitter.QueryCursor(_QUERY).captures(tree.root_node)
    constants = {
        n.children[0].text: _text(n.children[-1])[1:-1] for n in captures.get("constant", ())
    }

    def fold(node: Node, depth: int = 0) -> str:
        if node.type == "string":
            return _text(node)[1:-1]
        if node.type == "binary_expression" and depth < 20:
            return fold(node.children[0], depth + 1) + fold(node.children[-1], depth + 1)
        return constants.get(node.text, "\0") if node.type == "identifier" else "\0"

    found: _Findings = []
    for call in captures.get("call", ()):
        name = _text(call.children[0])[-20:].rpartition(".")[2]
        values = [fold(node) for node in call.children[-1].named_children[:2]] + ["", ""]
        if name == "open" and values[0].lower() in _VERBS:
            found.append((values[1], "xhr", values[0].upper()))
        elif name in ("fetch", "ajax"):
            given = _METHOD.search(call.text or b"")
            found.append((values[0], name, given[1].decode().upper() if given else "GET"))
        elif name in _VERBS and "/" in values[0]:
            found.append((values[0], "client", name.upper()))
    found = [finding for finding in found if finding[0] and "\0" not in finding[0]]
    requested = {finding[0] for finding in found}
    texts = [fold(node) for kind in ("literal", "sum") for node in captures.get(kind, ())]
    found += [(text, "string", "") for text in texts if "/" in text and text not in requested]
    return found + [(_text(node), "comment", "") for node in captures.get("comment", ())]


def _text(node: Node) -> str:
    return (node.text or b"").decode()


_cached = lru_cache(maxsize=512)(_scan)
