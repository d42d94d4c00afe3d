"""MAMFGAT's graphs, encoders, fusion, classifier and loss."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from scipy import sparse, special
from torch import Tensor, nn
from torch.nn import functional

from mdabench.harness.arrays import Floats
from mdabench.methods.integration import top_neighbours
from mdabench.methods.mamfgat.attention import GraphAttention
from mdabench.methods.neural.heads import Heads, link_graph
from mdabench.methods.neural.supervised import Drop, as_tensors, keep_all

HEADS = 10
WIDTH = 64


def similarity_graph(similarity: Floats, neighbours: int) -> Any:
    """Join each entity to itself and, both ways, to its most similar others that are not at 0."""
    joined = np.eye(len(similarity), dtype=bool)
    rows, nearest = np.arange(len(similarity))[:, None], top_neighbours(similarity, neighbours)
    joined[rows, nearest] = similarity[rows, nearest] != 0
    return sparse.csr_array(joined | joined.T)


def contrast(first: Tensor, second: Tensor) -> Tensor:
    """The contrastive loss between two views, each divided by its Frobenius norm."""
    first, second = first / first.norm(), second / second.norm()
    agreement = (first * second).sum(1)
    with_others = (first * (first.sum(0) - first) + second * (second.sum(0) - second)).sum(1)
    return functional.softplus(with_others / (2 * len(first)) - agreement).mean()


class Encoder(nn.Module):
    """Three attention layers, mixed by a learnt gate with an affine map of the input."""

    def __init__(self, graph: Any, inputs: int, device: torch.device) -> None:
        super().__init__()
        many, one = Heads(graph, HEADS, device), Heads(graph, 1, device)
        self.layers = nn.ModuleList(
            [
                GraphAttention(many, inputs, 2 * WIDTH),
                GraphAttention(many, HEADS * 2 * WIDTH, WIDTH),
                GraphAttention(one, HEADS * WIDTH, WIDTH),
            ]
        )
        self.shortcut = nn.Linear(inputs, WIDTH)
        self.gate = nn.Parameter(torch.tensor(0.5))

    def forward(self, features: Tensor, drop: Drop, dtype: torch.dtype) -> Tensor:
        hidden = features.to(dtype)
        for layer in self.layers:
            hidden = functional.elu_(layer(drop(hidden)))
        return functional.elu(self.shortcut(features)).lerp(hidden.to(features.dtype), self.gate)


class Network(nn.Module):
    """The whole model. Lists and pairs of things have the miRNAs' first."""

    def __init__(
        self, similarities: Sequence[Floats], links: Floats, neighbours: int, device: torch.device
    ) -> None:
        super().__init__()
        self.features = as_tensors(similarities, device)
        self.similarity_encoders = nn.ModuleList(
            Encoder(similarity_graph(side, neighbours), len(side), device) for side in similarities
        )
        self.projections = nn.ModuleList(
            nn.Linear(len(side), WIDTH, bias=False) for side in similarities
        )
        self.link_encoder = Encoder(link_graph(links), WIDTH, device)
        self.gates = nn.Parameter(torch.full((2,), 0.5))
        self.hidden = nn.Linear(2 * WIDTH, WIDTH)
        self.output = nn.Linear(WIDTH, 1)
        self.to(device)

    def views(self, drop: Drop, dtype: torch.dtype) -> list[tuple[Tensor, Tensor]]:
        """For each side, its embedding by similarity (P) and its embedding by links (Q)."""
        by_similarity = [
            encode(side, drop, dtype)
            for encode, side in zip(self.similarity_encoders, self.features, strict=True)
        ]
        projected = [
            project(side) for project, side in zip(self.projections, self.features, strict=True)
        ]
        by_links = self.link_encoder(torch.cat(projected), drop, dtype)
        return list(zip(by_similarity, by_links.split(list(map(len, projected))), strict=True))

    def halves(self, views: Sequence[tuple[Tensor, Tensor]]) -> tuple[Tensor, Tensor]:
        """Each entity's term in the classifier's first layer, of its fused g P + (1 - g) Q.

        That layer is affine in the concatenated pair, so it is applied per entity, not per pair.
        """
        mirnas, diseases = (
            by_links.lerp(by_similarity, gate)
            for (by_similarity, by_links), gate in zip(views, self.gates, strict=True)
        )
        of_mirnas, of_diseases = self.hidden.weight.chunk(2, dim=1)
        return functional.linear(mirnas, of_mirnas, self.hidden.bias), diseases @ of_diseases.T

    def logits(self, sums: Tensor, drop: Drop) -> Tensor:
        """The rest of the classifier, on the sums of two halves."""
        return torch.addmv(self.output.bias, drop(functional.elu_(sums)), self.output.weight[0])

    def loss(
        self, rows: Tensor, columns: Tensor, labels: Tensor, drop: Drop, dtype: torch.dtype
    ) -> Tensor:
        """Cross-entropy on the labelled pairs, plus each side's contrast between its views."""
        views = self.views(drop, dtype)
        mirnas, diseases = self.halves(views)
        logits = self.logits(mirnas.index_select(0, rows) + diseases.index_select(0, columns), drop)
        error = functional.binary_cross_entropy_with_logits(logits, labels.to(logits.dtype))
        return error + contrast(*views[0]) + contrast(*views[1])

    def scores(self) -> Floats:
        """Every pair's probability, in 64 bits so that confident pairs do not tie at 1."""
        with torch.no_grad():
            mirnas, diseases = self.halves(self.views(keep_all, self.gates.dtype))
            logits = torch.stack([self.logits(mirna + diseases, keep_all) for mirna in mirnas])
        probabilities: Floats = special.expit(logits.cpu().double().numpy())
        return probabilities
