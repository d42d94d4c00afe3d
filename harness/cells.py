"""A table of cells, whatever kind of file it came from."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from mdabench.harness.data import MOST_ENTITIES, check_size
from mdabench.harness.errors import InputError

MOST_ROWS = 10_000_000
MOST_CELLS = 25_000_000
"""Of a table that is held as text, where a cell takes far more memory than a number does."""
WIDEST_LIST = 16
"""A table of numbers with more columns is a matrix, not a list of pairs or edges."""
_HEAD_CELLS, _HEAD_ROWS = 150_000, 12

_MISSING = {"", "-", "?", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"}
_MISSING |= {"#div/0!", "#name?", "#null!", "#num!", "#ref!", "#value!"}
_TRUTH = {"true": 1.0, "false": 0.0}

Row: TypeAlias = tuple[int, list[str]]
"""A row's number in its file, and its cells."""


def is_missing(cell: str) -> bool:
    return cell.casefold() in _MISSING


def to_number(cell: str) -> float | None:
    """A cell's value, with a decimal point or comma: NaN if it is missing, None if it is text."""
    try:
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-").replace("_", " "))
    except ValueError:
        return math.nan if is_missing(cell) else _TRUTH.get(cell.casefold())


def to_cell(value: object) -> str:
    """A spreadsheet's or an array's value as text, with whole numbers as integers."""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace").strip()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


class Block(NamedTuple):
    """The numbers of a table, with the cells to their left."""

    values: Any
    """An array, or a SciPy sparse array if the file holds one."""
    labels: list[list[str]]
    lines: list[int]


class Table:
    """Rows of stripped cells, read on demand. Empty rows are left out."""

    separator: str | None = None
    """What parts the cells of a text file."""
    row_word = "row"

    @property
    def bare(self) -> bool:
        """True if the file's kind leaves no room for a header."""
        return False

    def __init__(self, path: Path, square: bool = False) -> None:
        """A `square` table is a similarity, which only the limit on a side's entities bounds."""
        self.path, self._square = path, square

    def rows(self) -> Iterator[Row]:
        raise NotImplementedError

    @cached_property
    def head(self) -> list[Row]:
        """The first rows: enough to tell the layout, and all of most lists."""
        rows, cells = [], 0
        for row in self.rows():
            rows.append(row)
            cells += len(row[1])
            if cells > _HEAD_CELLS and len(rows) >= _HEAD_ROWS:
                break
        if not rows:
            raise self.error("is empty.")
        return rows

    def error(self, problem: str, line: int | None = None, column: int | None = None) -> InputError:
        """Name the file and the place; `column` counts from 0."""
        place = "" if line is None else f", {self.row_word} {line}"
        place += "" if column is None else f", column {column + 1}"
        return InputError(f"{self.path}{place}: {problem}")

    def check_matrix(self, rows: int, columns: int) -> None:
        try:
            if not self._square or max(rows, columns) > MOST_ENTITIES:
                check_size(rows, columns)
        except InputError as error:
            raise self.error(f"at least {error}") from None

    def block(self, first_line: int, left: int, right: int) -> Block:
        """The numbers in columns `left` up to `right`, from a line on. Missing ones are NaN."""
        return self._fill(
            lambda: (row for row in self.rows() if row[0] >= first_line),
            lambda line, cells: (cells[:left], self._numbers(line, cells, left, right)),
            right - left,
        )

    def _fill(
        self,
        rows: Callable[[], Iterator[tuple[int, Any]]],
        parse: Callable[[int, Any], tuple[list[str], Any]],
        width: int,
    ) -> Block:
        lines = []
        for line, _ in rows():  # Counting first refuses a matrix past the limits unparsed.
            lines.append(line)
            self.check_matrix(len(lines), width)
        values, labels = np.empty((len(lines), width)), []
        for index, (line, row) in enumerate(rows()):
            label, values[index] = parse(line, row)
            labels.append(label)
        return Block(values, labels, lines)

    def _numbers(self, line: int, cells: list[str], left: int, right: int) -> list[float | None]:
        if len(cells) < right or any(cells[right:]):
            raise self.error(f"has {len(cells)} cells, where the other rows have {right}.", line)
        value_of = {cell: to_number(cell) for cell in set(cells[left:right])}
        numbers = [value_of[cell] for cell in cells[left:right]]
        if None in value_of.values():
            column = left + numbers.index(None)
            raise self.error(f"'{cells[column][:60]}' is not a number.", line, column)
        return numbers
