"""The degree model: what the links would look like if popularity were all there is."""

import numpy as np

from mdabench.harness.arrays import Bools, Floats

_SWEEPS = 30


def strengths(links: Floats, observed: tuple[Bools, Bools]) -> tuple[Floats, Floats]:
    """x and y such that links with odds x[i] y[j] give each entity its degree (the Rasch model).

    An entity without a link counts as having one, and an unobserved one as having the mean number.
    """
    # Entities of equal degree have equal strength, so the sweeps run over distinct degrees.
    levels, level_of, counts = [], [], []
    for axis, seen in zip((1, 0), observed, strict=True):
        degrees = links.sum(axis=axis, dtype=float)
        degrees[~seen] = degrees.sum() / max(seen.sum(), 1)
        distinct, index = np.unique(np.maximum(degrees, 1), return_inverse=True)
        levels.append(distinct)
        level_of.append(index)
        counts.append(np.bincount(index, seen) + 1e-3)
    x, y = (level / np.sqrt(links.sum() + 1) for level in levels)
    for _ in range(_SWEEPS):
        x = levels[0] / ((y / (1 + np.outer(x, y))) @ counts[1])
        y = levels[1] / ((x / (1 + np.outer(y, x))) @ counts[0])
    balance = np.sqrt(np.median(y[level_of[1]]) / np.median(x[level_of[0]]))
    x, y = np.clip(x * balance, 1e-6, 1e6), np.clip(y / balance, 1e-6, 1e6)
    return x[level_of[0]].astype(np.float32), y[level_of[1]].astype(np.float32)
