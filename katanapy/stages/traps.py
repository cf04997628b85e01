"""Cuts the families of URLs that have stopped showing anything new, and says which."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator

from katanapy.engine.crawl import Crawl
from katanapy.engine.stage import Stage
from katanapy.engine.target import Target
from katanapy.engine.visit import Visit
from katanapy.formats.printable import printable
from katanapy.frontier.interface import Entry
from katanapy.net.outcomes import RequestSkipped
from katanapy.record import Reason
from katanapy.scope.urls import split_url
from katanapy.traps.families import Families
from katanapy.traps.shapes import is_static
from katanapy.traps.sketch import EXTRA, Sketch

logger = logging.getLogger(__name__)

_SAVED_AS = "trap "
_MOST_ANNOUNCED = 10


class Traps(Stage):
    def __init__(self, crawl: Crawl) -> None:
        super().__init__(crawl)
        self._families: defaultdict[str, Families] = defaultdict(Families)
        self._cuts: dict[str, Counter[str]] = {}

    def screen(self, entry: Entry) -> None:
        if not _is_judged(entry):
            return
        pattern = self._families[entry.target].trap(entry.link, entry.source)
        # The user asked for each seed, however many there are of a kind.
        if pattern and entry.depth:
            pattern, cuts = self.run.masker.text(pattern), self._cuts_of(entry.target)
            cuts[pattern] += 1
            self.run.frontier.remember(entry.target, _SAVED_AS + pattern, cuts[pattern])
            raise RequestSkipped(Reason.TRAP, pattern)

    async def review(self, visit: Visit) -> None:
        entry, document, analysis = visit.entry, visit.document, visit.analysis
        # A server's bad moment says nothing about what its pages hold.
        if not (document and analysis and _is_judged(entry)) or document.status >= 500:
            return
        families = self._families[entry.target]
        sketch = analysis.extra(EXTRA, Sketch)
        if sketch and (document.body or document.status >= 300):
            families.note(entry.link, entry.source, sketch, self._new_links(visit))
        elif visit.record.response:
            length = visit.record.response.content_length
            families.note_file(entry.link.url, hash((document.body, length)))

    def _new_links(self, visit: Visit) -> Iterator[str]:
        run, entry = self.run, visit.entry
        for link in visit.links:
            if link.unsafe or link.control or link.template or link.guess or link.method != "GET":
                continue
            if not run.frontier.knows(link.key(), run.options.depth + 1, True):
                url = split_url(link.url)
                if run.scope.place(url, entry.target) and not run.paths.refuses_extension(
                    url, link
                ):
                    yield link.url

    def _cuts_of(self, target: str) -> Counter[str]:
        if target not in self._cuts:
            saved = self.run.frontier.recall(target).items()
            self._cuts[target] = Counter(
                {name.removeprefix(_SAVED_AS): n for name, n in saved if name.startswith(_SAVED_AS)}
            )
        return self._cuts[target]

    def summarise(self, target: Target) -> dict[str, object]:
        cuts = self._cuts_of(target.name)
        for pattern, count in cuts.most_common(_MOST_ANNOUNCED):
            logger.info("Cut %d URLs that showed nothing new: %s", count, printable(pattern))
        listed = [{"pattern": pattern, "urls_cut": count} for pattern, count in cuts.most_common()]
        return {"traps": listed} if listed else {}

    def retire(self, target: Target) -> None:
        self._families.pop(target.name, None)
        self._cuts.pop(target.name, None)


def _is_judged(entry: Entry) -> bool:
    link = entry.link
    return not is_static(link.url) and link.method == "GET" and "#" not in link.url
