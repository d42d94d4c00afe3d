"""The two-layer graph encoders (Fig. 1d): weighted graph attention, and convolution."""

from typing import Any

import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional

from mdabench.methods.neural.edges import Edges
from mdabench.methods.simnet.numerics import Numerics
from mdabench.methods.simnet.settings import Encoding

SLOPE = 0.2


def attention(edges: Edges, receiving: Tensor, sending: Tensor) -> Tensor:
    """alpha_ij = softmax over j of w_ij LeakyReLU(<a, [z_i, z_j]>), from that product's halves."""
    scores = functional.leaky_relu(edges.ends(receiving, sending), SLOPE)
    return edges.softmax(edges.weights * scores)


def with_self_loops(network: Any) -> Any:
    return network + sparse.eye_array(network.shape[0])


class Encoder(nn.Module):
    """Gives each node a vector."""

    def embedding(self) -> Tensor:
        raise NotImplementedError

    def factors(self) -> tuple[Tensor, Tensor]:
        """Two matrices whose rows have the embedding's inner products."""
        embedding = self.embedding()
        return embedding, embedding


class TwoLayers(Encoder):
    """Z = layer2(Dropout(ELU(layer1(X)))), where X is fixed Gaussian noise.

    Layer 2 is linear in what it aggregates, so it aggregates first and widens afterwards.
    """

    def __init__(self, encoding: Encoding, nodes: int, numerics: Numerics) -> None:
        super().__init__()
        self.encoding, self.numerics = encoding, numerics
        width, hidden = encoding.width, encoding.heads * encoding.head_width
        self.features = numerics.gaussian(nodes, width).to(numerics.compact)
        self.first = numerics.glorot(width + hidden, width, hidden)
        self.second = numerics.glorot(width + hidden, hidden, width)

    def first_layer(self, transformed: Tensor) -> Tensor:
        raise NotImplementedError

    def second_layer(self, hidden: Tensor) -> Tensor:
        """Up to, and without, the product with its weight matrix."""
        raise NotImplementedError

    def dropped(self, values: Tensor, rate: float) -> Tensor:
        return self.numerics.dropout(values, rate) if self.training else values

    def aggregated(self) -> Tensor:
        hidden = self.first_layer(self.numerics.product(self.features, self.first))
        return self.second_layer(self.dropped(functional.elu(hidden), self.encoding.dropout))

    def embedding(self) -> Tensor:
        return self.numerics.product(self.aggregated(), self.second)

    def factors(self) -> tuple[Tensor, Tensor]:
        """With Z = HW, ZZ' = (HWW')H', which is cheaper wherever H is narrower than Z."""
        if self.second.shape[1] <= self.second.shape[0]:
            return super().factors()
        aggregated, product = self.aggregated(), self.numerics.product
        return product(aggregated, product(self.second, self.second.T)), aggregated


class Gat(TwoLayers):
    """Layer 1 concatenates its heads; layer 2 has one."""

    def __init__(self, network: Any, encoding: Encoding, numerics: Numerics) -> None:
        super().__init__(encoding, network.shape[0], numerics)
        heads, head_width, width = encoding.heads, encoding.head_width, encoding.width
        looped = with_self_loops(network)
        self.edges = Edges(looped, numerics.device)
        # A copy of the graph for each head, interleaved so that concatenation is a mere reshape.
        copies = sparse.kron(looped, sparse.eye_array(heads), format="csr")
        self.head_edges = Edges(copies, numerics.device)
        self.first_attention = numerics.glorot(heads + head_width, 2, heads, head_width)
        self.second_attention = numerics.glorot(1 + width, 2, width)

    def first_layer(self, transformed: Tensor) -> Tensor:
        by_head = self.first.view(len(self.first), self.encoding.heads, -1)
        directions = torch.einsum("fhw,ehw->feh", by_head, self.first_attention)
        halves = self.numerics.product(self.features, directions.flatten(1)).chunk(2, dim=1)
        values = transformed.view(-1, self.encoding.head_width)
        return self._attend(self.head_edges, halves, values).view(transformed.shape)

    def second_layer(self, hidden: Tensor) -> Tensor:
        halves = (self.second_attention @ self.second.T) @ hidden.T
        return self._attend(self.edges, halves.unbind(), hidden)

    def _attend(self, edges: Edges, halves: tuple[Tensor, ...], values: Tensor) -> Tensor:
        """The sum over j of alpha_ij values_j."""
        shares = attention(edges, *(half.flatten() for half in halves))
        return edges.aggregate(self.dropped(shares, self.encoding.attention_dropout), values)


class Gcn(TwoLayers):
    """Kipf and Welling's convolution, D^-1/2 (W + I) D^-1/2, in both layers."""

    def __init__(self, network: Any, encoding: Encoding, numerics: Numerics) -> None:
        super().__init__(encoding, network.shape[0], numerics)
        looped = with_self_loops(network)
        scale = sparse.diags_array(looped.sum(axis=1) ** -0.5)
        self.edges = Edges(scale @ looped @ scale, numerics.device)

    def first_layer(self, transformed: Tensor) -> Tensor:
        return self.edges.aggregate(self.edges.weights, transformed)

    def second_layer(self, hidden: Tensor) -> Tensor:
        return self.first_layer(hidden)


class Table(Encoder):
    """A free vector for each node, as the random-walk methods learn."""

    def __init__(self, nodes: int, width: int, numerics: Numerics) -> None:
        super().__init__()
        self.vectors = nn.Parameter(numerics.gaussian(nodes, width) / width**0.5)

    def embedding(self) -> Tensor:
        return self.vectors
