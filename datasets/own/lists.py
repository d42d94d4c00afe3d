"""Tables with a record in each row: where the records start, and their columns."""

import re
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple

import numpy as np

from mdabench.datasets.own.log import Log
from mdabench.datasets.own.settings import Column
from mdabench.datasets.own.vocabulary import (
    clean_name,
    heading_role,
    is_caption,
    is_disease,
    is_mirna,
    share,
)
from mdabench.harness.arrays import Bools, Floats, Ints
from mdabench.harness.cells import Row, Table, is_missing, to_number
from mdabench.harness.errors import unknown
from mdabench.harness.names import name_key

_MOST_TITLE_ROWS = 12
_BATCH = 50_000


def is_number(cell: str) -> bool:
    return to_number(cell) is not None


class Cells(NamedTuple):
    """One column, as its distinct cells and the place among them of each row's."""

    distinct: list[str]
    codes: Ints

    def where(self, keep: Bools) -> "Cells":
        used, codes = np.unique(self.codes[keep], return_inverse=True)
        return Cells([self.distinct[code] for code in used], codes)

    def numbers(self) -> Floats:
        """NaN where a cell is missing or is text."""
        return np.array([to_number(cell) for cell in self.distinct], dtype=float)[self.codes]

    def missing(self) -> Bools:
        return np.array([is_missing(cell) for cell in self.distinct], dtype=bool)[self.codes]

    def at(self, row: int) -> str:
        return self.distinct[int(self.codes[row])]


