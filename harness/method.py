"""The interface of a predictor."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from numpy.typing import ArrayLike

from mdabench.harness.arrays import Arrays
from mdabench.harness.parameters import Configurable
from mdabench.harness.training import Inputs, TrainingData


class Range(NamedTuple):
    """A span of values to tune over; whole numbers if both ends are."""

    low: float
    high: float
    log: bool = False


class Method(Configurable):
    """A predictor. Subclass it, declare parameters as annotated fields and write `predict`."""

    fidelity: ClassVar[str] = ""
    """For a published method, how closely this one is known to follow its authors'."""
    search_space: ClassVar[Mapping[str, Range | list[Any]]] = {}
    """A range or a list of choices for each parameter that `--tune` may set."""

    def predict(self, data: TrainingData) -> ArrayLike:
        """A finite score for every miRNA x disease pair; higher means more likely."""
        raise NotImplementedError(f"{type(self).__name__} needs a predict(self, data) method.")

    def prepare(self, inputs: Inputs) -> Arrays:
        """Work that needs no links. It runs once, and each fit finds it in `data.prepared`."""
        return {}

    def explain(self, data: TrainingData) -> Arrays:
        """Named miRNA x disease matrices that `mdabench predict` shows beside each candidate."""
        return {}

    def files(self) -> Sequence[Path]:
        """Files read outside Python, such as a program's script: editing one forces a refit."""
        return ()

    def memory(self, mirnas: int, diseases: int) -> float:
        """Roughly the bytes that a fit holds at its peak."""
        return 8 * (4 * (mirnas**2 + diseases**2) + 4 * mirnas * diseases)
