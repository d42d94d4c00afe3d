"""Full-batch training on labelled pairs: the pairs, dropout, number format and the loop."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor

from mdabench.harness import InputError, TrainingData
from mdabench.harness.arrays import Floats, Ints

Drop: TypeAlias = Callable[[Tensor], Tensor]
"""Dropout, or `keep_all` for prediction."""


def labelled_pairs(data: TrainingData) -> tuple[Ints, Ints, Floats]:
    """Rows, columns and labels of the training links and of equally many unlinked pairs."""
    linked = np.nonzero(data.associations)
    rows, columns = np.hstack([linked, data.sample_negatives(len(linked[0]))])
    return rows, columns, data.associations[rows, columns]


def product_dtype(precision: str, device: torch.device) -> torch.dtype:
    """The format of the large products in training: "auto" is bfloat16 on a CPU built for it."""
    native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    halved = precision == "bfloat16" or (precision == "auto" and native)
    return torch.bfloat16 if halved else torch.float32


def uniform(bound: float, *shape: int) -> torch.nn.Parameter:
    """A parameter that starts uniform between -bound and bound."""
    return torch.nn.Parameter(torch.empty(shape).uniform_(-bound, bound))


def keep_all(values: Tensor) -> Tensor:
    return values


def dropout(rate: float, rng: np.random.Generator) -> Drop:
    """Dropout that spends 16 random bits on an entry, several times faster than torch's."""
    threshold = round(rate * 2**16)

    def drop(values: Tensor) -> Tensor:
        size = values.numel()
        bits = rng.integers(2**64, size=size // 4 + 1, dtype=np.uint64).view(np.uint16)
        kept = torch.from_numpy((bits[:size] >= threshold).view(np.uint8))
        return values * kept.to(values).view_as(values).mul_(1 / (1 - rate))

    return drop


def minimise(loss: Callable[[], Tensor], optimiser: torch.optim.Optimizer, epochs: int) -> float:
    """Take one step an epoch, and return the last loss."""
    # Weight decay drives unused weights to denormal numbers, on which a CPU is very slow.
    torch.set_flush_denormal(True)
    try:
        for _ in range(epochs):
            optimiser.zero_grad()
            value = loss()
            if not value.isfinite():
                raise InputError("Training diverged. Try a lower learning_rate.")
            torch.autograd.backward(value)
            optimiser.step()
    finally:
        torch.set_flush_denormal(False)
    return value.item()


def as_tensors(matrices: Sequence[Floats], device: torch.device) -> list[Tensor]:
    return [torch.tensor(matrix, dtype=torch.float32, device=device) for matrix in matrices]
