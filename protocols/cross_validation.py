"""K-fold protocols that hold out links, or whole entities."""

from collections.abc import Iterator

import numpy as np

from mdabench.harness import Dataset, Fold, InputError, Protocol
from mdabench.harness.arrays import Ints
from mdabench.harness.folds import deal


class PairWise(Protocol):
    """Holds out a k-th of the links, and tests on every pair that is not a training link."""

    def split(
        self, dataset: Dataset, folds: int, groups: Ints, rng: np.random.Generator
    ) -> Iterator[Fold]:
        rows, columns = dataset.ends
        fold_of = deal(groups[rows] * dataset.shape[1] + columns, folds, rng)
        return (Fold(links=np.flatnonzero(fold_of == fold)) for fold in range(folds))


class DiseaseWise(Protocol):
    """Holds out all links of a k-th of the annotated diseases, and tests on their columns."""

    def split(
        self, dataset: Dataset, folds: int, groups: Ints, rng: np.random.Generator
    ) -> Iterator[Fold]:
        return (Fold(diseases=held) for held in _disease_parts(dataset, folds, rng))


class MirnaWise(Protocol):
    """Holds out all links of a k-th of the annotated miRNAs, and tests on their rows."""

    def split(
        self, dataset: Dataset, folds: int, groups: Ints, rng: np.random.Generator
    ) -> Iterator[Fold]:
        return (Fold(mirnas=held) for held in _parts(dataset.degrees[0], groups, folds, rng))


class BothCold(Protocol):
    """Holds out a k-th of the miRNAs and of the diseases, and tests where they cross."""

    def split(
        self, dataset: Dataset, folds: int, groups: Ints, rng: np.random.Generator
    ) -> Iterator[Fold]:
        parts = _parts(dataset.degrees[0], groups, folds, rng), _disease_parts(dataset, folds, rng)
        return (Fold(mirnas=rows, diseases=columns) for rows, columns in zip(*parts, strict=True))


def _disease_parts(dataset: Dataset, folds: int, rng: np.random.Generator) -> list[Ints]:
    return _parts(dataset.degrees[1], np.arange(dataset.shape[1]), folds, rng)


def _parts(degrees: Ints, groups: Ints, folds: int, rng: np.random.Generator) -> list[Ints]:
    annotated = np.flatnonzero(degrees)
    if (units := len(np.unique(groups[annotated]))) < folds:
        raise InputError(f"{units} entities with links are too few to hold out in {folds} folds.")
    fold_of = deal(groups[annotated], folds, rng)
    return [annotated[fold_of == fold] for fold in range(folds)]
