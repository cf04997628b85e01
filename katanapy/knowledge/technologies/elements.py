"""Fingerprints that are CSS selectors. There are too many to run each on every page."""

import re
from collections.abc import Iterator
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from katanapy.knowledge.technologies.rules import (
    PatternSet,
    Rule,
    Sighting,
    Technology,
    listed,
)

_ALTERNATIVE = re.compile(r"""(?:[^,'"(]+|'[^']*'|"[^"]*"|\([^)]*\))+""")
_QUOTED = re.compile(r"""['"]([^'"]*)['"]""")
_NEGATION = re.compile(r":not\([^)]*\)")
_PSEUDO_CLASS = re.compile(r":[\w-]+")
_NAME = re.compile(r"[\w-]+", re.ASCII)
# What stands in the markup as it does in the selector: no `&`, which may be escaped there.
_LITERAL = re.compile(r"[\w./-]+", re.ASCII)
_COMMON = ("stylesheet", "content", "class", "property", "href", "link", "script", "input", "table")


class ElementRules:
    """Runs only the selectors whose most telling word occurs somewhere in the markup."""

    def __init__(self, technologies: dict[str, Technology]) -> None:
        by_word: dict[str, list[tuple[str, Rule]]] = {}
        for name, technology in technologies.items():
            # A map tests elements' contents. The package, too, leaves those to a browser.
            for text in () if isinstance(technology.dom, dict) else listed(technology.dom):
                rule = Rule(name, text)
                for selector in _ALTERNATIVE.findall(rule.pattern):
                    by_word.setdefault(_telling_word(selector), []).append((selector, rule))
        self._selectors = list(by_word.values())
        self._set = PatternSet(word.replace(".", r"\.") for word in by_word)

    def search(self, markup: bytes, tree: LexborHTMLParser) -> Iterator[Sighting]:
        for place in self._set.found_in(markup):
            for selector, rule in self._selectors[place]:
                with suppress(SelectolaxError):
                    if tree.css_first(selector) is not None:
                        yield rule.sighting()


def _telling_word(selector: str) -> str:
    selector = _NEGATION.sub("", selector)
    values = _LITERAL.findall(" ".join(_QUOTED.findall(selector)))
    names = _NAME.findall(_PSEUDO_CLASS.sub("", _QUOTED.sub("", selector)))
    return max([word for word in values + names if word not in _COMMON], key=len, default="")
