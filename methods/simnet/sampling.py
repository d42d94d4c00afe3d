"""The node pairs that an encoder is trained on. A pair (i, j) is coded as i * nodes + j."""

from typing import Any

import numpy as np
from scipy import sparse

from mdabench.harness.arrays import Bools, Ints


class Sampler:
    """Draws non-edges and random walks from a symmetric network without self-loops."""

    def __init__(self, network: Any, rng: np.random.Generator) -> None:
        self.network, self.rng = sparse.csr_array(network).sorted_indices(), rng
        self.nodes: int = network.shape[0]
        self._is_edge = np.zeros(self.nodes**2, dtype=bool)
        rows, columns = (ends.astype(np.int64) for ends in self.network.nonzero())
        self._is_edge[rows * self.nodes + columns] = True
        self.edges: Ints = (rows * self.nodes + columns)[rows < columns]
        """Each undirected edge once."""

    def any_pairs(self, count: int) -> Ints:
        return self.rng.integers(self.nodes**2, size=count)

    def non_edges(self, count: int) -> Ints:
        """Uniform pairs of distinct nodes without an edge; none if the network is complete."""
        free = self.nodes * (self.nodes - 1) - 2 * len(self.edges)
        found = np.empty(0, dtype=np.int64)
        while free and len(found) < count:
            expected = (count - len(found)) * self.nodes**2 // free
            drawn = self.any_pairs(min(expected + 100, 4 * count + 100))
            kept = ~self._is_edge[drawn] & (drawn % (self.nodes + 1) != 0)
            found = np.concatenate([found, drawn[kept]])
        return found[:count]

    def walks(self, steps: int, p: float, q: float) -> Ints:
        """A walk from each node that has an edge; one column a walk.

        Node2Vec's rule: an edge's weight is divided by p if it leads back, and by q if it leads
        away from the previous node's neighbours. Steps are drawn by weight, then accepted or not.
        """
        reached = np.concatenate([[0], self.network.data.cumsum()])
        path = [np.flatnonzero(np.diff(self.network.indptr))]
        for step in range(steps):
            following, waiting = np.empty_like(path[0]), np.arange(len(path[0]))
            while len(waiting):
                first, end = (self.network.indptr[path[-1][waiting] + side] for side in (0, 1))
                drawn = self.rng.uniform(reached[first], reached[end])
                places = (reached.searchsorted(drawn, side="right") - 1).clip(first, end - 1)
                following[waiting] = self.network.indices[places]
                if not step:
                    break
                accepted = self._accepted(path[-2][waiting], following[waiting], p, q)
                waiting = waiting[~accepted & (end - first > 1)]
            path.append(following)
        return np.array(path)

    def _accepted(self, previous: Ints, proposed: Ints, p: float, q: float) -> Bools:
        nearby = self._is_edge[previous * self.nodes + proposed]
        bias = np.where(previous == proposed, 1 / p, np.where(nearby, 1, 1 / q))
        return self.rng.uniform(0, max(1, 1 / p, 1 / q), len(bias)) < bias

    def contexts(self, walks: Ints, window: int) -> Ints:
        """The pairs of different nodes that lie within `window` steps on a walk, lower first."""
        gaps = range(1, window + 1)
        early = np.concatenate([walks[:-gap].ravel() for gap in gaps])
        late = np.concatenate([walks[gap:].ravel() for gap in gaps])
        pairs: Ints = np.minimum(early, late) * self.nodes + np.maximum(early, late)
        return np.extract(early != late, pairs)

    def counted(self, pairs: Ints) -> Any:
        """A CSR matrix of how often each pair occurs."""
        distinct, counts = np.unique(pairs, return_counts=True)
        starts = distinct.searchsorted(np.arange(self.nodes + 1) * self.nodes)
        return sparse.csr_array((counts, distinct % self.nodes, starts), shape=self.network.shape)
