"""URLs and requests in JavaScript, read from its syntax tree. The code is never run."""

import tree_sitter
import tree_sitter_javascript

from katanapy.extract.page import Page
from katanapy.extract.text import read_prose, read_value

_LANGUAGE = tree_sitter.Language(tree_sitter_javascript.language())
_QUERY = tree_sitter.Query(
    _LANGUAGE,
    """(string_fragment) @literal (comment) @comment
    (call_expression function: (identifier) @callee (#eq? @callee "fetch")
      arguments: (arguments . (string (string_fragment) @fetched) .))""",
)


def read_script(source: bytes, page: Page, tag: str = "js") -> None:
    if not page.options.js_crawl:
        return
    tree = tree_sitter.Parser(_LANGUAGE).parse(source)
    captures = tree_sitter.QueryCursor(_QUERY).captures(tree.root_node)
    for node in captures.get("fetched", ()):
        page.add((node.text or b"").decode(), tag, "fetch", base=page.page_base)
    for node in captures.get("literal", ()):
        read_value((node.text or b"").decode(), page, tag, "string")
    for node in captures.get("comment", ()):
        read_prose((node.text or b"").decode(), page, tag, "comment", paths=True)
