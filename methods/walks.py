"""Random walks with restart, as in RandomWalkRestartMH (Valdeolivas et al., 2019).

One walk serves RWRMDA (one miRNA layer), RWRHMDA (with a disease network) and MHMDA (several
layers). Its limit solves a linear system, so one factorisation ranks for every disease.
"""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from annotated_types import Interval

from mdabench.harness import Range, TrainingData
from mdabench.harness.arrays import Floats
from mdabench.harness.parameters import Share
from mdabench.methods.integration import IntegratingMethod, divide

Restart = Annotated[float, Interval(gt=0, le=1)]


class Rwrh(IntegratingMethod):
    """RWRHMDA: a random walk with restart over the miRNA network, the disease network and links.

    Each disease's walk has the same total mass, so `scale_by_degree` multiplies its column by its
    degree + 1, which keeps its ranking and makes diseases comparable.
    """

    citation = "Le, after the heterogeneous walk of Li and Patra, Bioinformatics 26:1219, 2010."
    fidelity = "Checked against the output of the library that its author's scripts call."
    search_space = {
        "restart": Range(0.05, 0.95),
        "jump": Range(0.05, 0.95),
        "eta": Range(0.05, 0.95),
    }

    restart: Restart = 0.5
    jump: Share = 0.5
    eta: Share = 0.5
    scale_by_degree: bool = True

    def predict(self, data: TrainingData) -> Floats:
        links = data.associations
        mirnas, diseases = self.similarities(data)
        scores = walk(links, supra_adjacency([mirnas]), diseases, self.restart, self.jump, self.eta)
        return scores * (links.sum(axis=0) + 1) if self.scale_by_degree else scores


def supra_adjacency(layers: Sequence[Floats], delta: float = 0.5) -> Floats:
    """The layers on the diagonal, each scaled to a top weight of 1; delta joins a node's copies."""
    count, size = len(layers), len(layers[0])
    between = delta / (count - 1) if count > 1 else 0
    supra: Floats = np.kron(np.full((count, count), float(between)), np.eye(size))
    for index, layer in enumerate(layers):
        span = slice(index * size, (index + 1) * size)
        block = supra[span, span]
        block[:] = layer
        np.fill_diagonal(block, 0)
        block *= (1 - delta if count > 1 else 1) / (block.max() or 1)
    return supra


def transitions(network: Floats, links: Floats, jump: float) -> tuple[Floats, Floats]:
    """From each node (a column): steps within its network, and jumps along its links."""
    degrees = links.sum(axis=1)
    network *= divide(np.where(degrees > 0, 1 - jump, 1), network.sum(axis=0))
    return network, jump * divide(links.T, degrees)


def walk(
    links: Floats,
    supra: Floats,
    diseases: Floats | None,
    restart: float,
    jump: float = 0.5,
    eta: float = 0.5,
) -> Floats:
    """For each disease, the geometric mean over layers of the miRNAs' steady probabilities.

    `supra` is overwritten, to spare memory.
    """
    layers = len(supra) // len(links)
    stacked = np.tile(links, (layers, 1))
    seeds = divide(stacked, stacked.sum(axis=0))
    onward = 1 - restart
    within, to_diseases = transitions(supra, stacked, 0 if diseases is None else jump)
    system = _identity_minus(onward, within)
    if diseases is not None:
        among, to_mirnas = transitions(supra_adjacency([diseases]), stacked.T, jump)
        # Eliminating the disease block leaves a system over the miRNAs alone.
        returning = np.linalg.solve(_identity_minus(onward, among).T, onward * to_mirnas.T).T
        system -= returning @ (onward * to_diseases)
        seeds = (1 - eta) * seeds + returning * np.where(links.any(axis=0), eta, 1)
    steady = np.maximum(restart * np.linalg.solve(system, seeds), 0)
    scores: Floats = steady.reshape(layers, *links.shape).prod(axis=0) ** (1 / layers)
    return scores


def _identity_minus(factor: float, matrix: Floats) -> Floats:
    matrix *= -factor
    matrix[np.diag_indices_from(matrix)] += 1
    return matrix
