"""The links in a list of pairs: which column is which, and which rows are links."""

from dataclasses import dataclass

import numpy as np

from mdabench.datasets.own.dates import read_dates
from mdabench.datasets.own.lists import Cells, Listing
from mdabench.datasets.own.log import Log
from mdabench.datasets.own.names import End
from mdabench.datasets.own.pair_checks import check_agreement, check_names, check_one_pair_a_row
from mdabench.datasets.own.settings import LinksFile
from mdabench.datasets.own.vocabulary import is_disease, is_mirna, share
from mdabench.harness.arrays import Bools, Floats, Ints
from mdabench.harness.cells import Table, to_number

_YES_NO = dict.fromkeys(["yes", "y", "positive", "pos", "known"], 1.0) | dict.fromkeys(
    ["no", "n", "negative", "neg", "unknown"], 0.0
)
_PUBMED_IDS = (1e6, 1e8)
NOT_BINARY = (
    "is neither 0 nor 1. Say what counts as a link: link_if=positive for values above 0, or "
    "link_if=nonzero for signed values too."
)


@dataclass(frozen=True)
class Pairs:
    """A file's links, with their two ends in the file's order."""

    ends: tuple[End, End]
    dates: Floats | None = None
    first: str | None = None
    """Which side the first end is, if a setting says."""


def are_links(values: Floats, link_if: str) -> Bools:
    linked: Bools = (values > 0) | (values < 0) if link_if == "nonzero" else values > 0
    return linked


def read_pairs(table: Table, settings: LinksFile, log: Log) -> Pairs:
    listing = Listing(table, settings.header, log)
    label, date = (
        None if wanted is False else listing.find(setting, wanted)
        for setting, wanted in (
            ("label_column", settings.label_column),
            ("date_column", settings.date_column),
        )
    )
    columns, first = _entity_columns(listing, settings, [label, date])
    spare = [at for at in listing.filled if at not in (*columns, label, date)]
    if settings.date_column is None:
        date = _date_column(listing, spare)
    if settings.label_column is None:
        label = _label_column(listing, [at for at in spare if at != date])
    wanted = [*columns, *(at for at in (label, date) if at is not None)]
    lines, found = listing.read(wanted, 2, settings.missing, optional=date)
    cells = dict(zip(wanted, found, strict=True))
    check_names(listing, lines, {at: cells[at] for at in columns})
    check_one_pair_a_row(listing, lines, {at: cells[at] for at in columns})
    linked = np.ones(len(lines), dtype=bool)
    if label is not None:
        linked = _labelled(listing, lines, label, cells[label], settings.link_if)
        check_agreement(table, lines, found[:2], linked)
        log.note(table, f"{listing.title(label)} says which pairs are links")
        log.count(table, "pairs labelled as no link", int((~linked).sum()))
    dates = None
    if date is not None:
        dates = read_dates(cells[date])[linked]
        log.note(table, f"{listing.title(date)} holds the dates")
    if unused := [listing.title(at) for at in listing.filled if at not in wanted]:
        log.note(table, f"not used: {', '.join(unused)}")
    one, other = (
        End(
            cells[at].distinct,
            cells[at].codes[linked],
            len(cells[at].distinct),
            listing.title(at),
            listing.headings[at],
        )
        for at in columns
    )
    return Pairs((one, other), dates, first)


def _entity_columns(
    listing: Listing, settings: LinksFile, taken: list[int | None]
) -> tuple[list[int], str | None]:
    """The two columns in the file's order, and the side of the first, if that is set."""
    mirna = listing.find("mirna_column", settings.mirna_column)
    disease = listing.find("disease_column", settings.disease_column)
    if mirna is not None and mirna == disease:
        raise listing.table.error("mirna_column and disease_column are the same column.")
    free = [at for at in listing.filled if at not in (mirna, disease, *taken)]
    chosen = [at for at in (mirna, disease) if at is not None]
    if len(free) + len(chosen) < 2:
        raise listing.table.error(
            "has one column, and links need two: a list of pairs, or a matrix. If it has more, "
            "name what parts them, as in separator=space."
        )
    if len(free) + len(chosen) > 2:
        free = [at for at in free if _could_hold_entities(listing, at)]
    for role, column in (("mirna", mirna), ("disease", disease)):
        if column is None and len(free) + len(chosen) > 2:
            found = _recognised(listing, role, free)[:1]
            chosen, free = chosen + found, [at for at in free if at not in found]
    texts = [at for at in free if at not in listing.numeric]
    rest = [] if len(chosen) == 2 else texts if len(chosen) + len(texts) == 2 else free
    if len(chosen) + len(rest) != 2:
        shown = ", ".join(map(listing.title, listing.filled[:8]))
        raise listing.table.error(
            f"cannot tell which two of {shown} hold the pairs. Set mirna_column and "
            "disease_column, or layout=matrix."
        )
    listing.check_entities(rest)
    columns = sorted(chosen + rest)
    if mirna is None and disease is None:
        return columns, settings.first
    return columns, "mirnas" if mirna == columns[0] or disease == columns[1] else "diseases"


