"""Which candidates make a list, and what popularity and chance would have confirmed."""

from typing import NamedTuple

import numpy as np

from mdabench.harness.arrays import Bools, Floats, Ints
from mdabench.harness.data import Dataset


class Tally(NamedTuple):
    """How many of a list's candidates are confirmed, beside two yardsticks' expected numbers."""

    method: int
    degree: float
    chance: float


class Pool:
    """The unknown pairs of one disease or one miRNA. Copies of a miRNA compete as one."""

    def __init__(self, rows: Ints, columns: Ints, units: Ints) -> None:
        self.rows, self.columns, self._units = rows, columns, units

    def of(self, matrix: Floats | Bools) -> Floats:
        return matrix[self.rows, self.columns].astype(float)

    def ranked(self, scores: Floats) -> Ints:
        """Best first, with each unit's best member alone. Equal scores keep the names' order."""
        order = np.argsort(-scores, kind="stable")
        _, firsts = np.unique(self._units[order], return_index=True)
        return order[np.sort(firsts)]

    def tally(self, listed: Ints, hits: Floats, popularity: Floats) -> Tally:
        if not hits.any():
            return Tally(0, 0.0, 0.0)
        order = self.ranked(popularity)
        cut = popularity[order[len(listed) - 1]]
        above, tied = order[popularity[order] > cut], order[popularity[order] == cut]
        # Degrees tie often, so the places at the cut count at their expected value.
        by_degree = hits[above].sum() + (len(listed) - len(above)) * hits[tied].mean()
        by_chance = len(listed) * hits[order].mean()
        return Tally(int(hits[listed].sum()), float(by_degree), float(by_chance))


class Unknown:
    """The pairs that may be listed: those that no training link, or a copy's, has settled."""

    def __init__(self, dataset: Dataset, groups: Ints) -> None:
        """miRNAs with the same number in `groups` are one."""
        self._groups, self._degrees = groups, dataset.degrees
        rows, columns = dataset.ends
        self._known = np.zeros(dataset.shape, dtype=bool)
        self._known[groups[rows], columns] = True
        self._linked = np.isin(groups, groups[rows]), self._degrees[1] > 0

    def of_disease(self, column: int) -> Pool:
        rows = np.flatnonzero(~self._known[self._groups, column])
        return Pool(rows, np.full(len(rows), column), self._groups[rows])

    def of_mirna(self, row: int) -> Pool:
        columns = np.flatnonzero(~self._known[self._groups[row]])
        return Pool(np.full(len(columns), row), columns, columns)

    def popularity(self, pool: Pool) -> Floats:
        """The scores of the method `degree`."""
        return (self._degrees[0][pool.rows] + 1.0) * (self._degrees[1][pool.columns] + 1)

    def unlinked(self, pool: Pool) -> Bools:
        """Where neither end has any known link."""
        return ~self._linked[0][pool.rows] & ~self._linked[1][pool.columns]
