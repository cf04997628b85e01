"""Not following a site's catch-all page from URLs that only led to it by mistake."""

from collections import defaultdict

from katanapy.engine.crawl import Crawl
from katanapy.engine.stage import Stage
from katanapy.engine.target import Target
from katanapy.engine.visit import Visit
from katanapy.extract.javascript.terms import EXTRA_PREFIX
from katanapy.extract.sniff import Syntax

_REMEMBERED_PAGES = 1000
_MOST_SHELL_LINKS = 100
_NOT_PAGES = ("link", "img", "js")


class AppShell(Stage):
    """A single-page app answers any path with its shell.

    The shell's relative `static/main.js`, read at a guessed `/a/b`, names `/a/static/main.js`,
    which is the shell again, and so on without end.
    """

    def __init__(self, crawl: Crawl) -> None:
        super().__init__(crawl)
        # For each content: the hash of its first body, and that body's links if they are few.
        self._pages: defaultdict[str, dict[str, tuple[int, list[str]]]] = defaultdict(dict)

    async def review(self, visit: Visit) -> None:
        analysis, link = visit.analysis, visit.entry.link
        if not analysis or analysis.syntax != Syntax.HTML or not analysis.fingerprint:
            return
        pages, fingerprint = self._pages[visit.entry.target], analysis.fingerprint
        if (first := pages.get(fingerprint.exact)) is None:
            if len(pages) < _REMEMBERED_PAGES:
                is_small = len(visit.links) < _MOST_SHELL_LINKS
                urls = [found.url for found in visit.links] if is_small else []
                pages[fingerprint.exact] = (fingerprint.body, urls)
        elif link.guess or link.code or link.tag in _NOT_PAGES or link.attribute == "route":
            # A shell with a fresh nonce is another body, but it names the same files.
            names = {_file_name(url) for url in first[1]} - {""}
            visit.links = [
                found
                for found in visit.links
                if found.tag == "header"
                or (fingerprint.body != first[0] and _file_name(found.url) not in names)
            ]
            # The shell's inline scripts have been read where the app really is.
            analysis.extras = {
                name: extra
                for name, extra in analysis.extras.items()
                if fingerprint.body != first[0] or not name.startswith(EXTRA_PREFIX)
            }

    def retire(self, target: Target) -> None:
        self._pages.pop(target.name, None)


def _file_name(url: str) -> str:
    return url.rpartition("/")[2]
