"""Which pairs of methods are tested, and in which families their p-values are adjusted."""

from itertools import combinations
from math import nan
from typing import TYPE_CHECKING, Any

import numpy as np

from mdabench.harness.experiment import BASELINE
from mdabench.harness.statistics import Difference, adjust, compare, wilcoxon

if TYPE_CHECKING:
    from mdabench.harness.board import Board, Measure

COMPARISON_COLUMNS = [
    *("dataset", "protocol", "negatives", "metric", "family", "method", "against"),
    *Difference._fields,
    *("p_wilcoxon_holm", "p_corrected_t_holm", "significant", "p_wilcoxon_by_disease"),
]


def compare_methods(
    board: "Board", measures: "list[Measure]"
) -> "dict[tuple[str, Measure, str, str], dict[str, Any]]":
    """Every method against `degree`, against the reference, and against every other."""
    methods = board.ranking
    families = {
        family: [(method, anchor) for method in methods if method != anchor]
        for family, anchor in (("degree", BASELINE), ("reference", board.reference))
        if anchor in methods
    } | {"all-pairs": list(combinations(methods, 2))}
    rows = {}
    for measure in measures:
        for family, pairs in families.items():
            differences = [_difference(board, measure, *pair) for pair in pairs]
            for pair, tested, adjusted in zip(pairs, differences, adjust(differences), strict=True):
                by_disease = _by_disease(board, *pair) if measure.metric == "disease_auc" else nan
                where = board.dataset, board.protocol, *measure, family, *pair
                cells = (*where, *tested, *adjusted, by_disease)
                rows[family, measure, *pair] = dict(zip(COMPARISON_COLUMNS, cells, strict=True))
    return rows


def _difference(board: "Board", measure: "Measure", method: str, against: str) -> Difference:
    # Rounding keeps floating-point noise from counting as a won fold, or from breaking a tie.
    tested = compare((board.values(method, measure) - board.values(against, measure)).round(12))
    if board.facts["independent_folds"]:
        return tested
    return tested._replace(ci_low=nan, ci_high=nan, p_wilcoxon=nan, p_corrected_t=nan)


def _by_disease(board: "Board", method: str, against: str) -> float:
    differences = board.details(method)["disease_auc"] - board.details(against)["disease_auc"]
    return wilcoxon(differences[~np.isnan(differences)].round(12))
