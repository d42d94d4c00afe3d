"""IMCMDA: Chen, Wang, Qu, Guan and Li, Bioinformatics 34:4256, 2018."""

from typing import Literal

import numpy as np

from mdabench.harness import TrainingData
from mdabench.harness.arrays import Floats
from mdabench.harness.parameters import Count
from mdabench.methods.integration import IntegratingMethod


class Imcmda(IntegratingMethod):
    """IMCMDA: inductive matrix completion, with each side's similarities as its features.

    precision=double repeats the authors' arithmetic, in about twice the time.
    """

    citation = "Chen, Wang, Qu, Guan and Li. Bioinformatics 34:4256, 2018."
    fidelity = "Checked against the output of its authors' program."
    search_space = {"rank": [25, 50, 100, 200], "iterations": [100, 300, 999]}

    rank: Count = 100
    iterations: Count = 999
    precision: Literal["single", "double"] = "single"

    def predict(self, data: TrainingData) -> Floats:
        w, h = (data.rng.random((size, self.rank)) for size in data.associations.shape[::-1])
        return self.scores(data.associations, *self.similarities(data), w, h)

    def scores(
        self, links: Floats, mirnas: Floats, diseases: Floats, w: Floats, h: Floats
    ) -> Floats:
        """Descend |A - SM H W' SD'|^2 + |W|^2 + |H|^2 from the given start.

        The products that do not change are taken once, and each of the others serves two updates.
        """
        target, mirna_gram, disease_gram, w, h = (
            _floored(matrix.astype(self.precision))
            for matrix in (
                mirnas.T @ links @ diseases,
                mirnas.T @ mirnas,
                diseases.T @ diseases,
                w,
                h,
            )
        )
        mapped_h, mapped_w = mirna_gram @ h, disease_gram @ w
        for _ in range(self.iterations):
            h = _updated(h, target @ w, mapped_h @ (w.T @ mapped_w))
            mapped_h = mirna_gram @ h
            w = _updated(w, target.T @ h, mapped_w @ (h.T @ mapped_h))
            mapped_w = disease_gram @ w
        return (mirnas @ h) @ (diseases @ w).T


def _updated(factor: Floats, gain: Floats, loss: Floats) -> Floats:
    """factor * gain / (loss + factor), in the memory of `gain`."""
    loss += factor
    gain /= loss
    gain *= factor
    return _floored(gain)


def _floored(matrix: Floats) -> Floats:
    """Keep entries above a negligible floor, in place.

    Most factor entries decay towards 0. The floor rules out 0 / 0, and keeps the product of two
    entries out of the denormal range, where arithmetic is many times slower.
    """
    np.maximum(matrix, np.sqrt(np.finfo(matrix.dtype).tiny) * 1e3, out=matrix)
    return matrix
