"""Predicting later links from earlier ones."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from annotated_types import Interval

from mdabench.harness import Dataset, Fold, InputError, Protocol
from mdabench.harness.arrays import Ints


class Temporal(Protocol):
    """Trains on the links reported up to a cut-off and tests on all later ones, among the
    entities that had a link by then; rolling cut-offs give the folds.

    The cut-offs lie evenly between the shares `first` and `last` of the links, in order of date.
    """

    independent_folds = False

    first: Annotated[float, Interval(gt=0, lt=1)] = 0.5
    last: Annotated[float, Interval(gt=0, lt=1)] = 0.9

    def split(
        self, dataset: Dataset, folds: int, groups: Ints, rng: np.random.Generator
    ) -> Iterator[Fold]:
        dates = dataset.dates
        if dates is None:
            causes = [note for note in dataset.notes if "dates are not used" in note] or [
                "This data set has none. hmdd-v3.2-full has them; in your own, set date_column."
            ]
            raise InputError(f"temporal needs the date or PubMed id of each link. {causes[0]}")
        cutoffs = np.quantile(dates, np.linspace(self.first, self.last, folds), method="lower")
        if (distinct := len(np.unique(cutoffs))) < folds:
            raise InputError(f"The dates give only {distinct} distinct cut-offs. Use fewer folds.")
        rows, columns = dataset.ends
        units = groups[rows] * dataset.shape[1] + columns
        for cutoff in cutoffs:
            known = dates <= cutoff
            # A copy's link is no discovery once its sibling's is known, nor may it be trained on.
            echoes = ~known & np.isin(units, units[known])
            yield Fold(
                links=np.flatnonzero(~known & ~echoes),
                ignored_links=np.flatnonzero(echoes),
                absent_mirnas=np.setdiff1d(np.arange(dataset.shape[0]), rows[known]),
                absent_diseases=np.setdiff1d(np.arange(dataset.shape[1]), columns[known]),
            )
