"""Contrastive graph-regularised logistic matrix factorisation (section 2.5).

Gradients are written out as sparse products, so a step builds neither a pairs x dimension tensor
nor the whole matrix of logits.
"""

import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import embedding_bag
from torch.optim.adamw import adamw

from mdabench.harness.arrays import Floats, Ints
from mdabench.methods.rlnsf.calibration import Pairs
from mdabench.methods.rlnsf.fusion import Neighbours


class Batch(NamedTuple):
    """Links, then the unknown pairs of Eq. 17, then rounds of one rival for each link (Eq. 18)."""

    rows: Ints
    columns: Ints
    link_count: int
    labelled_count: int


def batches(
    pairs: Pairs,
    size: int,
    rivals: int,
    sample: Callable[[int], tuple[Ints, Ints]],
    rng: np.random.Generator,
) -> Iterator[Batch]:
    """One epoch: the labelled pairs shuffled, and fresh rivals for each batch's links."""
    order = rng.permutation(len(pairs.rows))
    for start in range(0, len(order), size):
        chosen = np.sort(order[start : start + size])
        link_count = int(np.searchsorted(chosen, pairs.link_count))
        drawn = Pairs.of((pairs.rows[chosen], pairs.columns[chosen]), sample(rivals * link_count))
        yield Batch(drawn.rows, drawn.columns, link_count, len(chosen))


def logit_slopes(logits: Tensor, batch: Batch, ranking_weight: float) -> Tensor:
    """The derivative of Eq. 17 plus the weighted Eq. 18 by each of a batch's logits."""
    links, labelled = batch.link_count, batch.labelled_count
    slopes = logits[:labelled].sigmoid()
    slopes[:links] -= 1
    slopes /= labelled
    if len(logits) == labelled:
        return slopes
    upsets = (logits[labelled:].view(-1, links) - logits[:links]).sigmoid_()
    upsets *= ranking_weight / upsets.numel()
    slopes[:links] -= upsets.sum(dim=0)
    return torch.cat([slopes, upsets.view(-1)])


def smoothness_hessian(neighbours: Neighbours) -> sparse.csr_array:
    """The matrix that turns one side's embeddings into the gradient of its term of Eq. 19."""
    directed = neighbours.matrix()
    edges = directed + directed.T
    return (sparse.diags_array(edges.sum(axis=1)) - edges) * (2 / max(neighbours.nodes.size, 1))


def _distinct(keys: Ints) -> tuple[Ints, Ints]:
    """`np.unique` with its inverse; sorting keys packed with their places is much quicker."""
    shift = len(keys).bit_length()
    packed = np.sort(keys << shift | np.arange(len(keys)))
    ordered = packed >> shift
    is_first = np.concatenate([[True], ordered[1:] != ordered[:-1]])
    inverse = np.empty_like(keys)
    inverse[packed & ((1 << shift) - 1)] = is_first.cumsum() - 1
    return ordered[is_first], inverse


class Factorisation:
    """The embeddings and biases of Eq. 16, with the miRNAs' rows above the diseases'."""

    def __init__(
        self,
        starts: list[Floats],
        neighbours: list[Neighbours],
        ranking_weight: float,
        graph_weight: float,
        device: torch.device,
    ) -> None:
        self.shape = len(starts[0]), len(starts[1])
        self.ranking_weight = ranking_weight
        self.device = device
        self.embeddings = self._tensor(np.concatenate(starts).astype(np.float32, order="C"))
        self.biases = self.embeddings.new_zeros(sum(self.shape))
        hessian = graph_weight * sparse.block_diag([*map(smoothness_hessian, neighbours)], "csr")
        hessian.eliminate_zeros()
        parts = hessian.indices, hessian.indptr, hessian.data.astype(np.float32)
        self._hessian = [self._tensor(part) for part in parts]

    def _tensor(self, array: Floats | Ints) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def _times_embeddings(self, nodes: Tensor, starts: Tensor, weights: Tensor) -> Tensor:
        """A CSR matrix times the embeddings. This is torch's quickest kernel for that."""
        return embedding_bag(
            nodes,
            self.embeddings,
            starts,
            mode="sum",
            per_sample_weights=weights,
            include_last_offset=True,
        )

    def _logits(self, starts: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
        """Eq. 16 for distinct pairs in CSR order."""
        row_biases, column_biases = self.biases.split_with_sizes(self.shape)
        biases = row_biases.index_select(0, rows) + column_biases.index_select(0, columns)
        pattern = torch.sparse_csr_tensor(
            starts, columns, biases, self.shape, check_invariants=False
        )
        mirnas, diseases = self.embeddings.split_with_sizes(self.shape)
        logits: Tensor = torch.sparse.sampled_addmm(pattern, mirnas, diseases.T).values()
        return logits

    def gradients(self, batch: Batch) -> list[Tensor]:
        """Of the first three terms of Eq. 20, by the embeddings and by the biases."""
        height, width = self.shape
        keys, pair_of = _distinct(batch.rows * width + batch.columns)
        rows = keys // width
        columns = keys - rows * width
        # The pairs as a symmetric CSR matrix over all nodes. Narrow integers get a radix sort.
        by_column = np.argsort(columns.astype(np.min_scalar_type(width)), kind="stable")
        counts = [0], np.bincount(rows, minlength=height), np.bincount(columns, minlength=width)
        starts = self._tensor(np.concatenate(counts).cumsum())
        partners = self._tensor(np.concatenate([columns + height, rows[by_column]]))

        places = self._tensor(pair_of)
        logits = self._logits(starts[: height + 1], self._tensor(rows), self._tensor(columns))
        drawn = logit_slopes(logits.index_select(0, places), batch, self.ranking_weight)
        slopes = torch.zeros_like(logits).scatter_add_(0, places, drawn)
        slopes = torch.cat([slopes, slopes.index_select(0, self._tensor(by_column))])

        by_embeddings = self._times_embeddings(partners, starts, slopes)
        by_embeddings += self._times_embeddings(*self._hessian)
        return [by_embeddings, torch.zeros_like(self.biases).scatter_add_(0, partners, slopes)]

    def train(self, steps: Iterable[Batch], learning_rate: float, weight_decay: float) -> None:
        """Minimise Eq. 20 with AdamW, whose weight decay stands for the last term."""
        parameters = [self.embeddings, self.biases]
        means, squares = ([torch.zeros_like(one) for one in parameters] for _ in range(2))
        counters = [one.new_zeros(()) for one in parameters]
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sparse (CSR tensor support|invariant checks)")
            for batch in steps:
                # The optimiser class would import torch's compiler, which takes as long as a fit.
                adamw(
                    parameters,
                    self.gradients(batch),
                    means,
                    squares,
                    [],
                    counters,
                    fused=True,
                    amsgrad=False,
                    beta1=0.9,
                    beta2=0.999,
                    lr=learning_rate,
                    weight_decay=weight_decay,
                    eps=1e-8,
                    maximize=False,
                )

    def probabilities(self) -> Floats:
        """Eq. 16 for every pair; in double precision, so that confident pairs do not tie at 1."""
        mirnas, diseases = self.embeddings.split_with_sizes(self.shape)
        row_biases, column_biases = self.biases.split_with_sizes(self.shape)
        logits = (mirnas @ diseases.T).add_(row_biases[:, None]).add_(column_biases)
        return logits.cpu().double().sigmoid_().numpy()
