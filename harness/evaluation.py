"""Every metric of one fit, from its scores over the test region."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mdabench.harness.arrays import Floats, Ints
from mdabench.harness.folds import Split
from mdabench.harness.metrics import CURVE_GRID, rank, rank_within_rows
from mdabench.harness.negatives import NEGATIVE_SETS, balanced, rewire

TOPS = (10, 50)
DEGREE_BINS = (0, 1, 3, 10, 30, 100)
"""The lowest training degree of each bin."""
METRICS = (
    *("auc", "aupr", "accuracy", "sensitivity", "specificity", "precision", "f1", "mcc"),
    *("auc_warm", "aupr_warm", "disease_auc"),
    *(f"{metric}@{top}" for top in TOPS for metric in ("precision", "recall")),
)


@dataclass(frozen=True)
class Evaluation:
    metrics: dict[str, dict[str, float]]
    """By negative set and metric. A metric that the fold leaves undefined is absent."""
    counts: dict[str, dict[str, int]]
    """By negative set: positives, negatives, and links left out."""
    details: dict[str, Floats]
    """`curves` (negative set, ROC or PR, grid), `disease_auc` (disease of the data set) and
    `degree_auc` (side, degree bin): the mean AUC within each miRNA, and within each disease."""


class Scorer:
    """One fold's labels. Built once, it serves every method."""

    def __init__(self, split: Split, rng: np.random.Generator) -> None:
        rows, columns = split.region
        known = np.zeros(split.dataset.shape, dtype=bool)
        known[split.dataset.ends] = True
        self.is_unknown = ~known[rows][:, columns]
        test_rows, test_columns = split.test.ends
        self.positives = (rows.cumsum() - 1)[test_rows], (columns.cumsum() - 1)[test_columns]
        self.degrees = split.training.degrees[0][rows], split.training.degrees[1][columns]
        self.diseases = np.flatnonzero(split.present[1])[columns]
        self.disease_count = len(split.present[1])
        self.balanced = balanced(len(test_rows), self.is_unknown, rng)
        self.rewired = self.positives[0], rewire(*self.positives, self.is_unknown, rng)

    def evaluate(self, scores: Floats) -> Evaluation:
        warm = (self.degrees[0] > 0)[:, None] & (self.degrees[1] > 0)
        moved = self.is_unknown[self.rewired]
        pairs: dict[str, tuple[Any, Any]] = {
            "all": (self.positives, self.is_unknown),
            "balanced": (self.positives, self.balanced),
            "degree-matched": (_kept(self.positives, moved), _kept(self.rewired, moved)),
        }
        metrics: dict[str, dict[str, float]] = {}
        counts = {}
        curves = np.full((len(NEGATIVE_SETS), 2, len(CURVE_GRID)), np.nan)
        for index, name in enumerate(NEGATIVE_SETS):
            positive, negative = (scores[where] for where in pairs[name])
            left_out = len(moved) - len(positive)
            counts[name] = {"positives": len(positive), "negatives": len(negative)}
            counts[name]["left_out"] = left_out
            metrics[name] = {}
            if len(positive) and len(negative):
                ranking = rank(positive, negative)
                curves[index] = ranking.curves()
                metrics[name] = {"auc": ranking.auc, "aupr": ranking.aupr}
                metrics[name] |= ranking.threshold_metrics()
            positive, negative = positive[warm[pairs[name][0]]], negative[warm[pairs[name][1]]]
            if len(positive) and len(negative):
                ranking = rank(positive, negative)
                metrics[name] |= {"auc_warm": ranking.auc, "aupr_warm": ranking.aupr}
        by_disease, details = self._within_entities(scores)
        metrics["all"] |= by_disease
        return Evaluation(metrics, counts, {"curves": curves, **details})

    def _within_entities(self, scores: Floats) -> tuple[dict[str, float], dict[str, Floats]]:
        rows, columns = self.positives
        mirna_auc, _ = rank_within_rows(scores, self.positives, self.is_unknown, ())
        by_column = np.ascontiguousarray(scores.T), np.ascontiguousarray(self.is_unknown.T)
        auc, hits = rank_within_rows(by_column[0], (columns, rows), by_column[1], TOPS)
        tested = ~np.isnan(auc)
        metrics = {}
        if tested.any():
            positives = np.bincount(columns, minlength=len(auc))[tested]
            candidates = positives + by_column[1].sum(axis=1)[tested]
            metrics["disease_auc"] = float(auc[tested].mean())
            for top, found in zip(TOPS, hits[:, tested], strict=True):
                metrics[f"precision@{top}"] = float((found / np.minimum(top, candidates)).mean())
                metrics[f"recall@{top}"] = float((found / positives).mean())
        disease_auc = np.full(self.disease_count, np.nan)
        disease_auc[self.diseases] = auc
        degree_auc = np.array([_binned(mirna_auc, self.degrees[0]), _binned(auc, self.degrees[1])])
        return metrics, {"disease_auc": disease_auc, "degree_auc": degree_auc}


def _kept(pairs: tuple[Ints, Ints], keep: np.ndarray) -> tuple[Ints, Ints]:
    return pairs[0][keep], pairs[1][keep]


def _binned(auc: Floats, degrees: Ints) -> Floats:
    tested = ~np.isnan(auc)
    bins = np.digitize(degrees[tested], DEGREE_BINS) - 1
    sizes = np.bincount(bins, minlength=len(DEGREE_BINS))
    return np.bincount(bins, auc[tested], len(DEGREE_BINS)) / np.where(sizes, sizes, np.nan)
