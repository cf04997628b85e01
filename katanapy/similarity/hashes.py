"""ExactHash and SimHash of a sequence of words."""

from hashlib import sha256

import numpy as np
from xxhash import xxh3_64_intdigest

SHINGLE_WORDS = 4
_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_BYTE_OFFSETS = np.arange(8, dtype=np.uint16) << 8
# Row b holds the bits of byte b as votes of +1 and -1.
_VOTES = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1) * 2.0 - 1


def exact_hash(words: list[bytes]) -> str:
    return sha256(b" ".join(words)).hexdigest()


def simhash(words: list[bytes]) -> int:
    """64 bits over the distinct 4-word shingles.

    Each shingle votes once, so that a long table's repeated markup cannot outvote its content.
    """
    hashes = np.fromiter(map(xxh3_64_intdigest, words), np.uint64, len(words))
    count = max(len(words) - SHINGLE_WORDS + 1, min(len(words), 1))
    shingles = hashes[:count].copy()
    for offset in range(1, min(SHINGLE_WORDS, len(words))):
        shingles *= _ODD_MULTIPLIER
        shingles += hashes[offset : offset + count]
    shingles.sort()
    distinct = np.concatenate((shingles[:1], shingles[1:][shingles[1:] != shingles[:-1]]))
    # Counting byte values and then their bits is several times faster than unpacking every bit.
    octets = distinct.astype(">u8").view(np.uint8).reshape(-1, 8) + _BYTE_OFFSETS
    tallies = np.bincount(octets.ravel(), minlength=2048).reshape(8, 256)
    return int.from_bytes(np.packbits(tallies @ _VOTES > 0).tobytes())
