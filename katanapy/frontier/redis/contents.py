"""The contents that any worker has seen, to name what a new page repeats."""

from collections import Counter, defaultdict

from katanapy.extract.document import Fingerprint
from katanapy.frontier.interface import Earlier
from katanapy.frontier.redis.connection import Connection
from katanapy.similarity.index import HammingIndex


class SharedContents:
    """Each worker mirrors a target's SimHashes, and fetches only the ones that it lacks."""

    def __init__(self, redis: Connection) -> None:
        self._redis = redis
        self._near: defaultdict[str, HammingIndex] = defaultdict(HammingIndex)
        self._mirrored: Counter[str] = Counter()

    def earlier_page(self, target: str, url: str, fingerprint: Fingerprint) -> Earlier | None:
        exact, body, fuzzy = fingerprint.exact[:16], fingerprint.body, fingerprint.fuzzy
        same_text, same_bytes, simhashes = self._redis.call(
            "content", target, exact, body, url, self._mirrored[target]
        )
        self._mirrored[target] += len(simhashes)
        for simhash in simhashes:
            self._near[target].add(int(simhash))
        # A page finds its own URL if it is the first, or if a dead worker had got this far with it.
        if same_bytes.decode() != url:
            return Earlier(same_bytes.decode(), equal=True, same_bytes=True)
        if same_text.decode() != url:
            return Earlier(same_text.decode(), equal=True)
        if fuzzy is None:
            return None
        near = self._near[target].find(fuzzy)
        if near is None:
            self._redis.defer("add_simhash", target, fuzzy, url)
            return None
        similar = (self._redis.call("simhash_url", target, near) or b"").decode()
        return Earlier(similar, equal=False) if similar not in (url, "") else None

    def retire(self, target: str) -> None:
        self._near.pop(target, None)
        del self._mirrored[target]
