"""Stage 1: a heterogeneous graph Transformer (Hu et al., WWW 2020) on the link graph.

Nodes are stacked with the miRNAs first. Each node type sends along one relation only, so a
relation's parameters are indexed by the type of its source.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional

from mdabench.harness.arrays import Floats, Ints
from mdabench.methods.neural.edges import Edges
from mdabench.methods.neural.heads import Heads, link_graph
from mdabench.methods.neural.supervised import as_tensors, uniform

HEADS = 8
HEAD_WIDTH = 8
WIDTH = HEADS * HEAD_WIDTH


class Transformer(nn.Module):
    """Parameters are stacked as (layer, node type, ...). An affine map's last row is its bias."""

    def __init__(
        self, features: Sequence[Floats], links: Floats, layers: int, device: torch.device
    ) -> None:
        super().__init__()
        self.features = as_tensors(features, device)
        self.sizes = list(links.shape)
        self.graph = Heads(link_graph(links), HEADS, device)
        self.inputs = nn.ParameterList(uniform(size**-0.5, size + 1, WIDTH) for size in self.sizes)
        self.key, self.query, self.value, self.output = (
            uniform(WIDTH**-0.5, layers, 2, WIDTH + 1, WIDTH) for _ in range(4)
        )
        self.key_relation, self.value_relation = (
            uniform((3 / HEAD_WIDTH) ** 0.5, layers, 2, HEADS, HEAD_WIDTH, HEAD_WIDTH)
            for _ in range(2)
        )
        self.prior = nn.Parameter(torch.ones(layers, 2, HEADS, 1, 1))
        self.skip = nn.Parameter(torch.ones(layers, 2, 1, 1))
        self.to(device)

    def forward(self, dtype: torch.dtype) -> Tensor:
        """Each node's embedding: the outputs of all layers, side by side."""
        state = torch.cat(
            [
                torch.addmm(weights[-1].to(dtype), side.to(dtype), weights[:-1].to(dtype))
                for side, weights in zip(self.features, self.inputs, strict=True)
            ]
        )
        state = state.relu().to(self.skip.dtype)
        states = []
        for weights in zip(*self.folded(dtype), strict=True):
            state = _Layer.apply(self.graph, self.sizes, state, *weights)  # type: ignore[no-untyped-call]
            states.append(state)
        return torch.cat(states, dim=1)

    def folded(self, dtype: torch.dtype) -> tuple[Tensor, Tensor, Tensor]:
        """Per layer: the map to [mu K R / sqrt(8), Q, V M], the map g O, and 1 - g.

        g is the sigmoid of `skip`. Folding these into the weights spares a pass over the nodes.
        """
        key = _per_head(self.key, self.key_relation * self.prior * HEAD_WIDTH**-0.5)
        value = _per_head(self.value, self.value_relation)
        gate = self.skip.sigmoid()
        projection = torch.cat([key, self.query, value], dim=-1)
        return projection.to(dtype), (gate * self.output).to(dtype), 1 - gate

    def embeddings(self) -> tuple[Floats, Floats]:
        with torch.no_grad():
            mirnas, diseases = self(self.skip.dtype).cpu().split_with_sizes(self.sizes)
        return mirnas.numpy(), diseases.numpy()


class PairLoss:
    """Mean cross-entropy of the labelled pairs, with the inner product of two nodes as logit."""

    def __init__(
        self,
        rows: Ints,
        columns: Ints,
        labels: Floats,
        shape: tuple[int, ...],
        device: torch.device,
    ) -> None:
        self.sizes = list(shape)
        # A pair drawn twice, which happens only when unlinked pairs run out, weighs double.
        shares = np.full(len(rows), 1 / len(rows))
        self.pairs = Edges(sparse.coo_array((shares, (rows, columns)), shape=shape), device)
        first = np.unique(rows * shape[1] + columns, return_index=True)[1]
        self.labels = torch.as_tensor(labels[first], device=device)

    def __call__(self, embeddings: Tensor) -> Tensor:
        logits = self.pairs.dots(*embeddings.split_with_sizes(self.sizes))
        return functional.binary_cross_entropy_with_logits(
            logits, self.labels.to(logits), self.pairs.weights, reduction="sum"
        )


