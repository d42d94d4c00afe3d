"""Mean ranks over several data sets, with Friedman's test and Nemenyi's critical difference."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, ndtr

from mdabench.harness import Results
from mdabench.harness.board import Board, Measure
from mdabench.harness.statistics import ALPHA
from mdabench.harness.tables import p_value


class Ranks(NamedTuple):
    methods: list[str]
    """Best first."""
    means: list[float]
    p_friedman: float
    critical_difference: float
    cliques: list[tuple[int, int]]
    """The first and last of each run of methods that the tests do not tell apart."""
    caption: str


def boards_by_protocol(results: Results) -> dict[str, list[Board]]:
    """The protocols that ran on several data sets. Leaking ones would count a data set twice."""
    found: dict[str, list[Board]] = {}
    for board in results.boards:
        if not board.data["leaks"]:
            found.setdefault(board.protocol, []).append(board)
    return {protocol: boards for protocol, boards in found.items() if len(boards) > 1}


def mean_ranks(boards: list[Board], measure: Measure) -> Ranks | None:
    """Among the methods with a value on every board; None if fewer than two have one."""
    entered = sorted({method for board in boards for method in board.facts["methods"]})
    means = np.array([[board.mean(method, measure) for method in entered] for board in boards])
    complete = ~np.isnan(means).any(axis=0)
    methods = [method for method, whole in zip(entered, complete, strict=True) if whole]
    count, means = len(methods), means[:, complete].round(12)
    if count < 2:
        return None
    above = (means[:, None, :] > means[:, :, None]).sum(axis=2)
    tied = (means[:, None, :] == means[:, :, None]).sum(axis=2)
    centred = above + (tied + 1) / 2 - (count + 1) / 2
    scatter = (centred**2).sum()  # In this form, Friedman's statistic corrects for ties.
    statistic = (count - 1) * (centred.sum(axis=0) ** 2).sum() / scatter if scatter else 0
    p = float(chdtrc(count - 1, statistic))
    order = np.argsort(centred.mean(axis=0), kind="stable")
    ranks = centred.mean(axis=0)[order] + (count + 1) / 2
    critical = range_quantile(count) * math.sqrt(count * (count + 1) / (12 * len(boards)))
    reach = ranks.searchsorted(ranks + (critical if p < ALPHA else np.inf), "right") - 1
    cliques = [
        (first, last)
        for first, last in enumerate(reach.tolist())
        if last > first and (first == 0 or last > reach[first - 1])
    ]
    caption = (
        f"Mean rank by {measure.title} over {', '.join(board.data_title for board in boards)}. "
        f"Bars join methods that do not differ significantly (Friedman's p {p_value(p)}; "
        f"Nemenyi's critical difference {critical:.2f}). The tests take the data sets to be "
        "independent, which releases of one database are not."
    )
    if absent := [method for method in entered if method not in methods]:
        caption += f" Left out, for want of a result on every data set: {', '.join(absent)}."
    return Ranks([methods[place] for place in order], ranks.tolist(), p, critical, cliques, caption)


@cache
def range_quantile(count: int) -> float:
    """The upper ALPHA point of the range of normal draws. scipy.stats has it, but loads slowly."""
    largest, step = np.linspace(-8, 8, 161, retstep=True)
    density = np.exp(-(largest**2) / 2) / math.sqrt(2 * math.pi)
    low, high = 0.0, 12.0
    while high - low > 1e-7:
        width = (low + high) / 2
        share = count * step * density @ (ndtr(largest) - ndtr(largest - width)) ** (count - 1)
        low, high = (width, high) if share < 1 - ALPHA else (low, width)
    return low
