"""Paired tests for methods scored on identical folds."""

import math
from functools import cache
from statistics import median
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from mdabench.harness.arrays import Floats

ALPHA = 0.05
_LARGEST_EXACT = 50


class Difference(NamedTuple):
    """One method minus another."""

    difference: float
    ci_low: float
    ci_high: float
    folds_won: int
    folds: int
    p_wilcoxon: float
    p_corrected_t: float


def compare(differences: Floats) -> Difference:
    """Test fold-wise differences of shape (repeats, folds); NaN marks a fold without a value.

    Repeats reuse the same links, so each is tested alone and the median is taken.
    """
    repeats = [row[~np.isnan(row)] for row in differences]
    pooled = np.concatenate(repeats)
    mean = float(pooled.mean()) if len(pooled) else math.nan
    tests = [(wilcoxon(row), *corrected_t(row)) for row in repeats if len(row) > 1]
    p_wilcoxon, p_t, margin = map(median, zip(*tests, strict=True)) if tests else [math.nan] * 3
    won = int((pooled > 0).sum())
    return Difference(mean, mean - margin, mean + margin, won, len(pooled), p_wilcoxon, p_t)


def wilcoxon(differences: Floats) -> float:
    """Two-sided signed-rank p, zeros dropped: exact up to 50 differences, ties included."""
    differences = differences[differences != 0]
    count = len(differences)
    if count == 0:
        return 1.0
    sizes = np.abs(differences)
    ordered = np.sort(sizes)
    doubled_ranks = ordered.searchsorted(sizes, "left") + ordered.searchsorted(sizes, "right") + 1
    statistic, total = int(doubled_ranks[differences > 0].sum()), count * (count + 1)
    if count > _LARGEST_EXACT:
        deviation = math.sqrt((doubled_ranks.astype(float) ** 2).sum()) / 2
        return math.erfc(abs(statistic - total / 2) / deviation / math.sqrt(2))
    tail = _rank_sum_cdf(tuple(sorted(doubled_ranks.tolist())))[min(statistic, total - statistic)]
    return min(1.0, 2 * float(tail))


@cache
def _rank_sum_cdf(ranks: tuple[int, ...]) -> Floats:
    ways = np.zeros(sum(ranks) + 1)
    ways[0] = 1
    for rank in ranks:
        ways[rank:] += ways[:-rank].copy()
    cdf: Floats = ways.cumsum() / ways.sum()
    return cdf


def corrected_t(differences: Floats) -> tuple[float, float]:
    """The two-sided p and 95% margin of Nadeau and Bengio's t, for overlapping training sets."""
    folds = len(differences)
    mean = abs(float(differences.mean()))
    error = math.sqrt((1 / folds + 1 / (folds - 1)) * differences.var(ddof=1))
    if error == 0:
        return float(mean == 0), 0.0
    p = 2 * float(stdtr(folds - 1, -mean / error))
    return p, error * float(stdtrit(folds - 1, 1 - ALPHA / 2))


def holm(p_values: Floats) -> Floats:
    """Holm's step-down adjustment. NaN stays NaN and does not count as a test."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), np.nan)
    scaled = p_values[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(scaled))
    return adjusted


def adjust(family: list[Difference]) -> list[tuple[float, float, bool]]:
    """Both tests' Holm-adjusted p, and whether they agree on significance."""
    ranks = holm(np.array([member.p_wilcoxon for member in family])).tolist()
    means = holm(np.array([member.p_corrected_t for member in family])).tolist()
    return [
        (one, other, one < ALPHA and other < ALPHA) for one, other in zip(ranks, means, strict=True)
    ]


def smallest_p(folds: int, comparisons: int) -> float:
    """The floor under the adjusted Wilcoxon p: a method that wins every fold gets this."""
    return min(1.0, comparisons * 2 / 2.0**folds)
