"""A run's leaderboards on the terminal."""

from pathlib import Path

import typer

from mdabench.harness import tables
from mdabench.harness.cli.terminal import console, table
from mdabench.harness.results import Results


def show_results(results: Results, out: Path | None) -> None:
    """Print every board, then exit with 1 if a method or a report failed."""
    screen = console()
    for board in results.boards:
        screen.print(board.title, style="bold")
        screen.print(board.design, style="dim")
        rows = [[method, *tables.cells(board, method)] for method in board.ranking]
        screen.print(table(tables.headers(board), rows))
        screen.print(board.answer, style="bold", soft_wrap=True)
        for method, cause in board.failures.items():
            screen.print(f"FAILED {method}: {cause}", style="bold red", soft_wrap=True)
        for warning in board.warnings:
            screen.print(warning, style="red", soft_wrap=True)
        for note in board.notes:
            screen.print(note, style="dim", soft_wrap=True)
        screen.print()
    screen.print(tables.KEY, style="dim", soft_wrap=True)
    failed_reports = results.record.get("failed_reports", {})
    for report, cause in failed_reports.items():
        screen.print(f"FAILED report {report}: {cause}", style="bold red", soft_wrap=True)
    if out is not None:
        screen.print(f"Wrote {out}", soft_wrap=True)
    if failed_reports or any(board.failures for board in results.boards):
        raise typer.Exit(1)
