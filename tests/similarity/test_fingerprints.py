import random
from hashlib import sha256

import pytest
from hypothesis import given
from hypothesis import strategies as st
from simhash import Simhash
from xxhash import xxh3_64_intdigest

from katanapy.similarity.hashes import simhash
from katanapy.similarity.index import HammingIndex
from tests.support.reading import read

HASHES = st.integers(0, 2**64 - 1)
WORDS = st.lists(st.text("abc", min_size=1, max_size=3), min_size=1, max_size=30)


def exact(markup):
    return read(markup).fingerprint.exact


def flip(value, bits):
    return value ^ sum(1 << bit for bit in bits)


def test_exact_hash_is_sha256_of_the_stripped_dom():
    stripped = b'<html><head></head><body><p class="a">Hi there</p></body></html>'
    markup = "<style>p{}</style><P class=a id=ember12 onclick='go()'>Hi \n there<script>1</script>"
    assert exact(markup) == sha256(stripped).hexdigest()


def test_tokens_make_no_difference():
    assert len({exact(f"<input type=hidden name=csrf_token value={n}>") for n in "ab"}) == 1


@pytest.mark.parametrize("markup", ["<p>{}", "<a href=/{}>", "<p id={}>", '<pre> onclick="{}"'])
def test_content_makes_a_difference(markup):
    assert exact(markup.format("a")) != exact(markup.format("b"))


@given(WORDS, st.lists(st.sampled_from([" ", "\n", "\t ", "\r\n"]), min_size=30, max_size=30))
def test_white_space_and_scripts_make_no_difference(words, spaces):
    spaced = "".join(word + space for word, space in zip(words, spaces, strict=False)).rstrip()
    assert exact(f"<p>{spaced}<script>{words[0]}</script>") == exact(f"<p>{' '.join(words)}")


@given(WORDS)
def test_simhash_agrees_with_the_simhash_package(words):
    def shingle_hash(shingle):
        value = 0
        for word in shingle.split():
            value = (value * 0x9E3779B97F4A7C15 + xxh3_64_intdigest(word)) % 2**64
        return value

    shingles = {" ".join(words[n : n + 4]) for n in range(max(1, len(words) - 3))}
    expected = Simhash(list(shingles), hashfunc=shingle_hash).value
    assert simhash([word.encode() for word in words]) == expected


@given(HASHES, st.lists(st.integers(0, 63), min_size=4, max_size=4, unique=True))
def test_distance_3_is_similar_and_4_is_not(value, bits):
    index = HammingIndex()
    index.add(value)
    assert index.find(flip(value, bits[:3])) == value
    assert index.find(flip(value, bits)) is None


def test_index_agrees_with_a_scan_when_buckets_split():
    chance = random.Random(1)
    stored = [flip(0, chance.sample(range(64), 6)) for _ in range(3000)]
    index = HammingIndex()
    for value in stored:
        index.add(value)
    for value in stored[:300]:
        probe = flip(value, chance.sample(range(64), chance.choice([3, 4])))
        is_near = any((probe ^ other).bit_count() <= 3 for other in stored)
        assert (index.find(probe) is not None) == is_near
