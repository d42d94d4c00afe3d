"""Tests whether scores follow the true links even when the inputs belong to other entities.

An honest method knows only its inputs. Hand each name another entity's links and similarities, and
its scores say nothing about that name's true links; those of a method that looks them up still do.
"""

from dataclasses import dataclass, replace

import numpy as np

from mdabench.harness.arrays import Floats, Ints
from mdabench.harness.data import Dataset, Side
from mdabench.harness.folds import Fold, Split
from mdabench.harness.metrics import rank
from mdabench.harness.negatives import rewire
from mdabench.harness.similarity import Similarity

_STANDARD_ERRORS = 6
_LEAST_AUC_GAIN = 0.1
"""Above the chance agreement of real links with a method's honest knowledge of the names."""
_FEWEST_FOR_PART = 100
"""Among n swapped entities, agreement cannot pass the root of n standard errors."""


@dataclass(frozen=True)
class Decoy:
    split: Split
    """The inputs under the wrong names."""
    side: int | None
    """0 or 1 if only some miRNAs, or some diseases, swapped inputs; None if all entities did."""
    swapped: Ints | None = None

    def evidence(self, scores: Floats, truth: Dataset, rng: np.random.Generator) -> str | None:
        """In words, how the scores betray the true links; None if they do not."""
        if self.side is None:
            auc, links = _degree_matched_auc(scores, truth, rng)
            if auc - 0.5 < max(_LEAST_AUC_GAIN, _STANDARD_ERRORS / np.sqrt(6 * links)):
                return None
            return (
                "given every entity's inputs under another's name, it still finds the true links "
                f"(degree-matched AUC {auc:.2f}; chance is 0.5)"
            )
        profiles = (
            np.moveaxis(one, self.side, 0)[self.swapped] for one in (scores, truth.matrix())
        )
        if (deviation := _agreement(*profiles)) < _STANDARD_ERRORS:
            return None
        return (
            f"given some {truth.labels[self.side]}s' inputs under each other's names, its scores "
            f"still follow their true links ({deviation:.0f} standard errors above chance)"
        )


def decoys(training: Dataset, rng: np.random.Generator) -> list[Decoy]:
    """Swapping only part of one side also reveals a similarity computed from the true links.

    On real data that would accuse a method that has an honest similarity of its own, so there all
    entities swap. Generated names mean nothing, and no honest method knows anything about them.
    """
    if not training.generated or min(training.shape) < _FEWEST_FOR_PART:
        return [Decoy(_renamed(training, *map(rng.permutation, training.shape)), None)]
    found = []
    for side, entities in enumerate((training.mirnas, training.diseases)):
        single = np.flatnonzero(np.bincount(entities.groups)[entities.groups] == 1)
        swapped = rng.choice(single, len(single) // 2, replace=False)
        donors: list[Ints] = [np.arange(size) for size in training.shape]
        donors[side][swapped] = rng.permutation(swapped)
        found.append(Decoy(_renamed(training, *donors), side, swapped))
    return found


def _renamed(training: Dataset, rows: Ints, columns: Ints) -> Split:
    """Each entity keeps its name and place, and takes all else from the donor at that place."""
    links = np.flatnonzero(training.matrix()[np.ix_(rows, columns)])
    mirnas, diseases = _donated(training.mirnas, rows), _donated(training.diseases, columns)
    return Split(
        replace(training, mirnas=mirnas, diseases=diseases, links=links, dates=None), Fold()
    )


def _donated(side: Side, donors: Ints) -> Side:
    def renamed(similarity: Similarity) -> Similarity:
        taken = dict(zip(similarity.locate(side.names)[donors], side.names, strict=True))
        nodes = tuple(taken.get(place, node) for place, node in enumerate(similarity.nodes))
        return replace(similarity, nodes=nodes)

    similarities = {
        name: renamed(source) if isinstance(source, Similarity) else source
        for name, source in side.similarities.items()
    }
    descriptions = {
        name: side.descriptions[side.names[donor]]
        for name, donor in zip(side.names, donors, strict=True)
        if side.names[donor] in side.descriptions
    }
    return Side(side.names, similarities, descriptions).restricted(side.names)


def _degree_matched_auc(
    scores: Floats, truth: Dataset, rng: np.random.Generator
) -> tuple[float, int]:
    rows, columns = truth.ends
    is_unknown = truth.matrix() == 0
    rewired = rewire(rows, columns, is_unknown, rng)
    moved = is_unknown[rows, rewired]
    if not moved.any():
        return 0.5, 1
    auc = rank(scores[rows, columns][moved], scores[rows, rewired][moved]).auc
    return auc, int(moved.sum())


def _agreement(scores: Floats, links: Floats) -> float:
    """How far each row's scores match its own links better than another row's, in standard errors.

    The mean and variance over all pairings of rows are exact (Hoeffding, 1951), and for an honest
    method the observed pairing is a uniform draw from them.
    """
    from scipy.stats import rankdata

    if len(scores) < 3:
        return 0.0
    matches = _unit_rows(rankdata(scores, axis=0)) @ _unit_rows(links).T
    matches -= matches.mean(axis=0)
    matches -= matches.mean(axis=1, keepdims=True)
    spread = np.sqrt((matches**2).sum() / (len(matches) - 1))
    return float(np.trace(matches) / spread) if spread > 1e-9 else 0.0


def _unit_rows(matrix: Floats) -> Floats:
    """Equal weights keep a few popular entities from deciding the sum."""
    centred = matrix - matrix.mean(axis=0)
    unit: Floats = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-9)
    return unit
