"""Reliability-guided fusion of one side's similarities (section 2.3)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mdabench.harness.arrays import Floats, Ints
from mdabench.harness.training import Similarities
from mdabench.methods.integration import top_neighbours

EPSILON = 1e-12
NEIGHBOURS = 20
"""The widest scale of Eq. 9, and the edges of each node in Eq. 19."""


class Neighbours(NamedTuple):
    """Each node's nearest others, best first, and its similarity to each."""

    nodes: Ints
    weights: Floats

    @classmethod
    def under(cls, similarity: Floats, count: int) -> "Neighbours":
        nodes = top_neighbours(similarity, count)
        return cls(nodes, np.take_along_axis(similarity, nodes, axis=1))

    def nearest(self, count: int) -> "Neighbours":
        return Neighbours(self.nodes[:, :count], self.weights[:, :count])

    def matrix(self) -> sparse.csr_array:
        size, count = self.nodes.shape
        entries = self.weights.flatten(), self.nodes.flatten(), np.arange(size + 1) * count
        return sparse.csr_array(entries, shape=(size, size))


class Graph(NamedTuple):
    """All that later steps need of one side's similarities."""

    source_weights: dict[str, float]
    transitions: Floats
    """The fused similarity, row-normalised, in single precision."""
    neighbours: Neighbours
    gip_neighbours: Neighbours | None


def reliability(profiles: Floats, nodes: Ints) -> float:
    """Eqs. 4 and 5: the mean cosine between a node's links and those of its neighbours."""
    norms = np.linalg.norm(profiles, axis=1, keepdims=True)
    directions = np.divide(profiles, np.maximum(norms, EPSILON), order="C")
    summed = Neighbours(nodes, np.ones(nodes.shape)).matrix() @ directions
    return max(EPSILON, float(np.vdot(summed, directions)) / max(nodes.size, 1))


def row_normalised(similarity: Floats) -> Floats:
    transitions = similarity.astype(np.float32)
    transitions /= transitions.sum(axis=1, keepdims=True)
    transitions[transitions < EPSILON] = 0  # GIP's tails would make products denormal, and slow.
    return transitions


def fuse(
    similarities: Similarities, names: Sequence[str], profiles: Floats, count: int, *, equal: bool
) -> Graph:
    """Eqs. 6 to 8, holding one source at a time. With none, a node resembles only itself."""
    size = len(profiles)
    fused = np.zeros((size, size)) if names else np.eye(size)
    reliabilities, gip = {}, None
    for name in names:
        source = similarities.build(name)
        np.maximum(source, 0, out=source)
        neighbours = Neighbours.under(source, max(count, NEIGHBOURS))
        if name == "gip":
            gip = neighbours.nearest(NEIGHBOURS)
        reliabilities[name] = 1.0 if equal else reliability(profiles, neighbours.nodes[:, :count])
        source *= reliabilities[name]
        fused += source
        del source
    total = sum(reliabilities.values()) or 1.0
    fused /= total
    weights = {name: value / total for name, value in reliabilities.items()}
    return Graph(weights, row_normalised(fused), Neighbours.under(fused, NEIGHBOURS), gip)
