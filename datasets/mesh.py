"""Semantic similarity of diseases from their places in the MeSH tree."""

import csv
import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from math import log
from typing import Self

import numpy as np

from mdabench.datasets.downloads import fetch
from mdabench.harness.arrays import Floats
from mdabench.harness.names import name_key
from mdabench.harness.similarity import Similarity

FILES = ("mesh/diseases.tsv", "mesh/disease_mtn_ui.json")
_DECAY = 0.5


class Mesh:
    """MeSH's disease descriptors. A disease is given by its heading or by its id."""

    def __init__(self, owners: Mapping[str, str], entries: Mapping[str, tuple[str, str]]) -> None:
        """From each tree number's descriptor id, and each id's heading and scope note."""
        self.owners, self.entries = owners, entries
        self.tree_numbers: dict[str, list[str]] = defaultdict(list)
        for number, descriptor in owners.items():
            self.tree_numbers[descriptor].append(number)
        self._ids = {name_key(heading): key for key, (heading, _) in entries.items()}
        self._ids |= {name_key(key): key for key in entries}

    @classmethod
    def published(cls) -> Self:
        """MeSH 2024, category C."""
        descriptors, tree = map(fetch, FILES)
        with descriptors.open(encoding="utf-8") as stream:
            _, *rows = csv.reader(stream, delimiter="\t")
        return cls(json.loads(tree.read_bytes()), {row[0]: (row[1], row[2]) for row in rows})

    def descriptor(self, disease: str) -> str | None:
        return self._ids.get(name_key(disease))

    def ancestors(self, disease: str) -> dict[str, int]:
        """The disease's descriptor and all above it, each with the fewest steps up to it."""
        numbers = self.tree_numbers.get(self.descriptor(disease) or "", [])
        parents: dict[str, set[str]] = defaultdict(set)
        for number in numbers:
            parts = number.split(".")
            line = [self.owners.get(".".join(parts[:depth])) for depth in range(len(parts), 0, -1)]
            known = [descriptor for descriptor in line if descriptor]
            for child, parent in pairwise(known):
                parents[child].add(parent)
        steps: dict[str, int] = {}
        level, height = {self.owners[number] for number in numbers}, 0
        while level:
            steps |= dict.fromkeys(sorted(level), height)
            level = {parent for child in level for parent in parents[child]} - steps.keys()
            height += 1
        return steps

    def similarities(
        self, names: Sequence[str], terms: Sequence[str] | None = None, *, dated: bool = False
    ) -> dict[str, Similarity]:
        """Both models for the named diseases; `terms` are their headings or ids, if different.

        Model 2 counts rarity among these diseases. For dated links it counts among all of MeSH,
        so that diseases reported later leave no trace in an earlier fold.
        """
        lineages = [self.ancestors(term) for term in terms or names]
        census = list(map(self.ancestors, self.entries)) if dated else lineages
        sharing = Counter(node for lineage in census for node in lineage)
        by_depth = [{node: _DECAY**steps for node, steps in one.items()} for one in lineages]
        by_rarity = [{node: -log(sharing[node] / len(census)) for node in one} for one in lineages]
        return {
            "semantic": Similarity(
                tuple(names), _overlap(by_depth), origin="MeSH 2024, model 1 (Wang et al., 2010)"
            ),
            "semantic-2": Similarity(
                tuple(names), _overlap(by_rarity), origin="MeSH 2024, model 2 (Xuan et al., 2013)"
            ),
        }

    def scope_notes(
        self, names: Sequence[str], terms: Sequence[str] | None = None
    ) -> dict[str, str]:
        found = zip(names, map(self.descriptor, terms or names), strict=True)
        return {name: self.entries[key][1] for name, key in found if key}


def _overlap(contributions: list[dict[str, float]]) -> Floats:
    """The contributions of shared ancestors to both diseases, over all their contributions."""
    members: dict[str, list[int]] = defaultdict(list)
    for index, lineage in enumerate(contributions):
        for node in lineage:
            members[node].append(index)
    shared = np.zeros((len(contributions),) * 2)
    for node, indices in members.items():
        weights = [contributions[index][node] for index in indices]
        shared[np.ix_(indices, indices)] += np.add.outer(weights, weights)
    totals = [sum(lineage.values()) for lineage in contributions]
    np.divide(shared, np.add.outer(totals, totals), out=shared, where=shared > 0)
    np.fill_diagonal(shared, 1)
    # Rounding keeps the data's fingerprint the same where logarithms differ in the last bit.
    return shared.round(10)
