"""A bounded memory of how well each request is known, which spares most links a look-up."""

from katanapy.frontier.interface import Entry

# About 20 MB in a dict, and 120 MB packed.
_MOST_RECENT = 170_000
_MOST_PACKED = 8_000_000
_BUCKETS = 2**16
_KEY_BYTES, _VALUE_BYTES = 8, 5


def standing(entry: Entry) -> int:
    """Lower is better: a shorter way first, then a sure link over a guess."""
    return 2 * entry.depth + entry.link.guess


class Standings:
    """Recent keys are in a dict. Older ones are packed, at a tenth of the memory."""

    def __init__(self) -> None:
        self._recent: dict[int, int] = {}
        self._packed: list[bytes] = []
        self._packed_count = 0
        # Whether it has every key that the frontier has.
        self.is_complete = True

    def __contains__(self, key: int) -> bool:
        return key in self._recent or self._unpack(key) is not None

    def knows(self, key: int, depth: int, guess: bool) -> bool:
        known = self._recent.get(key)
        if known is None:
            known = self._unpack(key)
        return known is not None and known <= 2 * depth + guess

    def _unpack(self, key: int) -> int | None:
        if not self._packed:
            return None
        bucket = self._packed[key % _BUCKETS]
        # From the end, where the latest word on a key is.
        packed_key = key.to_bytes(_KEY_BYTES)
        at = bucket.rfind(packed_key)
        while at > 0 and at % (_KEY_BYTES + _VALUE_BYTES):
            at = bucket.rfind(packed_key, 0, at + _KEY_BYTES - 1)
        if at < 0:
            return None
        return int.from_bytes(bucket[at + _KEY_BYTES : at + _KEY_BYTES + _VALUE_BYTES])

    def note(self, key: int, value: int) -> None:
        if len(self._recent) >= _MOST_RECENT:
            self._pack()
        self._recent[key] = value

    def _pack(self) -> None:
        if self._packed_count >= _MOST_PACKED:
            self._packed, self._packed_count, self.is_complete = [], 0, False
        packed = self._packed = self._packed or [b""] * _BUCKETS
        for key, value in self._recent.items():
            packed[key % _BUCKETS] += key.to_bytes(_KEY_BYTES) + value.to_bytes(_VALUE_BYTES)
        self._packed_count += len(self._recent)
        self._recent.clear()

    def improve(self, entry: Entry) -> None:
        if not self.knows(entry.key, entry.depth, entry.link.guess):
            self.note(entry.key, standing(entry))

    def clear(self) -> None:
        self._recent.clear()
        self._packed, self._packed_count, self.is_complete = [], 0, False
