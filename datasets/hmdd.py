"""The HMDD benchmarks as this field's papers distribute them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar, Literal

import numpy as np

from mdabench.datasets import mesh, targets
from mdabench.datasets.downloads import fetch
from mdabench.harness import Dataset, DataSource, Recipe, Side, Similarity
from mdabench.harness.arrays import Ints
from mdabench.harness.tabular import read_cells

MISIM = Recipe("misim", basis="semantic")
HMDD_V2 = "Li et al. HMDD v2.0. Nucleic Acids Research 42:D1070, 2014."
HMDD_V3 = "Huang et al. HMDD v3.0. Nucleic Acids Research 47:D1013, 2019."
_AS_DISTRIBUTED = "MeSH semantic similarity, as distributed with the benchmark"


class Published(DataSource):
    """A data set built from pinned files."""

    terms = (
        "No licence text was found for HMDD, which its authors offer for free download. "
        "miRBase is in the public domain, miRTarBase is free for academic use, and MeSH is under "
        "the terms of the US National Library of Medicine."
    )
    needs: ClassVar[tuple[str, ...]] = ()
    """Its files, by path within the data folder."""

    def files(self) -> list[Path]:
        return [fetch(name) for name in self.needs]


class Benchmark(Published):
    """A distributed association matrix, with association-independent similarities added.

    expose_links=true shows methods the held-out links, in GIP, MISIM and their graphs, as some
    published programs do. It serves only to measure that leak.
    """

    expose_links: bool = False

    def assemble(self, pairs: Iterable[Ints], mirnas: Side, diseases: Side) -> Dataset:
        named = [(mirnas.names[row], diseases.names[column]) for row, column in pairs]
        return replace(Dataset.from_pairs(named, mirnas, diseases), exposes_links=self.expose_links)


class BenchmarkWithFunctional(Benchmark):
    """functional=distributed takes the shipped MISIM matrix, which was computed from links."""

    functional: Literal["rebuilt", "distributed"] = "rebuilt"

    def mirna_side(self, names: Sequence[str], functional: Path, mask: Path | None = None) -> Side:
        first: Similarity | Recipe = MISIM
        if self.functional == "distributed":
            origin = "MISIM as distributed with the benchmark, computed from links"
            first = replace(_matrix(names, functional, origin, mask), leaks=True)
        return Side(tuple(names), {"functional": first, **targets.mirna_similarities(names)})


def _within(folder: str, *names: str) -> tuple[str, ...]:
    return tuple(f"{folder}/{name}" for name in names)


class HmddV1(BenchmarkWithFunctional):
    """HMDD v1.0: 271 miRNAs, 137 diseases and 1,395 links."""

    name = "hmdd-v1.0"
    citation = (
        "Lu et al. An analysis of human microRNA and disease associations. PLoS ONE 3:e3420, 2008."
    )
    needs = (
        _within(
            "hmdd-v1.0-271x137",
            "HMDD1.txt",
            "miRNA_Name.xlsx",
            "Disease_Name.xlsx",
            "DisSim.txt",
            "miRSim.txt",
        )
        + targets.FILES
        + mesh.FILES
    )

    def load(self) -> Dataset:
        pairs, mirnas, diseases, semantic, functional, *_ = self.files()
        return self.assemble(
            np.loadtxt(pairs, dtype=int) - 1,
            self.mirna_side(_last_column(mirnas), functional),
            _mesh_side(_last_column(diseases), semantic),
        )


class HmddV2(BenchmarkWithFunctional):
    """HMDD v2.0, the usual benchmark: 495 miRNAs, 383 diseases and 5,430 links."""

    name = "hmdd-v2.0"
    citation = HMDD_V2
    needs = (
        _within(
            "hmdd-v2.0-495x383",
            "known disease-miRNA association number.txt",
            "miRNA number.txt",
            "disease number.txt",
            "disease semantic similarity matrix 1.txt",
            "disease semantic similarity matrix 2.txt",
            "disease semantic similarity weight matrix.txt",
            "miRNA functional similarity matrix.txt",
            "miRNA functional similarity weight matrix.txt",
        )
        + targets.FILES
        + mesh.FILES
    )

    def load(self) -> Dataset:
        pairs, mirnas, diseases, first, second, mask, functional, covered, *_ = self.files()
        names = _last_column(diseases)
        semantic = {
            "semantic": _matrix(names, first, f"{_AS_DISTRIBUTED}, model 1", mask),
            "semantic-2": _matrix(names, second, f"{_AS_DISTRIBUTED}, model 2", mask),
        }
        return self.assemble(
            np.loadtxt(pairs, dtype=int) - 1,
            self.mirna_side(_last_column(mirnas), functional, covered),
            Side(names, semantic, mesh.Mesh.published().scope_notes(names)),
        )


class HmddV2With550(BenchmarkWithFunctional):
    """HMDD v2.0 as prepared for VGAMF: 550 miRNAs, 328 unnamed diseases and 6,088 links."""

    name = "hmdd-v2.0-550"
    citation = HMDD_V2
    needs = (
        _within(
            "hmdd-v2.0-550x328",
            "m_d_associations.txt",
            "miRNA_name.xlsx",
            "disease_semantic_similarity.txt",
            "miRNA_functional_similarity.txt",
            "miRNA_semantic_similarity.txt",
            "miRNA_sequence_similarity.txt",
        )
        + targets.FILES
    )

    def load(self) -> Dataset:
        matrix, names, semantic, functional, mirna_semantic, sequence, *_ = self.files()
        links = np.loadtxt(matrix)
        mirnas = self.mirna_side(_last_column(names), functional)
        origin = "as distributed with the benchmark; its construction is not verified"
        shipped = {
            "sequence": _matrix(mirnas.names, sequence, origin),
            "semantic": _matrix(mirnas.names, mirna_semantic, origin),
        }
        diseases = tuple(f"disease {column + 1:03}" for column in range(links.shape[1]))
        return self.assemble(
            np.argwhere(links),
            replace(mirnas, similarities={**mirnas.similarities, **shipped}),
            Side(diseases, {"semantic": _matrix(diseases, semantic, _AS_DISTRIBUTED)}),
        )


class HmddV3(Benchmark):
    """HMDD v3.2 as RLNSF-MDA used it: 788 miRNAs, 373 diseases and 8,963 links."""

    name = "hmdd-v3.2"
    citation = HMDD_V3
    needs = (
        _within(
            "hmdd-v3.2-788x374",
            "miRNA_disease_association.txt",
            "miRNA_name_788.txt",
            "disease_name_374.npy",
            "disease_semantic_sim.txt",
        )
        + targets.FILES
        + mesh.FILES
    )

    def load(self) -> Dataset:
        matrix, mirnas, diseases, semantic, *_ = self.files()
        names = _last_column(mirnas)
        return self.assemble(
            np.argwhere(np.loadtxt(matrix)),
            Side(names, {"functional": MISIM, **targets.mirna_similarities(names)}),
            _mesh_side(tuple(np.load(diseases).tolist()), semantic),
        )


def _mesh_side(names: tuple[str, ...], semantic: Path) -> Side:
    """The distributed similarity, with model 2 built from MeSH beside it."""
    tree = mesh.Mesh.published()
    built = tree.similarities(list(dict.fromkeys(names)))
    shipped = _matrix(names, semantic, _AS_DISTRIBUTED)
    return Side(names, {**built, "semantic": shipped}, tree.scope_notes(names))


def _matrix(names: Sequence[str], path: Path, origin: str, mask: Path | None = None) -> Similarity:
    values = np.loadtxt(path)
    available = None if mask is None else np.loadtxt(mask) > 0
    return Similarity(tuple(names), (values + values.T) / 2, available=available, origin=origin)


def _last_column(path: Path) -> tuple[str, ...]:
    return tuple(row[-1] for row in read_cells(path) if any(row))
