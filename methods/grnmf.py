"""GRNMF: Xiao, Luo, Liang, Cai and Ding, Bioinformatics 34:239, 2018."""

from typing import Any

import numpy as np
from scipy import sparse

from mdabench.harness import Method, Range, TrainingData
from mdabench.harness.arrays import Floats
from mdabench.harness.parameters import Count, NonNegative, Share
from mdabench.harness.training import Similarities
from mdabench.methods import clusterone
from mdabench.methods.integration import divide, integrate, top_neighbours

_CLUSTERING_SIMILARITY = 0.3
_CLUSTER_P = 0.001
_DENSE_SHARE = 0.1


class Grnmf(Method):
    """GRNMF: graph-regularised non-negative factorisation of links filled in from neighbours.

    As in the paper, "auto" takes a similarity that does not depend on links where there is one.
    """

    citation = "Xiao, Luo, Liang, Cai and Ding. Bioinformatics 34:239, 2018."
    fidelity = "Checked against the output of its authors' program; defaults from a third party."
    search_space = {
        "rank": [25, 50, 100],
        "penalty": Range(0.25, 4.0, log=True),
        "mirna_smoothing": Range(1e-4, 2.0, log=True),
        "disease_smoothing": Range(1e-4, 2.0, log=True),
    }

    mirna_similarity: str = "auto"
    disease_similarity: str = "auto"
    neighbours: Count = 5
    decay: Share = 0.5
    graph_neighbours: Count = 5
    rank: Count = 50
    penalty: NonNegative = 0.5
    mirna_smoothing: NonNegative = 0.5
    disease_smoothing: NonNegative = 0.5
    iterations: Count = 150

    def predict(self, data: TrainingData) -> Floats:
        mirnas = _chosen(data.mirna_similarities, self.mirna_similarity)
        diseases = _chosen(data.disease_similarities, self.disease_similarity)
        starts = [data.rng.random((size, self.rank)) for size in data.associations.shape]
        return self.scores(data.associations, mirnas, diseases, *starts)

    def scores(
        self, links: Floats, mirnas: Floats, diseases: Floats, u: Floats, v: Floats
    ) -> Floats:
        """Multiplicative updates of the factors u and v, from the given start."""
        target = wknkn(links, mirnas, diseases, self.neighbours, self.decay)
        mirna_terms = self._penalties(mirnas, self.mirna_smoothing)
        disease_terms = self._penalties(diseases, self.disease_smoothing)
        for _ in range(self.iterations):
            u = _updated(u, v, target, *mirna_terms)
            v = _updated(v, u, target.T, *disease_terms)
        return u @ v.T

    def _penalties(self, similarity: Floats, smoothing: float) -> tuple[Any, Floats]:
        """One side's pull towards neighbours, smoothing W, and shrinkage, penalty + smoothing D."""
        size = len(similarity)
        if not (self.penalty and smoothing):  # The authors' code drops both unless both are on.
            return sparse.csr_array((size, size)), np.zeros((size, 1))
        pull = smoothing * graph_mask(similarity, self.graph_neighbours) * similarity
        shrinkage = self.penalty + pull.sum(axis=1, keepdims=True)
        # One large cluster makes the graph almost complete.
        dense = np.count_nonzero(pull) > _DENSE_SHARE * pull.size
        return pull if dense else sparse.csr_array(pull), shrinkage


def _chosen(similarities: Similarities, choice: str) -> Floats:
    fixed = "+".join(similarities.independent)
    return integrate(similarities, fixed if choice == "auto" and fixed else choice)


def wknkn(links: Floats, mirnas: Floats, diseases: Floats, neighbours: int, decay: float) -> Floats:
    """Fill in unknown pairs from the weighted profiles of the nearest neighbours on each side.

    As in the authors' code, an entity without neighbours keeps its own row or column.
    """

    def estimate(profiles: Floats, similarity: Floats) -> Floats:
        nearest = top_neighbours(similarity, neighbours)
        weights = np.take_along_axis(similarity, nearest, axis=1)
        votes = np.zeros(profiles.shape)
        for place in range(nearest.shape[1]):
            votes += decay**place * weights[:, place, None] * profiles[nearest[:, place]]
        totals = weights.sum(axis=1, keepdims=True)
        return votes / np.where(totals == 0, np.nan, totals)

    filled: Floats = np.fmax(links, (estimate(links, mirnas) + estimate(links.T, diseases).T) / 2)
    return filled


def shared_neighbours(similarity: Floats) -> Floats:
    """The graph that is clustered: how many close neighbours each two entities share."""
    close = (similarity >= _CLUSTERING_SIMILARITY).astype(np.float32)
    np.fill_diagonal(close, 0)
    shared = (close @ close.T).astype(float)
    np.fill_diagonal(shared, 0)
    return shared


def graph_mask(similarity: Floats, neighbours: int) -> Floats:
    """1 for mutual neighbours that share a cluster, 0 if none of the three holds, else 0.5."""
    near = np.zeros(similarity.shape, dtype=bool)
    np.put_along_axis(near, top_neighbours(similarity, neighbours), True, axis=1)
    near &= similarity != 0
    together = np.zeros_like(near)
    weights = shared_neighbours(similarity)
    for members in clusterone.clusters(weights):
        if clusterone.p_value(weights, members) < _CLUSTER_P:
            together[np.ix_(members, members)] = True
    np.fill_diagonal(together, False)
    mask: Floats = 0.5 * (near | near.T | together) + 0.5 * (near & near.T & together)
    return mask


def _updated(own: Floats, other: Floats, target: Floats, pull: Any, shrinkage: Floats) -> Floats:
    return own * divide(target @ other + pull @ own, own @ (other.T @ other) + shrinkage * own)
