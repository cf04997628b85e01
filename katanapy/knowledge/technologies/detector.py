"""The inspector that names the technologies behind a response."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

from selectolax.lexbor import LexborHTMLParser

from katanapy.extract.analyse import Inspector
from katanapy.extract.page import Page
from katanapy.extract.sniff import Syntax
from katanapy.knowledge.results import TECHNOLOGIES
from katanapy.knowledge.technologies.elements import ElementRules
from katanapy.knowledge.technologies.rules import (
    NamedRules,
    RuleSet,
    Sighting,
    listed,
    load_technologies,
)
from katanapy.options import Options
from katanapy.scope.urls import resolve

_LONGEST_URL = 2000
_URL_IN_SCRIPT = re.compile(r"//[\w.-]{2,250}\.[a-zA-Z]{2,63}[^'\"\s]*")
# `var name = value`, `window.name = value`, or `name = value` at the start of a statement.
_ASSIGNMENT = re.compile(
    r"(?:\b(?:var|let|const)\s{1,9}|\bwindow\.|\bglobalThis\.|^|[{;,]|;\s{1,40})"
    r"([A-Za-z_$][\w$.]{2,60})\s{0,9}=(?!=)\s{0,9}(?=[\"']?([^;\"']{0,100}))",
    re.MULTILINE,
)


def inspector(options: Options) -> Inspector:
    detector = Detector()

    def inspect(page: Page) -> None:
        if names := detector.detect(page):
            page.analysis.put_extra(TECHNOLOGIES, names)

    return inspect


class Detector:
    """Each kind of rule is compiled when the first page needs it."""

    def __init__(self) -> None:
        known = self._known = load_technologies()
        items = known.items()
        self._url = RuleSet((name, each.url) for name, each in items if each.url)
        self._html = RuleSet((name, each.html) for name, each in items if each.html)
        self._headers = NamedRules(((name, each.headers) for name, each in items), fold_case=True)
        self._cookies = NamedRules(((name, each.cookies) for name, each in items), fold_case=False)
        self._meta = NamedRules(((name, each.meta) for name, each in items), fold_case=True)
        # A site's pages share most of their headers and scripts.
        self._by_header = lru_cache(maxsize=1024)(self._read_header)
        self._by_script = lru_cache(maxsize=4096)(self._read_script_url)

    @cached_property
    def _scripts(self) -> RuleSet:
        items = self._known.items()
        return RuleSet(
            (name, texts) for name, each in items for texts in (each.script_src, each.xhr)
        )

    @cached_property
    def _variables(self) -> NamedRules:
        return NamedRules(((name, each.js) for name, each in self._known.items()), fold_case=False)

    @cached_property
    def _elements(self) -> ElementRules:
        return ElementRules(self._known)

    def detect(self, page: Page) -> list[str]:
        """`Name` or `Name:version`, sorted."""
        document = page.document
        sightings = list(self._url.search(document.link.url.encode()))
        for name, value in document.headers:
            sightings += self._by_header(name, value)
        if page.syntax is Syntax.HTML and page.tree is not None:
            sightings += self._read_html(page, page.tree)
        return self._conclude(sightings)

    def _read_header(self, name: str, value: str) -> list[Sighting]:
        found = list(self._headers.search([(name, value)]))
        if name.lower() == "set-cookie":
            cookie, _, content = value.partition(";")[0].partition("=")
            found += self._cookies.search([(cookie.strip(), content.strip())])
        return found

    def _read_script_url(self, url: str) -> list[Sighting]:
        return list(self._scripts.search(url.encode()))

    def _read_html(self, page: Page, tree: LexborHTMLParser) -> Iterator[Sighting]:
        yield from self._html.search(page.document.body)
        yield from self._elements.search(page.document.body, tree)
        yield from self._meta.search(
            (meta.get("name") or meta.get("property") or "", content)
            for meta in (node.attributes for node in tree.tags("meta"))
            if (content := meta.get("content"))
        )
        urls: set[str] = set()
        for script in tree.tags("script"):
            if source := script.attributes.get("src"):
                urls.add(resolve(page.base, source) or "")
            else:
                # Tag managers and widgets are loaded by a few inline lines.
                code = script.text()
                urls.update(page.base.protocol + url for url in _URL_IN_SCRIPT.findall(code))
                yield from self._variables.search(_ASSIGNMENT.findall(code))
        for url in urls:
            yield from self._by_script(url[:_LONGEST_URL])

    def _conclude(self, sightings: Iterable[Sighting]) -> list[str]:
        versions: defaultdict[str, set[str]] = defaultdict(set)
        found = set()
        for technology, version, confidence in sightings:
            versions[technology].add(version)
            # A rule with no confidence only tells the version of what another rule finds.
            if confidence:
                found.add(technology)
        excluded = {other for name in found for other in listed(self._known[name].excludes)}
        pending = list(found)
        while pending:
            each = self._known[pending.pop()]
            for text in listed(each.implies) + listed(each.requires):
                name = text.partition("\\;")[0]
                if name in self._known and name not in found and name not in excluded:
                    found.add(name)
                    pending.append(name)
        # Of several versions, the most exact.
        best = {name: max(versions[name] | {""}, key=lambda v: (len(v), v)) for name in found}
        return sorted(f"{name}:{version}" if version else name for name, version in best.items())
