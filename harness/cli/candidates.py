"""Predictions on the terminal."""

import sys
from pathlib import Path

from rich.console import Console

from mdabench.harness.cli.terminal import console, table
from mdabench.harness.pool import JobError
from mdabench.harness.prediction.results import Candidate, Predictions, Ranking
from mdabench.harness.prediction.writing import FILES, note_texts

_MOST_GENES = 3


def show_predictions(predictions: Predictions, out: Path | None, *, in_full: bool) -> None:
    """Lists that were not asked for by name get a line each, and none if files hold them."""
    screen = console()
    screen.print(f"{predictions.method}, fitted on every link of {predictions.dataset}\n")
    for ranking in predictions.rankings:
        if in_full:
            _show_list(screen, predictions, ranking)
        elif not out:
            names = ", ".join(one.mirna + "+" * bool(one.reports) for one in ranking.candidates)
            screen.out(f"{predictions.titled(ranking.subject)}: {names}")
    lines = []
    if (count := len(predictions.rankings)) > 1:
        marks = "+ marks a confirmed candidate. " * (not in_full and not out)
        verdict = predictions.verdict(predictions.rankings)
        lines.append(f"{count:,} lists. {marks + verdict if verdict else ''}")
    lines += predictions.coverage
    if notes := "; ".join(f"{name} = {text}" for name, text in note_texts(predictions)):
        lines.append(f"Noted by the method: {notes}.")
    lines += predictions.warnings + [f"FAILED: {failure}" for failure in predictions.failures]
    if out:
        lines.append(f"Wrote {', '.join(FILES)} to {out}.")
    else:
        lines.append("--out DIR writes CSV files and a page that explains each candidate.")
    screen.print(*lines, sep="\n", soft_wrap=True)


def show_failure(method: str, failure: JobError) -> None:
    cause, traceback = failure.args
    print(f"{traceback}FAILED {method}: {cause}", file=sys.stderr)


def _show_list(screen: Console, predictions: Predictions, ranking: Ranking) -> None:
    subject = predictions.titled(ranking.subject)
    screen.print(f"{subject}: {ranking.known_links:,} known links, left out", style="bold")
    rows = [_cells(predictions, ranking, one) for one in ranking.candidates]
    if rows:
        cells = ([str(rank), *row.values()] for rank, row in enumerate(rows, 1))
        screen.print(table(["rank", *rows[0]], cells))
    if verdict := predictions.verdict([ranking]):
        screen.print(verdict, style="bold", soft_wrap=True)
    screen.print(*predictions.remarks(ranking), "", sep="\n", soft_wrap=True)


def _cells(predictions: Predictions, ranking: Ranking, one: Candidate) -> dict[str, str]:
    if ranking.side == "disease":
        label, name, similar = predictions.labels[0], one.mirna, one.similar_mirnas
    else:
        label, name, similar = predictions.labels[1], one.disease, one.similar_diseases
    cells = {f"new {label}": predictions.titled(name), "score": f"{one.score:.4g}"}
    if predictions.sources:
        cells["evidence"] = ", ".join(dict.fromkeys(by for by, _ in one.reports)) or one.status
    if predictions.counted_articles:
        cells["articles"] = "n/a" if one.articles is None else f"{one.articles:,}"
    cells["most like the known"] = predictions.titled(similar[0].name) if similar else ""
    more = len(one.genes) - _MOST_GENES
    cells["shared genes"] = ", ".join(one.genes[:_MOST_GENES]) + f" +{more}" * (more > 0)
    return cells
