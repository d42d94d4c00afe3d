"""RLNSF-MDA's parameters and the order of its steps. Each step is imported when a fit needs it."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Literal

import numpy as np

from mdabench.harness import InputError, Method, Range, TrainingData
from mdabench.harness.arrays import Floats
from mdabench.harness.parameters import Count, NonNegative, Positive
from mdabench.harness.training import Similarities
from mdabench.methods.neural import start_torch

if TYPE_CHECKING:
    from mdabench.methods.rlnsf.calibration import Calibrator, Pairs
    from mdabench.methods.rlnsf.side_scores import SideScores

_CALIBRATION_SHARE = 0.2


class RlnsfMda(Method):
    """RLNSF-MDA: graph-regularised logistic matrix factorisation over similarities fused by their
    reliability, calibrated with local, diffusion and low-rank side scores."""

    name = "rlnsf-mda"
    citation = (
        "RLNSF-MDA: reliability-guided graph-regularized matrix factorization for immune-related "
        "miRNA-disease association prediction."
    )
    fidelity = "Built from the paper's equations; no code is public."
    search_space = {
        "dimension": [32, 64, 96, 128, 192],
        "ranking_weight": Range(0.0, 1.0),
        "graph_weight": Range(1e-4, 1.0, log=True),
        "learning_rate": Range(1e-4, 1e-2, log=True),
        "calibration": ["training", "held-out"],
    }

    mirna_sources: str | None = "auto"
    disease_sources: str | None = "auto"
    fusion: Literal["reliability", "average"] = "reliability"
    reliability_neighbours: Count = 10
    heterogeneous_rank: Count = 64
    dimension: Count = 128
    ranking_weight: NonNegative = 0.35
    ranking_negatives: Count = 5
    graph_weight: NonNegative = 0.002
    epochs: Count = 260
    batch_size: Count = 4096
    learning_rate: Positive = 1e-3
    weight_decay: NonNegative = 1e-4
    calibration: Literal["training", "held-out"] = "training"
    score: Literal["blend", "calibrator", "factorisation", "heterogeneous"] = "blend"
    device: str = "auto"

    def predict(self, data: TrainingData) -> Floats:
        from mdabench.methods.rlnsf.calibration import Calibrator, blend

        side = self._side_scores(data)
        if self.score == "heterogeneous":
            return side.heterogeneous
        pairs = _training_pairs(data)
        latent = self._factorise(data, side, pairs)
        if self.score == "factorisation":
            return latent
        if self.calibration == "held-out":
            calibrator = self._held_out_calibrator(data)
        else:
            calibrator = Calibrator.fit(_features(side, latent), pairs)
        calibrated = calibrator.probabilities(_features(side, latent), latent.shape)
        if self.score == "calibrator":
            return calibrated
        return blend(calibrated, side.propagation, side.heterogeneous)

    def explain(self, data: TrainingData) -> dict[str, Floats]:
        """Every side score by name, as a miRNA x disease matrix. Nothing is trained."""
        return dict(self._side_scores(data))

    def memory(self, mirnas: int, diseases: int) -> float:
        per_pair = 108 if self.calibration == "held-out" else 72
        return 3e8 + 44 * (mirnas**2 + diseases**2) + per_pair * mirnas * diseases

    def _side_scores(self, data: TrainingData) -> "SideScores":
        """Eqs. 2 to 14. The sources' weights go into the fit's notes."""
        from mdabench.methods.rlnsf.fusion import fuse
        from mdabench.methods.rlnsf.side_scores import SideScores

        links, graphs = data.associations, []
        equal = self.fusion == "average"
        for side, similarities, choice, profiles in (
            ("miRNA", data.mirna_similarities, self.mirna_sources, links),
            ("disease", data.disease_similarities, self.disease_sources, links.T),
        ):
            names = _chosen(similarities, choice)
            graph = fuse(similarities, names, profiles, self.reliability_neighbours, equal=equal)
            graphs.append(graph)
            for name, weight in graph.source_weights.items():
                data.notes[f"{side} weight: {name}"] = weight
        mirnas, diseases = graphs
        single = links.astype(np.float32)
        return SideScores(single, mirnas, diseases, self.heterogeneous_rank, data.rng)

    def _factorise(self, data: TrainingData, side: "SideScores", pairs: "Pairs") -> Floats:
        """Eqs. 15 to 20: the factorisation's probability for every pair."""
        device = start_torch(self.device, data.rng)
        from mdabench.methods.rlnsf.factorisation import Factorisation, batches
        from mdabench.methods.rlnsf.spectra import spectral_start

        graphs = side.mirnas, side.diseases
        dimension = min(self.dimension, *side.links.shape)
        # Without a source the similarity is the identity, of which any direction is an eigenvector.
        starts = [
            spectral_start(graph.transitions, dimension, data.rng)
            if graph.source_weights
            else data.rng.normal(scale=size**-0.5, size=(size, dimension))
            for graph, size in zip(graphs, side.links.shape, strict=True)
        ]
        neighbours = [graph.neighbours for graph in graphs]
        model = Factorisation(starts, neighbours, self.ranking_weight, self.graph_weight, device)
        rivals = self.ranking_negatives if self.ranking_weight else 0
        sample = partial(data.sample_negatives, replace=True)
        steps = (
            batch
            for _ in range(self.epochs)
            for batch in batches(pairs, self.batch_size, rivals, sample, data.rng)
        )
        model.train(steps, self.learning_rate, self.weight_decay)
        latent = model.probabilities()
        if not np.isfinite(latent).all():
            raise InputError(f"{self.name} diverged. Lower learning_rate or weight_decay.")
        return latent

    def _held_out_calibrator(self, data: TrainingData) -> "Calibrator":
        """Calibrate on links that the features have not seen, as they have not seen test links."""
        from mdabench.methods.rlnsf.calibration import Calibrator, Pairs

        links = np.flatnonzero(data.associations)
        if len(links) < 2:
            raise InputError("calibration=held-out needs two links. Use calibration=training.")
        count = max(1, round(_CALIBRATION_SHARE * len(links)))
        hidden = np.divmod(data.rng.choice(links, count, replace=False), len(data.diseases))
        remaining = data.associations.copy()
        remaining[hidden] = 0
        inner = data.with_associations(remaining)
        side = self._side_scores(inner)
        latent = self._factorise(inner, side, _training_pairs(inner))
        pairs = Pairs.of(hidden, data.sample_negatives(count))
        return Calibrator.fit(_features(side, latent), pairs)


def _chosen(similarities: Similarities, choice: str | None) -> list[str]:
    if choice == "auto":
        return list(similarities)
    return [] if choice is None else list(dict.fromkeys(choice.split("+")))


def _training_pairs(data: TrainingData) -> "Pairs":
    """T of Eq. 17: the training links and as many unknown pairs."""
    from mdabench.methods.rlnsf.calibration import Pairs

    links = np.nonzero(data.associations)
    if not 0 < len(links[0]) < data.observed_mirnas.sum() * data.observed_diseases.sum():
        raise InputError("rlnsf-mda needs both linked and unlinked pairs to train on.")
    return Pairs.of(links, data.sample_negatives(len(links[0])))


def _features(side: "SideScores", latent: Floats) -> Iterator[Floats]:
    """Eq. 21."""
    yield from (matrix for _, matrix in side)
    yield latent
