"""Name lists, and the numbers by which other files refer to them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

from mdabench.datasets.own.lists import Listing
from mdabench.datasets.own.log import Log
from mdabench.datasets.own.settings import NamesFile
from mdabench.datasets.own.vocabulary import clean_name, is_mirna
from mdabench.harness.arrays import Ints
from mdabench.harness.cells import Table, to_number
from mdabench.harness.data import MOST_ENTITIES
from mdabench.harness.names import name_key

_NUMBERED_LINE = re.compile(r"(\d+)[.,:)]?\s*(?<=\D)(.+)")


@dataclass(frozen=True)
class NameList:
    names: tuple[str, ...]
    source: str
    """The file that gives the names, or only their number."""
    numbers: tuple[int, ...] | None = None
    invented: bool = False
    doubtful_start: bool = False
    """The first name might be a heading, which would shift all the others by one."""

    @classmethod
    def counting(cls, label: str, size: int, source: str) -> Self:
        return cls(tuple(f"{label} {at:05}" for at in range(1, size + 1)), source, invented=True)

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(map(name_key, self.names))

    @cached_property
    def ids(self) -> dict[int, str] | None:
        """The names by number, where the list's numbers do not simply count from 0 or 1."""
        if self.numbers is None or (self.numbers[0] <= 1 and _consecutive(self.numbers)):
            return None
        return dict(zip(self.numbers, self.names, strict=True))

    def __len__(self) -> int:
        return len(self.names)


def _consecutive(numbers: Sequence[int]) -> bool:
    return list(numbers) == list(range(numbers[0], numbers[0] + len(numbers)))


def whole_numbers(cells: Sequence[str]) -> list[int] | None:
    """None unless every cell is one."""
    numbers = []
    for cell in cells:
        number = to_number(cell)
        if number is None or not number.is_integer():
            return None
        numbers.append(int(number))
    return numbers


def read_names(settings: NamesFile, log: Log) -> NameList:
    table = settings.open()
    if (
        settings.separator is None
        and settings.column is None
        and _separator_in_names(table, settings)
    ):
        table = settings.replace(separator="none").open()
    listing = Listing(table, settings.header, log)
    texts = [at for at in listing.filled if at not in listing.numeric] or listing.filled[-1:]
    column = listing.find("column", settings.column)
    if column is None and len(texts) > 1:
        options = " or ".join(map(listing.title, texts))
        raise table.error(f"the names could be in {options}. Choose with column=NUMBER.")
    column = texts[0] if column is None else column
    counters = [
        at
        for at in sorted(listing.numeric - {column})
        if len(set(listing.sample[at])) == len(listing.sample[at])
    ][-1:]
    lines, found = listing.read([column, *counters], 1, missing="never")
    names, *rest = ([cells.distinct[code] for code in cells.codes] for cells in found)
    numbers = whole_numbers(rest[0]) if rest else None
    if len(listing.filled) == 1 and all(parts := list(map(_NUMBERED_LINE.fullmatch, names))):
        numbers = [int(part[1]) for part in parts if part]
        names = [clean_name(part[2]).strip('"') for part in parts if part]
    if numbers is None or len(set(numbers)) < len(lines):
        doubtful = listing.headless and not is_mirna(names[0])
        return NameList(tuple(names), table.path.name, doubtful_start=doubtful)
    if min(numbers) <= 1 and _consecutive(sorted(numbers)):
        names, numbers = (
            [name for _, name in sorted(zip(numbers, names, strict=True))],
            sorted(numbers),
        )
    return NameList(tuple(names), table.path.name, tuple(numbers))


def _separator_in_names(table: Table, settings: NamesFile) -> bool:
    """Spaces, and commas before spaces, are more often part of a name than between columns."""
    if table.separator != ",":
        return table.separator == " "
    lines = settings.replace(separator="none").open().head
    uneven = len({len(cells) for _, cells in table.head[len(table.head) // 2 :]}) > 1
    return uneven or all(not re.search(r",\S", cells[0]) for _, cells in lines)


class End(NamedTuple):
    """One end of a file's pairs: a column of a list, or an axis of a matrix."""

    cells: Sequence[str] | None
    """The distinct names or numbers. None for an axis without labels."""
    codes: Ints
    size: int
    title: str
    heading: str = ""

    def numbers(self, known: NameList | None) -> list[int] | None:
        """The cells as numbers, if they stand for entities rather than name them."""
        numbers = whole_numbers(self.cells) if self.cells else None
        if numbers is None or self.cells is None:
            return None
        if known is None or known.invented:
            return numbers if max(numbers) <= MOST_ENTITIES else None
        return None if known.keys.issuperset(self.cells) else numbers

    def fit(self, known: NameList | None) -> int | None:
        """0 if this end cannot be that list's, 1 if it can, 2 if it clearly is."""
        if known is None:
            return None
        if self.cells is None:
            return 2 * (self.size == len(known))
        numbers = self.numbers(known)
        if numbers is None:
            listed = sum(name_key(cell) in known.keys for cell in self.cells)
            return None if known.invented else (listed > 0) + (2 * listed > self.size)
        if known.ids is not None:
            return 2 * (known.ids.keys() >= set(numbers))
        return (max(numbers) <= len(known)) + (len(known) - 1 <= max(numbers) <= len(known))


def find_base(
    table: Table, ends: Sequence[End], lists: Sequence[NameList | None], given: int | None
) -> int:
    """Whether a file's numbers count from 0 or from 1."""
    if given is not None:
        return given
    counted = [
        (numbers, known)
        for end, known in zip(ends, lists, strict=True)
        if (numbers := end.numbers(known)) and not (known and known.ids)
    ]
    if any(min(numbers) == 0 for numbers, _ in counted):
        return 0
    listed = [(numbers, known) for numbers, known in counted if known]
    if not listed or any(max(numbers) >= len(known) for numbers, known in listed):
        return 1
    starts = {known.numbers[0] for _, known in listed if known.numbers}
    if len(starts) != 1:
        raise table.error(
            "its numbers could count from 0 or from 1, as neither 0 nor the last entity's number "
            "occurs. Set base=0 or base=1."
        )
    return starts.pop()


def resolve(table: Table, end: End, known: NameList | None, base: int, label: str) -> Sequence[str]:
    """The name of each of an end's cells."""
    if end.cells is None:
        if known and len(known) != end.size:
            raise table.error(
                f"has {end.size:,} {end.title}, but {known.source} has {len(known):,} {label}s. "
                "Check that the files belong together, and header=true or false of each."
            )
        return (known or NameList.counting(label, end.size, "")).names
    numbers = end.numbers(known)
    if numbers is None:
        return end.cells
    known = known or NameList.counting(label, max(numbers) + 1 - base, "the file")
    name_of = known.ids or dict(enumerate(known.names, base))
    for number in numbers:
        if number not in name_of:
            raise table.error(
                f"{end.title} holds the number {number}, but {known.source} has {label}s "
                f"{min(name_of, default=base)} to {max(name_of, default=base)}. Check that the "
                "files belong together, and base=0 or 1, and first=mirnas or diseases."
            )
    if known.doubtful_start and max(name_of) not in numbers:
        raise table.error(
            f"never refers to the last name in {known.source}, so '{known.names[0]}' may be that "
            "list's heading. Set header=true or false for the list."
        )
    return [name_of[number] for number in numbers]
