"""MAMFGAT against a slow, dense version of its description, in 64 bits."""

import numpy as np
import pytest
import torch
from torch.nn import functional

from mdabench.methods.mamfgat import Mamfgat
from mdabench.methods.mamfgat.attention import GraphAttention
from mdabench.methods.mamfgat.network import Network, contrast, similarity_graph
from mdabench.methods.neural import supervised
from mdabench.methods.neural.heads import Heads
from support import training_data

CPU = torch.device("cpu")
NEIGHBOURS = 3


def plain_graph(similarity, count):
    joined = np.eye(len(similarity), dtype=bool)
    for i, row in enumerate(similarity - np.eye(len(similarity))):
        for other in sorted(range(len(row)), key=lambda other: -row[other])[:count]:
            if similarity[i, other] != 0:
                joined[i, other] = joined[other, i] = True
    return joined


def plain_attention(layer, joined, x):
    heads = []
    for weight, source, target in zip(
        layer.weight.chunk(layer.attention.shape[1]), *layer.attention, strict=True
    ):
        z = x @ weight.T
        e = functional.leaky_relu((z @ source)[None, :] + (z @ target)[:, None], 0.2)
        heads.append(torch.stack([e[v, us].softmax(0) @ z[us] for v, us in enumerate(joined)]))
    return torch.cat(heads, dim=1) + layer.bias


def plain_encoder(encoder, joined, x, drop):
    z = x
    for layer in encoder.layers:
        z = functional.elu(plain_attention(layer, joined, drop(z)))
    return encoder.gate * z + (1 - encoder.gate) * functional.elu(encoder.shortcut(x))


def plain_contrast(p, q):
    p, q, n = p / (p**2).sum().sqrt(), q / (q**2).sum().sqrt(), len(p)
    terms = []
    for i in range(n):
        negative = sum(p[i] @ p[other] + q[i] @ q[other] for other in range(n) if other != i)
        terms.append(torch.log(1 + torch.exp(negative / (2 * n) - p[i] @ q[i])))
    return sum(terms) / n


def plain_model(network, links, rows, columns, drop):
    """The pairs' probabilities, and the sum of the two contrasts."""
    sides = network.features
    pm, pd = (
        plain_encoder(encoder, plain_graph(x.numpy(), NEIGHBOURS), x, drop)
        for encoder, x in zip(network.similarity_encoders, sides, strict=True)
    )
    nm, nd = links.shape
    joined = np.block([[np.zeros((nm, nm)), links], [links.T, np.zeros((nd, nd))]]) > 0
    x = torch.cat([x @ u.weight.T for x, u in zip(sides, network.projections, strict=True)])
    qm, qd = plain_encoder(network.link_encoder, joined, x, drop).split([nm, nd])
    g1, g2 = network.gates
    em, ed = g1 * pm + (1 - g1) * qm, g2 * pd + (1 - g2) * qd
    hidden = functional.elu(network.hidden(torch.cat([em[rows], ed[columns]], dim=1)))
    probabilities = network.output(drop(hidden)).sigmoid().flatten()
    return probabilities, plain_contrast(pm, qm) + plain_contrast(pd, qd)


def random_similarity(size, rng):
    """With ties, zeros, and a first entity that is like no other."""
    upper = np.triu(rng.integers(0, 4, (size, size)) / 4, 1)
    upper[0] = 0
    return upper + upper.T + np.eye(size)


def disturbed(module):
    """In 64 bits, with no bias at 0 and no gate at one half, where mistakes would cancel."""
    for parameter in module.double().parameters():
        parameter.data += 0.02 * torch.randn_like(parameter)
    return module


def same_dropout():
    return supervised.dropout(0.2, np.random.default_rng(5))


def assert_same_with_gradients(found, expected, inputs):
    torch.testing.assert_close(found, expected, rtol=1e-9, atol=1e-11)
    direction = torch.randn_like(found)
    gradients = (torch.autograd.grad(value, inputs, direction) for value in (found, expected))
    torch.testing.assert_close(*gradients, rtol=1e-7, atol=1e-9)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture
def links():
    links = (np.random.default_rng(1).random((8, 6)) < 0.5).astype(float)
    links[2] = links[:, 5] = 0
    return links


@pytest.fixture
def network(links):
    rng = np.random.default_rng(2)
    network = Network([random_similarity(n, rng) for n in links.shape], links, NEIGHBOURS, CPU)
    network.features = [side.double() for side in network.features]
    return disturbed(network)


@pytest.mark.parametrize(("size", "count"), [(1, 21), (5, 21), (12, 1), (40, 21)])
def test_similarity_graph(size, count):
    similarity = random_similarity(size, np.random.default_rng(size))
    found = similarity_graph(similarity, count).toarray()
    np.testing.assert_array_equal(found, plain_graph(similarity, count))


