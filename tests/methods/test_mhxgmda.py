"""MHXGMDA against a slow, dense version of its description, in 64 bits."""

import numpy as np
import pytest
import torch
import xgboost
from torch.nn import functional

from mdabench.methods.mhxgmda import Mhxgmda, boosting, node_features
from mdabench.methods.mhxgmda.transformer import PairLoss, Transformer
from mdabench.methods.neural import supervised
from support import golden, golden_data, training_data

CPU = torch.device("cpu")


def affine(x, weights):
    return x @ weights[:-1] + weights[-1]


def plain_update(network, layer, target, x, sources_of):
    """The new states of one type of node."""
    source = 1 - target
    key, value = (affine(x[source], maps[layer, source]) for maps in (network.key, network.value))
    query = affine(x[target], network.query[layer, target])
    heads = []
    for head in range(8):
        own, at = slice(8 * head, 8 * head + 8), (layer, source, head)
        e = network.prior[at] * query[:, own] @ (key[:, own] @ network.key_relation[at]).T / 8**0.5
        sent = value[:, own] @ network.value_relation[at]
        heads.append(torch.stack([e[v, u].softmax(0) @ sent[u] for v, u in enumerate(sources_of)]))
    m = torch.cat(heads, dim=1)
    gelu = m * (1 + torch.erf(m / 2**0.5)) / 2
    gate = network.skip[layer, target].sigmoid()
    return gate * affine(gelu, network.output[layer, target]) + (1 - gate) * x[target]


def plain_layers(network, links):
    x = [affine(*side).relu() for side in zip(network.features, network.inputs, strict=True)]
    for layer in range(len(network.skip)):
        x = [
            plain_update(network, layer, target, x, sources_of)
            for target, sources_of in enumerate([links > 0, links.T > 0])
        ]
        yield torch.cat(x)


def plain_loss(embeddings, mirnas, rows, columns, labels):
    logits = (embeddings[rows] * embeddings[mirnas + columns]).sum(1)
    return functional.binary_cross_entropy_with_logits(logits, torch.tensor(labels).to(logits))


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture
def links():
    links = (np.random.default_rng(1).random((7, 5)) < 0.6).astype(float)
    links[2] = links[:, 4] = 0
    return links


def disturbed_network(links, layers):
    """In 64 bits, with priors and gates that differ from one another."""
    features = [np.random.default_rng(size).random((size, size)) for size in links.shape]
    network = Transformer(features, links, layers, CPU).double()
    network.features = [side.double() for side in network.features]
    for parameter in (network.prior, network.skip):
        parameter.data += torch.randn_like(parameter)
    return network


@pytest.mark.parametrize(("layers", "sharpness"), [(1, 1), (6, 1), (2, 1e5)])
def test_each_layer_and_every_gradient(links, layers, sharpness):
    network = disturbed_network(links, layers)
    network.prior.data *= sharpness
    found, expected = network(torch.float64), list(plain_layers(network, links))
    torch.testing.assert_close(found.split(64, dim=1), expected, rtol=1e-9, atol=1e-11)
    direction, parameters = torch.randn_like(found), list(network.parameters())
    torch.testing.assert_close(
        torch.autograd.grad(found, parameters, direction),
        torch.autograd.grad(torch.cat(expected, dim=1), parameters, direction),
        rtol=1e-7,
        atol=1e-9,
    )


def test_a_cold_entity_depends_on_its_own_features_only(links):
    network = disturbed_network(links, 3)
    before = network.embeddings()[0]
    network.features[1] += 1
    network.features[0][3:] += 1
    changed = np.abs(network.embeddings()[0] - before).max(axis=1) > 1e-12
    assert changed.tolist() == links.any(axis=1).tolist()


def test_loss_counts_a_repeated_pair_each_time(links):
    rows, columns = np.random.default_rng(2).integers(links.shape, size=(60, 2)).T
    pairs = rows, columns, links[rows, columns]
    embeddings = torch.randn(12, 6, requires_grad=True)
    losses = PairLoss(*pairs, links.shape, CPU)(embeddings), plain_loss(embeddings, 7, *pairs)
    torch.testing.assert_close(*losses)
    torch.testing.assert_close(*(torch.autograd.grad(loss, embeddings) for loss in losses))


