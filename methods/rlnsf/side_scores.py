"""The side scores: local, propagated and low-rank evidence for every pair (section 2.4)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from mdabench.harness.arrays import Floats
from mdabench.methods.rlnsf.fusion import EPSILON, Graph, Neighbours
from mdabench.methods.rlnsf.spectra import heterogeneous_score, svd_factors

SCALES = (5, 10, 20)
SVD_RANKS = (16, 32, 64, 128)
PROPAGATION_WEIGHTS = (0.20, 0.20, 0.35, 0.25)


def local_evidence(neighbours: Neighbours, profiles: Floats) -> Floats:
    """Eq. 9: the similarity-weighted share of a node's neighbours that have each link."""
    shares = neighbours.weights / (neighbours.weights.sum(axis=1, keepdims=True) + EPSILON)
    evidence: Floats = Neighbours(neighbours.nodes, shares.astype(np.float32)).matrix() @ profiles
    return evidence


def diffusions(links: Floats, mirnas: Floats, diseases: Floats) -> list[Floats]:
    """Eqs. 11 and 12: D1 to D4."""
    first = mirnas @ links
    third = first @ diseases
    return [first, links @ diseases, third, mirnas @ third @ diseases]


def propagation(diffused: list[Floats]) -> Floats:
    """Eq. 13."""
    total = np.zeros_like(diffused[0])
    for weight, matrix in zip(PROPAGATION_WEIGHTS, diffused, strict=True):
        total += weight * matrix
    return total


@dataclass
class SideScores:
    """Yields named miRNA x disease matrices. Only the costly ones are kept between passes."""

    links: Floats
    mirnas: Graph
    diseases: Graph
    heterogeneous_rank: int
    rng: np.random.Generator

    @cached_property
    def _diffusions(self) -> list[Floats]:
        return diffusions(self.links, self.mirnas.transitions, self.diseases.transitions)

    @cached_property
    def _svd_factors(self) -> tuple[Floats, Floats]:
        return svd_factors(sparse.csr_array(self.links), max(SVD_RANKS), self.rng)

    @property
    def propagation(self) -> Floats:
        return propagation(self._diffusions)

    @cached_property
    def heterogeneous(self) -> Floats:
        blocks = sparse.csr_array(self.links), self.mirnas.transitions, self.diseases.transitions
        return heterogeneous_score(*blocks, self.heterogeneous_rank, self.rng)

    def _local(
        self, prefix: str, mirnas: Neighbours | None, diseases: Neighbours | None
    ) -> Iterator[tuple[str, Floats]]:
        """Eqs. 9 and 10 at each scale, for the sides that have the graph."""
        for scale in SCALES:
            if mirnas is not None:
                by_mirnas = local_evidence(mirnas.nearest(scale), self.links)
                yield f"{prefix}_mirna_{scale}", by_mirnas
            if diseases is not None:
                by_diseases = local_evidence(diseases.nearest(scale), self.links.T).T
                yield f"{prefix}_disease_{scale}", by_diseases
            if mirnas is not None and diseases is not None:
                yield f"{prefix}_{scale}", (by_mirnas + by_diseases) / 2

    def _of_entities(self) -> Iterator[tuple[str, Floats]]:
        for side, graph, axis in (("mirna", self.mirnas, 1), ("disease", self.diseases, 0)):
            weights = graph.neighbours.weights
            similarity = weights.sum(axis=1) / max(weights.shape[1], 1)
            for name, values in (("similarity", similarity), ("degree", self.links.sum(axis))):
                spread = np.broadcast_to(np.expand_dims(values, axis), self.links.shape)
                yield f"{side}_{name}", spread

    def __iter__(self) -> Iterator[tuple[str, Floats]]:
        yield from self._local("local", self.mirnas.neighbours, self.diseases.neighbours)
        yield from self._local("gip", self.mirnas.gip_neighbours, self.diseases.gip_neighbours)
        for order, matrix in enumerate(self._diffusions, start=1):
            yield f"diffusion_{order}", matrix
        yield "propagation", self.propagation
        left, right = self._svd_factors
        for rank in SVD_RANKS:
            yield f"svd_{rank}", left[:, :rank] @ right[:, :rank].T
        yield "heterogeneous", self.heterogeneous
        yield from self._of_entities()
