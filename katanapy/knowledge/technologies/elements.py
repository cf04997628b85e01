"""Fingerprints that are CSS selectors. Running all of them would take 100 times a page's parse."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from katanapy.knowledge.technologies.rules import (
    ElementTest,
    PatternSet,
    Rule,
    Sighting,
    Technology,
    listed,
)

_MOST_ELEMENTS = 50
_ALTERNATIVE = re.compile(r"""(?:[^,'"(]+|'[^']*'|"[^"]*"|\([^)]*\))+""")
_QUOTED = re.compile(r"""['"]([^'"]*)['"]""")
_NEGATION = re.compile(r":not\([^)]*\)")
_PSEUDO_CLASS = re.compile(r":[\w-]+")
_NAME = re.compile(r"[\w-]+", re.ASCII)
# What stands in the markup as it does in the selector: no `&`, which may be escaped there.
_LITERAL = re.compile(r"[\w./-]+", re.ASCII)


class _Selector:
    def __init__(self, technology: str, text: str, test: ElementTest) -> None:
        self._rule = Rule(technology, text)
        self.css = self._rule.pattern
        self._exists = test.exists is not None
        self._text = None if test.text is None else Rule(technology, test.text)
        self._attributes = {name: Rule(technology, each) for name, each in test.attributes.items()}

    def search(self, tree: LexborHTMLParser) -> Iterator[Sighting | None]:
        try:
            nodes = tree.css(self.css)
        except SelectolaxError:
            return
        if nodes and self._exists:
            yield self._rule.sighting()
        for node in nodes[:_MOST_ELEMENTS]:
            yield from self._test(node)

    def _test(self, node: LexborNode) -> Iterator[Sighting | None]:
        if self._text:
            yield self._text.search(node.text().encode())
        for name, rule in self._attributes.items():
            if name in (attributes := node.attributes):
                yield rule.search((attributes[name] or "").encode())


class ElementRules:
    """Runs only the selectors whose most telling word occurs somewhere in the markup."""

    def __init__(self, technologies: dict[str, Technology]) -> None:
        self._selectors: dict[str, list[_Selector]] = {}
        present = ElementTest(exists="")
        for name, technology in technologies.items():
            dom = technology.dom
            tests = dom if isinstance(dom, dict) else dict.fromkeys(listed(dom), present)
            for text, test in tests.items():
                # The rest test an element's properties, which exist only in a running page.
                if test != ElementTest():
                    selector = _Selector(name, text, test)
                    for alternative in _ALTERNATIVE.findall(selector.css):
                        self._selectors.setdefault(_telling_word(alternative), []).append(selector)
        self._words = list(self._selectors)
        self._set = PatternSet(word.replace(".", r"\.") for word in self._words)

    def search(self, markup: bytes, tree: LexborHTMLParser) -> Iterator[Sighting]:
        words = [self._words[place] for place in self._set.found_in(markup)]
        for selector in {each for word in words for each in self._selectors[word]}:
            yield from set(filter(None, selector.search(tree)))


def _telling_word(selector: str) -> str:
    selector = _NEGATION.sub("", selector)
    values = _LITERAL.findall(" ".join(_QUOTED.findall(selector)))
    names = _NAME.findall(_PSEUDO_CLASS.sub("", _QUOTED.sub("", selector)))
    common = ("stylesheet", "content", "generator", "viewport")
    return max([word for word in values + names if word not in common], key=len, default="")
