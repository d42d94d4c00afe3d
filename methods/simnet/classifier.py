"""The multi-layer perceptron over pairs of embeddings (Fig. 1e), trained as scikit-learn's is."""

from itertools import pairwise, product
from typing import NamedTuple, TypeAlias

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from mdabench.harness import TrainingData
from mdabench.harness.arrays import Bools, Floats, Ints
from mdabench.methods.simnet.numerics import Numerics

HIDDEN = (256, 128, 64)
VALIDATION_SHARE = 0.1
PATIENCE = 10
TOLERANCE = 1e-4
CPU_BLOCK = 64, 64
"""miRNAs by diseases scored at once: few enough for the activations to stay in the cache."""
GPU_BLOCK = 256, 1024

Sides: TypeAlias = tuple[Tensor, Tensor]
"""The miRNAs' features and the diseases'."""


class Pairs(NamedTuple):
    rows: Ints
    columns: Ints
    linked: Bools


def training_pairs(data: TrainingData) -> Pairs:
    """The training links, and as many unknown pairs if there are any."""
    rows, columns = np.nonzero(data.associations)
    observed = np.count_nonzero(data.observed_mirnas) * np.count_nonzero(data.observed_diseases)
    other_rows, other_columns = data.sample_negatives(len(rows) if observed > len(rows) else 0)
    linked = np.arange(len(rows) + len(other_rows)) < len(rows)
    return Pairs(np.append(rows, other_rows), np.append(columns, other_columns), linked)


def standardised(embedding: Floats, entities: Ints) -> Floats:
    """z-scores over the training pairs, in which each entity counts as often as it occurs."""
    shares = np.bincount(entities, minlength=len(embedding)) / len(entities)
    centred = embedding - shares @ embedding
    spread = np.sqrt(shares @ centred**2)
    constant = spread <= np.finfo(np.float32).eps * np.abs(embedding).max(axis=0)
    scores: Floats = centred / np.where(constant, 1, spread)
    return scores


def standardised_sides(mirnas: Floats, diseases: Floats, pairs: Pairs, numerics: Numerics) -> Sides:
    return (
        numerics.tensor(standardised(mirnas, pairs.rows)),
        numerics.tensor(standardised(diseases, pairs.columns)),
    )


def validation_split(linked: Bools, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Places to train on, and a tenth of each class to stop by; too few pairs serve as both."""
    classes = [rng.permutation(np.flatnonzero(linked == label)) for label in (True, False)]
    held = np.concatenate([one[: int(VALIDATION_SHARE * len(one))] for one in classes])
    kept = np.setdiff1d(np.arange(len(linked)), held)
    return kept, held if len(held) else kept


class Classifier(nn.Module):
    """Maps [disease, miRNA] to the logit of a link."""

    def __init__(self, mirna_width: int, disease_width: int, numerics: Numerics) -> None:
        super().__init__()
        self.numerics = numerics
        shapes = list(pairwise((disease_width + mirna_width, *HIDDEN, 1)))
        self.weights = nn.ParameterList(numerics.glorot(sum(shape), *shape) for shape in shapes)
        self.biases = nn.ParameterList(numerics.glorot(sum(shape), shape[1]) for shape in shapes)

    def forward(self, values: Tensor) -> Tensor:
        *hidden, (last, offset) = zip(self.weights, self.biases, strict=True)
        for weight, bias in hidden:
            values = torch.addmm(bias.to(values.dtype), values, weight.to(values.dtype)).relu_()
        return torch.addmm(offset, values.float(), last).squeeze(1)

    def fit(
        self, sides: Sides, pairs: Pairs, rate: float, penalty: float, batch: int, epochs: int
    ) -> int:
        """Adam on the cross-entropy plus penalty |W|^2 / (2 batch); returns the epochs run.

        It stops once validation accuracy has stalled, and goes back to its best weights.
        """
        device, rng = self.numerics.device, self.numerics.rng
        mirnas, diseases = (side.to(self.numerics.compact) for side in sides)
        rows, columns, linked = (torch.as_tensor(part, device=device) for part in pairs)
        labels = linked.float()

        def logits(places: Tensor) -> Tensor:
            ends = diseases.index_select(0, columns[places]), mirnas.index_select(0, rows[places])
            return self.forward(torch.cat(ends, dim=1))

        kept, held = validation_split(pairs.linked, rng)
        validation = torch.as_tensor(held, device=device)
        groups = [{"params": self.weights}, {"params": self.biases}]
        optimiser = torch.optim.Adam(groups, rate, fused=True)
        best, best_weights, stalled, epoch = -1.0, {}, 0, 0
        while epoch < epochs and stalled <= PATIENCE:
            shuffled = torch.as_tensor(rng.permutation(kept), device=device)
            for places in torch.split(shuffled, batch):
                optimiser.param_groups[0]["weight_decay"] = penalty / len(places)
                optimiser.zero_grad()
                loss = functional.binary_cross_entropy_with_logits(logits(places), labels[places])
                torch.autograd.backward(loss)
                optimiser.step()
            with torch.no_grad():
                accuracy = float(((logits(validation) > 0) == linked[validation]).float().mean())
            epoch, stalled = epoch + 1, stalled + 1 if accuracy < best + TOLERANCE else 0
            if accuracy > best:
                best = accuracy
                best_weights = {name: one.clone() for name, one in self.state_dict().items()}
        self.load_state_dict(best_weights)
        return epoch

    @torch.no_grad()
    def all_pairs(self, sides: Sides) -> Floats:
        """Layer 1 is a sum of a miRNA's part and a disease's, so each part is computed once."""
        mirnas, diseases = sides
        compact = self.numerics.compact
        of_diseases, of_mirnas = self.weights[0].split([diseases.shape[1], mirnas.shape[1]])
        mirna_parts = torch.addmm(self.biases[0], mirnas, of_mirnas).to(compact)
        disease_parts = (diseases @ of_diseases).to(compact)
        *middle, (last, offset) = list(zip(self.weights, self.biases, strict=True))[1:]
        layers = [(weight.to(compact), bias.to(compact)) for weight, bias in middle]
        height, width = CPU_BLOCK if mirnas.is_cpu else GPU_BLOCK
        scores = mirnas.new_empty(len(mirnas), len(diseases))
        for top, left in product(range(0, len(mirnas), height), range(0, len(diseases), width)):
            rows, columns = slice(top, top + height), slice(left, left + width)
            values = _rectified(mirna_parts[rows, None] + disease_parts[columns]).flatten(0, 1)
            for weight, bias in layers:
                values = _rectified(torch.addmm(bias, values, weight))
            block = scores[rows, columns]
            # The last layer is in float32, so that rounding makes no ties.
            block.copy_(torch.addmv(offset, values.float(), last[:, 0]).view(block.shape))
        return scores.cpu().numpy()


def _rectified(values: Tensor) -> Tensor:
    """ReLU in place. bfloat16 has its sign where int16 does, and integers are five times faster."""
    (values.view(torch.int16) if values.dtype == torch.bfloat16 else values).relu_()
    return values
