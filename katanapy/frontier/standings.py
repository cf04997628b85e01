"""A bounded memory of how well each request is known, which spares most links a look-up."""

from katanapy.frontier.interface import Entry

_MOST_KEYS = 400_000


def standing(entry: Entry) -> int:
    """Lower is better: a shorter way first, then a sure link over a guess."""
    return 2 * entry.depth + entry.link.guess


class Standings:
    def __init__(self) -> None:
        self._by_key: dict[int, int] = {}
        # Whether it has every key that the frontier has.
        self.is_complete = True

    def __contains__(self, key: int) -> bool:
        return key in self._by_key

    def knows(self, key: int, depth: int, guess: bool) -> bool:
        known = self._by_key.get(key)
        return known is not None and known <= 2 * depth + guess

    def note(self, key: int, value: int) -> None:
        if len(self._by_key) >= _MOST_KEYS:
            self.clear()
        self._by_key[key] = value

    def improve(self, entry: Entry) -> None:
        if not self.knows(entry.key, entry.depth, entry.link.guess):
            self.note(entry.key, standing(entry))

    def clear(self) -> None:
        self._by_key.clear()
        self.is_complete = False
