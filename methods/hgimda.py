"""HGIMDA: Chen, Yan, Zhang, You, Huang and Yan, Oncotarget 7:65257, 2016."""

from typing import Annotated

import numpy as np
from annotated_types import Interval

from mdabench.harness import Range, TrainingData
from mdabench.harness.arrays import Floats
from mdabench.methods.integration import IntegratingMethod, divide

_TOLERANCE = 1e-6


class Hgimda(IntegratingMethod):
    """HGIMDA: spreads the links through both similarity networks at once, until they settle."""

    citation = "Chen, Yan, Zhang, You, Huang and Yan. Oncotarget 7:65257, 2016."
    fidelity = "Built from a description; matches the propagation code of its sibling MDHGI."
    search_space = {"alpha": Range(0.05, 0.9)}

    alpha: Annotated[float, Interval(ge=0, le=0.99)] = 0.4

    def predict(self, data: TrainingData) -> Floats:
        mirnas, diseases = map(normalised, self.similarities(data))
        return propagated(data.associations, mirnas, diseases, self.alpha)


def normalised(similarity: Floats) -> Floats:
    """Each entry over the geometric mean of its row's and its column's sums."""
    # Absolute values keep the update a contraction even if a similarity has negative entries.
    roots = np.sqrt(np.abs(similarity).sum(axis=1))
    return divide(similarity, np.outer(roots, roots))


def propagated(links: Floats, mirnas: Floats, diseases: Floats, alpha: float) -> Floats:
    """Repeat F <- alpha Nm F Nd + (1 - alpha) A until no column changes by 1e-6 in all."""
    scores, change = links, np.inf
    while change > _TOLERANCE:
        previous, scores = scores, alpha * (mirnas @ scores @ diseases) + (1 - alpha) * links
        change = np.abs(scores - previous).sum(axis=0).max()
    return scores