def test_initial_values():
    network = Transformer([np.eye(100), np.eye(25)], np.eye(100, 25), 6, CPU).requires_grad_(False)
    maps = network.key, network.query, network.value, network.output
    found = [*network.inputs, *maps, network.key_relation, network.value_relation]
    bounds = [1 / 10, 1 / 5, *[1 / 8] * 4, *[(6 / 16) ** 0.5] * 2]
    assert [float(values.abs().max()) for values in found] == pytest.approx(bounds, rel=0.01)
    assert (network.prior == 1).all()
    assert (network.skip == 1).all()


def test_features_are_the_mean_of_gip_and_the_given_similarity():
    data = golden_data()
    links, given = data.associations, golden("input/mirna_functional")
    np.fill_diagonal(given, 1)
    gip = np.exp(-((links[:, None] - links) ** 2).sum(axis=2) * len(links) / links.sum())
    similarities, integrated = data.mirna_similarities, golden("steps/mirna_integrated")
    np.testing.assert_allclose(node_features(similarities, "functional"), (given + gip) / 2)
    np.testing.assert_allclose(node_features(similarities, "auto"), (integrated + gip) / 2)
    np.testing.assert_allclose(node_features(data.mirna_similarities, "gip"), gip)


@pytest.mark.parametrize("count", [2, 400])
def test_trees_match_xgboosts_classifier_on_the_table_of_all_pairs(count):
    rng = np.random.default_rng(3)
    mirnas, diseases = (rng.normal(size=(size, 5)).astype(np.float32) for size in (30, 20))
    rows, columns = rng.integers((30, 20), size=(count, 2)).T
    labels = np.argsort(np.argsort((mirnas[rows] * diseases[columns]).sum(axis=1))) >= count / 2
    table = np.array([[[*mirna, *disease] for disease in diseases] for mirna in mirnas])
    classifier = xgboost.XGBClassifier(max_depth=6, learning_rate=0.15)
    classifier.fit(table[rows, columns], labels)
    expected = classifier.predict_proba(table.reshape(600, 10))[:, 1]
    booster = boosting.fit_trees(mirnas, diseases, rows, columns, labels, 100, 6, 0.15)
    found = boosting.score_all_pairs(booster, mirnas, diseases)
    np.testing.assert_allclose(found.ravel(), expected, atol=1e-5)


def test_defaults_are_the_authors():
    authors = {"epochs": 2000, "layers": 6, "dropout": 0.5, "trees": 100, "depth": 6}
    authors |= {"learning_rate": 1e-3, "weight_decay": 2e-4, "shrinkage": 0.15}
    assert authors.items() <= Mhxgmda().parameters.items()


def test_a_fit_takes_the_steps_of_the_plain_model(monkeypatch):
    dataset = "synthetic[mirnas=12,diseases=10,links=30]"
    monkeypatch.setattr(boosting, "score_all_pairs", lambda _, *embeddings: np.vstack(embeddings))
    method = Mhxgmda(epochs=3, layers=2, trees=1, precision="float32", device="cpu")
    found = method.predict(training_data(dataset))

    data = training_data(dataset)
    links, sides = data.associations, (data.mirna_similarities, data.disease_similarities)
    torch.manual_seed(data.rng.integers(2**32))
    network = Transformer([node_features(side, "auto") for side in sides], links, 2, CPU)
    pairs = supervised.labelled_pairs(data)
    drop = supervised.dropout(0.5, data.rng)
    optimiser = torch.optim.Adam(network.parameters(), lr=1e-3, weight_decay=2e-4)
    for _ in range(3):
        optimiser.zero_grad()
        embeddings = torch.cat(list(plain_layers(network, links)), dim=1)
        plain_loss(drop(embeddings), len(links), *pairs).backward()
        optimiser.step()
    np.testing.assert_allclose(found, np.vstack(network.embeddings()), atol=1e-4)
