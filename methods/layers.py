"""Similarities as graphs to walk on. A sparse network is taken whole."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from mdabench.harness.arrays import Floats
from mdabench.harness.names import name_key
from mdabench.harness.training import Similarities
from mdabench.methods.integration import integrate

Graph: TypeAlias = Any
"""Symmetric weights with an empty diagonal, dense or sparse. The matrix's entities come first."""


def graph(similarities: Similarities, choice: str, fill: str = "unavailable") -> Graph:
    """One named network with all its nodes, or else the integrated similarity."""
    if choice in similarities:
        return aligned(similarities, [choice])[0]
    return _without_loops(integrate(similarities, choice, fill))


def aligned(similarities: Similarities, names: Sequence[str]) -> list[Graph]:
    """The named similarities over the union of their nodes."""
    networks = {name: network for name in names if (network := similarities.network(name))}
    beyond: dict[str, int] = {}
    places = {}
    for name, network in networks.items():
        entities = len(network.entity_nodes)
        place = places[name] = np.full(network.weights.shape[0], -1)
        present = np.flatnonzero(network.entity_nodes >= 0)
        place[network.entity_nodes[present]] = present
        for node in np.flatnonzero(place < 0):
            place[node] = entities + beyond.setdefault(name_key(network.nodes[node]), len(beyond))

    def padded(name: str) -> Graph:
        if name in networks:
            edges, place = networks[name].weights.tocoo(), places[name]
            size = len(networks[name].entity_nodes) + len(beyond)
            ends = place[edges.row], place[edges.col]
            return sparse.csr_array((edges.data, ends), shape=(size, size))
        block = _without_loops(similarities.build(name))
        return np.pad(block, (0, len(beyond))) if beyond else block

    return [padded(name) for name in names]


def _without_loops(similarity: Floats) -> Floats:
    np.fill_diagonal(similarity, 0)
    return similarity
