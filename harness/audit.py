"""Tests whether a fixed similarity was computed from the links that it will help to predict."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from mdabench.harness import recipes
from mdabench.harness.arrays import Floats, Ints, generator
from mdabench.harness.data import Dataset, Side
from mdabench.harness.errors import InputError
from mdabench.harness.similarity import Recipe, Similarity

SUSPECT, LEAKING = 0.5, 0.7
FEWEST_ENTITIES = 10
MOST_ENTITIES = 1_000
"""A larger side is judged on a fixed sample of this many."""
_ROUNDING = 5.1e-4
"""What a matrix saved with three decimals may differ by."""
_FEWEST_COPIED_CELLS = 20

Verdict = Literal["untested", "passes", "suspect", "leaks", "exact"]


class LeakError(InputError):
    """Refuses a data set for a leak, and carries it, so that the evidence can still be shown."""

    dataset: Dataset


@dataclass(frozen=True)
class Audit:
    """The evidence on one similarity, from the entities that have a link and some similarity."""

    entities: int
    correlations: dict[str, float] = field(default_factory=dict)
    """Spearman's, with each similarity computed from all the links."""
    copied_rows: int = 0
    """Entities whose row mostly equals a computed one: a fill-in, too small to correlate."""
    recipe: Recipe | None = None
    """The recipe that gives the same values, if there is one."""

    @property
    def closest(self) -> str | None:
        return max(self.correlations, key=self.correlations.__getitem__, default=None)

    @property
    def statistic(self) -> float | None:
        return max(self.correlations.values(), default=None)

    @property
    def verdict(self) -> Verdict:
        if self.recipe:
            return "exact"
        if self.statistic is None:
            return "untested"
        if self.statistic >= LEAKING or self.copied_rows:
            return "leaks"
        return "suspect" if self.statistic >= SUSPECT else "passes"

    @property
    def evidence(self) -> str:
        if self.recipe:
            return f"equals {_title(self.recipe.formula, self.recipe.basis)} of the links"
        if self.statistic is None:
            return f"too few distinct values among {self.entities} linked entities"
        copied = f"; {self.copied_rows} rows hold values computed from the links"
        return (
            f"Spearman {self.statistic:.2f} with {self.closest} of the links, "
            f"over {self.entities:,} entities{copied * (self.copied_rows > 0)}"
        )


def audit(data: Dataset, axis: int, name: str) -> Audit:
    """Compare a similarity of the miRNAs (axis 0) or the diseases with every recipe."""
    side, other = (data.mirnas, data.diseases)[:: 1 - 2 * axis]
    source = side.similarities[name]
    assert isinstance(source, Similarity)
    chosen = _entities(source, side, data.degrees[axis])
    if len(chosen) < 3:
        return Audit(len(chosen))
    given = source.block([side.names[index] for index in chosen])
    upper = np.triu(np.ones(given.shape, dtype=bool), k=1)
    if np.ptp(given[upper]) == 0:
        return Audit(len(chosen))
    ranks = _standard_ranks(given[upper])
    correlations, copied, exact = {}, np.zeros(len(chosen), dtype=bool), None
    for title, recipe, computed in _from_links(data, axis, chosen, other):
        if np.ptp(computed[upper]) == 0:
            continue
        equal = np.abs(given - computed) <= _ROUNDING
        exact = exact or (recipe if equal.all() else None)
        # Values near 0 and 1 are common to all similarities, so their agreement shows nothing.
        telling = (computed > 0.01) & (computed < 0.99)
        copies = (equal & telling).sum(axis=1)
        copied |= (copies >= _FEWEST_COPIED_CELLS) & (2 * copies > telling.sum(axis=1))
        if len(chosen) >= FEWEST_ENTITIES:
            correlations[title] = float(ranks @ _standard_ranks(computed[upper]))
    return Audit(len(chosen), correlations, int(copied.sum()), exact)


def _entities(source: Similarity, side: Side, degrees: Ints) -> Ints:
    if source.edges is None:
        similar = np.count_nonzero(source.values, axis=1) > (source.values.diagonal() != 0)
    else:
        similar = np.bincount(source.edges.ravel(), minlength=len(source.nodes)) > 0
    nodes = source.locate(side.names)
    eligible = np.flatnonzero((degrees > 0) & np.append(similar, False)[nodes])
    return np.sort(generator("audit").permutation(eligible)[:MOST_ENTITIES])


def _from_links(
    data: Dataset, axis: int, chosen: Ints, other: Side
) -> Iterator[tuple[str, Recipe | None, Floats]]:
    """Each similarity that the links give for the chosen entities, with its recipe, if any."""
    own, partners = data.ends[axis], data.ends[1 - axis]
    inside = np.isin(own, chosen)
    used, columns = np.unique(partners[inside], return_inverse=True)
    links = np.zeros((len(chosen), len(used)))
    links[np.searchsorted(chosen, own[inside]), columns] = 1
    degrees = data.degrees[axis]
    kernel = recipes.gip(links)
    # The bandwidth is the mean degree, which authors take with or without unlinked entities.
    for mean in dict.fromkeys([degrees.mean(), degrees[degrees > 0].mean()]):
        yield "GIP", Recipe("gip"), kernel ** (degrees[chosen].mean() / mean)
    yield "cosine", Recipe("cosine"), recipes.cosine(links)
    yield "Jaccard", Recipe("jaccard"), recipes.jaccard(links)
    names = [other.names[index] for index in used]
    bases = {key: one for key, one in other.similarities.items() if isinstance(one, Similarity)}
    for key, basis in bases.items():
        yield _title("misim", key), Recipe("misim", key), recipes.misim(links, basis.block(names))


def _title(formula: str, basis: str) -> str:
    titles = {"gip": "GIP", "jaccard": "Jaccard", "misim": f"MISIM over '{basis}'"}
    return titles.get(formula, formula)


def _standard_ranks(values: Floats) -> Floats:
    """Mean ranks, centred and of unit length, so that a dot product is Spearman's correlation."""
    # Rounding keeps values that are equal but for the last bit tied.
    _, place, counts = np.unique(values.astype(np.float32), return_inverse=True, return_counts=True)
    ranks = (counts.cumsum() - (counts + len(values)) / 2)[place]
    standard: Floats = ranks / (np.linalg.norm(ranks) or 1)
    return standard
