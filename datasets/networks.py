"""Sparse similarity networks: read from edge lists, built from targets, and integrated."""

from collections.abc import Mapping, Sequence, Set
from pathlib import Path

import numpy as np

from mdabench.datasets.targets import shared_targets
from mdabench.harness import Similarity
from mdabench.harness.names import name_key


def read_network(path: Path, origin: str) -> Similarity:
    """Lines of node, weight and node, with each edge listed once."""
    from scipy import sparse

    table = np.loadtxt(path, dtype=str, delimiter="\t", encoding="utf-8")
    nodes, ends = np.unique(table[:, [0, 2]], return_inverse=True)
    listed = sparse.csr_array((table[:, 1].astype(float), ends.T), shape=(len(nodes), len(nodes)))
    return Similarity.network(nodes.tolist(), listed + listed.T, origin)


def shared_target_network(targets: Mapping[str, Set[str]], cut: float, origin: str) -> Similarity:
    """Join miRNAs whose shared targets are at least `cut` of the larger target set."""
    shared = shared_targets(targets)
    return Similarity.network(list(targets), np.where(shared >= cut, shared, 0), origin)


def integrated(networks: Sequence[Similarity], origin: str) -> Similarity:
    """Every network's nodes, matched by name; each edge averaged over the networks that have it."""
    from scipy import sparse

    spelling_of = {name_key(node): node for network in networks for node in network.nodes}
    place_of = {key: place for place, key in enumerate(spelling_of)}
    total = holders = sparse.csr_array((len(place_of), len(place_of)))
    for network in networks:
        places = np.array([place_of[name_key(node)] for node in network.nodes])
        ends = np.sort(places[network.edges], axis=0)
        layer = sparse.csr_array((network.values, ends), shape=total.shape)
        total, holders = total + layer, holders + layer.astype(bool)
    return Similarity.network(list(spelling_of.values()), total * holders.power(-1), origin)
