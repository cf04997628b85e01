"""Fitting a `LinearModel` by logistic regression."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from katanapy.knowledge.linear import Features, LinearModel, word_weight

MODELS = Path(__file__).parents[1] / "katanapy/knowledge/models"
_SEPARATOR = "\0"


def fit(
    examples: Sequence[Features],
    labels: Sequence[str],
    sites: Sequence[str],
    *,
    strength: float,
    least_sites: int,
    least_weight: float,
    balanced: bool = False,
) -> LinearModel:
    """A word is kept if `least_sites` sites use it and some label gives it `least_weight`."""
    rows = [
        {
            f"{name}{_SEPARATOR}{word}": word_weight(group)
            for name, group in example.items()
            for word in group
        }
        for example in examples
    ]
    uses = {(key, site) for row, site in zip(rows, sites, strict=True) for key in row}
    spread = Counter(key for key, _ in uses)
    vectorizer = DictVectorizer(dtype=np.float32)
    matrix = vectorizer.fit_transform(
        {key: value for key, value in row.items() if spread[key] >= least_sites} for row in rows
    )
    fitted = LogisticRegression(
        C=strength, max_iter=200, class_weight="balanced" if balanced else None
    ).fit(matrix, labels)
    weights = fitted.coef_.T
    kept = np.abs(weights).max(axis=1) >= least_weight
    vocabulary: dict[str, list[str]] = {}
    # The names are sorted, so each group's rows lie together.
    for place in np.flatnonzero(kept):
        name, _, word = vectorizer.feature_names_[place].partition(_SEPARATOR)
        vocabulary.setdefault(name, []).append(word)
    # Sixty-fourths are exact enough, and compress to a third of the size.
    rounded = np.round(np.vstack([weights[kept], fitted.intercept_]) * 64) / 64 + 0.0
    return LinearModel(fitted.classes_.tolist(), vocabulary, rounded)


def save(model: LinearModel, name: str) -> None:
    with (MODELS / f"{name}.npz").open("wb") as file:
        model.save(file)
