"""The degree model: what the links would look like if popularity were all there is."""

import numpy as np
from scipy import linalg

from mdabench.harness.arrays import Bools, Floats
from mdabench.methods.stack.kernels import Knowledge

_SWEEPS = 30
_BANDWIDTH = 4
_PENALTY = 2
_FULLEST = 0.95


def guessed_degrees(side: Knowledge, degrees: Floats, observed: Bools) -> Floats:
    """Kernel ridge regression of log degree on each entity's traits and its neighbours' degrees."""
    if not observed.any():
        return np.ones_like(degrees)
    degrees = np.maximum(degrees, 1) * observed
    target = np.zeros_like(degrees)
    target[observed] = np.log(degrees[observed]) - np.log(degrees[observed]).mean()
    columns = list(side.traits)
    for kernel in side.kernels:
        columns += [kernel @ target / (kernel @ observed + 0.1), np.log1p(kernel @ degrees)]
    traits = np.stack(columns, axis=1, dtype=np.float32)
    traits -= traits.mean(axis=0)
    traits /= (traits.std(axis=0) + 1e-3) * (_BANDWIDTH * len(columns)) ** 0.5
    lengths = (traits**2).sum(axis=1)
    gaussian = 2 * traits @ traits[observed].T
    gaussian -= lengths[:, None]
    gaussian -= lengths[observed]
    np.exp(gaussian, out=gaussian)
    system = gaussian[observed]
    system[np.diag_indices_from(system)] += _PENALTY
    factor = linalg.cho_factor(system.T, overwrite_a=True)
    guess: Floats = np.exp(gaussian @ linalg.cho_solve(factor, target[observed]))
    guess *= degrees.sum() / guess[observed].sum()
    return guess


def strengths(degrees: list[Floats], observed: tuple[Bools, Bools]) -> tuple[Floats, Floats]:
    """x and y such that links with odds x[i] y[j] give each entity its degree (the Rasch model).

    Only links to observed entities count. An entity without a link is taken to have one.
    """
    # Entities of equal degree have equal strength, so the sweeps run over distinct degrees.
    levels, level_of, counts = [], [], []
    for degree, seen, partners in zip(degrees, observed, observed[::-1], strict=True):
        # An entity linked to everything would have infinite strength.
        bounded = np.minimum(np.maximum(degree, 1), _FULLEST * max(partners.sum(), 1), dtype=float)
        distinct, index = np.unique(bounded, return_inverse=True)
        levels.append(distinct)
        level_of.append(index)
        counts.append(np.bincount(index, seen) + 1e-9)
    x, y = levels
    for _ in range(_SWEEPS):
        x = levels[0] / ((y / (1 + np.outer(x, y))) @ counts[1])
        y = levels[1] / ((x / (1 + np.outer(y, x))) @ counts[0])
        # Only the products are determined. Equal geometric means make fits comparable.
        gap = np.average(np.log(y), weights=counts[1]) - np.average(np.log(x), weights=counts[0])
        x, y = np.clip(x * np.exp(gap / 2), 1e-6, 1e6), np.clip(y / np.exp(gap / 2), 1e-6, 1e6)
    return x[level_of[0]].astype(np.float32), y[level_of[1]].astype(np.float32)
