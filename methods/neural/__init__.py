"""What the torch methods share. This module imports torch only when a fit begins."""

from typing import TYPE_CHECKING

from mdabench.harness import InputError
from mdabench.harness.errors import require_extra

if TYPE_CHECKING:
    import numpy as np
    import torch


def start_torch(device: str, rng: "np.random.Generator") -> "torch.device":
    """Seed torch from a fit's generator and choose the device; "auto" prefers a GPU."""
    require_extra("torch", "neural")
    import torch

    torch.manual_seed(int(rng.integers(2**32)))
    if device.startswith("cuda") and not torch.cuda.is_available():
        raise InputError(f"device={device} needs a GPU, and torch finds none. Use device=auto.")
    if device == "auto":
        device = "cuda" if torch.cuda.is_available() else "cpu"
    return torch.device(device)
