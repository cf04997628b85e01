"""Everything that a target's pages have said so far."""

from array import array

from katanapy.traps.shapes import Shape
from katanapy.traps.sketch import Sketch

# A known name in a title, a heading and a sentence makes about this many new phrases.
_PHRASES_AROUND_A_NAME = 16
# As "Page 7 of 9", "Showing 61 to 70" and the link to page 9 do.
_FIGURES_OF_A_PAGER = 3
# Forgetting only makes pages seem new, which cuts nothing.
_MOST_HASHES = 300_000


class Novelty:
    def __init__(self) -> None:
        self._seen: set[int] = set()

    def is_new(self, sketch: Sketch, shape: Shape) -> bool:
        """Whether the page says something that none did before. It is remembered either way."""
        if not self.is_new_content(sketch.text):
            return False
        words, phrases, figures = map(self._add, (sketch.words, sketch.phrases, sketch.figures))
        counts_figures = not (shape.is_calendar or shape.is_side_view)
        return (
            words > 0
            or phrases > _PHRASES_AROUND_A_NAME
            or (counts_figures and figures > _FIGURES_OF_A_PAGER)
            or sketch.is_partial
        )

    def is_new_content(self, content: int) -> bool:
        if content in self._seen:
            return False
        if len(self._seen) > _MOST_HASHES:
            self._seen.clear()
        self._seen.add(content)
        return True

    def _add(self, hashes: bytes) -> int:
        before = len(self._seen)
        self._seen.update(array("Q", hashes))
        return len(self._seen) - before
