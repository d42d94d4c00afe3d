"""What the visible links say of each pair. Matrices come one at a time, to save memory."""

from collections.abc import Iterator

import numpy as np
from scipy import linalg

from mdabench.harness.arrays import Bools, Floats, Ints
from mdabench.methods.stack.kernels import Knowledge
from mdabench.methods.stack.popularity import strengths


class Evidence:
    """One set of visible links, and the features that follow from it."""

    def __init__(
        self, links: Floats, observed: tuple[Bools, Bools], sides: tuple[Knowledge, Knowledge]
    ) -> None:
        self.links, self.observed, self.sides = links, observed, sides
        self.strengths = strengths(links, observed)

    def features(self) -> Iterator[Floats]:
        """Each is a matrix, or a column or row that broadcasts to one."""
        expected = np.outer(*self.strengths)
        expected /= 1 + expected
        expected *= np.outer(*self.observed)
        yield from _side(self.links, expected, self.observed[0], self.strengths[0], self.sides[0])
        for feature in _side(
            self.links.T, expected.T, self.observed[1], self.strengths[1], self.sides[1]
        ):
            yield feature.T


def _side(
    links: Floats, expected: Floats, observed: Bools, strength: Floats, side: Knowledge
) -> Iterator[Floats]:
    degrees = links.sum(axis=1)
    popularity = np.log(strength)
    partners = np.log1p(links.sum(axis=0))
    traits = [popularity, ~observed, *side.traits]
    traits.append(
        (links @ partners + partners @ links.sum(axis=0) / (links.sum() + 1)) / (degrees + 1)
    )
    for kernel in side.kernels:
        traits.append(
            kernel @ (observed * (popularity - popularity.mean())) / (kernel @ observed + 0.1)
        )
    for trait in traits:
        yield trait[:, None]
    for kernel in side.kernels:
        yield np.log((kernel @ links + 0.1) / (kernel @ expected + 0.1))
    surprise = links - expected
    surprise /= np.sqrt(degrees + 3)[:, None]
    yield np.arcsinh(10 * left_out(surprise @ surprise.T, 3, side.groups) @ surprise)


def left_out(gram: Floats, penalty: float, groups: Ints) -> Floats:
    """Ridge weights that predict each row from the rows outside its group."""
    gram[np.diag_indices_from(gram)] += penalty
    precision = linalg.inv(gram, overwrite_a=True, check_finite=False)
    same = groups[:, None] == groups
    weights: Floats = -precision / precision.diagonal()[:, None]
    weights[same] = 0
    return weights
