"""The contents that each target has shown so far, to name what a new page repeats."""

import sqlite3

from katanapy.extract.document import Fingerprint
from katanapy.frontier.interface import Earlier
from katanapy.similarity.index import HammingIndex

# SQLite's integers are signed.
_OFFSET = 2**63
_INSERT = "INSERT INTO contents VALUES (?, ?, ?, ?, ?, ?)"


class ContentIndex:
    """Exact hashes stay on disk. SimHashes are also in memory, while their target is active."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._near: dict[str, HammingIndex] = {}

    def earlier_page(self, target: str, url: str, fingerprint: Fingerprint) -> Earlier | None:
        exact = int(fingerprint.exact[:16], 16) - _OFFSET
        body = fingerprint.body - _OFFSET
        lookup = "SELECT url FROM contents WHERE target = ? AND exact = ? AND repeats = ?"
        if first := self._db.execute(lookup, (target, exact, 0)).fetchone():
            same = self._db.execute(
                "SELECT url FROM contents"
                " WHERE target = ? AND exact = ? AND repeats IN (0, 1) AND body = ?",
                (target, exact, body),
            ).fetchone()
            if same:
                return Earlier(same[0], equal=True, same_bytes=True)
            self._db.execute(_INSERT, (target, exact, 1, body, None, url))
            return Earlier(first[0], equal=True)
        earlier, indexed = None, None
        if fingerprint.fuzzy is not None:
            index = self._index(target)
            near = index.find(fingerprint.fuzzy)
            if near is not None:
                row = self._db.execute(
                    "SELECT url FROM contents WHERE target = ? AND fuzzy = ?",
                    (target, near - _OFFSET),
                ).fetchone()
                earlier = Earlier(row[0], equal=False)
            else:
                # Only the first page of a cluster is indexed, which keeps look-ups short.
                index.add(fingerprint.fuzzy)
                indexed = fingerprint.fuzzy - _OFFSET
        self._db.execute(_INSERT, (target, exact, 0, body, indexed, url))
        return earlier

    def _index(self, target: str) -> HammingIndex:
        if target not in self._near:
            index = self._near[target] = HammingIndex()
            query = "SELECT fuzzy FROM contents WHERE target = ? AND fuzzy IS NOT NULL"
            for (fuzzy,) in self._db.execute(query, (target,)):
                index.add(fuzzy + _OFFSET)
        return self._near[target]

    def retire(self, target: str) -> None:
        self._near.pop(target, None)
