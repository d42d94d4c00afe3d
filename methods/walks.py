"""Random walks with restart, as in RandomWalkRestartMH (Valdeolivas et al., 2019).

One walk serves RWRMDA (one miRNA layer), RWRHMDA (with a disease network) and MHMDA (several
layers). Its limit solves a linear system, which is solved once for all diseases.
"""

import math
from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np
from annotated_types import Interval
from scipy import linalg, sparse

from mdabench.harness import Method, Range, TrainingData
from mdabench.harness.arrays import Floats, Ints
from mdabench.harness.parameters import Share
from mdabench.harness.training import Similarities
from mdabench.methods.integration import divide
from mdabench.methods.layers import Graph, aligned, graph

Restart = Annotated[float, Interval(ge=1e-6, le=1)]

_TOLERANCE = 1e-10
_SPARSE_SLOWDOWN = 15
"""Roughly the cost of one multiplication in a sparse product, in dense ones."""
_TUNED = Range(0.05, 0.95)


class Walk(Method):
    """Each disease's walk has the same total mass, so `scale_by_degree` multiplies its column by
    its degree + 1, which keeps its ranking and makes diseases comparable."""

    fidelity = "Checked against the output of the library that Le's scripts call."

    restart: Restart = 0.5
    scale_by_degree: bool = True

    def scores(
        self, links: Floats, layers: list[Graph], diseases: Graph | None, **settings: float
    ) -> Floats:
        scores = walk(links, layers, diseases, self.restart, **settings)
        if self.scale_by_degree:
            scores *= links.sum(axis=0) + 1
        return scores


class Rwrmda(Walk):
    """RWRMDA: a random walk with restart over the miRNA network, from each disease's miRNAs."""

    citation = "Chen, Liu and Yan. Mol. BioSyst. 8:2792, 2012."
    search_space = {"restart": _TUNED}

    mirna_similarity: str = "auto"
    fill: Literal["unavailable", "zero"] = "unavailable"

    def predict(self, data: TrainingData) -> Floats:
        mirnas = graph(data.mirna_similarities, self.mirna_similarity, self.fill)
        return self.scores(data.associations, [mirnas], None)


class Rwrh(Rwrmda):
    """RWRHMDA: a random walk with restart over the miRNA network, the disease network and links."""

    citation = "Le, after the heterogeneous walk of Li and Patra, Bioinformatics 26:1219, 2010."
    search_space = {"restart": _TUNED, "jump": _TUNED, "eta": _TUNED}

    disease_similarity: str = "auto"
    jump: Share = 0.5
    eta: Share = 0.5

    def predict(self, data: TrainingData) -> Floats:
        mirnas = graph(data.mirna_similarities, self.mirna_similarity, self.fill)
        diseases = graph(data.disease_similarities, self.disease_similarity, self.fill)
        return self.scores(data.associations, [mirnas], diseases, jump=self.jump, eta=self.eta)

    def memory(self, mirnas: int, diseases: int) -> float:
        return super().memory(mirnas, diseases) + 8 * 3 * mirnas * diseases


class Mhmda(Walk):
    """MHMDA: a random walk with restart over several miRNA networks, the disease network and links.

    `layers` lists similarities as "targets+sequence". disease_network=false gives MHMDA-M.
    """

    citation = "Le. MHMDA, github.com/hauldhut/MHMDA."
    search_space = {"restart": _TUNED, "delta": _TUNED, "jump": _TUNED, "eta": _TUNED}

    layers: str = "auto"
    disease_network: bool = True
    disease_similarity: str = "auto"
    delta: Share = 0.5
    jump: Share = 0.5
    eta: Share = 0.5

    def predict(self, data: TrainingData) -> Floats:
        mirnas, diseases = data.mirna_similarities, data.disease_similarities
        names = _default_layers(mirnas) if self.layers == "auto" else self.layers.split("+")
        data.notes["layers"] = "+".join(names)
        choice = self.disease_similarity
        if choice == "auto":  # Le uses no GIP.
            choice = next(iter(diseases.independent), choice)
        return self.scores(
            data.associations,
            aligned(mirnas, names),
            graph(diseases, choice) if self.disease_network else None,
            delta=self.delta,
            jump=self.jump,
            eta=self.eta,
        )

    def memory(self, mirnas: int, diseases: int) -> float:
        layers = 3 if self.layers == "auto" else len(self.layers.split("+"))
        held = (layers**2 + 3 * layers) * mirnas**2 + 3 * layers * mirnas * diseases
        return 8 * (held + 4 * diseases**2)


