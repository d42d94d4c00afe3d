"""KATZMDA: Qu, Zhang, Liang and Dong, IEEE Access 6:3943, 2018."""

from typing import Annotated

from annotated_types import Interval
from scipy import sparse

from mdabench.harness import Range, TrainingData
from mdabench.harness.arrays import Floats
from mdabench.harness.parameters import Positive
from mdabench.methods.integration import IntegratingMethod


class Katz(IntegratingMethod):
    """KATZMDA: counts walks of up to k steps through similarities and links, damped by beta."""

    citation = "Qu, Zhang, Liang and Dong. IEEE Access 6:3943, 2018."
    fidelity = "Built from a description; matches the scoring code of its sibling KATZHMDA."
    search_space = {"beta": Range(1e-4, 1.0, log=True), "k": [2, 3, 4]}

    beta: Positive = 0.01
    k: Annotated[int, Interval(ge=1, le=10)] = 2

    def predict(self, data: TrainingData) -> Floats:
        return walk_counts(data.associations, *self.similarities(data), self.beta, self.k)


def walk_counts(links: Floats, mirnas: Floats, diseases: Floats, beta: float, k: int) -> Floats:
    """The miRNA-disease block of the sum of (beta H)^l for l up to k.

    H is [mirnas, links; links', diseases]. Only the disease columns of each power are carried, so H
    is never formed.
    """
    scores = beta * links
    edges = sparse.csr_array(links)
    upper, lower = edges, diseases
    for length in range(2, k + 1):
        following = edges.T @ upper + diseases @ lower if length < k else lower
        # The similarity is symmetric, and a sparse factor is fastest on the left.
        upper, lower = (upper.T @ mirnas).T + edges @ lower, following
        scores += beta**length * upper
    return scores
