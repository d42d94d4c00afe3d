"""Tables that are matrices: where their labels end and their numbers begin."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np

from mdabench.datasets.own.lists import is_number
from mdabench.datasets.own.log import Log
from mdabench.datasets.own.settings import GraphFile
from mdabench.datasets.own.vocabulary import clean_name, share
from mdabench.harness.arrays import Bools, Ints
from mdabench.harness.cells import WIDEST_LIST, Row, Table, is_missing, to_number
from mdabench.harness.errors import InputError

_MOST_LABEL_COLUMNS = 3
_DEFAULT_LABEL = re.compile(r"(?:V|X|Var|Column|Col|Row)?[ _]?(\d+)(?:\.0+)?", re.IGNORECASE)


@dataclass
class Matrix:
    table: Table
    values: Any
    """An array, or a SciPy sparse array."""
    labels: tuple[list[str] | None, list[str] | None]
    """Of the rows and of the columns."""
    corner: str
    lines: Sequence[int]
    columns: Sequence[int]

    def error(self, problem: str, row: int, column: int) -> InputError:
        return self.table.error(problem, self.lines[row], self.columns[column])

    def entries(self) -> tuple[Ints, Ints, Any]:
        """The rows, columns and values of all that is not 0."""
        if isinstance(self.values, np.ndarray):
            rows, columns = np.nonzero(self.values)
            return rows, columns, self.values[rows, columns]
        entries = self.values.tocoo()
        entries.eliminate_zeros()
        return entries.row.astype(np.int64), entries.col.astype(np.int64), entries.data

    def refuse_where(self, wrong: Bools, problem: str) -> None:
        """`wrong` marks cells of a dense matrix."""
        if wrong.any():
            row, column = divmod(int(wrong.argmax()), wrong.shape[1])
            raise self.error(f"{wrong.sum():,} {problem}", row, column)


def is_matrix(table: Table, settings: GraphFile) -> bool:
    if settings.layout:
        return settings.layout == "matrix"
    rows = [cells for _, cells in table.head[min(6, len(table.head) // 2) :]]
    columns = [column for column in zip_longest(*rows, fillvalue="") if any(column)]
    if min(map(len, rows)) > 2 * WIDEST_LIST:
        return share(is_number, rows[-1]) > 0.8
    # Beyond their first column, lists hold names or entities' numbers, and matrices do not.
    numbers = [to_number(cell) for column in columns[1:] for cell in set(column)]
    small = [number is not None and not abs(number) > 1 for number in numbers]
    if len(columns) > WIDEST_LIST:
        return sum(share(is_number, column) > 0.5 for column in columns) > 0.8 * len(columns)
    if len(columns) > 5:
        return None not in numbers or sum(small) > 0.7 * len(small)
    return len(columns) > 2 and all(small)


def read_matrix(table: Table, settings: GraphFile, log: Log) -> Matrix:
    titles, header, body = _split_rows(table, settings.header)
    right = Counter(len(cells) for _, cells in body).most_common(1)[0][0]
    above = header[1] if header else []
    shift = int(len(above) == right - 1)  # R writes no corner cell.
    above = [""] * shift + above
    margin = [above, *(cells for _, cells in body)]
    while right and not any(cells[right - 1 : right] not in ([], [""]) for cells in margin):
        right -= 1
    left, label_column = _label_columns([cells for _, cells in body], above, right)
    if header and (len(above) < right or any(above[right:])):
        raise table.error(
            f"has {len(header[1])} labels for rows of {right} cells. Put labels that hold the "
            "separator in quotes.",
            header[0],
        )
    if left >= right:
        raise table.error("holds no matrix of numbers. For a list, set layout=pairs.")
    block = table.block(body[0][0], left, right)
    values, columns = block.values, list(range(left, right))
    if header and not all(above[left:right]):  # Columns with neither label nor number are spacers.
        kept = [at for at in columns if above[at] or not np.isnan(block.values[:, at - left]).all()]
        values, columns = values[:, np.array(kept) - left], kept
    row_labels = column_labels = None
    if label_column is not None:
        cells = [labels[label_column] for labels in block.labels]
        row_labels = _labels(table, cells, [(line, label_column) for line in block.lines])
    if header:
        places = [(header[0], at - shift) for at in columns]
        column_labels = _labels(table, [above[at] for at in columns], places)
    log.count(table, "title rows", titles)
    corner = above[label_column] if header and label_column is not None else ""
    return Matrix(table, values, (row_labels, column_labels), corner, block.lines, columns)


def _split_rows(table: Table, has_header: bool | None) -> tuple[int, Row | None, list[Row]]:
    """The number of title rows, the row of labels if there is one, and the first rows of data."""
    rows = table.head
    widest = max(len(cells) - cells.count("") for _, cells in rows[:100])
    start = 0
    while start < len(rows) - 1 and _is_title(rows[start][1], widest):
        start += 1
    if has_header is None:
        first = next(at for at, cell in enumerate(rows[start][1]) if cell)
        cells = [cell for cell in rows[start][1][first + 1 :] if cell]
        has_header = _are_labels(cells) or (
            bool(first) and _counts([rows[start][1][first], *cells])
        )
    if has_header and start + 1 == len(rows):
        raise table.error("has no rows below its header.")
    return start, rows[start] if has_header else None, rows[start + has_header :]


def _is_title(cells: list[str], widest: int) -> bool:
    filled = [cell for cell in cells if cell]
    if filled[0].startswith("#") and len(filled) < widest - 1:
        return True
    short = len(filled) < max(widest - 1, 2) and not {"0", "1"} & set(filled[1:])
    return short and not is_number(filled[0]) and (len(filled) <= 2 or 2 * len(filled) < widest)


def _are_labels(cells: Sequence[str]) -> bool:
    return (share(is_number, cells) < 0.5 and any(cells)) or _counts(cells)


def _counts(cells: Sequence[str]) -> bool:
    """True for distinct whole numbers, which no row or column of links or similarities is."""
    numbers = {to_number(cell) for cell in cells}
    whole = [number for number in numbers if number is not None and number.is_integer()]
    return len(whole) == len(cells) > 1 and min(whole) >= 0 and max(whole) > 1


def _label_columns(rows: list[list[str]], above: list[str], right: int) -> tuple[int, int | None]:
    """Where the numbers begin, and the column of labels: names rather than numbers, if both."""
    left = 0
    found: list[tuple[bool, int]] = []
    while left < right and len(found) < _MOST_LABEL_COLUMNS:
        cells = [row[left] if left < len(row) else "" for row in rows]
        # Only a first column holds ids. Later, distinct whole numbers may be counts or percentages.
        numbered = _counts(cells) and (not found or _only_count(cells))
        if numbered or (any(cells) and share(is_number, cells) < 0.5):
            found.append((share(is_number, cells) < 0.5, -left))
        elif any(cells) or any(above[left : left + 1]):
            break
        left += 1
    return left, -max(found)[1] if found else None


def _labels(table: Table, cells: list[str], places: list[tuple[int, int]]) -> list[str] | None:
    """None for labels that only count, such as 0, 1, 2 or V1, V2, V3."""
    for cell, place in zip(cells, places, strict=True):
        if is_missing(cell):
            raise table.error(f"has no label ('{cell}').", *place)
    return None if _only_count(cells) else list(map(clean_name, cells))


def _only_count(cells: list[str]) -> bool:
    numbers = [int(found[1]) for cell in cells if (found := _DEFAULT_LABEL.fullmatch(cell))]
    return numbers in (list(range(len(cells))), list(range(1, len(cells) + 1)))
