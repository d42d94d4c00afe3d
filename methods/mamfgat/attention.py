"""The graph attention layer (Velickovic et al., ICLR 2018), in the form that DGL gives it."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from mdabench.methods.neural.heads import Heads

SLOPE = 0.2


class GraphAttention(nn.Module):
    """Per head, z = W x and output_v = b + the sum of alpha(u, v) z_u over v's neighbours u.

    alpha is the softmax of LeakyReLU(<a_src, z_u> + <a_dst, z_v>). Heads are concatenated.
    """

    def __init__(self, graph: Heads, inputs: int, width: int) -> None:
        super().__init__()
        self.graph = graph
        outputs = graph.count * width
        self.weight = nn.Parameter(torch.randn(outputs, inputs) * (4 / (inputs + outputs)) ** 0.5)
        self.attention = nn.Parameter(
            torch.randn(2, graph.count, width) * (4 / (outputs + width)) ** 0.5
        )
        """a_src, then a_dst."""
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, features: Tensor) -> Tensor:
        """Products run in the format of `features`; the softmax has 32 bits or more."""
        dtype, heads = features.dtype, self.graph.count
        projected = functional.linear(features, self.weight.to(dtype))
        # Spread over a block diagonal, all the attention vectors take one product.
        own_head = torch.eye(heads, device=features.device)[:, :, None]
        vectors = (self.attention[:, None] * own_head).view(2 * heads, -1)
        ends = functional.linear(projected, vectors.to(dtype)).to(self.weight.dtype)
        sent, received = ends.view(-1, 2, heads).transpose(0, 1).flatten(1)
        gathered: Tensor = _Attend.apply(  # type: ignore[no-untyped-call]
            self.graph, sent.contiguous(), received.contiguous(), projected.view(len(sent), -1)
        )
        return gathered.view_as(projected) + self.bias.to(dtype)


class _Attend(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, graph: Heads, sent: Tensor, received: Tensor, features: Tensor) -> Tensor:
        scores = sent.index_select(0, graph.senders)
        scores += received.index_select(0, graph.receivers)
        shares = graph.softmax(functional.leaky_relu_(scores, SLOPE))
        ctx.graph = graph
        ctx.save_for_backward(scores, shares, features)
        return graph.gather(shares, features.detach())

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[None, Tensor, Tensor, Tensor]:
        graph: Heads = ctx.graph
        scores, shares, features = ctx.saved_tensors
        of_scores, of_features = graph.backward(gradients[0].contiguous(), shares, features)
        of_sums = torch.ops.aten.leaky_relu_backward(of_scores, scores, SLOPE, True)
        return None, graph.totals(graph.reversed(of_sums)), graph.totals(of_sums), of_features