class Listing:
    """A list's headings and first records, from which its columns' roles are told."""

    def __init__(self, table: Table, header: bool | None, log: Log) -> None:
        self.table, self._log = table, log
        self._tail = _unquoted_names(table)
        rows = [self._rejoined(row) for row in table.head]
        above = self._rows_above(rows, False if header is None and table.bare else header)
        self.headless = not above and header is None and not table.bare
        """No header was found, and none was ruled out."""
        self._body = [row for row in rows[len(above) :] if not _is_comment(row[1])]
        self._comments = len(rows) - len(above) - len(self._body)
        if not self._body:
            raise table.error("has no rows below its header.")
        self.sample = list(zip_longest(*(cells for _, cells in self._body), fillvalue=""))
        self.filled = [index for index, cells in enumerate(self.sample) if any(cells)]
        self.numeric = {at for at in self.filled if share(is_number, self.sample[at]) >= 0.9}
        self._width = Counter(len(cells) for _, cells in self._body).most_common(1)[0][0]
        self._header = self._choose_header(above) if header is not False else []
        self.headings = [*self._header, *[""] * len(self.sample)][: len(self.sample)]
        self.roles = [heading_role(heading) for heading in self.headings]
        log.count(table, "title and header rows", len(above))
        if self._tail is not None:
            log.note(table, "all words after a miRNA were read as one name")

    def _rejoined(self, row: Row) -> Row:
        line, cells = row
        if self._tail is None or not is_mirna(cells[0]) or len(cells) < 3 + self._tail:
            return row
        end = len(cells) - self._tail
        return line, [cells[0], " ".join(cells[1:end]), *cells[end:]]

    def _rows_above(self, rows: list[Row], header: bool | None) -> list[Row]:
        """The titles and the header."""
        later = [cells for _, cells in rows[min(_MOST_TITLE_ROWS, len(rows) // 2) :]]
        width = Counter(sum(map(bool, cells)) for cells in later).most_common(1)[0][0]
        headed = False
        for index, (line, cells) in enumerate(rows[: _MOST_TITLE_ROWS + 1]):
            filled = [cell for cell in cells if cell]
            remark = _is_comment(filled) and not any(map(heading_role, filled))
            if remark or (len(filled) == 1 < width and not _is_entry(filled[0])):
                continue
            if header is not None:
                return rows[: index + header]
            others = [other for _, other in rows[index + 1 :] if other != cells]
            if headed and not any(map(heading_role, cells)):
                return rows[:index]
            record = _is_record(cells, list(zip_longest(*others, fillvalue="")))
            if record is None and width > 1:
                raise self.table.error(
                    f"cannot tell whether {filled[:4]} is a header. Set header=true or false.", line
                )
            if record is not False:
                return rows[:index]
            headed = sum(map(bool, map(heading_role, cells))) >= min(2, width)
        return rows[:_MOST_TITLE_ROWS]

    def _choose_header(self, above: list[Row]) -> list[str]:
        rows = [cells for _, cells in above if sum(map(bool, cells)) >= min(2, len(self.filled))]
        cells = max(rows[::-1], key=lambda row: sum(map(bool, map(heading_role, row))), default=[])
        # R writes no heading for its column of row numbers.
        return ["", *cells] if len(cells) == self._width - 1 > 0 and 0 in self.numeric else cells

    def values(self, column: int) -> Floats:
        """The distinct numbers among a column's first records."""
        numbers = np.array([to_number(cell) for cell in set(self.sample[column])], dtype=float)
        return np.unique(numbers[np.isfinite(numbers)])

    def numbers_rows(self, column: int) -> bool:
        """True for a first column that gives each row a whole number of its own."""
        if column != self.filled[0] or column not in self.numeric or self.roles[column] == "weight":
            return False
        values = self.values(column)
        return len(values) == len(self._body) and not (values % 1).any()

    def check_entities(self, columns: Sequence[int]) -> None:
        """Refuse to take a column of labels, weights or dates for a missing column of entities."""
        for column in columns:
            if self.roles[column] in ("label", "weight", "pmid", "date"):
                raise self.table.error(
                    f"needs two columns of entities; {self.title(column)} is none."
                )

    def headed(self, role: str) -> list[int]:
        return [column for column in self.filled if self.roles[column] == role]

    def find(self, setting: str, wanted: Column) -> int | None:
        """The column that a setting names."""
        if wanted is None:
            return None
        if isinstance(wanted, int):
            if not 1 <= wanted <= len(self.sample):
                raise self.table.error(f"{setting}={wanted} is not from 1 to {len(self.sample)}.")
            return wanted - 1
        keys = list(map(name_key, self.headings))
        if name_key(wanted) not in keys:
            raise self.table.error(str(unknown(setting, wanted, filter(None, self.headings))))
        return keys.index(name_key(wanted))

    def title(self, column: int) -> str:
        """How messages and notes refer to a column."""
        if self.headings[column]:
            return f"column {column + 1} ('{self.headings[column]}')"
        return f"column {column + 1} ('{next(filter(None, self.sample[column]), '')[:30]}', ...)"

    def _records(self) -> Iterator[Row]:
        rest: Iterator[Row] = islice(self.table.rows(), len(self.table.head), None)
        rest = rest if self._tail is None else map(self._rejoined, rest)
        # Where a separator can also be part of a name, a row of another width is split wrongly.
        checked = self.table.separator in (",", " ", ";")
        most = len(self._header) if len(self._header) > 1 else self._width
        fewest = 0 if self._header else self._width
        skipped = self._comments
        for line, cells in chain(self._body, rest):
            if cells == self._header or _is_comment(cells):
                skipped += 1
                continue
            if checked and len(cells) != most and (any(cells[most:]) or 1 < len(cells) < fewest):
                raise self.table.error(
                    f"has {len(cells)} cells where {most} are expected. Put names that hold "
                    f"'{self.table.separator}' in quotes, or separate the cells with tabs.",
                    line,
                )
            yield line, cells
        self._log.count(self.table, "comments and repeated headers", skipped)

    def read(
        self, columns: Sequence[int], entities: int, missing: str, optional: int | None = None
    ) -> tuple[Ints, list[Cells]]:
        """Each record's line, and some columns, of which the first `entities` hold entities.

        A record with a missing cell, other than in `optional`, is refused or left out, as set.
        """
        lines, found = self._gather(columns, entities)
        keep = np.ones(len(lines), dtype=bool)
        for column, cells in zip(columns, found, strict=True):
            gaps = cells.missing() & (column != optional)
            if gaps.any() and missing != "ignore":
                row, way_out = int(gaps.argmax()), ", or leave them out with missing=ignore"
                raise self.table.error(
                    f"has no value ('{cells.at(row)}'), which goes for {gaps.sum():,} of "
                    f"{len(gaps):,} rows. Fill them in{way_out * (missing == 'refuse')}.",
                    int(lines[row]),
                    column,
                )
            keep &= ~gaps
        self._log.count(self.table, "rows with a missing cell left out", int((~keep).sum()))
        if not keep.any():
            raise self.table.error("has no complete row.")
        return lines[keep], [cells.where(keep) for cells in found]

    def _gather(self, columns: Sequence[int], entities: int) -> tuple[Ints, list[Cells]]:
        lines = array("q")
        places: list[dict[str, int]] = [{} for _ in columns]
        codes = [array("q") for _ in columns]
        records = self._records()
        while batch := list(islice(records, _BATCH)):
            lines.extend(line for line, _ in batch)
            for column, place, found in zip(columns, places, codes, strict=True):
                cells = [row[column] if column < len(row) else "" for _, row in batch]
                found.extend([place.setdefault(cell, len(place)) for cell in cells])
            sizes = [len(set(map(name_key, place))) for place in places[:entities]]
            self.table.check_matrix(*[*sizes, 1, 1][:2])
        return np.array(lines), [
            Cells(list(map(clean_name, place)), np.array(found))
            for place, found in zip(places, codes, strict=True)
        ]


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#") and not is_missing(cells[0])


def _is_entry(cell: str) -> bool:
    return is_mirna(cell) or cell.isdigit()


def _is_record(cells: list[str], columns: Sequence[Sequence[str]]) -> bool | None:
    """Whether a row is data like the columns below it. None if nothing tells."""
    if any(is_mirna(cell) and not heading_role(cell) for cell in cells):
        return True
    paired = [(cell, column) for cell, column in zip(cells, columns, strict=False) if any(column)]
    if not paired:
        return not any(map(heading_role, cells))
    numeric = [cell for cell, column in paired if share(is_number, column) >= 0.9]
    texts = [(cell, column) for cell, column in paired if cell and not is_number(cell)]
    if any(cell in column for cell, column in texts):
        return True
    if any(not is_number(cell) for cell in numeric):
        # Beside a number, a word is a slip in a record, which is refused later.
        return any(cell.isdigit() for cell in numeric) and not any(map(heading_role, cells))
    if len(numeric) == len(paired):
        return _is_numeric_record(cells, columns)
    if any(map(heading_role, cells)) or all(is_caption(cell) for cell, _ in texts):
        return False
    if any(share(is_mirna, column) > 0.9 for _, column in paired):
        return False
    shapes = [(_shape(cell), {_shape(one) for one in column[:50]}) for cell, column in texts]
    if any(numeric) or any(shape in seen for shape, seen in shapes):
        return True
    return True if any(map(is_disease, cells)) else None


def _is_numeric_record(cells: list[str], columns: Sequence[Sequence[str]]) -> bool | None:
    """pandas heads unnamed columns 0, 1, 2, which may as well be the first pair."""
    filled = [cell for cell in cells if cell]
    if len(filled) < 2 or filled != [str(number) for number in range(len(filled))]:
        return True
    labelled = len(filled) > 2 and not any(cell.isdigit() and int(cell) > 1 for cell in columns[2])
    return False if labelled or not cells[0] else None


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


def _unquoted_names(table: Table) -> int | None:
    """In "hsa-mir-21 Breast Neoplasms 1", how many numbers follow the name. None in other files."""
    rows = (
        [cells for _, cells in table.head if is_mirna(cells[0])] if table.separator == " " else []
    )
    if 2 * len(rows) < len(table.head) or len({len(cells) for cells in rows}) < 2:
        return None
    tail, shortest = 0, min(map(len, rows))
    while tail < shortest - 2 and all(is_number(cells[-1 - tail]) for cells in rows):
        tail += 1
    return tail
