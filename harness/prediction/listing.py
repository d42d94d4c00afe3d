"""Turns a fitted model's scores into checked and explained lists."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from mdabench.harness.arrays import Floats, Ints
from mdabench.harness.data import Dataset
from mdabench.harness.prediction.evidence import Checker
from mdabench.harness.prediction.ranking import Unknown
from mdabench.harness.prediction.results import Candidate, Ranking
from mdabench.harness.prediction.scoring import Model
from mdabench.harness.prediction.support import Support


@dataclass(frozen=True)
class Lister:
    dataset: Dataset
    model: Model
    unknown: Unknown
    checker: Checker
    support: Support
    top: int

    def ranking(self, side: Literal["disease", "mirna"], index: int) -> Ranking:
        axis = int(side == "disease")
        pool = self.unknown.of_disease(index) if axis else self.unknown.of_mirna(index)
        scores = pool.of(self.model.scores)
        order = pool.ranked(scores)
        listed, left_off = order[: self.top], order[self.top :]
        hits, popularity = pool.of(self.checker.confirmed), self.unknown.popularity(pool)
        unlinked = self.unknown.unlinked(pool)
        parts = [_with_percentiles(pool.of(part), listed) for part in self.model.parts.values()]
        candidates = [
            self._candidate(
                int(pool.rows[at]),
                int(pool.columns[at]),
                bool(unlinked[at]),
                [part[place] for part in parts],
            )
            for place, at in enumerate(listed)
        ]
        return Ranking(
            subject=(self.dataset.mirnas, self.dataset.diseases)[axis].names[index],
            side=side,
            known_links=int(self.dataset.degrees[axis][index]),
            candidates=candidates,
            confirmed=pool.tally(listed, hits, popularity),
            confirmed_unlinked=pool.tally(listed, hits * unlinked, popularity),
            confirmable=int(hits[order].sum()),
            matched=self.checker.matched.get(index, []) if axis else [],
            tied=int(np.isin(scores[listed], scores[left_off[:1]]).sum()),
        )

    def _candidate(
        self, row: int, column: int, unlinked: bool, parts: list[tuple[float, float]]
    ) -> Candidate:
        reports, checked = self.checker.reports(row, column), self.checker.checked[column]
        return Candidate(
            mirna=self.dataset.mirnas.names[row],
            disease=self.dataset.diseases.names[column],
            score=float(self.model.scores[row, column]),
            status="confirmed" if reports else "unconfirmed" if checked else "unchecked",
            reports=reports,
            unlinked=unlinked,
            similar_mirnas=self.support.similar_mirnas(row, column),
            similar_diseases=self.support.similar_diseases(row, column),
            genes=self.support.shared_genes(row, column),
            parts=parts,
        )


def _with_percentiles(values: Floats, listed: Ints) -> list[tuple[float, float]]:
    """Each listed value, with the percentage of all values that lie below it."""
    below = np.sort(values).searchsorted(values[listed]) * 100 / max(len(values), 1)
    return list(zip(values[listed].tolist(), below.tolist(), strict=True))
