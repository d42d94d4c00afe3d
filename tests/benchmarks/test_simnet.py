"""SimNetRLMDA's costly steps beside plain versions, on the paper's networks at full size."""

import time
from itertools import islice

import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier

from mdabench.harness import load_dataset
from mdabench.methods.simnet import SimNetRlmda
from mdabench.methods.simnet.settings import Encoding
from support import real_data

torch = pytest.importorskip("torch")
geometric = pytest.importorskip("torch_geometric")

from mdabench.methods.simnet import classifier, embedding  # noqa: E402
from mdabench.methods.simnet.numerics import Numerics  # noqa: E402

PRECISIONS = ["auto", "float32"]


def cpu_seconds(step):
    started = time.process_time()
    step()
    return time.process_time() - started


def numerics(precision):
    return Numerics(torch.device("cpu"), precision, np.random.default_rng(0))


@pytest.fixture(scope="module")
def networks():
    real_data("simnetrlmda")
    dataset = load_dataset("hmdd-omim")
    return dataset.mirnas.similarities["targets"], dataset.diseases.similarities["phenotype"]


def plain_epoch(network):
    """GATConv with gathered pairs. Each undirected edge is scored once, as in ours."""
    features, edges = torch.randn(len(network.nodes), 512), torch.tensor(network.edges)
    both_ways = torch.cat([edges, edges.flip(0)], dim=1)
    first = geometric.nn.GATConv(512, 64, heads=4, dropout=0.5)
    second = geometric.nn.GATConv(256, 512, dropout=0.5)
    optimiser = torch.optim.Adam([*first.parameters(), *second.parameters()], 0.01)
    labels = (torch.arange(2 * edges.shape[1]) < edges.shape[1]).float()
    functional = torch.nn.functional

    def epoch():
        optimiser.zero_grad()
        vectors = second(functional.dropout(functional.elu(first(features, both_ways))), both_ways)
        absent = geometric.utils.negative_sampling(both_ways, len(features), edges.shape[1])
        left, right = torch.cat([edges, absent], dim=1)
        logits = (vectors[left] * vectors[right]).sum(1)
        functional.binary_cross_entropy_with_logits(logits, labels).backward()
        optimiser.step()

    return epoch


@pytest.fixture(scope="module")
def plain_epoch_seconds(networks):
    epochs = map(plain_epoch, networks)
    return sum(min(cpu_seconds(epoch), cpu_seconds(epoch)) for epoch in epochs)


@pytest.mark.parametrize("precision", PRECISIONS)
@pytest.mark.benchmark(group="simnetrlmda", timer=time.process_time)
def test_gat_epochs(benchmark, report_ratio, networks, plain_epoch_seconds, precision):
    encoding, epochs = Encoding.of(SimNetRlmda()), 5
    started = [
        embedding.encoder_and_examples(network.adjacency(), encoding, numerics(precision))
        for network in networks
    ]

    def train():
        for encoder, examples in started:
            embedding.train(encoder, islice(examples, epochs), encoding.learning_rate)

    benchmark.pedantic(train, rounds=2)
    title = f"SimNetRLMDA epoch on both networks, precision={precision}; GATConv"
    report_ratio(title, plain_epoch_seconds, benchmark.stats["min"] / epochs)


@pytest.mark.parametrize("precision", PRECISIONS)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.benchmark(group="simnetrlmda", timer=time.process_time)
def test_classifier(benchmark, report_ratio, precision):
    """Ten epochs on 4,000 pairs, then the scores of 50 x 5,080."""
    source = numerics(precision)
    sides = source.gaussian(50, 512), source.gaussian(5080, 512)
    rows, columns = (source.rng.integers(len(side), size=4000) for side in sides)
    pairs = classifier.Pairs(rows, columns, rows < 25)

    def plain():
        mirnas, diseases = (side.numpy() for side in sides)
        model = MLPClassifier(classifier.HIDDEN, early_stopping=True, max_iter=10, random_state=0)
        model.fit(np.hstack([diseases[columns], mirnas[rows]]), pairs.linked)
        for mirna in mirnas:
            model.predict_proba(np.hstack([diseases, np.broadcast_to(mirna, diseases.shape)]))

    def ours():
        model = classifier.Classifier(512, 512, source)
        model.fit(sides, pairs, 1e-3, 1e-4, 200, 10)
        model.all_pairs(sides)

    benchmark.pedantic(ours, rounds=2)
    title = f"SimNetRLMDA classifier, precision={precision}; scikit-learn"
    report_ratio(title, cpu_seconds(plain), benchmark.stats["min"])
