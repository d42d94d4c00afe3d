"""In the style of RKNNMDA: Chen, Wu and Yan, RNA Biol. 14:952, 2017.

Only the outline is the authors'. The features, the defaults and the edge cases are chosen here.
"""

import numpy as np
from scipy import sparse

from mdabench.harness import Range, TrainingData, recipes
from mdabench.harness.arrays import Floats
from mdabench.harness.parameters import Count, Positive
from mdabench.methods.integration import IntegratingMethod, top_neighbours


class Rknnmda(IntegratingMethod):
    """RKNNMDA-style: nearest neighbours on each side, reordered by a ranking SVM, cast votes that
    halve with each rank."""

    citation = "Chen, Wu and Yan. RNA Biol. 14:952, 2017."
    fidelity = "Only in its style: no code was found, so the features and defaults are ours."
    search_space = {"neighbours": Range(5, 40), "cost": Range(1e-4, 10.0, log=True)}

    neighbours: Count = 20
    cost: Positive = 1.0

    def predict(self, data: TrainingData) -> Floats:
        links = data.associations
        mirnas, diseases = self.similarities(data)
        by_mirna = self.votes(links, mirnas, data.mirna_similarities.build("gip"))
        return by_mirna + self.votes(links.T, diseases, data.disease_similarities.build("gip")).T

    def votes(self, links: Floats, similarity: Floats, gip: Floats) -> Floats:
        """The links of each row's neighbours, the t-th in the learned order weighted 2^-t."""
        nearest = top_neighbours(similarity, self.neighbours)
        rows = np.arange(len(links))[:, None]
        features = np.stack([similarity[rows, nearest], gip[rows, nearest]], axis=-1)
        losses = 1 - recipes.jaccard(links)[rows, nearest]
        weights = ranking_svm(preferences(features, losses), self.cost)
        order = np.argsort(-(features * weights).sum(axis=-1), axis=1, kind="stable")
        ballots = np.zeros(similarity.shape)
        ballots[rows, nearest[rows, order]] = 0.5 ** np.arange(1, nearest.shape[1] + 1)
        votes: Floats = sparse.csr_array(ballots) @ links
        return votes

    def memory(self, mirnas: int, diseases: int) -> float:
        pairs = max(mirnas, diseases) * min(self.neighbours, max(mirnas, diseases)) ** 2
        return super().memory(mirnas, diseases) + 8 * (2 * max(mirnas, diseases) ** 2 + 4 * pairs)


def preferences(features: Floats, losses: Floats) -> Floats:
    """The feature differences of all pairs of a row's neighbours, the one of lower loss first."""
    rows, better, worse = np.nonzero(losses[:, :, None] < losses[:, None, :])
    differences: Floats = features[rows, better] - features[rows, worse]
    return differences


def ranking_svm(differences: Floats, cost: float) -> Floats:
    """The v that minimises |v|^2 / 2 + cost * sum of max(0, 1 - <v, difference>)^2."""
    from scipy.optimize import minimize  # Slow to import.

    def objective(weights: Floats) -> tuple[float, Floats]:
        slack = np.maximum(1 - differences @ weights, 0)
        value = weights @ weights / 2 + cost * (slack @ slack)
        return float(value), weights - 2 * cost * (slack @ differences)

    def hessian(weights: Floats) -> Floats:
        active = differences[differences @ weights < 1]
        curvature: Floats = np.eye(len(weights)) + 2 * cost * (active.T @ active)
        return curvature

    start = np.zeros(differences.shape[1])
    options = {"gtol": 1e-6 * cost * max(len(differences), 1)}
    found = minimize(
        objective, start, jac=True, hess=hessian, method="trust-exact", options=options
    )
    return np.asarray(found.x)
