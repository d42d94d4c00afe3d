"""Stacked generalisation (Wolpert, 1992) over link features, on top of the degree model."""

from itertools import islice
from math import ceil

import numpy as np

from mdabench.harness import Method, Range, TrainingData
from mdabench.harness.arrays import Floats
from mdabench.harness.parameters import Count, NonNegative, Positive
from mdabench.methods.stack.features import Evidence
from mdabench.methods.stack.kernels import knowledge
from mdabench.methods.stack.network import Committee
from mdabench.methods.stack.rehearsal import PARTS, examples, prior_odds, rehearsals

_BLOCK_PAIRS = 4096


class Stack(Method):
    """Small neural networks learn, on hidden training links, how to correct popularity with
    neighbours' votes and ridge regressions on both sides."""

    search_space = {"penalty": Range(10.0, 500.0, log=True), "ceiling": Range(1.0, 10.0, log=True)}

    hidden_links: Count = 12_000
    members: Count = 4
    width: Count = 24
    epochs: Count = 8
    penalty: NonNegative = 50.0
    ceiling: Positive = 3.0
    use_names: bool = True

    def predict(self, data: TrainingData) -> Floats:
        evidence = self._evidence(data)
        stacker = self._trained(evidence, data.rng)
        scores: Floats = np.log(prior_odds(evidence))
        if stacker:
            corrections = _corrections(stacker, evidence)
            raised = corrections > 0
            corrections[raised] = self.ceiling * np.tanh(corrections[raised] / self.ceiling)
            # The stacker never learns from these pairs, so it has nothing to say of them.
            corrections[evidence.echoes()] = 0
            scores += corrections
        return scores

    def memory(self, mirnas: int, diseases: int) -> float:
        """With up to four fixed similarities a side."""
        return 1e8 + 4 * (8 * (mirnas**2 + diseases**2) + 19 * mirnas * diseases)

    def _evidence(self, data: TrainingData) -> Evidence:
        mirnas, diseases = (data.mirnas, data.diseases) if self.use_names else (None, None)
        sides = (
            knowledge(data.mirna_similarities, data.mirna_groups, mirnas),
            knowledge(data.disease_similarities, np.arange(len(data.diseases)), diseases),
        )
        observed = data.observed_mirnas, data.observed_diseases
        return Evidence(data.associations.astype(np.float32), observed, sides)

    def _trained(self, evidence: Evidence, rng: np.random.Generator) -> Committee | None:
        """None if the links are too few to give both positive and negative examples."""
        rounds = ceil(PARTS * self.hidden_links / max(float(evidence.links.sum()), 1))
        drawn = [
            examples(evidence, shown, rng) for shown in islice(rehearsals(evidence, rng), rounds)
        ]
        features, offsets, labels = map(np.concatenate, zip(*drawn, strict=True))
        if labels.all() or not labels.any():
            return None
        stacker = Committee(features.shape[1], self.members, self.width, rng)
        stacker.fit(features, offsets, labels, self.epochs, self.penalty, rng)
        return stacker


def _corrections(stacker: Committee, evidence: Evidence) -> Floats:
    """The stacker's output for every pair, a block of rows at a time."""
    shape = evidence.links.shape
    planes = [
        np.broadcast_to(feature.astype(np.float16, order="C"), shape)
        for feature in evidence.features()
    ]
    corrections = np.empty(shape, np.float32)
    height = max(_BLOCK_PAIRS // shape[1], 1)
    for start in range(0, shape[0], height):
        rows = slice(start, start + height)
        block = np.array([plane[rows] for plane in planes], dtype=np.float32)
        corrections[rows] = stacker(block.reshape(len(planes), -1).T).reshape(-1, shape[1])
    return corrections
