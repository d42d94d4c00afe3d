"""Plain tables on the terminal."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

_COLOURS = {"▲": "bold blue", "▼": "dark_orange"}


def console() -> Console:
    """Users' text is never read as markup, and a pipe gets unwrapped tables."""
    screen = Console(markup=False, highlight=False, emoji=False)
    if not screen.is_terminal:
        screen.width = 200
    return screen


def table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    laid_out = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for header in headers:
        laid_out.add_column(Text(header), overflow="fold")
    for row in rows:
        laid_out.add_row(*(Text(cell, style=_COLOURS.get(cell[-1:], "")) for cell in row))
    return laid_out
