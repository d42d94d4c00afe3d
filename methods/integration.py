"""Choosing and combining a data set's similarities, for the methods that take one per side."""

from typing import Literal

import numpy as np

from mdabench.harness import Method, TrainingData
from mdabench.harness.arrays import Floats, Ints
from mdabench.harness.training import Similarities


def integrate(
    similarities: Similarities, choice: str = "auto", fill: str = "unavailable"
) -> Floats:
    """Take each pair from the first similarity that has it.

    `choice` lists names as "functional+gip"; "auto" is the data set's own order, which ends in
    GIP. With fill="zero", a later similarity also replaces an earlier one's zeros.
    """
    first, *rest = similarities if choice == "auto" else choice.split("+")
    integrated = similarities.build(first)
    name, missing = first, np.ones(integrated.shape, dtype=bool)
    for following in rest:
        missing &= integrated == 0 if fill == "zero" else ~similarities.available(name)
        if not missing.any():
            break
        name = following
        np.copyto(integrated, similarities[name], where=missing)
    return integrated


def top_neighbours(similarity: Floats, count: int) -> Ints:
    """Each row's most similar others, best first, with ties going to the lower index."""
    size = len(similarity)
    count = min(count, size - 1)
    others = similarity.copy()
    np.fill_diagonal(others, -np.inf)
    least = np.partition(others, size - count, axis=1)[:, size - count, None] if count else np.inf
    above, tied = others > least, others == least
    room = count - above.sum(axis=1, keepdims=True)
    taken = above | (tied & (tied.cumsum(axis=1, dtype=np.int32) <= room))
    chosen = np.nonzero(taken)[1].reshape(size, count)
    order = np.argsort(-np.take_along_axis(others, chosen, axis=1), axis=1, kind="stable")
    return np.take_along_axis(chosen, order, axis=1)


def divide(numerator: Floats, denominator: Floats) -> Floats:
    """Division in which x / 0 is 0."""
    shape = np.broadcast_shapes(numerator.shape, denominator.shape)
    quotient = np.zeros(shape, dtype=np.result_type(numerator, denominator))
    np.divide(numerator, denominator, out=quotient, where=denominator != 0)
    return quotient


class IntegratingMethod(Method):
    """A method that works on one integrated similarity for each side."""

    mirna_similarity: str = "auto"
    disease_similarity: str = "auto"
    fill: Literal["unavailable", "zero"] = "unavailable"

    def similarities(self, data: TrainingData) -> tuple[Floats, Floats]:
        return (
            integrate(data.mirna_similarities, self.mirna_similarity, self.fill),
            integrate(data.disease_similarities, self.disease_similarity, self.fill),
        )
