"""Unsupervised training: inner products should tell related pairs of nodes from unrelated ones."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn import functional

from mdabench.harness.arrays import Arrays, Floats, Ints
from mdabench.methods.neural import start_torch
from mdabench.methods.neural.edges import Edges
from mdabench.methods.simnet.encoders import Encoder, Gat, Gcn, Table
from mdabench.methods.simnet.numerics import Numerics
from mdabench.methods.simnet.sampling import Sampler
from mdabench.methods.simnet.settings import Encoding

Examples: TypeAlias = Iterator[tuple[Edges, Edges]]
"""For each epoch, the related pairs and the unrelated ones, weighted by how often they occur."""


def embed_nodes(
    weights: Floats, columns: Ints, starts: Ints, encoding: Encoding, seed: int
) -> Arrays:
    """Embed the network with these CSR arrays. It depends on nothing else, so it can be stored."""
    network = sparse.csr_array((weights, columns, starts), shape=(len(starts) - 1,) * 2)
    rng = np.random.default_rng(seed)
    numerics = Numerics(start_torch(encoding.device, rng), encoding.precision, rng)
    encoder, examples = encoder_and_examples(network, encoding, numerics)
    if network.nnz and encoding.epochs:
        train(encoder, islice(examples, encoding.epochs), encoding.learning_rate)
    with torch.no_grad():
        return {"embedding": encoder.eval().embedding().detach().cpu().numpy()}


def encoder_and_examples(
    network: Any, encoding: Encoding, numerics: Numerics
) -> tuple[Encoder, Examples]:
    if encoding.encoder in ("gat", "gcn"):
        kind = Gat if encoding.encoder == "gat" else Gcn
        examples = edges_and_non_edges(Sampler(network, numerics.rng), numerics.device)
        return kind(network, encoding, numerics), examples
    table = Table(network.shape[0], encoding.width, numerics)
    return table, walk_contexts(network, encoding, numerics)


def edges_and_non_edges(sampler: Sampler, device: torch.device) -> Examples:
    """Graph reconstruction: every edge, and as many fresh non-edges."""
    edges = Edges(sampler.counted(sampler.edges), device)
    while True:
        yield edges, Edges(sampler.counted(sampler.non_edges(len(edges))), device)


def walk_contexts(network: Any, encoding: Encoding, numerics: Numerics) -> Examples:
    """Skip-gram with negative sampling: the contexts of fresh walks, and as many random pairs."""
    uniform = encoding.encoder == "deepwalk"
    sampler = Sampler(network.sign() if uniform else network, numerics.rng)
    p, q = (1.0, 1.0) if uniform else (encoding.p, encoding.q)
    while True:
        contexts = sampler.contexts(sampler.walks(encoding.walk_length, p, q), encoding.window)
        related, unrelated = map(sampler.counted, (contexts, sampler.any_pairs(len(contexts))))
        yield Edges(related, numerics.device), Edges(unrelated, numerics.device)


def reconstruction_loss(encoder: Encoder, related: Edges, unrelated: Edges) -> Tensor:
    """The mean binary cross-entropy of sigmoid(<z_i, z_j>)."""
    left, right = encoder.factors()
    missed = functional.softplus(-related.dots(left, right)) @ related.weights
    invented = functional.softplus(unrelated.dots(left, right)) @ unrelated.weights
    return (missed + invented) / (related.weights.sum() + unrelated.weights.sum())


def train(encoder: Encoder, examples: Examples, learning_rate: float) -> None:
    """One full-batch step of Adam an epoch."""
    optimiser = torch.optim.Adam(encoder.parameters(), learning_rate, fused=True)
    for related, unrelated in examples:
        optimiser.zero_grad()
        torch.autograd.backward(reconstruction_loss(encoder, related, unrelated))
        optimiser.step()
