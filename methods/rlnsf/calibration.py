"""The calibrator and the final blend (section 2.6)."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from mdabench.harness.arrays import Floats, Ints

_ROUNDING = 1e-7
"""A feature that varies by less holds only rounding error, which scaling would magnify."""


class Pairs(NamedTuple):
    """Labelled pairs: the links come first."""

    rows: Ints
    columns: Ints
    link_count: int

    @classmethod
    def of(cls, links: tuple[Ints, ...], unknown: tuple[Ints, Ints]) -> "Pairs":
        rows, columns = (np.concatenate(ends) for ends in zip(links, unknown, strict=True))
        return cls(rows, columns, len(links[0]))


class Calibrator(NamedTuple):
    """Eq. 21: a logistic regression. Being linear, it takes one feature matrix at a time."""

    weights: Floats
    intercept: float

    @classmethod
    def fit(cls, features: Iterable[Floats], pairs: Pairs) -> "Calibrator":
        from sklearn.linear_model import LogisticRegression

        table = np.array([matrix[pairs.rows, pairs.columns] for matrix in features], dtype=float).T
        centre, spread = table.mean(axis=0), table.std(axis=0)
        spread[spread < _ROUNDING] = np.inf
        labels = np.arange(len(table)) < pairs.link_count
        model = LogisticRegression(solver="newton-cholesky", tol=1e-6)
        model.fit((table - centre) / spread, labels)
        weights = model.coef_[0] / spread
        return cls(weights, float(model.intercept_[0] - weights @ centre))

    def probabilities(self, features: Iterable[Floats], shape: tuple[int, ...]) -> Floats:
        logits = np.full(shape, self.intercept)
        for weight, matrix in zip(self.weights, features, strict=True):
            logits += weight * matrix
        expit(logits, out=logits)
        return logits


def min_max(scores: Floats) -> Floats:
    scaled: Floats = (scores - scores.min()) / (np.ptp(scores) or 1)
    return scaled


def blend(calibrated: Floats, propagation: Floats, heterogeneous: Floats) -> Floats:
    """Eq. 22."""
    scores: Floats = 0.92 * calibrated + 0.06 * min_max(propagation) + 0.02 * min_max(heterogeneous)
    return scores
