"""What the visible links say of each pair. Matrices come one at a time, to save memory."""

from collections.abc import Iterator

import numpy as np
from scipy import linalg, sparse

from mdabench.harness.arrays import Bools, Floats, Ints
from mdabench.methods.stack.kernels import Knowledge, without_copies
from mdabench.methods.stack.popularity import guessed_degrees, strengths

_RIDGE_PENALTY = 5


class Evidence:
    """One set of visible links, with its degree model."""

    def __init__(
        self, links: Floats, observed: tuple[Bools, Bools], sides: tuple[Knowledge, Knowledge]
    ) -> None:
        self.links, self.observed, self.sides = links, observed, sides
        self.degrees = links.sum(axis=1), links.sum(axis=0)
        self.guesses = list(map(guessed_degrees, sides, self.degrees, observed))
        assumed: list[Floats] = list(map(np.where, observed, self.degrees, self.guesses))
        self.strengths = strengths(assumed, observed)

    def features(self) -> Iterator[Floats]:
        """Each is a miRNA x disease matrix, or a column or row that broadcasts to one."""
        mirnas, diseases = View(self, 0), View(self, 1)
        yield from mirnas.features()
        yield from (feature.T for feature in diseases.features())
        # Similar miRNAs' links to similar diseases: all there is when both ends are cold.
        found, expected = (sums @ self.sides[1].blend for sums in mirnas.sums(self.sides[0].blend))
        yield log_ratio(found, expected, 0.01)

    def echoes(self) -> Bools:
        """The pairs whose miRNA, or a copy of it, has a visible link to the disease."""
        groups = self.sides[0].groups
        linked = np.zeros(self.links.shape, dtype=bool)
        mirnas, diseases = np.nonzero(self.links)
        linked[groups[mirnas], diseases] = True
        return linked[groups]


class View:
    """The evidence with one side's entities as rows, each judged by the rows that resemble it."""

    def __init__(self, evidence: Evidence, axis: int) -> None:
        self._links = evidence.links.T if axis else evidence.links
        self._sparse = sparse.csr_array(self._links)
        self._side, self._other = evidence.sides[axis], evidence.sides[1 - axis]
        self._degrees, self._column_degrees = evidence.degrees[axis], evidence.degrees[1 - axis]
        self._strength, self._guess = evidence.strengths[axis], evidence.guesses[axis]
        self._observed = evidence.observed[axis]
        # Columns of equal degree expect the same links, so those are kept once for each degree.
        levels, self._level_of = np.unique(
            evidence.strengths[1 - axis] * evidence.observed[1 - axis], return_inverse=True
        )
        odds = np.outer(self._strength * self._observed, levels)
        self._expected = odds / (1 + odds)

    def features(self) -> Iterator[Floats]:
        yield from (trait[:, None] for trait in self._traits())
        for kernel in self._side.kernels:
            yield log_ratio(*self.sums(kernel), 0.1)
        # A link says more about a row that has few.
        found, expected = self.sums(self._side.blend / np.sqrt(self._degrees + 1))
        yield log_ratio(found, expected, 0.02)
        yield np.log(expected + 0.01)
        del found, expected
        # Copies are near duplicates, so together they count as one column.
        column_weights = (1 / np.bincount(self._other.groups)).astype(np.float32)
        column_weights = column_weights[self._other.groups]
        yield self._paths(column_weights)
        surprise = self._surprise()
        yield log_ratio(*self.sums(self._alike_by_related_columns(surprise)), 0.05)
        weighted = surprise * np.sqrt(column_weights)
        gram = weighted @ weighted.T
        del weighted
        yield log_ratio(*self.sums(self._neighbours(gram, 2)), 0.02)
        yield np.arcsinh(10 * (ridge_weights(gram, _RIDGE_PENALTY, self._side.groups) @ surprise))

    def sums(self, kernel: Floats) -> tuple[Floats, Floats]:
        """The neighbours' links, weighted by the kernel: as found, and as their degrees predict."""
        return kernel @ self._sparse, (kernel @ self._expected)[:, self._level_of]

    def _traits(self) -> list[Floats]:
        popularity = np.log1p(self._column_degrees)
        typical = popularity @ self._column_degrees / (self._column_degrees.sum() + 1)
        of_partners = (self._sparse @ popularity + typical) / (self._degrees + 1)
        cold = (~self._observed).astype(np.float32)
        return [np.log(self._strength), cold, np.log(self._guess), of_partners]

    def _paths(self, column_weights: Floats) -> Floats:
        """Paths of three links, discounted by the degrees along the way."""
        shared = self._sparse @ (self._links * (column_weights / (self._column_degrees + 1))).T
        shared /= np.sqrt(self._degrees + 1)
        paths: Floats = without_copies(shared, self._side.groups) @ self._sparse
        np.log(paths + 0.01, out=paths)
        return paths

    def _surprise(self) -> Floats:
        """Links minus their expectation, scaled so that popular entities do not dominate."""
        expected = self._expected[:, self._level_of]
        surprise = self._links - expected
        variance = expected * (1 - expected)
        surprise /= np.sqrt(variance.sum(axis=1, keepdims=True) + 1)
        surprise /= np.sqrt(variance.mean(axis=0) + 0.01)
        surprise /= np.linalg.norm(surprise) / len(surprise) ** 0.5 + 1e-3
        return surprise

    def _alike_by_related_columns(self, surprise: Floats) -> Floats:
        """Two miRNAs are alike if their surprises lie in related diseases, and vice versa."""
        related = self._other.blend
        spread = surprise @ related
        spread /= related.sum(axis=0) + 0.3
        spread += 0.3 * surprise
        spread /= np.linalg.norm(spread, axis=1, keepdims=True) + 0.05
        return self._neighbours(spread @ spread.T, 4)

    def _neighbours(self, gram: Floats, power: int) -> Floats:
        # The floor keeps the powers clear of subnormal numbers, which are slow.
        kernel = np.maximum(gram, 1e-4)
        kernel **= power
        return without_copies(kernel, self._side.groups)


def log_ratio(found: Floats, expected: Floats, prior: float) -> Floats:
    ratio = found + prior
    ratio /= expected + prior
    np.log(ratio, out=ratio)
    return ratio


def ridge_weights(gram: Floats, penalty: float, groups: Ints) -> Floats:
    """Row i regresses profile i on the profiles outside its group. Overwrites `gram`.

    This is EASE (Steck, 2019), with a zero block for each group in place of the zero diagonal.
    """
    gram[np.diag_indices_from(gram)] += penalty
    precision: Floats = linalg.inv(gram.T, overwrite_a=True, check_finite=False).T
    sizes = np.bincount(groups)
    for group in np.flatnonzero(sizes > 1):
        copies = np.flatnonzero(groups == group)
        precision[copies] = np.linalg.solve(precision[np.ix_(copies, copies)], precision[copies])
    precision /= -precision.diagonal()[:, None]
    return without_copies(precision, groups)
