"""Refuses lists of pairs that would load without an error, as something that they are not."""

import re

import numpy as np

from mdabench.datasets.own.lists import Cells, Listing
from mdabench.datasets.own.vocabulary import is_mirna, no_entity, share
from mdabench.harness.arrays import Bools, Ints
from mdabench.harness.cells import Table, to_number
from mdabench.harness.names import name_key

ONE_SIDE = (
    "has miRNAs on both sides. A network between miRNAs goes among the similarities of a TOML file."
)
_FEWEST_ROWS = 10
_ONE_A_ROW = "Give each pair a row of its own."


def check_agreement(table: Table, lines: Ints, ends: list[Cells], linked: Bools) -> None:
    rows, columns = (
        np.unique([name_key(name) for name in end.distinct], return_inverse=True)[1][end.codes]
        for end in ends
    )
    pairs = rows * (columns.max() + 1) + columns
    both = ~linked & np.isin(pairs, pairs[linked])
    if both.any():
        row = int(both.argmax())
        other = lines[linked & (pairs == pairs[row])][0]
        raise table.error(
            f"{ends[0].at(row)} and {ends[1].at(row)} are no link here, but a link in "
            f"{table.row_word} {other}. Remove one of the two rows.",
            int(lines[row]),
        )


def check_names(listing: Listing, lines: Ints, columns: dict[int, Cells]) -> None:
    """Refuse what would pass for one more entity: a sum, a swapped pair, a slip among numbers."""
    of_mirnas = [at for at, cells in columns.items() if share(is_mirna, cells.distinct) >= 0.5]
    if len(of_mirnas) == 2:
        raise listing.table.error(ONE_SIDE)
    first, second = columns
    if listing.numbers_rows(first) and len(columns[second].distinct) > max(
        0.9 * len(lines), _FEWEST_ROWS
    ):
        raise listing.table.error(
            "gives each number one name, so it is a name list and holds no links. Name lists go "
            'in a TOML file, as names = "FILE".'
        )
    for column, cells in columns.items():
        for code, name in enumerate(cells.distinct):
            number = to_number(name)
            problem = no_entity(name)
            if of_mirnas and column not in of_mirnas and is_mirna(name):
                problem = "is a miRNA among the diseases. Put the row's cells in order."
            elif column in listing.numeric and (number is None or not number.is_integer()):
                problem = "is not a whole number, as the rest of its column are."
            if problem:
                line = int(lines[np.argmax(cells.codes == code)])
                raise listing.table.error(f"'{name}' {problem}", line, column)


def check_one_pair_a_row(listing: Listing, lines: Ints, columns: dict[int, Cells]) -> None:
    """Refuse an entity's partners listed in one cell, or side by side in further columns."""
    unused = [at for at in listing.filled if at not in columns and at not in listing.numeric]
    for (column, cells), other in zip(columns.items(), reversed(columns.values()), strict=True):
        names = set(cells.distinct)
        # Names may hold these marks too, so it takes a second sign.
        one_row_each = len(other.distinct) == len(lines) > _FEWEST_ROWS
        mostly_lists = one_row_each and share(_has_marks, cells.distinct) > 0.5
        for code, name in enumerate(cells.distinct):
            parts = {part.strip() for part in re.split("[;|]", name)}
            if (mostly_lists and _has_marks(name)) or (len(parts) > 1 and parts <= names):
                line = int(lines[np.argmax(cells.codes == code)])
                raise listing.table.error(f"'{name}' lists several. {_ONE_A_ROW}", line, column)
        own = listing.sample[column]
        for at in unused:
            # A column of synonyms shares names with this one too, but in the same rows.
            synonyms = any(map(str.__eq__, own, listing.sample[at]))
            if not synonyms and share(names.__contains__, listing.sample[at]) > 0.2:
                raise listing.table.error(
                    f"{listing.title(at)} goes on with the names of {listing.title(column)}. "
                    + _ONE_A_ROW
                )


def _has_marks(name: str) -> bool:
    return re.search("[,;|/]", name) is not None
