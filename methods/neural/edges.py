"""Differentiable operations on the edges of a fixed graph, none of which builds edges x width.

This module imports torch, so a plugin's own module imports it only inside a method.
"""

import warnings
from functools import cached_property
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn import functional


class Edges:
    """The stored entries of a matrix, by row and then by column. Rows receive; columns send.

    A value per edge is a tensor of shape (edges,), and goes with features of (nodes, width).
    With attention heads the shapes are (edges, heads) and (nodes, heads, width).
    """

    def __init__(self, matrix: Any, device: torch.device | str = "cpu") -> None:
        """Take a SciPy or NumPy matrix, square or not; its entries become `weights`."""
        self._matrix = sparse.csr_array(matrix, copy=True)
        self._matrix.sum_duplicates()
        self.shape: tuple[int, int] = self._matrix.shape
        self.device = torch.device(device)
        self.rows = self._indices(np.repeat(np.arange(self.shape[0]), np.diff(self._matrix.indptr)))
        self.columns = self._indices(self._matrix.indices)
        self.weights = torch.as_tensor(self._matrix.data, dtype=torch.float32, device=device)
        self._starts = self._indices(self._matrix.indptr)

    def __len__(self) -> int:
        return len(self.columns)

    def softmax(self, scores: Tensor) -> Tensor:
        """Softmax of the scores over each row's edges."""
        result: Tensor = _Softmax.apply(self, scores)  # type: ignore[no-untyped-call]
        return result

    def aggregate(self, values: Tensor, features: Tensor) -> Tensor:
        """For each row i, the sum over its edges (i, j) of the edge's value times features[j]."""
        if values.dim() == 2:
            heads = zip(values.unbind(1), features.unbind(1), strict=True)
            return torch.stack([self.aggregate(*head) for head in heads], dim=1)
        result: Tensor = _Aggregate.apply(self, values, features)  # type: ignore[no-untyped-call]
        return result

    def dots(self, left: Tensor, right: Tensor) -> Tensor:
        """For each edge (i, j), the inner product of left[i] and right[j]."""
        if left.dim() == 3:
            heads = zip(left.unbind(1), right.unbind(1), strict=True)
            return torch.stack([self.dots(*head) for head in heads], dim=1)
        result: Tensor = _Dots.apply(self, left, right)  # type: ignore[no-untyped-call]
        return result

    def ends(self, of_rows: Tensor, of_columns: Tensor) -> Tensor:
        """For each edge (i, j), of_rows[i] + of_columns[j]: a number per node, or one per head."""
        return of_rows.index_select(0, self.rows) + of_columns.index_select(0, self.columns)

    def _indices(self, values: Any) -> Tensor:
        return torch.as_tensor(values, dtype=torch.int64, device=self.device)

    @cached_property
    def _by_column(self) -> tuple[Tensor, Tensor, Tensor]:
        """The edges in column order: their places in row order, their rows, each column's start."""
        places = (np.arange(len(self)), self._matrix.indices, self._matrix.indptr)
        turned = sparse.csr_array(places, shape=self.shape).tocsc()
        return (
            self._indices(turned.data),
            self._indices(turned.indices),
            self._indices(turned.indptr),
        )

    def _product(self, values: Tensor, features: Tensor) -> Tensor:
        return _weighted_sums(self.columns, self._starts, values, features)

    def _transposed_product(self, values: Tensor, features: Tensor) -> Tensor:
        places, rows, starts = self._by_column
        return _weighted_sums(rows, starts, values.index_select(0, places), features)

    def _sampled_product(self, left: Tensor, right: Tensor) -> Tensor:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
            pattern = torch.sparse_csr_tensor(
                self._starts,
                self.columns,
                left.new_zeros(len(self)),
                self.shape,
                check_invariants=False,
            )
        left, right = left.contiguous(), right.contiguous()
        products: Tensor = torch.sparse.sampled_addmm(pattern, left, right.T, beta=0.0).values()
        return products

    def _over_rows(self, reduction: str, values: Tensor) -> Tensor:
        """Give each edge the reduction of its row's values."""
        reduced = torch.segment_reduce(values, reduction, offsets=self._starts, unsafe=True)
        return reduced.index_select(0, self.rows)


def _weighted_sums(senders: Tensor, starts: Tensor, values: Tensor, features: Tensor) -> Tensor:
    """A CSR product, by the kernel that torch has tuned most."""
    return functional.embedding_bag(
        senders,
        features.detach().contiguous(),
        starts,
        mode="sum",
        per_sample_weights=values.detach().contiguous(),
        include_last_offset=True,
    )


class _Softmax(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, edges: Edges, scores: Tensor) -> Tensor:
        shares = (scores - edges._over_rows("max", scores)).exp_()
        shares /= edges._over_rows("sum", shares)
        ctx.edges = edges
        ctx.save_for_backward(shares)
        return shares

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[None, Tensor]:
        (shares,) = ctx.saved_tensors
        weighted = shares * gradients[0]
        return None, weighted - shares * ctx.edges._over_rows("sum", weighted)


class _Aggregate(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, edges: Edges, values: Tensor, features: Tensor) -> Tensor:
        ctx.edges = edges
        ctx.save_for_backward(values, features)
        return edges._product(values, features)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[None, Tensor | None, Tensor | None]:
        values, features = ctx.saved_tensors
        _, of_values, of_features = ctx.needs_input_grad
        gradient = gradients[0].contiguous()
        return (
            None,
            ctx.edges._sampled_product(gradient, features) if of_values else None,
            ctx.edges._transposed_product(values, gradient) if of_features else None,
        )


class _Dots(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, edges: Edges, left: Tensor, right: Tensor) -> Tensor:
        ctx.edges = edges
        ctx.save_for_backward(left, right)
        return edges._sampled_product(left, right)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[None, Tensor | None, Tensor | None]:
        left, right = ctx.saved_tensors
        _, of_left, of_right = ctx.needs_input_grad
        return (
            None,
            ctx.edges._product(gradients[0], right) if of_left else None,
            ctx.edges._transposed_product(gradients[0], left) if of_right else None,
        )
