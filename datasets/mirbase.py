"""What miRBase knows of a miRNA: its precursors, mature products, sequence and family."""

import csv
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mdabench.datasets.downloads import fetch
from mdabench.harness.names import mirna_stem, name_key
from mdabench.harness.similarity import Similarity

FILES = ("mirbase/mirnas.tsv", "mirbase/aliases.txt", "mirbase/miFam.dat")


class Precursor(NamedTuple):
    accession: str
    name: str
    sequence: str
    products: tuple[str, ...]
    """The names of its mature miRNAs."""


class MirBase:
    """The human precursors, found by current name, former name, mature name or stem."""

    def __init__(self) -> None:
        table, aliases, self._families = map(fetch, FILES)
        by_accession: dict[str, list[Precursor]] = defaultdict(list)
        self._current: dict[str, list[Precursor]] = defaultdict(list)
        self._mature: dict[str, list[Precursor]] = defaultdict(list)
        self._former: dict[str, list[Precursor]] = defaultdict(list)
        self._stems: dict[str, list[Precursor]] = defaultdict(list)
        with table.open(encoding="utf-8") as stream:
            for row in csv.DictReader(stream, delimiter="\t"):
                products = tuple(filter(None, (row["Mature1_ID"], row["Mature2_ID"])))
                precursor = Precursor(row["Accession"], row["ID"], row["Sequence"], products)
                self._current[name_key(precursor.name)].append(precursor)
                self._stems[mirna_stem(precursor.name)].append(precursor)
                for product in products:
                    self._mature[name_key(product)].append(precursor)
                for column in ("Accession", "Mature1_Acc", "Mature2_Acc"):
                    by_accession[row[column]].append(precursor)
        for line in aliases.read_text(encoding="utf-8").splitlines():
            accession, names = line.split("\t")
            for name in filter(None, names.split(";")) if accession in by_accession else ():
                self._former[name_key(name)] += by_accession[accession]

    def precursors(self, name: str) -> list[Precursor]:
        """A name without a copy number, such as hsa-mir-16, stands for all its copies."""
        key, stem = name_key(name), mirna_stem(name)
        found = (
            self._current.get(key)
            or self._mature.get(key)
            or self._stems.get(key)
            or self._former.get(key)
            or self._stems.get(stem)
            or self._former.get(stem, [])
        )
        return sorted(set(found))

    def sequence_similarity(self, names: Sequence[str]) -> Similarity:
        """One minus the edit distance between precursors, over the longer one's length."""
        from rapidfuzz import process
        from rapidfuzz.distance import Levenshtein

        found = {name: one for name in names if (one := self.precursors(name))}
        sequences = [precursor.sequence for one in found.values() for precursor in one]
        alike = process.cdist(
            sequences, sequences, scorer=Levenshtein.normalized_similarity, dtype=np.float64
        )
        starts = np.cumsum([0, *map(len, found.values())])[:-1]
        best = np.maximum.reduceat(np.maximum.reduceat(alike, starts, axis=0), starts, axis=1)
        origin = "edit distance between miRBase precursors; the best match among copies"
        return Similarity(tuple(found), best, origin=origin)

    def family_similarity(self, names: Sequence[str]) -> Similarity:
        family_of, family = {}, ""
        for line in self._families.read_text(encoding="utf-8").splitlines():
            match line.split():
                case ["AC", accession]:
                    family = accession
                case ["MI", accession, *_]:
                    family_of[accession] = family
        families = np.array(
            [
                min(
                    (
                        family_of[p.accession]
                        for p in self.precursors(name)
                        if p.accession in family_of
                    ),
                    default="",
                )
                for name in names
            ]
        )
        together = (families[:, None] == families) & (families != "")
        # Dense, since a network would keep the miRNAs that a temporal fold must not reveal.
        return Similarity(tuple(names), together.astype(float), origin="1 within a miRBase family")
