"""ClusterONE 1.0 with its default settings: Nepusz, Yu and Paccanaro, Nat. Methods 9:471, 2012."""

import math

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from mdabench.harness.arrays import Bools, Floats, Ints

_NODE_PENALTY = 2
_SMALLEST = 3
_MERGING_OVERLAP = 0.8


def clusters(weights: Floats) -> list[Ints]:
    """The overlapping cohesive groups of a weighted graph, as arrays of nodes."""
    if not weights.any():
        return []
    floor, strengths = _density_floor(weights), weights.sum(axis=1)
    used = np.zeros(len(weights), dtype=bool)
    accepted: dict[bytes, Bools] = {}
    for seed in _visiting_order(weights):
        if used[seed]:
            continue
        members = _grow(weights, strengths, seed, floor)
        size = members.sum()
        if size >= _SMALLEST and weights[members][:, members].sum() / (size * (size - 1)) >= floor:
            accepted[members.tobytes()] = members
            used |= members
    return _merged(np.array(list(accepted.values()))) if accepted else []


def p_value(weights: Floats, members: Ints) -> float:
    """One-sided Mann-Whitney test that the members' weights go inside rather than outside."""
    size = len(members)
    inside = weights[members][:, members].sum(axis=1)
    outside = weights[members].sum(axis=1) - inside
    _, level, ties = np.unique([*inside, *outside], return_inverse=True, return_counts=True)
    ranks = (ties.cumsum() - (ties - 1) / 2)[level]
    statistic = size**2 + size * (size + 1) / 2 - ranks[:size].sum()
    untied = 1 - (ties**3 - ties).sum() / ((2 * size) ** 3 - 2 * size)
    deviation = math.sqrt(size**2 * (2 * size + 1) * untied / 12)
    return math.erfc((size**2 / 2 - statistic - 0.5) / deviation / 2**0.5) / 2 if deviation else 1.0


def _density_floor(weights: Floats) -> float:
    if np.ptp(weights[weights > 0]) > 0:
        return 0.3
    edges = (weights > 0).astype(float)
    paths = edges @ edges
    triples = paths.sum() - paths.trace()
    return 0.6 if (paths * edges).sum() < 0.1 * triples else 0.5


def _visiting_order(weights: Floats) -> Ints:
    """By falling number of edges, then by first appearance in the list of edges."""
    nodes, appearance = np.unique(np.argwhere(np.tril(weights, -1)), return_index=True)
    order: Ints = nodes[np.lexsort((appearance, -np.count_nonzero(weights, axis=1)[nodes]))]
    return order


def _grow(weights: Floats, strengths: Floats, seed: int, floor: float) -> Bools:
    """Add or remove the nodes that raise cohesiveness most, until none does."""
    members = np.zeros(len(weights), dtype=bool)
    members[seed] = True
    to_members = weights[seed].copy()
    while True:
        size, inside = np.count_nonzero(members), to_members[members].sum() / 2
        total = strengths[members].sum() - inside + _NODE_PENALTY * size
        quality = inside / total
        near = np.flatnonzero(members | (to_members > 0))
        leaving = members[near]
        sign = np.where(leaving, -1, 1)
        moved_inside = inside + sign * to_members[near]
        moved_total = total + sign * (strengths[near] - to_members[near] + _NODE_PENALTY)
        moved = moved_inside / np.maximum(moved_total, 1)
        if size >= 4:
            moved[~leaving & (moved_inside / (size * (size + 1) / 2) < floor)] = 0
        moved[leaving & (moved < quality + 1e-12)] = 0
        while (best := moved.max()) > quality:
            removals = np.flatnonzero(leaving & (moved == best))
            cuts = [one for one in removals if _disconnects(weights, members, near[one])]
            if not cuts:
                break
            moved[cuts] = 0
        else:
            return members
        chosen = near[removals] if len(removals) else near[moved == best]
        members[chosen] = not len(removals)
        to_members += weights[chosen].sum(axis=0) * (-1 if len(removals) else 1)
        if not members.any():
            return members


def _disconnects(weights: Floats, members: Bools, node: int) -> bool:
    rest = np.setdiff1d(np.flatnonzero(members), [node])
    return bool(connected_components(sparse.csr_array(weights[rest][:, rest]))[0] > 1)


def _merged(sets: Bools) -> list[Ints]:
    counts = sets.astype(float)
    sizes = counts.sum(axis=1)
    overlapping = (counts @ counts.T) ** 2 / np.outer(sizes, sizes) >= _MERGING_OVERLAP
    groups, group_of = connected_components(sparse.csr_array(overlapping))
    return [np.flatnonzero(sets[group_of == group].any(axis=0)) for group in range(groups)]
