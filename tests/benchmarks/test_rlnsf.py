"""RLNSF-MDA's training beside per-pair look-ups with autograd, on the same batches."""

import time
from functools import partial

import numpy as np
import pytest

from mdabench.methods.rlnsf import RlnsfMda
from mdabench.methods.rlnsf.calibration import Pairs
from mdabench.methods.rlnsf.fusion import fuse
from mdabench.methods.rlnsf.spectra import spectral_start
from support import real_data, training_data

torch = pytest.importorskip("torch")

from mdabench.methods.rlnsf.factorisation import Factorisation, batches  # noqa: E402
from plain_rlnsf import PlainFactorisation  # noqa: E402

EPOCHS, ROUNDS = 10, 3


@pytest.mark.benchmark(group="rlnsf-mda", timer=time.process_time)
def test_training(benchmark, report_ratio):
    """Both times include drawing the batches."""
    real_data()
    data, method = training_data("hmdd-v3.2"), RlnsfMda()
    graphs = [
        fuse(similarities, list(similarities), profiles, method.reliability_neighbours, equal=False)
        for similarities, profiles in (
            (data.mirna_similarities, data.associations),
            (data.disease_similarities, data.associations.T),
        )
    ]
    starts = [spectral_start(graph.transitions, method.dimension, data.rng) for graph in graphs]
    neighbours = [graph.neighbours for graph in graphs]
    settings = starts, neighbours, method.ranking_weight, method.graph_weight
    links = np.nonzero(data.associations)
    pairs = Pairs.of(links, data.sample_negatives(len(links[0])))

    def train(model):
        fresh = training_data("hmdd-v3.2")
        sample = partial(fresh.sample_negatives, replace=True)
        epoch = partial(batches, pairs, method.batch_size, method.ranking_negatives, sample)
        steps = (batch for _ in range(EPOCHS) for batch in epoch(fresh.rng))
        return partial(model.train, steps, method.learning_rate, method.weight_decay)

    plain, plain_seconds = PlainFactorisation(*settings), []
    for _ in range(ROUNDS):
        work, started = train(plain), time.process_time()
        work()
        plain_seconds.append(time.process_time() - started)
    ours = Factorisation(*settings, torch.device("cpu"))
    benchmark.pedantic(lambda work: work(), setup=lambda: ([train(ours)], {}), rounds=ROUNDS)

    np.testing.assert_allclose(ours.embeddings, torch.cat(plain.factors).detach(), atol=1e-3)
    title = f"RLNSF-MDA, {EPOCHS} epochs on hmdd-v3.2; per-pair autograd"
    report_ratio(title, min(plain_seconds), benchmark.stats["min"])
