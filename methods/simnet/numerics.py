"""Where and in what precision a fit computes, and its source of randomness."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

_LEVELS = 2**16


def has_fast_bfloat16(device: torch.device) -> bool:
    """Without these instructions bfloat16 is emulated, and slower than float32."""
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


class Numerics:
    """Only dense products use the `compact` type; weights, sums and losses stay in float32."""

    def __init__(self, device: torch.device, precision: str, rng: np.random.Generator) -> None:
        self.device = device
        self.rng = rng
        halved = precision == "auto" and has_fast_bfloat16(device)
        self.compact = torch.bfloat16 if halved else torch.float32

    def tensor(self, values: Any) -> Tensor:
        return torch.tensor(values, dtype=torch.float32, device=self.device)

    def gaussian(self, *shape: int) -> Tensor:
        return self.tensor(self.rng.standard_normal(shape, dtype=np.float32))

    def glorot(self, fans: int, *shape: int) -> nn.Parameter:
        """Glorot's uniform start, for a layer whose inputs and outputs number `fans`."""
        bound = (6 / fans) ** 0.5
        return nn.Parameter(self.tensor(self.rng.uniform(-bound, bound, shape)))

    def product(self, left: Tensor, right: Tensor) -> Tensor:
        return (left.to(self.compact) @ right.to(self.compact)).float()

    def dropout(self, values: Tensor, rate: float) -> Tensor:
        """Masks come from raw random bits, at a tenth of the cost of torch's on the CPU."""
        if not rate:
            return values
        count = values.numel()
        draws = self.rng.bit_generator.random_raw(count // 4 + 1).view(np.uint16)[:count]
        mask = (draws >= int(rate * _LEVELS)).astype(np.float32)
        mask *= 1 / (1 - rate)
        return values * torch.as_tensor(mask, device=self.device).view(values.shape)
