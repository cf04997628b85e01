"""Finding a 64-bit hash within a Hamming distance, without comparing against them all."""

from array import array
from functools import cache

SIMILAR_DISTANCE = 3
_ALL_BITS = 2**64 - 1
_BUCKET_SIZE = 96
# Each level stores a hash `distance + 1` times over, which bounds how deep splitting pays.
_MOST_LEVELS = 3


class HammingIndex:
    """Two hashes within distance d agree on at least one of any d + 1 blocks of their bits.

    Pages built from one template agree on whole blocks, so a bucket that grows large is split
    again by the same rule on its remaining bits.
    """

    __slots__ = ("_bits", "_blocks", "_distance", "_level")

    def __init__(
        self, distance: int = SIMILAR_DISTANCE, bits: int = _ALL_BITS, level: int = 1
    ) -> None:
        self._distance, self._bits, self._level = distance, bits, level
        self._blocks: list[tuple[int, dict[int, array[int] | HammingIndex]]] = [
            (mask, {}) for mask in _block_masks(bits, distance + 1)
        ]

    def find(self, value: int) -> int | None:
        """A stored hash within the distance of `value`, if there is one."""
        distance = self._distance
        for mask, buckets in self._blocks:
            bucket = buckets.get(value & mask)
            if isinstance(bucket, HammingIndex):
                if (found := bucket.find(value)) is not None:
                    return found
            elif bucket:
                for stored in bucket:
                    if (stored ^ value).bit_count() <= distance:
                        return stored
        return None

    def add(self, value: int) -> None:
        for mask, buckets in self._blocks:
            bucket = buckets.get(value & mask)
            if bucket is None:
                buckets[value & mask] = array("Q", (value,))
            elif isinstance(bucket, HammingIndex):
                bucket.add(value)
            else:
                bucket.append(value)
                if len(bucket) > _BUCKET_SIZE and self._level < _MOST_LEVELS:
                    finer = HammingIndex(self._distance, self._bits & ~mask, self._level + 1)
                    for stored in bucket:
                        finer.add(stored)
                    buckets[value & mask] = finer


@cache
def _block_masks(bits: int, count: int) -> list[int]:
    positions = [1 << shift for shift in range(64) if bits >> shift & 1]
    return [sum(positions[start::count]) for start in range(count)]
