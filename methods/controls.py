"""The yardsticks: popularity and chance."""

import numpy as np

from mdabench.harness import Method, TrainingData
from mdabench.harness.arrays import Floats


class Degree(Method):
    """(miRNA degree + 1) x (disease degree + 1): popularity alone, which a method must beat."""

    def predict(self, data: TrainingData) -> Floats:
        links = data.associations
        return np.outer(links.sum(axis=1) + 1, links.sum(axis=0) + 1)

    def memory(self, mirnas: int, diseases: int) -> float:
        return 8 * 6 * mirnas * diseases


class Random(Method):
    """Uniform random scores: chance."""

    def predict(self, data: TrainingData) -> Floats:
        return data.rng.random(data.associations.shape)

    memory = Degree.memory
