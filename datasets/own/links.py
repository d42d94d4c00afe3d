"""A links file as named pairs: which end is the miRNAs, and what each entity is called."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mdabench.datasets.own.log import Log
from mdabench.datasets.own.matrices import is_matrix, read_matrix
from mdabench.datasets.own.names import End, NameList, find_base, resolve
from mdabench.datasets.own.pair_checks import ONE_SIDE
from mdabench.datasets.own.pairs import NOT_BINARY, Pairs, are_links, read_pairs
from mdabench.datasets.own.settings import LinksFile
from mdabench.datasets.own.vocabulary import (
    heading_role,
    is_disease,
    is_mirna,
    no_entity,
    rna_class,
    share,
)
from mdabench.harness.arrays import Floats
from mdabench.harness.cells import Table
from mdabench.harness.names import name_key

Lists = Sequence[NameList | None]


@dataclass(frozen=True)
class Links:
    table: Table
    pairs: list[tuple[str, str]]
    dates: Floats | None
    names: Sequence[Sequence[str]]
    """Every miRNA and every disease that the file or the name lists mention."""
    orders: Lists
    """For each side, the order that a matrix without labels follows, if there is one."""
    labels: tuple[str, str]


def read_links(settings: LinksFile, lists: Lists, labels: Sequence[str | None], log: Log) -> Links:
    table = settings.open()
    matrix = is_matrix(table, settings)
    found = (_matrix_pairs if matrix else read_pairs)(table, settings, log)
    if not len(found.ends[0].codes):
        raise table.error("holds no links.")
    first, reason = (found.first, "as set") if found.first else _orient(table, found.ends, lists)
    ends = found.ends if first == "mirnas" else found.ends[::-1]
    named = labels[0] or rna_class(ends[0].heading) or "miRNA", labels[1] or "disease"
    log.note(table, f"{named[0]}s are read from {ends[0].title}, {reason}")
    base = find_base(table, ends, lists, settings.base)
    if any(end.numbers(known) for end, known in zip(ends, lists, strict=True)):
        log.note(table, f"its numbers count from {base}")
    columns, mentioned, orders = [], [], []
    for end, known, label in zip(ends, lists, named, strict=True):
        names = resolve(table, end, known, base, label)
        by_name = end.cells is not None and end.numbers(known) is None
        known = None if known and known.invented and by_name else known
        if known and by_name:
            _check_listed(table, names, known, label, log)
        columns.append(np.array(names, dtype=object)[end.codes].tolist())
        mentioned.append(known.names if known and not by_name else _union(names, known))
        orders.append(known or (NameList(tuple(names), table.path.name) if matrix else None))
    return Links(table, list(zip(*columns, strict=True)), found.dates, mentioned, orders, named)


def _union(names: Sequence[str], known: NameList | None) -> Sequence[str]:
    return [*known.names, *sorted(set(names) - set(known.names))] if known else names


def _check_listed(
    table: Table, names: Sequence[str], known: NameList, label: str, log: Log
) -> None:
    keys = set(map(name_key, names))
    if keys.isdisjoint(known.keys):
        raise table.error(
            f"none of its {label}s, such as '{names[0]}', is in {known.source}, which starts with "
            f"'{known.names[0]}'. Both files must use the same names."
        )
    log.count(table, f"{label}s added that are not in {known.source}", len(keys - known.keys))


def _matrix_pairs(table: Table, settings: LinksFile, log: Log) -> Pairs:
    matrix = read_matrix(table, settings, log)
    if all(share(is_mirna, labels or ()) >= 0.5 for labels in matrix.labels):
        raise table.error(ONE_SIDE)
    for label in (label for labels in matrix.labels for label in labels or ()):
        if problem := no_entity(label):
            raise table.error(f"the label '{label}' {problem}")
    rows, columns, values = matrix.entries()
    gaps = np.isnan(values)
    # A sheet that marks its links and leaves the rest blank has one meaning.
    blank_for_zero = len(values) == np.prod(matrix.values.shape)
    wrong = gaps & (settings.missing == "refuse" and not blank_for_zero)
    if wrong.any():
        at = int(wrong.argmax())
        problem = (
            f"is empty or NaN, which goes for {gaps.sum():,} cells. Fill them in, or read them as "
            "no link with missing=ignore."
        )
        raise matrix.error(problem, rows[at], columns[at])
    wrong = ~gaps & (values != 1) & (settings.link_if == "one")
    if wrong.any():
        at = int(wrong.argmax())
        raise matrix.error(f"{values[at]:g} {NOT_BINARY}", rows[at], columns[at])
    linked = are_links(values, settings.link_if)
    log.count(table, "empty or NaN cells read as no link", int(gaps.sum()))
    log.count(table, "negative cells read as no link", int((~linked & ~gaps).sum()))
    height, width = matrix.values.shape
    return Pairs(
        (
            End(matrix.labels[0], rows[linked], height, "rows", matrix.corner),
            End(matrix.labels[1], columns[linked], width, "columns"),
        ),
        first=settings.first,
    )


def _orient(table: Table, ends: tuple[End, End], lists: Lists) -> tuple[str, str]:
    """Which side the first end is, and on what evidence: the strongest that tells them apart."""
    one, other = ends
    fits = [_fit(ends, lists), _fit((other, one), lists)]
    evidence: dict[str, Sequence[int]] = {
        "whose names are those of miRNAs": [
            share(is_mirna, end.cells or ()) >= 0.5 for end in ends
        ],
        "as the other files rule out the reverse": [fit > 0 for fit in fits],
        "since the other names are those of diseases": [
            share(is_disease, end.cells or ()) >= 0.2 for end in (other, one)
        ],
        "by the headings": [
            (heading_role(mirnas.heading) == "mirna") + (heading_role(rest.heading) == "disease")
            for mirnas, rest in ((one, other), (other, one))
        ],
        "to fit the other files best": fits,
    }
    for reason, (straight, crossed) in evidence.items():
        if straight != crossed:
            return "mirnas" if straight > crossed else "diseases", reason
    if not any(fits):
        given = " and ".join(f"{known.source} {len(known):,}" for known in lists if known)
        raise table.error(
            f"has {one.size:,} and {other.size:,} entities in {one.title} and {other.title}, "
            f"which fits the other files neither way round: they have {given}. Check that the "
            "files belong together, and header=true or false of each."
        )
    raise table.error(
        f"nothing says which side is the miRNAs: {one.title}, with {one.size:,} entities, or "
        f"{other.title}, with {other.size:,}. Say what the former is with first=mirnas or "
        f"first=diseases, as in '{table.path.name}[first=mirnas]'."
    )


def _fit(ends: tuple[End, End], lists: Lists) -> int:
    fits = [end.fit(known) for end, known in zip(ends, lists, strict=True)]
    return 0 if 0 in fits else 1 + sum(filter(None, fits))
