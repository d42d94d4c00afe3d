"""RLSMDA: Chen and Yan, Sci. Rep. 4:5501, 2014."""

import numpy as np

from mdabench.harness import Method, Range, TrainingData
from mdabench.harness.arrays import Floats
from mdabench.harness.parameters import Positive, Share
from mdabench.harness.training import Similarities
from mdabench.methods.integration import integrate


class Rlsmda(Method):
    """RLSMDA: regularised least squares on each side, and a weighted mean of the two.

    "auto" takes each side's first similarity alone. One filled in with GIP is far from positive
    semi-definite, which can make the system almost singular.
    """

    citation = "Chen and Yan. Sci. Rep. 4:5501, 2014."
    fidelity = "Built from a description; matches the scoring code of its sibling KFRLSMDA."
    search_space = {
        "mirna_penalty": Range(0.1, 100.0, log=True),
        "disease_penalty": Range(0.1, 100.0, log=True),
        "mirna_weight": Range(0.0, 1.0),
    }

    mirna_similarity: str = "auto"
    disease_similarity: str = "auto"
    mirna_penalty: Positive = 1.0
    disease_penalty: Positive = 1.0
    mirna_weight: Share = 0.9

    def predict(self, data: TrainingData) -> Floats:
        links = data.associations
        mirnas = _chosen(data.mirna_similarities, self.mirna_similarity)
        diseases = _chosen(data.disease_similarities, self.disease_similarity)
        by_mirna = least_squares(links, mirnas, self.mirna_penalty)
        by_disease = least_squares(links.T, diseases, self.disease_penalty).T
        scores = self.mirna_weight * by_mirna + (1 - self.mirna_weight) * by_disease
        # Exact zeros come out as noise of up to 1e-13, which would decide a cold entity's ranks.
        scale = np.abs(scores).max() or 1.0
        rounded: Floats = np.round(scores / scale, 10) * scale
        return rounded

    def memory(self, mirnas: int, diseases: int) -> float:
        return super().memory(mirnas, diseases) + 8 * 4 * max(mirnas, diseases) ** 2


def _chosen(similarities: Similarities, choice: str) -> Floats:
    return integrate(similarities, next(iter(similarities)) if choice == "auto" else choice)


def least_squares(links: Floats, kernel: Floats, penalty: float) -> Floats:
    """S (S + penalty I)^+ A, with the pseudo-inverse."""
    regularised = kernel + penalty * np.eye(len(kernel))
    fitted: Floats = kernel @ (np.linalg.pinv(regularised, hermitian=True) @ links)
    return fitted
