"""One table of a reproduction: published figures beside ours and the controls'."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from tabulate import tabulate

from mdabench.harness.board import Board, Measure
from mdabench.harness.experiment import BASELINE
from mdabench.harness.loading import load_dataset
from mdabench.harness.results import Results
from mdabench.harness.similarity import Similarity
from mdabench.harness.spec import parse_spec
from mdabench.harness.tables import markdown_text, number, p_value

_KEY = "Cells with a slash are published / ours."
_PLACES = ("data", "protocol", "candidates", "method")


@dataclass(frozen=True)
class Section:
    title: str
    table: pd.DataFrame
    """Cells as they are printed."""
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    runs: list[Results] = field(default_factory=list)

    def markdown(self) -> str:
        rows = self.table.map(markdown_text).to_numpy().tolist()
        table = tabulate(rows, list(self.table), tablefmt="github", disable_numparse=True)
        return (
            "\n\n".join(
                [f"## {self.title}", table, *map(markdown_text, self.failures + self.notes)]
            )
            + "\n"
        )


def compared(part: dict[str, Any], runs: list[Results]) -> Section:
    boards = [board for results in runs for board in results.boards]
    table = pd.DataFrame(row for board in boards for row in _rows(part, board))
    table = table.drop(columns=[place for place in _PLACES[:-1] if table[place].nunique() == 1])
    notes = [part["note"]] if "note" in part else []
    if "published" in part:
        notes.insert(0, _KEY)
    if "tested" in part:
        notes += [
            _test(board, metric, *part["tested"])
            for board in boards
            if set(part["tested"]) <= set(board.ranking)
            for metric in part["metrics"]
        ]
    notes += dict.fromkeys(f"LEAKING: {leak}." for board in boards for leak in board.data["leaks"])
    failures = [
        f"FAILED {method} on {board.title}: {cause}"
        for board in boards
        for method, cause in board.failures.items()
    ] + [
        f"FAILED report {report}: {cause}"
        for results in runs
        for report, cause in results.record.get("failed_reports", {}).items()
    ]
    return Section(part["title"], table, notes, failures, runs)


def network_sizes(part: dict[str, Any]) -> Section:
    rows = []
    for label, dataset, nodes, edges in part["networks"]:
        network = load_dataset(dataset).mirnas.similarities["targets"]
        assert isinstance(network, Similarity)
        sizes = f"{nodes:,} / {len(network.nodes):,}", f"{edges:,} / {len(network.values):,}"
        rows.append((label, *sizes))
    table = pd.DataFrame(rows, columns=["network", "miRNAs", "edges"])
    return Section(part["title"], table, [_KEY, part["note"]])


def _measure(metric: str) -> Measure:
    """On balanced negatives, as papers report, unless another set is named, as in "all aupr"."""
    negatives, _, name = metric.rpartition(" ")
    return Measure(negatives or "balanced", name)


def _rows(part: dict[str, Any], board: Board) -> Iterator[dict[str, str]]:
    measures = list(map(_measure, part["metrics"]))
    titles = [
        Measure("all", one.metric).title
        + f", {one.negatives} negatives" * (one.negatives != "balanced")
        for one in measures
    ]
    candidates = board.results.record["settings"]["candidates"]
    places = dict(zip(_PLACES, (board.dataset, board.protocol, candidates), strict=False))
    grid = [one for one in board.ranking if parse_spec(one)[0] == part.get("averaged")]
    if grid:
        means = [np.array([board.mean(method, one) for method in grid]) for one in measures]
        cells = [f"{one.mean():.3f} ({one.min():.3f} to {one.max():.3f})" for one in means]
        label = f"{part['averaged']}, {len(grid)} settings"
        yield {**places, "method": label, **dict(zip(titles, cells, strict=True))}
    for method in (one for one in _in_order(part, board) if one not in grid):
        if method in part.get("by_fold", ()):
            for fold in range(board.facts["folds"]):
                cells = [number(board.values(method, one)[0, fold], ".4f") for one in measures]
                yield {
                    **places,
                    "method": f"{method}, fold {fold}",
                    **dict(zip(titles, cells, strict=True)),
                }
        published = _published(part, {*places.values(), method})
        row = {**places, "method": method}
        for index, (title, measure) in enumerate(zip(titles, measures, strict=True)):
            theirs = published[index] if index < len(published) else None
            row[title] = (
                f"{theirs:.{part.get('decimals', 4)}f} / " if isinstance(theirs, float) else ""
            )
            row[title] += (
                f"{number(board.mean(method, measure))} ± {number(board.sd(method, measure))}"
            )
        yield row


def _in_order(part: dict[str, Any], board: Board) -> list[str]:
    """The paper's rows in its order, then the others, then `degree`."""
    listed = [word for row in part.get("published", ()) for word in row[0]]
    return sorted(
        sorted(board.ranking),
        key=lambda one: (one == BASELINE, listed.index(one) if one in listed else len(listed)),
    )


def _published(part: dict[str, Any], words: set[str]) -> list[Any]:
    """A published row is [[words that must all describe our row], figure, ...]."""
    return next((row[1:] for row in part.get("published", ()) if set(row[0]) <= words), [])


def _test(board: Board, metric: str, method: str, against: str) -> str:
    measure = _measure(metric)
    test = board.family(measure, against, [method])[method]
    return (
        f"{measure.title}, {method} minus {against}: {test['difference']:+.4f}, "
        f"Wilcoxon p {test['p_wilcoxon']:.3g}, "
        f"corrected t-test p {p_value(test['p_corrected_t'])}, unadjusted."
    )
