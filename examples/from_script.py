"""Passes a class and an object to `run`, on two workers. The same works in a notebook."""

import numpy as np

from mdabench.harness import Method, TrainingData, run


class LowRank(Method):
    """The training matrix, rebuilt from its leading singular vectors."""

    rank: int = 5

    def predict(self, data: TrainingData):
        left, values, right = np.linalg.svd(data.associations, full_matrices=False)
        return left[:, : self.rank] * values[: self.rank] @ right[: self.rank]


results = run(datasets="synthetic", methods=[LowRank, LowRank(rank=50)], jobs=2)
print(results)
