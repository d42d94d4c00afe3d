"""What a protocol holds out, and the training data and test region that follow from it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from mdabench.harness.arrays import Arrays, Bools, Ints
from mdabench.harness.data import Dataset
from mdabench.harness.parameters import Configurable
from mdabench.harness.training import TrainingData


def _nothing() -> Ints:
    return np.empty(0, dtype=np.int64)


@dataclass(frozen=True, eq=False)
class Fold:
    """Held-out links and entities, as indices into a data set's links, rows and columns.

    The test region is the held-out rows by the held-out columns; a side with none counts whole.
    """

    links: Ints = field(default_factory=_nothing)
    mirnas: Ints = field(default_factory=_nothing)
    diseases: Ints = field(default_factory=_nothing)
    ignored_links: Ints = field(default_factory=_nothing)
    """Neither trained on nor tested."""
    absent_mirnas: Ints = field(default_factory=_nothing)
    """Cut from the matrix, so that a method does not know that they exist."""
    absent_diseases: Ints = field(default_factory=_nothing)


class Protocol(Configurable):
    """A way to cut a data set into folds."""

    independent_folds: ClassVar[bool] = True
    """False if the folds' test sets overlap, which rules out tests over folds, and repeats."""

    def split(
        self, dataset: Dataset, folds: int, groups: Ints, rng: np.random.Generator
    ) -> Iterable[Fold]:
        """Yield the folds, or raise InputError if this data set cannot serve.

        miRNAs with the same number in `groups` must be held out together.
        """
        raise NotImplementedError(f"{type(self).__name__} needs a split method.")


class Split:
    """A fold applied to its data set, in the coordinates of the matrix that a method sees."""

    def __init__(self, dataset: Dataset, fold: Fold) -> None:
        height, width = dataset.shape
        present = ~_mask(fold.absent_mirnas, height), ~_mask(fold.absent_diseases, width)
        rows, columns = dataset.ends
        inside = present[0][rows] & present[1][columns]
        hidden = _mask(fold.links, len(rows))[inside]
        ignored = _mask(fold.ignored_links, len(rows))[inside]
        held = _mask(fold.mirnas, height)[present[0]], _mask(fold.diseases, width)[present[1]]

        self.dataset = dataset.subset(*present)
        self.present = present
        self.observed = ~held[0], ~held[1]
        self.region = held[0] | ~held[0].any(), held[1] | ~held[1].any()
        rows, columns = self.dataset.ends
        hidden |= held[0][rows] | held[1][columns]
        self.training = self.dataset.with_links(~hidden & ~ignored)
        self.test = self.dataset.with_links(
            hidden & ~ignored & self.region[0][rows] & self.region[1][columns]
        )

    def training_data(
        self, rng: np.random.Generator, prepared: Arrays | None = None
    ) -> TrainingData:
        return TrainingData(
            self.training.matrix(),
            self.dataset.mirnas,
            self.dataset.diseases,
            rng,
            observed=self.observed,
            prepared=prepared,
            exposed=self.dataset.matrix() if self.dataset.exposes_links else None,
        )


def deal(units: Ints, folds: int, rng: np.random.Generator) -> Ints:
    """Give each item a fold, keeping items of one unit together and the folds near equal."""
    _, unit_of, sizes = np.unique(units, return_inverse=True, return_counts=True)
    order = rng.permutation(len(sizes))
    order = order[np.argsort(-sizes[order], kind="stable")]
    fold_of = np.empty(len(sizes), dtype=np.int64)
    fold_of[order] = np.arange(len(sizes)) % folds
    return fold_of[unit_of]


def _mask(indices: Ints, size: int) -> Bools:
    mask = np.zeros(size, dtype=bool)
    mask[indices] = True
    return mask
