"""Linear classifiers over groups of words, stored as plain arrays so that loading runs no code."""

import re
from functools import cache
from importlib.resources import files
from io import BytesIO
from typing import IO

import numpy as np
from msgspec import json

# The words of an example, by where they were seen: {"title": {"sign", "in"}, ...}.
Features = dict[str, set[str]]

_WORD = re.compile(r"[^\W\d_]+")


def words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))


def fragments(text: str, size: int = 4) -> set[str]:
    """Short runs of letters, which `txtUserName` shares with `username`."""
    padded = f" {' '.join(_WORD.findall(text.lower()))} "
    return {padded[start : start + size] for start in range(len(padded) - size + 1)}


def word_weight(group: set[str]) -> float:
    """Each group has length 1 as a vector, so a long text does not drown a short title."""
    return float(len(group) ** -0.5)


class LinearModel:
    def __init__(
        self, labels: list[str], vocabulary: dict[str, list[str]], weights: np.ndarray
    ) -> None:
        """`weights` has a column for each label, a row for each word, and a last row of biases."""
        self.labels, self._vocabulary = labels, vocabulary
        self._weights = weights.astype(np.float32)
        self._rows: dict[str, dict[str, int]] = {}
        start = 0
        for name, known in vocabulary.items():
            self._rows[name] = dict(zip(known, range(start, start + len(known)), strict=True))
            start += len(known)

    def predict(self, features: Features, ruled_out: tuple[str, ...] = ()) -> tuple[str, float]:
        """The likeliest label, and its probability."""
        rows, starts, values = [-1], [0], [1.0]
        for name, group in features.items():
            known = self._rows.get(name, {})
            if found := [row for row in map(known.get, group) if row is not None]:
                starts.append(len(rows))
                values.append(word_weight(group))
                rows += found
        # Weights are whole sixty-fourths, so a group's sum is exact in any order of its words.
        scores = np.array(values) @ np.add.reduceat(self._weights.take(rows, axis=0), starts)
        chances = np.exp(scores - scores.max())
        total = chances.sum()
        for label in ruled_out:
            chances[self.labels.index(label)] = -1
        best = chances.argmax()
        return self.labels[best], float(chances[best] / total)

    def save(self, file: IO[bytes]) -> None:
        names = np.frombuffer(json.encode([self.labels, self._vocabulary]), np.uint8)
        np.savez_compressed(file, names=names, weights=self._weights.astype(np.float16))


@cache
def packaged_model(name: str) -> LinearModel:
    data = files(__package__).joinpath("models").joinpath(f"{name}.npz").read_bytes()
    with np.load(BytesIO(data), allow_pickle=False) as arrays:
        labels, vocabulary = json.decode(arrays["names"].tobytes())
        return LinearModel(labels, vocabulary, arrays["weights"])
