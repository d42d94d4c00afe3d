"""leaderboard.md."""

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
    failures = [f"FAILED {method}: {cause}" for method, cause in board.failures.items()]
    return "\n\n".join(
        [
            f"## {markdown_text(board.title)}",
            f"**{markdown_text(board.answer)}**",
            *(f"> {markdown_text(warning)}" for warning in board.warnings + failures),
            tabulate(rows, tables.headers(board), tablefmt="github", disable_numparse=True),
            *map(markdown_text, [board.design, *board.notes]),
        ]
    )
