"""From a side's similarities to the weighted network that is embedded (Fig. 1a-b)."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mdabench.harness.arrays import Floats, Ints
from mdabench.harness.training import Similarities
from mdabench.methods.integration import top_neighbours


class Graph(NamedTuple):
    weights: Any
    """A symmetric SciPy CSR array of positive weights, with an empty diagonal."""
    entity_nodes: Ints


def chosen_names(similarities: Similarities, choice: str) -> list[str]:
    """Names are joined by "+". By default, the first that needs no links, or else the first."""
    if choice != "auto":
        return choice.split("+")
    return [next(iter(similarities.independent or similarities), "gip")]


def similarity_network(similarities: Similarities, names: list[str], neighbours: int) -> Graph:
    """One network in which every entity has a node. Several meet on the entities alone."""
    layers = [_layer(similarities, name, neighbours) for name in names]
    if len(layers) == 1:
        return layers[0]
    blocks = [weights[nodes][:, nodes] for weights, nodes in layers]
    return Graph(per_edge_average(blocks), np.arange(blocks[0].shape[0]))


def largest_neighbours(similarity: Floats, count: int) -> Any:
    """kLN: keep an edge if it is among the `count` largest of either end."""
    from scipy import sparse

    columns = top_neighbours(similarity, count)
    rows = np.indices(columns.shape)[0]
    ends = rows.ravel(), columns.ravel()
    kept = sparse.csr_array((similarity[ends], ends), shape=similarity.shape)
    return kept.maximum(kept.T)


def per_edge_average(networks: Sequence[Any]) -> Any:
    """w_ij is the mean of the weights in those networks that have the edge."""
    holders: Any = sum((network != 0).astype(float) for network in networks)
    return sum(networks) * holders.power(-1)


def _layer(similarities: Similarities, name: str, neighbours: int) -> Graph:
    """A sparse network is used whole. An entity that it lacks becomes a node without edges."""
    if given := similarities.network(name):
        weights, nodes = given.weights, given.entity_nodes.copy()
    else:
        weights = largest_neighbours(similarities.build(name), neighbours)
        nodes = np.arange(weights.shape[0])
    weights = weights.maximum(0)
    weights.eliminate_zeros()
    absent, size = np.flatnonzero(nodes < 0), weights.shape[0]
    nodes[absent] = size + np.arange(len(absent))
    weights.resize((size + len(absent),) * 2)
    return Graph(weights, nodes)
