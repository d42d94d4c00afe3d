"""The three sets of negatives that each fit is scored on."""

import numpy as np

from mdabench.harness.arrays import Bools, Ints

NEGATIVE_SETS = ("all", "balanced", "degree-matched")
_REWIRING_ROUNDS = 80


def balanced(count: int, is_unknown: Bools, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """As many unknown pairs as there are positives, uniformly, or all if there are fewer."""
    pool = np.flatnonzero(is_unknown)
    return np.divmod(rng.choice(pool, min(count, len(pool)), replace=False), is_unknown.shape[1])


def rewire(rows: Ints, columns: Ints, is_unknown: Bools, rng: np.random.Generator) -> Ints:
    """New columns for the links, by swaps that land only on distinct unknown pairs.

    Swaps keep every entity's count. A link that finds no partner keeps its column, so leaving
    it out of both classes keeps them matched exactly.
    """
    columns, free = columns.copy(), is_unknown.copy()
    for _ in range(_REWIRING_ROUNDS):
        waiting = rng.permutation(np.flatnonzero(~is_unknown[rows, columns]))
        if not len(waiting):
            break
        # Moving some settled links as well frees pairs that a waiting one needs.
        waiting = np.append(
            waiting, rng.integers(len(rows), size=min(4 * len(waiting), len(rows) // 4))
        )
        tries = min(8 * len(rows) // len(waiting), 256)
        partners = rng.integers(len(rows), size=(len(waiting), tries))
        fits = free[rows[waiting, None], columns[partners]]
        fits &= free[rows[partners], columns[waiting, None]]
        partner = partners[np.arange(len(waiting)), fits.argmax(axis=1)]
        swaps = np.column_stack([waiting, partner])[fits.any(axis=1)]
        targets = rows[swaps] * free.shape[1] + columns[swaps[:, ::-1]]
        swaps = swaps[_first_claims(swaps) & _first_claims(targets)]
        left = rows[swaps], columns[swaps]
        free[left] = is_unknown[left]
        columns[swaps] = columns[swaps[:, ::-1]]
        free[rows[swaps], columns[swaps]] = False
    return columns


def _first_claims(claims: Ints) -> Bools:
    """The rows whose values no earlier row holds."""
    first = np.zeros(claims.size, dtype=bool)
    first[np.unique(claims, return_index=True)[1]] = True
    return np.asarray(first.reshape(claims.shape).all(axis=1))
