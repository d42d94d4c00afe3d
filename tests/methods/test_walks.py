import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mdabench.harness import InputError, Recipe, Side, Similarity, TrainingData
from mdabench.methods import walks
from mdabench.methods.layers import graph
from mdabench.methods.walks import Mhmda, Rwrh, Rwrmda
from support import golden, golden_data, training_data


def assert_matches(scores, name):
    """The reference has no column for a disease without seeds, where ours is 0."""
    assert_allclose(scores, np.nan_to_num(golden(name)), rtol=0, atol=1e-9)


@pytest.mark.parametrize(
    ("method", "name"),
    [
        (Rwrmda(), "rwrmda"),
        (Rwrh(), "rwrhmda"),
        (Mhmda(layers="functional+layer2", disease_similarity="semantic+gip"), "mhmda"),
    ],
)
def test_walks_match_the_reference(method, name):
    assert_matches(method.replace(scale_by_degree=False).predict(golden_data()), name)


def test_several_layers_without_diseases_match_the_reference():
    data = golden_data()
    layers = [graph(data.mirna_similarities, choice) for choice in ("auto", "layer2")]
    assert_matches(walks.walk(data.associations, layers, None, 0.5), "mhmda_m")


@pytest.mark.parametrize("method", [Rwrmda, Rwrh, Mhmda])
def test_each_disease_is_scaled_by_its_degree(method):
    data = training_data()
    plain = method(scale_by_degree=False).predict(data)
    assert_allclose(method().predict(data), plain * (data.associations.sum(axis=0) + 1))


def stepwise(links, layers, diseases, restart, delta, jump, eta):
    """The whole transition matrix, column by column, and one iterated walk for each disease."""
    count, (size, width) = len(layers), links.shape
    between = np.eye(size) * delta / max(count - 1, 1)
    supra = np.block(
        [
            [(1 - delta) * one / one.max() if a == b else between for b in range(count)]
            for a, one in enumerate(layers)
        ]
    )
    stacked = np.tile(links, (count, 1))
    crossing = np.zeros((count * size + width,) * 2)
    within = crossing.copy()
    within[:-width, :-width] = supra
    if diseases is not None:
        within[-width:, -width:] = diseases
        crossing[:-width, -width:], crossing[-width:, :-width] = stacked, stacked.T
    moves = np.zeros_like(within)
    for node, (near, across) in enumerate(zip(within.T, crossing.T, strict=True)):
        if across.any():
            moves[:, node] += jump * across / across.sum()
        if near.any():
            moves[:, node] += (1 - jump * across.any()) * near / near.sum()
    starts = np.zeros((len(moves), width))
    for disease, seeds in enumerate(stacked.T):
        own = 0 if diseases is None else eta if seeds.any() else 1
        starts[:-width, disease] = (1 - own) * seeds / max(seeds.sum(), 1)
        starts[count * size + disease, disease] = own
    state = starts
    for _ in range(200):
        state = (1 - restart) * moves @ state + restart * starts
    return state[:-width].reshape(count, size, width).prod(axis=0) ** (1 / count)


def random_network(names, kept, rng):
    """Weights over all the names, and as a shuffled network of only `kept` of them."""
    nodes = rng.permutation(len(names))[:kept]
    upper = np.triu(rng.random((kept, kept)) * (rng.random((kept, kept)) < 0.3), 1)
    weights = np.zeros((len(names),) * 2)
    weights[np.ix_(nodes, nodes)] = upper + upper.T
    return weights, Similarity.network([names[node] for node in nodes], upper + upper.T)


@pytest.mark.parametrize("slowdown", [0, np.inf], ids=["iterated", "factorised"])
@pytest.mark.parametrize("disease_network", [True, False])
@pytest.mark.parametrize("count", [1, 3])
def test_networks_are_walked_whole(count, disease_network, slowdown, monkeypatch):
    monkeypatch.setattr(walks, "_SPARSE_SLOWDOWN", slowdown)
    rng = np.random.default_rng(count)
    mirnas, diseases = [f"m{n}" for n in range(20)], [f"d{n}" for n in range(14)]
    layers = [random_network(mirnas, 17, rng) for _ in range(count)]
    disease_weights, phenotypes = random_network(diseases, 12, rng)
    links = np.zeros((20, 14))
    links[1:12, 1:8] = rng.random((11, 7)) < 0.3
    data = TrainingData(
        links[:12, :8],
        Side(tuple(mirnas[:12]), {f"targets-{n}": one for n, (_, one) in enumerate(layers)}),
        Side(tuple(diseases[:8]), {"phenotype": phenotypes, "gip": Recipe("gip")}),
        rng,
    )
    settings = {"restart": 0.3, "delta": 0.2, "jump": 0.6, "eta": 0.7}
    method = Mhmda(disease_network=disease_network, scale_by_degree=False, **settings)
    among = disease_weights if disease_network else None
    expected = stepwise(links, [weights for weights, _ in layers], among, **settings)
    assert_allclose(method.predict(data), expected[:12, :8], rtol=0, atol=1e-9)


def test_a_dense_layer_has_no_edges_beyond_the_matrix():
    rng, names = np.random.default_rng(0), [f"m{n}" for n in range(9)]
    (first, network), (second, _) = (random_network(names, 9, rng) for _ in range(2))
    second[6:] = second[:, 6:] = 0
    dense = Similarity(tuple(names[:6]), second[:6, :6])
    links = np.eye(9, 2)
    mirnas = Side(dense.nodes, {"sparse": network, "dense": dense})
    data = TrainingData(links[:6], mirnas, Side(("a", "b")), rng)
    scores = Mhmda(disease_network=False, scale_by_degree=False).predict(data)
    assert_allclose(scores, stepwise(links, [first, second], None, 0.5, 0.5, 0.5, 0.5)[:6])


@pytest.mark.parametrize(
    ("offered", "taken"),
    [
        (["sequence", "targets-a", "targets-b"], "targets-a+targets-b"),
        (["targets", "sequence"], "targets+sequence"),
        ([], "gip"),
    ],
)
def test_default_layers(offered, taken):
    given = training_data()
    source = Similarity(given.mirnas, given.mirna_similarities["targets"])
    gip = {"gip": Recipe("gip")}
    sides = Side(given.mirnas, dict.fromkeys(offered, source) | gip), Side(given.diseases, gip)
    data = TrainingData(given.associations, *sides, given.rng)
    assert_array_equal(Mhmda().predict(data), Mhmda(layers=taken).predict(data))
    Mhmda().predict(data)
    assert data.notes["layers"] == taken


def test_an_unknown_layer_lists_the_known_ones():
    with pytest.raises(InputError, match=r"Did you mean 'targets'.*Choose from"):
        Mhmda(layers="target+sequence").predict(training_data())
