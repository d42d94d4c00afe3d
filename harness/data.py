"""A data set: two sides of named entities, and the links between them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from mdabench.harness.arrays import Bools, Floats, Ints, digest
from mdabench.harness.errors import InputError
from mdabench.harness.names import mirna_stem, name_key
from mdabench.harness.similarity import Recipe, Similarity

MOST_ENTITIES = 20_000
MOST_PAIRS = 100_000_000


def check_size(rows: int, columns: int) -> None:
    """Refuse a matrix past the limits, before anything of that size is allocated."""
    if max(rows, columns) > MOST_ENTITIES or rows * columns > MOST_PAIRS:
        raise InputError(
            f"{rows:,} x {columns:,} entities is past the limit of {MOST_ENTITIES:,} a side and "
            f"{MOST_PAIRS:,} pairs: one score matrix would take {rows * columns * 8 / 1e9:.1f} GB "
            f"and one similarity {max(rows, columns) ** 2 * 8 / 1e9:.1f} GB."
        )


@dataclass(frozen=True, eq=False)
class Side:
    """The miRNAs, or the diseases, with what is known of them apart from their links."""

    names: tuple[str, ...]
    similarities: Mapping[str, Similarity | Recipe] = field(default_factory=dict)
    """In order of preference."""
    descriptions: Mapping[str, str] = field(default_factory=dict)
    """Free text by name, for the entities that have some."""

    @cached_property
    def groups(self) -> Ints:
        """A number for each entity, which copies of one miRNA share."""
        return np.unique([mirna_stem(name) for name in self.names], return_inverse=True)[1]

    def restricted(self, names: Sequence[str]) -> Self:
        similarities = {
            key: source.restricted(names) if isinstance(source, Similarity) else source
            for key, source in self.similarities.items()
        }
        described = {name: self.descriptions[name] for name in names if name in self.descriptions}
        return replace(self, names=tuple(names), similarities=similarities, descriptions=described)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Build one with `from_pairs`, which puts entities and links in their canonical order."""

    mirnas: Side
    diseases: Side
    links: Ints
    """Sorted positions in the flattened miRNAs x diseases matrix."""
    dates: Ints | None = None
    """For each link, a number that grows with the time of its first report."""
    exposes_links: bool = False
    """Hand methods the held-out links too, to measure what that leak is worth."""
    generated: bool = False
    labels: tuple[str, str] = ("miRNA", "disease")
    counts: Mapping[str, int] = field(default_factory=dict)
    """Everything that loading dropped, merged or matched, by description."""
    notes: tuple[str, ...] = ()

    @classmethod
    def from_pairs(
        cls,
        pairs: Iterable[tuple[str, str]],
        mirnas: Side | None = None,
        diseases: Side | None = None,
        *,
        dates: Sequence[int] | Ints | None = None,
        labels: tuple[str, str] = ("miRNA", "disease"),
        counts: Mapping[str, int] | None = None,
    ) -> Self:
        """Merge equal names and repeated pairs, counting both, and add GIP to each side.

        A side may name entities that have no link. A repeated pair keeps its earliest date.
        """
        ends = tuple(zip(*pairs, strict=True))
        if not ends:
            raise InputError("The data set has no links.")
        given = (mirnas or Side(()), diseases or Side(()))
        (row_names, rows, merged_rows), (column_names, columns, merged_columns) = (
            _merge_names(side.names, linked) for side, linked in zip(given, ends, strict=True)
        )
        check_size(len(row_names), len(column_names))
        links, link_of = np.unique(rows * len(column_names) + columns, return_inverse=True)
        earliest = None
        if dates is not None:
            earliest = np.full(len(links), np.iinfo(np.int64).max)
            np.minimum.at(earliest, link_of, dates)
        merged = {
            f"{labels[0]} names merged with an equal name": merged_rows,
            f"{labels[1]} names merged with an equal name": merged_columns,
            "repeated pairs merged": len(rows) - len(links),
        }
        first, second = (
            replace(side, similarities={**side.similarities, "gip": Recipe("gip")}).restricted(kept)
            for side, kept in zip(given, (row_names, column_names), strict=True)
        )
        return cls(
            first, second, links, earliest, labels=labels, counts={**(counts or {}), **merged}
        )

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.mirnas.names), len(self.diseases.names)

    @cached_property
    def ends(self) -> tuple[Ints, Ints]:
        """The row and the column of each link."""
        return np.divmod(self.links, self.shape[1])

    @cached_property
    def degrees(self) -> tuple[Ints, Ints]:
        rows, columns = self.ends
        height, width = self.shape
        return np.bincount(rows, minlength=height), np.bincount(columns, minlength=width)

    def matrix(self) -> Floats:
        """A new 0/1 matrix of the links."""
        matrix = np.zeros(self.shape)
        matrix[self.ends] = 1
        return matrix

    def with_links(self, keep: Bools) -> Self:
        dates = None if self.dates is None else self.dates[keep]
        return replace(self, links=self.links[keep], dates=dates)

    def subset(self, keep_mirnas: Bools, keep_diseases: Bools) -> Self:
        if keep_mirnas.all() and keep_diseases.all():
            return self
        rows, columns = self.ends
        inside = self.with_links(keep_mirnas[rows] & keep_diseases[columns])
        rows, columns = inside.ends
        links = (keep_mirnas.cumsum() - 1)[rows] * keep_diseases.sum()
        links += (keep_diseases.cumsum() - 1)[columns]
        mirnas, diseases = (
            side.restricted([side.names[index] for index in np.flatnonzero(keep)])
            for side, keep in ((self.mirnas, keep_mirnas), (self.diseases, keep_diseases))
        )
        return replace(inside, mirnas=mirnas, diseases=diseases, links=links)

    def annotated(self) -> Self:
        """The part whose entities all have a link."""
        return self.subset(self.degrees[0] > 0, self.degrees[1] > 0)

    @property
    def leaks(self) -> list[str]:
        """Every way in which held-out links can reach a method."""
        return ["methods are shown the held-out links"] * self.exposes_links + [
            f"the {label} similarity '{name}' was computed from links"
            for label, side in zip(self.labels, (self.mirnas, self.diseases), strict=True)
            for name, source in side.similarities.items()
            if isinstance(source, Similarity) and source.leaks
        ]

    @cached_property
    def links_fingerprint(self) -> str:
        """Identifies entities and links, whatever the layout or letter case of their files."""
        keys = ["\n".join(map(name_key, side.names)) for side in (self.mirnas, self.diseases)]
        return digest(keys, self.links.astype(np.int64))

    @cached_property
    def inputs_fingerprint(self) -> str:
        """Identifies everything but the links."""
        return digest(self.mirnas, self.diseases)

    @cached_property
    def fingerprint(self) -> str:
        return digest(
            self.inputs_fingerprint, self.links_fingerprint, self.dates, self.exposes_links
        )


def _merge_names(listed: Sequence[str], linked: Sequence[str]) -> tuple[list[str], Ints, int]:
    """The distinct names in order, the place of each linked name, and how many were merged."""
    spellings = sorted({*listed, *linked})
    spelling_of = {name_key(name): " ".join(name.split()) for name in spellings}
    if "" in spelling_of:
        raise InputError("An entity has an empty name.")
    place_of = {key: place for place, key in enumerate(sorted(spelling_of))}
    places = {name: place_of[name_key(name)] for name in spellings}
    merged = len(spellings) - len(place_of) + len(listed) - len(set(listed))
    ends = np.array([places[name] for name in linked], dtype=np.int64)
    return [spelling_of[key] for key in place_of], ends, merged