def _per_head(maps: Tensor, relations: Tensor) -> Tensor:
    """Follow each head's columns of an affine map by that head's matrix."""
    by_head = torch.unflatten(maps, -1, (HEADS, HEAD_WIDTH))
    return torch.einsum("ltihd,lthde->ltihe", by_head, relations).flatten(-2)


def _affine(inputs: Tensor, maps: Tensor, sizes: list[int]) -> Tensor:
    """Apply to each node the map of its type."""
    outputs = inputs.new_empty(len(inputs), maps.shape[-1])
    for part, own, into in zip(
        inputs.split_with_sizes(sizes), maps, outputs.split_with_sizes(sizes), strict=True
    ):
        torch.addmm(own[-1], part, own[:-1], out=into)
    return outputs


def _affine_backward(
    gradient: Tensor, inputs: Tensor, maps: Tensor, sizes: list[int]
) -> tuple[Tensor, Tensor]:
    of_inputs, of_maps = torch.empty_like(inputs), torch.empty_like(maps)
    parts = (tensor.split_with_sizes(sizes) for tensor in (gradient, inputs, of_inputs))
    for above, part, of_part, own, of_own in zip(*parts, maps, of_maps, strict=True):
        torch.mm(above, own[:-1].T, out=of_part)
        torch.mm(part.T, above, out=of_own[:-1])
        torch.sum(above, 0, out=of_own[-1])
    return of_inputs, of_maps


class _Layer(torch.autograd.Function):
    """x_v becomes g O(GELU(m_v)) + (1 - g) x_v.

    Per head, m_v is the sum of v's sources' values, weighted by the softmax of <key_u, query_v>.
    Products run in the format of the maps, and all else in that of the state.
    """

    @staticmethod
    def forward(
        ctx: Any,
        graph: Heads,
        sizes: list[int],
        state: Tensor,
        projection: Tensor,
        output: Tensor,
        carried: Tensor,
    ) -> Tensor:
        inputs = state.to(projection.dtype)
        projected = state.new_empty(3, len(state) * HEADS, HEAD_WIDTH)
        projected.view(3, -1, WIDTH).transpose(0, 1).copy_(
            _affine(inputs, projection, sizes).view(-1, 3, WIDTH)
        )
        keys, queries, values = projected
        shares = graph.softmax(graph.dots(queries, keys))
        messages = graph.gather(shares, values).view_as(state)
        activated = functional.gelu(messages).to(output.dtype)
        result = _affine(activated, output, sizes).to(state.dtype)
        for new, old, share in zip(
            result.split_with_sizes(sizes), state.split_with_sizes(sizes), carried, strict=True
        ):
            new.addcmul_(old, share)
        ctx.graph, ctx.sizes = graph, sizes
        ctx.save_for_backward(
            state, projection, output, carried, inputs, projected, shares, messages, activated
        )
        return result

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        graph, sizes, gradient = ctx.graph, ctx.sizes, gradients[0].contiguous()
        state, projection, output, carried, *steps = ctx.saved_tensors
        inputs, (keys, queries, values), shares, messages, activated = steps
        of_activated, of_output = _affine_backward(gradient.to(output), activated, output, sizes)
        of_messages = torch.ops.aten.gelu_backward(of_activated.to(state), messages)
        of_scores, of_values = graph.backward(of_messages.view_as(values), shares, values)
        of_keys = graph.gather(graph.reversed(of_scores), queries)
        of_queries = graph.gather(of_scores, keys)
        of_projected = torch.cat(
            [part.view_as(state).to(inputs) for part in (of_keys, of_queries, of_values)], dim=1
        )
        of_inputs, of_projection = _affine_backward(of_projected, inputs, projection, sizes)
        of_state, of_carried = of_inputs.to(state), torch.empty_like(carried)
        parts = (tensor.split_with_sizes(sizes) for tensor in (gradient, state, of_state))
        for above, old, of_old, share, of_share in zip(*parts, carried, of_carried, strict=True):
            of_old.addcmul_(above, share)
            of_share.copy_(above.flatten() @ old.flatten())
        return None, None, of_state, of_projection, of_output, of_carried
