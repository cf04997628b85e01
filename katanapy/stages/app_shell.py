"""Not following a site's catch-all page from URLs that only led to it by mistake."""

from collections import defaultdict

from katanapy.engine.crawl import Crawl
from katanapy.engine.stage import Stage
from katanapy.engine.target import Target
from katanapy.engine.visit import Visit
from katanapy.extract.sniff import Syntax

_REMEMBERED_PAGES = 1000


class AppShell(Stage):
    """A single-page app answers any path with its shell.

    The shell's relative `static/main.js`, read at a guessed `/a/b`, names `/a/static/main.js`,
    which is the shell again, and so on without end.
    """

    def __init__(self, crawl: Crawl) -> None:
        super().__init__(crawl)
        self._pages: defaultdict[str, set[int]] = defaultdict(set)

    async def review(self, visit: Visit) -> None:
        analysis, link = visit.analysis, visit.entry.link
        if not analysis or analysis.syntax != Syntax.HTML or not analysis.fingerprint:
            return
        pages = self._pages[visit.entry.target]
        if analysis.fingerprint.body not in pages:
            if len(pages) < _REMEMBERED_PAGES:
                pages.add(analysis.fingerprint.body)
        elif link.guess or link.code or link.tag in ("link", "img"):
            visit.links = [found for found in visit.links if found.tag == "header"]

    def retire(self, target: Target) -> None:
        self._pages.pop(target.name, None)
