"""Scoring, as pure functions of arrays. Ties count at their expected value."""

from typing import NamedTuple

import numpy as np

from mdabench.harness.arrays import Floats, Ints

CURVE_GRID = np.linspace(0, 1, 101)


class Ranking(NamedTuple):
    """For each positive, best first: how many pairs score above it, and at least as high."""

    positives_above: Ints
    positives_reaching: Ints
    negatives_above: Ints
    negatives_reaching: Ints
    negatives: int

    @property
    def positives(self) -> int:
        return len(self.positives_above)

    @property
    def auc(self) -> float:
        losses = int(self.negatives_above.sum() + self.negatives_reaching.sum()) / 2
        return 1 - losses / (self.positives * self.negatives)

    @property
    def precisions(self) -> Floats:
        return self.positives_reaching / (self.positives_reaching + self.negatives_reaching)

    @property
    def aupr(self) -> float:
        """Average precision, with tied pairs entering together, as in scikit-learn."""
        return float(self.precisions.mean())

    def hits(self, top: int) -> float:
        """The expected number of positives among the top pairs."""
        above = self.positives_above + self.negatives_above
        tied = self.positives_reaching + self.negatives_reaching - above
        return float((np.minimum(np.maximum(top - above, 0), tied) / tied).sum())

    def threshold_metrics(self) -> dict[str, float]:
        """Call as many pairs positive as there are positives, so that both errors are equal."""
        errors = self.positives - self.hits(self.positives)
        sensitivity = 1 - errors / self.positives
        specificity = 1 - errors / self.negatives
        return {
            "accuracy": 1 - 2 * errors / (self.positives + self.negatives),
            "sensitivity": sensitivity,
            "specificity": specificity,
            "precision": sensitivity,
            "f1": sensitivity,
            "mcc": sensitivity + specificity - 1,
        }

    def curves(self) -> Floats:
        """On CURVE_GRID: true by false positive rate, and precision by recall."""
        _, first = np.unique(self.positives_above, return_index=True)
        false = np.column_stack([self.negatives_above, self.negatives_reaching])[first].ravel()
        true = np.column_stack([self.positives_above, self.positives_reaching])[first].ravel()
        roc = np.interp(CURVE_GRID * self.negatives, false, true / self.positives)
        recalled = np.ceil(CURVE_GRID * self.positives - 1e-9).astype(int)
        return np.array([roc, self.precisions[np.maximum(recalled - 1, 0)]])


def rank(positives: Floats, negatives: Floats) -> Ranking:
    """One sort of the negatives and a search for the few positives serve every metric."""
    positives, negatives = np.sort(positives), np.sort(negatives)
    best_first = positives[::-1]
    return Ranking(
        len(positives) - positives.searchsorted(best_first, "right"),
        len(positives) - positives.searchsorted(best_first, "left"),
        len(negatives) - negatives.searchsorted(best_first, "right"),
        len(negatives) - negatives.searchsorted(best_first, "left"),
        len(negatives),
    )


def rank_within_rows(
    scores: Floats, positives: tuple[Ints, Ints], is_negative: np.ndarray, tops: tuple[int, ...]
) -> tuple[Floats, Floats]:
    """Each row's AUC, and its expected hits in each top; NaN unless it has both classes."""
    rows, columns = positives
    values = scores[rows, columns]
    negatives_of = np.where(is_negative, scores, -np.inf)
    positives_of = np.full_like(negatives_of, -np.inf)
    positives_of[rows, columns] = values
    above, tied = np.empty((2, 2, len(rows)))
    step = max(1, 200_000 // scores.shape[1])  # Keeps each comparison within the CPU's cache.
    for start in range(0, len(rows), step):
        part = slice(start, start + step)
        for kind, rivals_of in enumerate((negatives_of, positives_of)):
            rivals, value = rivals_of[rows[part]], values[part, None]
            above[kind, part] = np.count_nonzero(rivals > value, axis=1)
            tied[kind, part] = np.count_nonzero(rivals == value, axis=1)

    def per_row(weights: Floats | None = None) -> Floats:
        return np.bincount(rows, weights, minlength=len(scores)).astype(float)

    pairs = per_row() * np.count_nonzero(is_negative, axis=1)
    pairs[pairs == 0] = np.nan
    auc = 1 - per_row(above[0] + tied[0] / 2) / pairs
    hits = np.array([per_row(np.clip((top - above.sum(0)) / tied.sum(0), 0, 1)) for top in tops])
    return auc, np.where(np.isnan(auc), np.nan, hits.reshape(len(tops), len(scores)))
