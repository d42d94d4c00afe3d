"""Checks pairs against tables of reported links."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from mdabench.harness.data import Dataset
from mdabench.harness.errors import InputError, unknown
from mdabench.harness.knowledge import Evidence, Knowledge, Place, Reported, disease_key
from mdabench.harness.loading import DatasetLike, find_source, load_dataset
from mdabench.harness.registry import registry
from mdabench.harness.spec import parse_spec

EvidenceLike: TypeAlias = Evidence | DatasetLike


class Report(NamedTuple):
    """A source's row that confirms a pair, with the disease as that source names it."""

    source: str
    disease: str


def read_evidence(given: EvidenceLike) -> tuple[str, Reported]:
    """An evidence plugin, or anything that can be a data set: a later release or a user's table."""
    if isinstance(given, str):
        name, values = parse_spec(given)
        offered = [*registry().offers("evidence"), *registry().offers("datasets")]
        if name.casefold() in registry().offers("evidence"):
            given = registry().load("evidence", name)(**values)
        elif name.casefold() not in offered and not (Path(name).suffix or Path(name).exists()):
            raise unknown("evidence", name, offered)
    if isinstance(given, Evidence):
        return given.label, given.load()
    source = find_source(given)
    data = load_dataset(source)
    rows, columns = (end.tolist() for end in data.ends)
    names = data.mirnas.names, data.diseases.names
    pairs = [(names[0][row], names[1][column]) for row, column in zip(rows, columns, strict=True)]
    return source.label, Reported(pairs, {})


class Checker:
    """What the sources report for each of a data set's pairs."""

    def __init__(
        self,
        dataset: Dataset,
        sources: Iterable[tuple[str, Reported]],
        knowledge: Knowledge,
        terms: Mapping[int, Sequence[str]],
        descendants: bool,
    ) -> None:
        """`terms` gives, by disease, words that make a source's disease count as that one."""
        self._dataset, self._knowledge, self._terms = dataset, knowledge, terms
        self._descendants = descendants
        stem_of = knowledge.stems(dataset.mirnas.names)
        self._stems = [stem_of[name] for name in dataset.mirnas.names]
        self._rows: dict[str, list[int]] = defaultdict(list)
        for row, stem in enumerate(self._stems):
            self._rows[stem].append(row)
        self._known: dict[int, set[str]] = defaultdict(set)
        for row, column in zip(*(end.tolist() for end in dataset.ends), strict=True):
            self._known[column].add(self._stems[row])
        self._index(knowledge.places(dataset.diseases.names))

        self.matched: dict[int, list[Report]] = defaultdict(list)
        """For each disease that can be checked, the sources' diseases that stand for it."""
        self._reported: dict[tuple[int, Report], set[str]] = {}
        self.confirmed = np.zeros(dataset.shape, dtype=bool)
        self.coverage = [self._add(*source) for source in sources]
        """A sentence for each source."""
        self.checked = np.isin(np.arange(dataset.shape[1]), list(self.matched))
        for column, stated in terms.items():
            names = [report.disease for report in self.matched.get(column, ())]
            for term in stated:
                if not any(_contains(name, term) for name in names):
                    raise InputError(f"No disease in the evidence has the words '{term}'.")

    def _index(self, places: Mapping[str, Place]) -> None:
        self._by_key: dict[str, set[int]] = defaultdict(set)
        self._owning: dict[str, set[int]] = defaultdict(set)
        self._filed_under: dict[str, set[int]] = defaultdict(set)
        for column, name in enumerate(self._dataset.diseases.names):
            place = places[name]
            for spelling in filter(None, (name, place["phrase"])):
                self._by_key[disease_key(spelling) or spelling].add(column)
            for identifier in place["own"]:
                self._owning[identifier].add(column)
            for identifier in place["filed"]:
                self._filed_under[identifier].add(column)

    def _same(self, name: str, place: Place) -> set[int]:
        """Two diseases that are only filed under one heading, as phenotypes are, stay apart."""
        return self._by_key[disease_key(name) or name].union(
            *(self._owning[identifier] for identifier in place["own"] + place["filed"]),
            *(self._filed_under[identifier] for identifier in place["own"]),
        )

    def _broader(self, name: str, place: Place) -> set[int]:
        stated = {
            column
            for column, terms in self._terms.items()
            if any(_contains(name, term) for term in terms)
        }
        above = place["above"] if self._descendants else []
        return stated.union(*(self._owning[identifier] for identifier in above))

    def _add(self, label: str, source: Reported) -> str:
        stem_of = self._knowledge.stems(mirna for mirna, _ in source.pairs)
        by_disease: dict[str, set[str]] = defaultdict(set)
        for mirna, disease in source.pairs:
            by_disease[disease].add(stem_of[mirna])
        covered: set[int] = set()
        placed = 0
        for name, place in sorted(self._knowledge.places(by_disease).items()):
            same, report = self._same(name, place), Report(label, name)
            columns = same | self._broader(name, place)
            covered |= columns
            placed += bool(columns)
            for column in columns:
                # A training link of a subtype must not come back as a confirmation of its parent.
                trained_on = (self._known[other] for other in same - {column})
                stems = by_disease[name].difference(*trained_on)
                self.matched[column].append(report)
                self._reported[column, report] = stems
                rows = [row for stem in stems for row in self._rows.get(stem, ())]
                self.confirmed[rows, column] = True
        mirnas, (first, second) = set(stem_of.values()), self._dataset.labels
        skipped = ", ".join(f"{count:,} ({why})" for why, count in source.skipped.items() if count)
        left_out = f" Rows left out: {skipped}." if skipped else ""
        return (
            f"{label}: {len(source.pairs):,} reports. {len(mirnas & self._rows.keys()):,} of its "
            f"{len(mirnas):,} {first}s and {placed:,} of its {len(by_disease):,} {second}s are "
            f"matched, which covers {len(covered):,} of the data set's "
            f"{self._dataset.shape[1]:,} {second}s.{left_out}"
        )

    def reports(self, row: int, column: int) -> list[Report]:
        if not self.confirmed[row, column]:
            return []
        stem = self._stems[row]
        return [one for one in self.matched[column] if stem in self._reported[column, one]]


def _contains(name: str, term: str) -> bool:
    words = disease_key(term).split()
    return bool(words) and set(words) <= set(disease_key(name).split())
