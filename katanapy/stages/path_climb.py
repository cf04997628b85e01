"""`path_climb`: trying the folders above each URL, which are often listings that nothing links."""

from collections.abc import Iterator

from katanapy.engine.stage import Stage
from katanapy.engine.visit import Visit
from katanapy.link import PLACEHOLDER, Link
from katanapy.scope.unsafe import is_unsafe
from katanapy.scope.urls import split_url

MOST_LEVELS = 16


class PathClimb(Stage):
    async def review(self, visit: Visit) -> None:
        entry = visit.entry
        if visit.document is None or (entry.link.guess and visit.document.status >= 400):
            return
        # Links too, since an image under /uploads/2024/ is never visited.
        sure = (link.url for link in visit.links if not link.guess)
        folders = dict.fromkeys(_folder(url) for url in (entry.link.url, *sure))
        own = set(_climb(_folder(entry.link.url)))
        for url in dict.fromkeys(url for folder in folders for url in _climb(folder)):
            if self.run.scope.place(split_url(url), entry.target):
                link = Link(url, "path-climb", guess=True, free=url in own, unsafe=is_unsafe(url))
                visit.links.append(link)


def _folder(url: str) -> str:
    return url.partition("#")[0].partition("?")[0].rstrip("/").rpartition("/")[0]


def _climb(folder: str) -> Iterator[str]:
    """`folder` and those above it, without the root, as far as a placeholder."""
    parts = folder.split("/")
    for end in range(4, min(len(parts), 3 + MOST_LEVELS) + 1):
        if not parts[0].startswith("http") or PLACEHOLDER.search(parts[end - 1]):
            return
        yield "/".join(parts[:end])
