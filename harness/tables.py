"""A board as rows of text, for the terminal and for Markdown."""

import math
import re

from mdabench.harness.board import Board

MARKS = {"better": "▲", "worse": "▼"}
KEY = (
    "Mean ± SD over folds. ▲ ▼ significantly better or worse than degree: the Wilcoxon "
    "signed-rank test and the corrected t-test both give p < 0.05 after Holm's adjustment. "
    "Difference, folds won and adjusted p-values are against degree, on the first measure."
)


def number(value: float, form: str = ".3f") -> str:
    return "n/a" if math.isnan(value) else format(value, form)


def p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else number(value)


def headers(board: Board) -> list[str]:
    titles = [measure.title for measure in board.measures]
    return ["method", *titles, "vs degree", "won", "Wilcoxon p", "t-test p"]


def cells(board: Board, method: str) -> list[str]:
    """All of a method's row but its name."""
    row = []
    for measure in board.measures:
        spread = f" ± {number(board.sd(method, measure))}" * (measure == board.ranked_by)
        mark = MARKS.get(board.verdict(method, measure), "")
        row.append(f"{number(board.mean(method, measure))}{spread} {mark}".strip())
    test = board.against_degree(method)
    if test is None:
        return [*row, "", "", "", ""]
    return [
        *row,
        number(test["difference"], "+.3f"),
        f"{test['folds_won']}/{test['folds']}",
        p_value(test["p_wilcoxon_holm"]),
        p_value(test["p_corrected_t_holm"]),
    ]


def alerts(board: Board) -> list[str]:
    """What must stand beside any table of this board."""
    failures = [f"FAILED {method}: {cause}" for method, cause in board.failures.items()]
    return board.warnings + failures


def markdown_text(text: str) -> str:
    """Escape whatever Markdown would take for markup, a link or HTML."""
    return re.sub(r"([\\`*_\[\]<>|~&$#@])", r"\\\1", " ".join(text.split()))
