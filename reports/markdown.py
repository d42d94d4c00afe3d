"""leaderboard.md."""

from collections.abc import Sequence
from pathlib import Path

from tabulate import tabulate

from mdabench.harness import Report, Results, tables
from mdabench.harness.board import Board
from mdabench.harness.tables import markdown_text


class Markdown(Report):
    """The leaderboards as leaderboard.md."""

    def write(self, results: Results, folder: Path) -> None:
        sections = ["# Leaderboard", *map(_section, results.boards), markdown_text(tables.KEY)]
        (folder / "leaderboard.md").write_text("\n\n".join(sections) + "\n", encoding="utf-8")


def _section(board: Board) -> str:
    rows = [[markdown_text(method), *tables.cells(board, method)] for method in board.ranking]
    return "\n\n".join(
        [
            f"## {markdown_text(board.title)}",
            f"**{markdown_text(board.answer)}**",
            *alerts(board),
            markdown_table(tables.headers(board), rows),
            *map(markdown_text, [board.design, *board.notes]),
        ]
    )


def alerts(board: Board) -> list[str]:
    """Warnings and failures, as quotations."""
    return [f"> {markdown_text(alert)}" for alert in tables.alerts(board)]


def markdown_table(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return tabulate(rows, headers, tablefmt="github", disable_numparse=True)
