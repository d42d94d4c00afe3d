"""Training examples for the stacker: links hidden in the way that the unknown ones are."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mdabench.harness.arrays import Bools, Floats
from mdabench.harness.folds import deal
from mdabench.methods.stack.features import Evidence

PARTS = 10
_NEGATIVES_A_LINK = 10


class Examples(NamedTuple):
    features: Floats
    offsets: Floats
    labels: Bools


def rehearsals(full: Evidence, rng: np.random.Generator) -> Iterator[Evidence]:
    """Hide each tenth of the links in turn, copies together.

    A side that has unobserved entities loses a tenth of its entities as well.
    """
    rows, columns = np.nonzero(full.links)
    part_of_link = deal(full.sides[0].groups[rows] * full.links.shape[1] + columns, PARTS, rng)
    parts = [deal(side.groups, PARTS, rng) for side in full.sides]
    for part in range(PARTS):
        mirnas, diseases = (
            seen & (seen.all() | (part_of != part))
            for seen, part_of in zip(full.observed, parts, strict=True)
        )
        shown = (part_of_link != part) & mirnas[rows] & diseases[columns]
        links = np.zeros_like(full.links)
        links[rows[shown], columns[shown]] = 1
        yield Evidence(links, (mirnas, diseases), full.sides)


def prior_odds(evidence: Evidence) -> Floats:
    """The degree model's odds that a pair without a visible link has a hidden one."""
    odds = np.outer(*evidence.strengths)
    np.divide(odds, PARTS - 1, out=odds, where=np.outer(*evidence.observed))
    return odds


def eligible(full: Evidence, shown: Evidence) -> Bools:
    """The pairs to learn from: all but those whose label the way of hiding gives away.

    An entity stripped of all its links must own a hidden one, and a pair whose copy's link is
    visible cannot be a hidden link. Neither says anything about biology.
    """
    rows, columns = (
        seen & (shown.links.any(axis=axis) | ~still_seen)
        for axis, seen, still_seen in zip((1, 0), full.observed, shown.observed, strict=True)
    )
    return np.outer(rows, columns) & ~shown.echoes()


def examples(full: Evidence, shown: Evidence, rng: np.random.Generator) -> Examples:
    """Every hidden link, and a sample of unknown pairs that favours the likely ones.

    The offsets undo that sampling, so the stacker learns the odds among all pairs.
    """
    candidates, odds = eligible(full, shown), prior_odds(shown)
    hidden = candidates & (full.links > 0)
    chance = odds**0.7
    chance *= _NEGATIVES_A_LINK * max(hidden.sum(), 1) / (chance.sum(where=candidates) or 1)
    drawn = rng.random(chance.shape, np.float32) < chance
    pairs = np.nonzero(hidden | (candidates & drawn))
    offsets = np.log(odds[pairs] / np.minimum(chance[pairs], 1))
    # Half of a hidden entity's true popularity goes into the offset. Entities are few, and the
    # stacker would otherwise spend itself on memorising which ones are popular.
    for axis, ends in enumerate(pairs):
        misjudged = np.log(full.strengths[axis] / shown.strengths[axis]) * ~shown.observed[axis]
        offsets += misjudged[ends] / 2
    columns = [np.broadcast_to(feature, hidden.shape)[pairs] for feature in shown.features()]
    return Examples(np.stack(columns, axis=1, dtype=np.float32), offsets, hidden[pairs])
