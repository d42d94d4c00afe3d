"""A paper's tables as cells, before any format."""

from typing import NamedTuple

from mdabench.harness import Results, tables
from mdabench.harness.board import Board, Measure
from mdabench.harness.experiment import BASELINE
from mdabench.harness.tables import number
from mdabench.reports.naming import by_stem

_AS_PUBLISHED = ("auc", "aupr", "accuracy", "f1", "mcc")
KEY = (
    f"Mean ± SD over folds, the best in bold. ▲ ▼ significantly better or worse than {BASELINE} "
    "(Wilcoxon signed-rank test and corrected t-test, both p < 0.05 after Holm's adjustment)."
)


class Cell(NamedTuple):
    mean: float
    sd: float
    best: bool
    mark: str


class Table(NamedTuple):
    name: str
    board: Board
    headers: list[str]
    caption: str
    rows: dict[str, list[Cell]]


def paper_tables(results: Results) -> list[Table]:
    """For each board: the headline measures, and the table that the field's papers print."""
    found = []
    for stem, board in by_stem(results.boards).items():
        titles = [measure.title for measure in board.measures]
        caption = f"{board.design} A column that names no negatives uses all unknown pairs."
        found.append(_table(f"{stem}_headline", board, board.measures, titles, caption))
        measures = [Measure("balanced", metric) for metric in _AS_PUBLISHED]
        titles = [Measure("all", metric).title for metric in _AS_PUBLISHED]
        caption = (
            f"{board.design_on('balanced')} As many pairs are called positive as there are test "
            "links, so sensitivity and precision equal F1. Only AUC and AUPR are tested."
        )
        found.append(_table(f"{stem}_balanced", board, measures, titles, caption))
    return found


def cells(board: Board, measure: Measure) -> dict[str, Cell]:
    """Means that print alike are all the best, or none is."""
    ranking = board.ranking_on(measure)
    shown = {method: number(board.mean(method, measure)) for method in ranking}
    return {
        method: Cell(
            board.mean(method, measure),
            board.sd(method, measure),
            shown[method] == shown[ranking[0]] != "n/a",
            tables.MARKS.get(board.verdict(method, measure), ""),
        )
        for method in ranking
    }


def _table(
    name: str, board: Board, measures: list[Measure], titles: list[str], caption: str
) -> Table:
    columns = [cells(board, measure) for measure in measures]
    rows = {method: [column[method] for column in columns] for method in columns[0]}
    caption = " ".join([f"{board.title}.", caption, KEY, *tables.alerts(board)])
    return Table(name, board, titles, caption, rows)
