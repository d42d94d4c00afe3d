"""Which pairs of methods are tested, and in which families their p-values are adjusted."""

from collections.abc import Sequence
from itertools import combinations
from math import nan
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from scipy.special import stdtr, stdtrit

from mdabench.harness.arrays import Floats
from mdabench.harness.experiment import BASELINE
from mdabench.harness.statistics import ALPHA, Difference, adjust, compare, wilcoxon

if TYPE_CHECKING:
    from mdabench.harness.board import Board, Measure

COMPARISON_COLUMNS = [
    *("dataset", "protocol", "negatives", "metric", "family", "method", "against"),
    *Difference._fields,
    *("p_wilcoxon_holm", "p_corrected_t_holm", "significant", "p_wilcoxon_by_disease"),
]
Pair: TypeAlias = tuple[str, str]
Test: TypeAlias = dict[str, Any]
"""A row of comparisons.csv."""


def compare_methods(
    board: "Board", measures: "list[Measure]"
) -> "dict[tuple[str, Measure, str, str], Test]":
    """Every method against `degree`, against the reference, and against every other."""
    methods = board.ranking
    families = {
        family: [(method, anchor) for method in methods if method != anchor]
        for family, anchor in (("degree", BASELINE), ("reference", board.reference))
        if anchor in methods
    } | {"all-pairs": list(combinations(methods, 2))}
    return {
        (family, measure, test["method"], test["against"]): test
        for measure in measures
        for family, pairs in families.items()
        for test in compare_family(board, measure, family, pairs)
    }


def compare_family(
    board: "Board", measure: "Measure", family: str, pairs: Sequence[Pair]
) -> list[Test]:
    """Test these pairs, adjusting their p-values together."""
    if not pairs:
        return []
    values = np.array([[board.values(method, measure) for method in pair] for pair in pairs])
    # Rounding keeps floating-point noise from counting as a won fold, or from breaking a tie.
    differences = compare_many((values[:, 0] - values[:, 1]).round(12))
    if not board.facts["independent_folds"]:
        differences = [
            one._replace(ci_low=nan, ci_high=nan, p_wilcoxon=nan, p_corrected_t=nan)
            for one in differences
        ]
    where = board.dataset, board.protocol, *measure, family
    tests = []
    for pair, tested, adjusted in zip(pairs, differences, adjust(differences), strict=True):
        by_disease = _by_disease(board, *pair) if measure.metric == "disease_auc" else nan
        cells = (*where, *pair, *tested, *adjusted, by_disease)
        tests.append(dict(zip(COMPARISON_COLUMNS, cells, strict=True)))
    return tests


def compare_many(differences: Floats) -> list[Difference]:
    """`compare` for each pair of (pairs, repeats, folds), in a few array operations."""
    pairs, repeats, folds = differences.shape
    if folds < 2 or np.isnan(differences).any():
        return [compare(one) for one in differences]
    error = np.sqrt((1 / folds + 1 / (folds - 1)) * differences.var(axis=2, ddof=1))
    size = np.abs(differences.mean(axis=2))
    t = np.divide(size, error, out=np.where(size == 0, 0, np.inf), where=error > 0)
    p_ranks = _wilcoxon_rows(differences.reshape(-1, folds)).reshape(pairs, repeats)
    by_repeat = p_ranks, 2 * stdtr(folds - 1, -t), error * stdtrit(folds - 1, 1 - ALPHA / 2)
    p_wilcoxon, p_t, margin = np.median(by_repeat, axis=2)
    mean, won = differences.mean(axis=(1, 2)), (differences > 0).sum(axis=(1, 2))
    counted = np.full(pairs, repeats * folds)
    columns = mean, mean - margin, mean + margin, won, counted, p_wilcoxon, p_t
    return list(map(Difference._make, zip(*(one.tolist() for one in columns), strict=True)))


def _wilcoxon_rows(rows: Floats) -> Floats:
    """Rows without ties or zeros share their p if they share a rank sum, so one stands for all."""
    ordered = np.take_along_axis(rows, np.abs(rows).argsort(axis=1), axis=1)
    untied = (np.diff(np.abs(ordered), prepend=0) > 0).all(axis=1)
    rank_sums = (ordered > 0) @ np.arange(1, rows.shape[1] + 1)
    kinds = np.where(untied, rank_sums, -1 - np.arange(len(rows)))
    _, examples, kind_of = np.unique(kinds, return_index=True, return_inverse=True)
    return np.array([wilcoxon(rows[example]) for example in examples])[kind_of]


def _by_disease(board: "Board", method: str, against: str) -> float:
    differences = board.details(method)["disease_auc"] - board.details(against)["disease_auc"]
    return wilcoxon(differences[~np.isnan(differences)].round(12))