@pytest.mark.parametrize(("heads", "scale"), [(1, 1), (10, 1), (3, 1000)])
def test_attention_layer(heads, scale):
    joined = random_similarity(9, np.random.default_rng(3)) > 0.4
    joined[0, 0] = False
    layer = disturbed(GraphAttention(Heads(joined, heads, CPU), 7, 5))
    x = (scale * torch.randn(9, 7, dtype=torch.float64)).requires_grad_()
    assert torch.equal(layer(x)[0], layer.bias)
    expected = plain_attention(layer, joined, x)
    assert_same_with_gradients(layer(x), expected, [x, *layer.parameters()])


def test_attention_layer_matches_torch_geometric():
    from torch_geometric.nn import GATConv

    joined = random_similarity(9, np.random.default_rng(3)) > 0.4
    layer = disturbed(GraphAttention(Heads(joined, 4, CPU), 7, 5))
    theirs = GATConv(7, 5, heads=4, add_self_loops=False)
    theirs.lin.weight, theirs.bias = layer.weight, layer.bias
    theirs.att_src.data, theirs.att_dst.data = layer.attention.data[:, None]
    x = torch.randn(9, 7, dtype=torch.float64)
    torch.testing.assert_close(layer(x), theirs(x, torch.tensor(np.argwhere(joined).T)))


def test_encoder(network):
    encoder, x = network.similarity_encoders[0], network.features[0]
    assert [layer.attention.shape[1:] for layer in encoder.layers] == [(10, 128), (10, 64), (1, 64)]
    expected = plain_encoder(encoder, plain_graph(x.numpy(), NEIGHBOURS), x, same_dropout())
    found = encoder(x, same_dropout(), torch.float64)
    assert_same_with_gradients(found, expected, list(encoder.parameters()))


def test_contrast():
    views = [torch.rand(7, 4, dtype=torch.float64, requires_grad=True) for _ in range(2)]
    assert_same_with_gradients(contrast(*views), plain_contrast(*views), views)


def test_loss(network, links):
    rows, columns = torch.randint(8, (30,)), torch.randint(6, (30,))
    labels = torch.tensor(links)[rows, columns]
    probabilities, contrasts = plain_model(network, links, rows, columns, same_dropout())
    expected = functional.binary_cross_entropy(probabilities, labels) + contrasts
    found = network.loss(rows, columns, labels, same_dropout(), torch.float64)
    assert_same_with_gradients(found, expected, list(network.parameters()))


def test_scores(network, links):
    rows, columns = np.indices(links.shape).reshape(2, -1)
    with torch.no_grad():
        expected, _ = plain_model(network, links, rows, columns, supervised.keep_all)
    np.testing.assert_allclose(network.scores().ravel(), expected, rtol=1e-9)


def test_initial_values():
    network = Network([np.eye(100), np.eye(50)], np.eye(100, 50), 21, CPU).requires_grad_(False)
    encoder = network.similarity_encoders[0]
    first = encoder.layers[0]
    assert first.weight.std() == pytest.approx((4 / (100 + 1280)) ** 0.5, rel=0.01)
    assert first.attention.std() == pytest.approx((4 / (1280 + 128)) ** 0.5, rel=0.05)
    assert not first.bias.any()
    assert [encoder.gate, network.link_encoder.gate, *network.gates] == [0.5] * 4
    for uniform in (encoder.shortcut, network.projections[0]):
        assert uniform.weight.abs().max() == pytest.approx(100**-0.5, rel=0.01)


def test_defaults_are_the_authors():
    authors = {"epochs": 300, "neighbours": 21, "dropout": 0.2}
    authors |= {"learning_rate": 1e-3, "weight_decay": 1e-3}
    assert authors.items() <= Mamfgat().parameters.items()


def test_a_fit_takes_the_steps_of_the_plain_model():
    dataset = "synthetic[mirnas=12,diseases=10,links=30]"
    method = Mamfgat(epochs=3, neighbours=NEIGHBOURS, precision="float32", device="cpu")
    found = method.predict(training_data(dataset))

    data = training_data(dataset)
    links = data.associations
    torch.manual_seed(data.rng.integers(2**32))
    network = Network(method.similarities(data), links, NEIGHBOURS, CPU)
    rows, columns, labels = supervised.labelled_pairs(data)
    drop = supervised.dropout(0.2, data.rng)
    optimiser = torch.optim.AdamW(network.parameters(), lr=1e-3, weight_decay=1e-3)
    for _ in range(3):
        optimiser.zero_grad()
        probabilities, contrasts = plain_model(network, links, rows, columns, drop)
        error = functional.binary_cross_entropy(probabilities, torch.tensor(labels).float())
        (error + contrasts).backward()
        optimiser.step()
    np.testing.assert_allclose(found, network.scores(), atol=1e-4)
