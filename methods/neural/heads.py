"""Attention with many heads on an undirected graph, as kernels for a hand-written backward pass.

Each head gets its own copy of the graph, so one sparse call serves all heads. Features have the
shape (nodes x heads, width); a value per edge and head is a flat tensor.
"""

import math
import warnings
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

# Within this bound exp, and a sum of such terms, neither overflows nor vanishes in 32 bits.
SAFE_EXPONENT = 60.0


def link_graph(links: Any) -> Any:
    """The bipartite graph of a miRNA x disease matrix, miRNAs first."""
    links = sparse.csr_array(links)
    return sparse.block_array([[None, links], [links.T, None]], format="csr")


class Heads:
    """The edges of a symmetric matrix, once for each head, in order of their receivers."""

    def __init__(self, graph: Any, count: int, device: torch.device) -> None:
        copies = sparse.csr_array(sparse.kron(graph, sparse.eye_array(count), format="coo"))
        copies.eliminate_zeros()
        copies.data = np.arange(copies.nnz)
        self.count = count
        self.senders, self.receivers, self._starts, self._opposites = (
            torch.as_tensor(indices, dtype=torch.int32, device=device)
            for indices in (copies.indices, copies.tocoo().row, copies.indptr, copies.tocsc().data)
        )

    def reversed(self, values: Tensor) -> Tensor:
        """Give each edge the value of the edge that runs the other way."""
        return values.index_select(0, self._opposites)

    def totals(self, values: Tensor) -> Tensor:
        """For each node, the sum of the values of its incoming edges."""
        return torch.segment_reduce(values, "sum", offsets=self._starts, unsafe=True)

    def gather(self, values: Tensor, features: Tensor) -> Tensor:
        """For each node, the sum over its incoming edges of value times sender's features."""
        weights = values.to(features.dtype)
        return torch.embedding_bag(
            features, self.senders, self._starts, False, 0, False, weights, True
        )[0]

    def dots(self, of_receivers: Tensor, of_senders: Tensor) -> Tensor:
        """For each edge, the inner product of its two ends' features, in 32 bits or more."""
        dtype = torch.promote_types(of_senders.dtype, torch.float32)
        left, right = of_receivers.to(dtype), of_senders.to(dtype)
        products = left.new_zeros(len(self.senders))
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # CSR is "in beta".
            pattern = torch.sparse_csr_tensor(
                self._starts, self.senders, products, (len(left),) * 2, check_invariants=False
            )
        result: Tensor = torch.sparse.sampled_addmm(pattern, left, right.T, beta=0, out=pattern)
        return result.values()

    def softmax(self, scores: Tensor) -> Tensor:
        """Softmax over each node's incoming edges."""
        lowest, highest = scores.aminmax()
        if max(-float(lowest), float(highest)) > SAFE_EXPONENT:
            peaks = torch.segment_reduce(scores, "max", offsets=self._starts, unsafe=True)
            scores = scores - peaks.index_select(0, self.receivers)
        shares = (scores * math.log2(math.e)).exp2_()  # Faster than exp on the CPU.
        return shares.div_(self.totals(shares).index_select(0, self.receivers))

    def backward(self, gradient: Tensor, shares: Tensor, features: Tensor) -> tuple[Tensor, Tensor]:
        """Gradients of `gather(softmax(scores), features)`, for the scores and the features."""
        weighted = self.dots(gradient, features).mul_(shares)
        means = self.totals(weighted).index_select(0, self.receivers)
        of_scores = weighted.addcmul_(shares, means, value=-1)
        return of_scores, self.gather(self.reversed(shares), gradient)
