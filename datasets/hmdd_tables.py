"""The larger HMDD releases, which come as tables of pairs. Every similarity is built here."""

import csv
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from mdabench.datasets import mesh, mirbase, targets
from mdabench.datasets.hmdd import HMDD_V3, MISIM, Published
from mdabench.harness import Dataset, Side
from mdabench.harness.names import name_key


class HmddV3Full(Published):
    """The whole HMDD v3.2 table: 1,206 miRNAs, 893 diseases and 18,731 links, with PubMed ids.

    A link's date is its earliest PubMed id. disease_names=mesh merges the diseases that share a
    MeSH heading, such as "Breast Neoplasms" and "Carcinoma, Breast".
    """

    name = "hmdd-v3.2-full"
    citation = HMDD_V3
    needs = ("hmdd-raw/HMDD3_causal_info.csv", *targets.FILES, *mesh.FILES)

    disease_names: Literal["hmdd", "mesh"] = "hmdd"

    def load(self) -> Dataset:
        with self.files()[0].open(encoding="utf-8", newline="") as stream:
            rows = list(csv.DictReader(stream))
        tree = mesh.Mesh.published()
        # A name that is itself a heading stands: the table files "Heart Failure" under its parent.
        headings = {
            row["disease"]: _heading(tree, row["disease"]) or row["mesh_name"] or row["disease"]
            for row in rows
        }
        names = headings if self.disease_names == "mesh" else {name: name for name in headings}
        dataset = Dataset.from_pairs(
            [(row["mir"], names[row["disease"]]) for row in rows],
            dates=[int(row["pmid"]) for row in rows],
            counts={
                "rows read": len(rows),
                "disease names merged under one MeSH heading": len(names) - len({*names.values()}),
            },
        )
        terms = {name_key(names[name]): heading for name, heading in headings.items()}
        return _with_similarities(
            dataset, tree, [terms[name_key(name)] for name in dataset.diseases.names]
        )


class HmddV4(Published):
    """HMDD v4.0 as prepared for SynergyMD: 1,119 miRNAs, 1,456 diseases and 21,213 links.

    Diseases are named by MeSH heading, or by MeSH id if they are outside its disease tree.
    """

    name = "hmdd-v4.0"
    citation = "Cui et al. HMDD v4.0. Nucleic Acids Research 52:D1327, 2024."
    needs = ("hmdd-v4.0/positive sample21213.npy", *targets.FILES, *mesh.FILES)

    def load(self) -> Dataset:
        rows = np.load(self.files()[0]).tolist()
        tree = mesh.Mesh.published()
        pairs = [(mirna, _heading(tree, disease) or disease) for mirna, disease in rows]
        dataset = Dataset.from_pairs(pairs, counts={"rows read": len(rows)})
        return _with_similarities(dataset, tree, dataset.diseases.names)


def _heading(tree: mesh.Mesh, disease: str) -> str | None:
    descriptor = tree.descriptor(disease)
    return tree.entries[descriptor][0] if descriptor else None


def _with_similarities(dataset: Dataset, tree: mesh.Mesh, terms: Sequence[str]) -> Dataset:
    """Add the similarities ahead of GIP; `terms` are the diseases' MeSH headings.

    An entity that miRBase or MeSH lacks is kept, and counted.
    """
    mirnas, diseases = dataset.mirnas.names, dataset.diseases.names
    base = mirbase.MirBase()
    sharing = Counter(map(tree.descriptor, terms))
    unplaced = sharing.pop(None, 0)
    synonyms = sum(count for count in sharing.values() if count > 1)
    counts = {
        "miRNAs not found in miRBase": sum(not base.precursors(name) for name in mirnas),
        "diseases not found in MeSH's disease tree": unplaced,
        "diseases that share their MeSH heading with another": synonyms,
    }
    warning = (
        f"{synonyms} diseases share a MeSH heading with another, so a held-out disease may have a "
        "near synonym in training. disease_names=mesh merges them."
    )
    built = targets.mirna_similarities(mirnas)
    return replace(
        dataset,
        mirnas=Side(
            mirnas, {"functional": MISIM, **built, **dataset.mirnas.similarities}
        ).restricted(mirnas),
        diseases=Side(
            diseases,
            {
                **tree.similarities(diseases, terms, dated=dataset.dates is not None),
                **dataset.diseases.similarities,
            },
            tree.scope_notes(diseases, terms),
        ),
        counts={**dataset.counts, **counts},
        notes=(warning,) if synonyms else (),
    )