def _default_layers(similarities: Similarities) -> list[str]:
    targets = [name for name in similarities if name.startswith("targets-")]
    return targets or similarities.independent or list(similarities)


def walk(
    links: Floats,
    layers: Sequence[Graph],
    diseases: Graph | None,
    restart: float,
    delta: float = 0.5,
    jump: float = 0.5,
    eta: float = 0.5,
) -> Floats:
    """For each disease, the geometric mean over layers of the miRNAs' steady probabilities.

    A walker enters the miRNA layers only at the miRNAs of a linked disease, whether it restarts or
    jumps. So every steady state is a mixture of the visits that follow those few entries.
    Dense graphs are overwritten, to spare memory.
    """
    (height, width), size, onward = links.shape, layers[0].shape[0], 1 - restart
    linked = np.flatnonzero(links.any(axis=0))
    copies = size * np.arange(len(layers))[:, None] + np.arange(height)
    edges = sparse.csr_array(links[:, linked])
    seeds = np.zeros((len(layers) * size, len(linked)))
    seeds[copies] = links[:, linked] / (len(layers) * edges.sum(axis=0))
    leaving = np.where(seeds.any(axis=1), 0.0 if diseases is None else jump, 0)
    visits = _visits(steps(supra_adjacency(layers, delta), leaving), onward, seeds)

    entries: Floats = np.zeros((len(linked), width))
    entries[np.arange(len(linked)), linked] = restart * (1 if diseases is None else 1 - eta)
    if diseases is not None:
        jumping = onward * jump * _disease_visits(diseases, linked, onward, jump)[:, :width]
        entries += restart * jumping * np.where(links.any(axis=0), eta, 1)
        per_link = divide(visits[copies].sum(axis=0), links.sum(axis=1, keepdims=True))
        returning = jumping[:, linked] @ (jump * (edges.T @ per_link))
        entries = _visits(returning, onward, entries)

    scores = np.ones(links.shape)
    for rows in copies:
        scores *= np.maximum(visits[rows] @ entries, 0) ** (1 / len(layers))
    return scores


def supra_adjacency(layers: Sequence[Graph], delta: float) -> Graph:
    """The layers on the diagonal, each scaled to a top weight of 1; delta joins a node's copies."""
    count, size = len(layers), layers[0].shape[0]
    if count == 1:
        return layers[0]
    within = [sparse.csr_array(layer) * ((1 - delta) / (layer.max() or 1)) for layer in layers]
    between = sparse.kron((1 - np.eye(count)) * delta / (count - 1), sparse.eye_array(size))
    return sparse.csr_array(sparse.block_diag(within) + between)


def steps(network: Graph, leaving: Floats) -> Graph:
    """From each node (a column), the chance of each step, given its chance of leaving by a link."""
    shares = divide(1 - leaving, abs(network).sum(axis=0))
    if sparse.issparse(network):
        return sparse.csr_array(network * shares)
    network *= shares
    return network


def _disease_visits(network: Graph, linked: Ints, onward: float, jump: float) -> Floats:
    """How often each linked disease (a row) is visited from each start, before the first jump."""
    targets = np.zeros((network.shape[0], len(linked)))
    targets[linked, np.arange(len(linked))] = 1
    return _visits(steps(network, jump * targets.sum(axis=1)).T, onward, targets).T


def _visits(transitions: Any, onward: float, starts: Floats) -> Floats:
    """(I - onward T)^-1 starts: by iteration or by factorisation, whichever costs less."""
    if sparse.issparse(transitions):
        size, columns = starts.shape
        rounds = math.ceil(math.log(_TOLERANCE, onward)) if onward else 0
        iterating = _SPARSE_SLOWDOWN * rounds * (transitions.nnz + size) * columns
        if iterating < size**2 * (size / 3 + columns):
            moves, total = sparse.csr_array(onward * transitions), starts
            for _ in range(rounds):
                total = moves @ total
                total += starts
            return total
        transitions = transitions.toarray()
    transitions *= -onward
    transitions[np.diag_indices_from(transitions)] += 1
    # LAPACK factorises the transpose of a row-major matrix in place.
    factors = linalg.lu_factor(transitions.T, overwrite_a=True, check_finite=False)
    solved: Floats = linalg.lu_solve(factors, starts, trans=1, check_finite=False)
    return solved
