"""Stacked generalisation (Wolpert, 1992) over link features, on top of the degree model."""

from itertools import islice

import numpy as np

from mdabench.harness import Method, TrainingData
from mdabench.harness.arrays import Floats
from mdabench.harness.parameters import Count, NonNegative
from mdabench.methods.stack.features import Evidence
from mdabench.methods.stack.kernels import knowledge
from mdabench.methods.stack.network import Committee
from mdabench.methods.stack.rehearsal import PARTS, examples, prior_odds, rehearsals

_BLOCK_PAIRS = 4096


class Stack(Method):
    """Small neural networks learn, on hidden training links, how to correct popularity with
    neighbours' votes and ridge regressions on both sides."""

    rounds: Count = 10
    negatives: Count = 10
    members: Count = 4
    width: Count = 16
    epochs: Count = 6
    decay: NonNegative = 30.0

    def predict(self, data: TrainingData) -> Floats:
        sides = (
            knowledge(data.mirnas, data.mirna_similarities, data.mirna_groups),
            knowledge(data.diseases, data.disease_similarities, np.arange(len(data.diseases))),
        )
        observed = data.observed_mirnas, data.observed_diseases
        full = Evidence(data.associations.astype(np.float32), observed, sides)
        drawn = [
            examples(full, shown, self.negatives, data.rng)
            for shown in islice(rehearsals(full, data.rng), min(self.rounds, PARTS))
        ]
        features, offsets, labels = map(np.concatenate, zip(*drawn, strict=True))
        scores = np.log(prior_odds(full))
        if labels.all() or not labels.any():
            return scores
        stacker = Committee(features.shape[1], self.members, self.width, data.rng)
        stacker.fit(features, offsets, labels, self.epochs, self.decay, data.rng)
        planes = [np.broadcast_to(f.astype(np.float16), scores.shape) for f in full.features()]
        height = max(_BLOCK_PAIRS // scores.shape[1], 1)
        for start in range(0, len(scores), height):
            rows = slice(start, start + height)
            block = np.array([plane[rows] for plane in planes], dtype=np.float32)
            scores[rows] += stacker(block.reshape(len(planes), -1).T).reshape(block.shape[1:])
        return scores