def _could_hold_entities(listing: Listing, column: int) -> bool:
    if listing.roles[column] in ("mirna", "disease"):
        return True
    if listing.roles[column] in ("label", "weight", "pmid", "date"):
        return False
    if column not in listing.numeric:
        return not _is_flag(listing, column)
    values = listing.values(column)
    fractions = not len(values) or values.max() <= 1 or (values % 1).any()
    return not (fractions or listing.numbers_rows(column) or _holds_pubmed_ids(listing, column))


def _recognised(listing: Listing, role: str, columns: list[int]) -> list[int]:
    """The columns that hold one side, judged by headings, then by names; names before numbers."""
    headed = [at for at in columns if listing.roles[at] == role]
    test, least = (is_mirna, 0.5) if role == "mirna" else (is_disease, 0.2)
    alike = [at for at in columns if share(test, listing.sample[at]) >= least]
    if len(headed) > 1:
        variety = {at: len(set(listing.sample[at])) for at in headed}
        return sorted(headed, key=lambda at: (at not in alike, at in listing.numeric, -variety[at]))
    # In whitespace text, such a column may be the second word of every name.
    return headed or (alike if len(alike) == 1 and listing.table.separator != " " else [])


def _holds_pubmed_ids(listing: Listing, column: int) -> bool:
    values = listing.values(column) if column in listing.numeric else np.empty(0)
    return len(values) > 0 and bool(_PUBMED_IDS[0] < np.median(values) < _PUBMED_IDS[1])


def _date_column(listing: Listing, spare: list[int]) -> int | None:
    headed = [at for role in ("pmid", "date") for at in listing.headed(role) if at in spare]
    unheaded = [at for at in spare if not listing.headings[at] and _holds_pubmed_ids(listing, at)]
    return next(iter(headed + unheaded), None)


def _truth(cell: str) -> float | None:
    return _YES_NO.get(cell.casefold(), to_number(cell))


def _is_flag(listing: Listing, column: int) -> bool:
    return all(_truth(cell) is not None for cell in set(listing.sample[column]))


def _label_column(listing: Listing, spare: list[int]) -> int | None:
    """A spare column with a 0, a sign or a fraction may set links apart, so it needs a verdict."""
    if headed := [at for at in listing.headed("label") if at in spare and _is_flag(listing, at)]:
        return headed[0]
    candidates = []
    for column in spare:
        if column in listing.numeric and not listing.numbers_rows(column):
            values = listing.values(column)
            candidates += [column] * bool(len(values) and values.min() <= 1)
        elif column not in listing.numeric and not listing.roles[column]:
            candidates += [column] * _is_flag(listing, column)
    if len(candidates) == 1 and not listing.headings[candidates[0]]:
        return candidates[0]
    doubtful = [at for at in candidates if listing.values(at).tolist() != [1]]
    if doubtful:
        raise listing.table.error(
            f"{listing.title(doubtful[0])} may say which pairs are links. Set "
            f"label_column={doubtful[0] + 1}, or label_column=false if every row is a link."
        )
    return next(iter(candidates), None)  # All 1 so far, but its 0s may come later.


def _labelled(listing: Listing, lines: Ints, column: int, cells: Cells, link_if: str) -> Bools:
    values = np.array([_truth(cell) for cell in cells.distinct], dtype=float)[cells.codes]
    wrong = ~np.isin(values, (0, 1)) if link_if == "one" else np.isnan(values)
    if wrong.any():
        row = int(wrong.argmax())
        problem = "is not a number." if np.isnan(values[row]) else NOT_BINARY
        raise listing.table.error(f"'{cells.at(row)}' {problem}", int(lines[row]), column)
    return are_links(values, link_if)
