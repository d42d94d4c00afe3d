"""The parameters that methods trained on labelled pairs share. Importing this needs no torch."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Literal

from annotated_types import Interval

from mdabench.harness import Method, TrainingData
from mdabench.harness.parameters import Count, NonNegative, Positive

if TYPE_CHECKING:
    import torch

    from mdabench.methods.neural.supervised import Drop


class FullBatchMethod(Method):
    """A network that takes one step an epoch. Subclasses give the missing defaults."""

    epochs: Count
    dropout: Annotated[float, Interval(ge=0, lt=1)]
    learning_rate: Positive = 1e-3
    weight_decay: NonNegative
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    device: str = "auto"

    def train(
        self,
        network: "torch.nn.Module",
        loss: "Callable[[Drop, torch.dtype], torch.Tensor]",
        optimiser: "type[torch.optim.Adam]",
        data: TrainingData,
    ) -> None:
        """Minimise a loss, which is handed the dropout and the format of its large products."""
        from mdabench.methods.neural import supervised

        parameters = list(network.parameters())
        steps = optimiser(
            parameters, self.learning_rate, weight_decay=self.weight_decay, fused=True
        )
        drop = supervised.dropout(self.dropout, data.rng)
        dtype = supervised.product_dtype(self.precision, parameters[0].device)
        data.notes["precision"] = str(dtype).removeprefix("torch.")
        data.notes["last loss"] = supervised.minimise(lambda: loss(drop, dtype), steps, self.epochs)
