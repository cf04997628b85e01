"""Grouping pages by their words. The first page of a cluster, its founder, stands for it."""

import sqlite3
from array import array
from collections import Counter
from typing import Any, Protocol

import numpy as np
from msgspec import Struct

from katanapy.similarity.index import HammingIndex

EXTRA = "words"

# Above this the Hamming index would store each hash hundreds of times.
_LONGEST_INDEXED_DISTANCE = 4

_TERM_SLOTS = 2**20
_K1, _B = 1.2, 0.75
_SKETCH_HASHES = 48
_SKETCHED_TERMS = 400
_BUCKET_SIZE = 8
_MOST_SCORED = 12


class Words(Struct, array_like=True):
    simhash: int = 0
    # Two rows of uint32: the hashes of the distinct words, in order, and their counts.
    terms: bytes = b""


class Clusters(Protocol):
    def join(self, words: Words) -> int:
        """The number of the cluster that the page is like, or else of the one that it founds.

        Clusters are numbered from 0, in the order in which they are founded.
        """


class SimhashClusters:
    def __init__(self, distance: int) -> None:
        self._distance = distance
        self._founders = array("Q")
        self._numbers: dict[int, int] = {}
        self._index = HammingIndex(distance) if distance <= _LONGEST_INDEXED_DISTANCE else None

    def join(self, words: Words) -> int:
        value = words.simhash
        if (near := self._index.find(value) if self._index else self._scan(value)) is not None:
            return self._numbers[near]
        if self._index:
            self._index.add(value)
        self._founders.append(value)
        return self._numbers.setdefault(value, len(self._numbers))

    def _scan(self, value: int) -> int | None:
        """One vector operation, which costs less than a fetch even at 100,000 founders."""
        distances = np.bitwise_count(np.frombuffer(self._founders, np.uint64) ^ np.uint64(value))
        if not distances.size or distances[nearest := int(distances.argmin())] > self._distance:
            return None
        return self._founders[nearest]


class TermClusters:
    """TF-IDF cosine or BM25, scored exactly against the few founders that an index proposes.

    The index is weighted MinHash: pages that share most of their weight pick the same words.
    It may miss a founder, and then a page is followed that need not have been.
    Founders live in a temporary database, so memory does not grow with them.
    """

    def __init__(self, mode: str, threshold: float) -> None:
        self._is_bm25, self._threshold = mode == "bm25", threshold
        # The lower the threshold, the fewer picks in a row two similar pages can be asked to share.
        # BM25 also finds a short page similar to a long one that contains it.
        self._band = 1 if threshold < 0.55 else 2 if threshold < 0.8 or self._is_bm25 else 3
        self._count = self._total_length = 0
        self._frequencies = np.zeros(_TERM_SLOTS, np.uint32)
        random = np.random.default_rng(0)
        self._multipliers = random.integers(2**64, size=(_SKETCH_HASHES, 1), dtype=np.uint64) | 1
        self._draws = random.exponential(size=2**16).astype(np.float32)
        self._db = sqlite3.connect("")
        self._db.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA cache_size = -16000;"
            "CREATE TABLE founders (id INTEGER PRIMARY KEY, terms BLOB);"
            "CREATE TABLE buckets (key INTEGER, slot INTEGER, founder INTEGER,"
            " PRIMARY KEY (key, slot)) WITHOUT ROWID"
        )

    def join(self, words: Words) -> int:
        page = _rows(words.terms)
        weights = self._weights(page)
        keys = self._keys(page, weights)
        scores = {
            number: self._score(page, weights, self._founder(number))
            for number in self._candidates(keys)
        }
        best = max(scores, key=scores.__getitem__, default=None)
        # Rounding must not keep an equal page from a threshold of 1.
        if best is not None and scores[best] >= self._threshold - 1e-9:
            return best
        return self._found(page, keys)

    def _found(self, page: Any, keys: list[int]) -> int:
        number = self._count
        self._db.execute("INSERT INTO founders VALUES (?, ?)", (number, page.tobytes()))
        self._frequencies[page[0] % _TERM_SLOTS] += 1
        self._total_length += int(page[1].sum())
        self._count += 1
        self._file(number, keys)
        # Weights shift as the site's common words become known, so a founder is filed again
        # each time the count of founders has doubled. That is one more filing a page.
        age = self._count
        while age % 2 == 0:
            age //= 2
            earlier = self._founder(age - 1)
            self._file(age - 1, self._keys(earlier, self._weights(earlier)))
        return number

    def _file(self, number: int, keys: list[int]) -> None:
        rows = [(key, number % _BUCKET_SIZE, number) for key in keys]
        self._db.executemany("REPLACE INTO buckets VALUES (?, ?, ?)", rows)

    def _founder(self, number: int) -> Any:
        query = "SELECT terms FROM founders WHERE id = ?"
        return _rows(self._db.execute(query, (number,)).fetchone()[0])

    def _candidates(self, keys: list[int]) -> list[int]:
        if self._count <= _MOST_SCORED:
            return list(range(self._count))
        query = f"SELECT founder FROM buckets WHERE key IN ({','.join('?' * len(keys))})"
        votes = Counter(self._db.execute(query, keys).fetchall())
        return [number for (number,), _ in votes.most_common(_MOST_SCORED)]

    def _weights(self, page: Any) -> Any:
        terms, counts = page
        idf = np.log((self._count + 1) / (self._frequencies[terms % _TERM_SLOTS] + 1)) + 1
        if not self._is_bm25:
            weights = counts * idf
            return weights / np.sqrt(weights @ weights)
        relative_length = counts.sum() * self._count / self._total_length if self._count else 1
        return idf * counts * (_K1 + 1) / (counts + _K1 * (1 - _B + _B * relative_length))

    def _query(self, page: Any, weights: Any) -> Any:
        """What a founder's weights are multiplied by."""
        return page[1] if self._is_bm25 else weights

    def _score(self, page: Any, weights: Any, founder: Any) -> float:
        """As a share of the page's score against itself."""
        places = np.searchsorted(founder[0], page[0]).clip(max=founder.shape[1] - 1)
        theirs = self._weights(founder)[places] * (founder[0][places] == page[0])
        query = self._query(page, weights)
        return float(query @ theirs / (query @ weights))

    def _keys(self, page: Any, weights: Any) -> list[int]:
        terms, shares = page[0].astype(np.uint64), self._query(page, weights) * weights
        if terms.size > _SKETCHED_TERMS:
            heaviest = np.argpartition(shares, -_SKETCHED_TERMS)[-_SKETCHED_TERMS:]
            terms, shares = terms[heaviest], shares[heaviest]
        draws = self._draws[(terms * self._multipliers >> np.uint64(48)).astype(np.intp)]
        picks = terms[(draws / shares.astype(np.float32)).argmin(axis=1)]
        keys = (picks * self._multipliers[:, 0]).reshape(-1, self._band).sum(axis=1)
        return list((keys >> np.uint64(17)).tolist())


def _rows(terms: bytes) -> Any:
    return np.frombuffer(terms, np.uint32).reshape(2, -1)
