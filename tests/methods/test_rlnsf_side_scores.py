"""RLNSF-MDA's Eqs. 1 to 15, each against loops or a full decomposition."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from mdabench.harness import InputError, Recipe, Side, Similarity, TrainingData
from mdabench.methods.rlnsf import RlnsfMda, spectra
from mdabench.methods.rlnsf.fusion import fuse

SHAPE = 45, 36
SOURCES = {"miRNA": ["functional", "semantic", "sequence", "gip"], "disease": ["semantic", "gip"]}


def random_side(prefix, size, sources, rng):
    names = tuple(f"{prefix}{index}" for index in range(size))
    halves = {source: rng.random((size, size)) / 2 for source in sources[:-1]}
    given = {source: Similarity(names, half + half.T) for source, half in halves.items()}
    return Side(names, given | {"gip": Recipe("gip")})


@pytest.fixture
def data():
    """Random similarities; the first miRNA and the first disease have no link."""
    rng = np.random.default_rng(0)
    links = rng.random(SHAPE) < 0.25
    links[0] = links[:, 0] = False
    sides = [random_side(*side, rng) for side in zip("md", SHAPE, SOURCES.values(), strict=True)]
    return TrainingData(links, *sides, rng)


@pytest.fixture(params=["dense", "Lanczos"])
def solver(request, monkeypatch):
    if request.param == "Lanczos":
        monkeypatch.setattr(spectra, "LARGEST_DENSE", 0)


def sides(data):
    yield "miRNA", data.mirna_similarities, data.associations
    yield "disease", data.disease_similarities, data.associations.T


def nearest(similarity, node, count):
    others = [other for other in range(len(similarity)) if other != node]
    return sorted(others, key=lambda other: -similarity[node, other])[:count]


def plain_weights(similarities, profiles, count=10):
    def cosine(one, other):
        return one @ other / max(np.linalg.norm(one) * np.linalg.norm(other), 1e-12)

    reliabilities = {
        name: np.mean(
            [
                cosine(profiles[node], profiles[other])
                for node in range(len(profiles))
                for other in nearest(source, node, count)
            ]
        )
        for name, source in similarities.items()
    }
    return {name: value / sum(reliabilities.values()) for name, value in reliabilities.items()}


def plain_fused(data):
    return [
        sum(weight * sources[name] for name, weight in plain_weights(sources, profiles).items())
        for _, sources, profiles in sides(data)
    ]


def plain_transitions(data):
    return [np.array([row / row.sum() for row in fused]) for fused in plain_fused(data)]


def truncated(matrix, rank):
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    return left[:, :rank] @ np.diag(values[:rank]) @ right[:rank]


def test_eqs_1_to_3_gip_comes_from_the_training_links(data):
    for _, similarities, profiles in sides(data):
        bandwidth = len(profiles) / sum(profile @ profile for profile in profiles)
        expected = [
            [np.exp(-bandwidth * np.sum((one - other) ** 2)) for other in profiles]
            for one in profiles
        ]
        graph = fuse(similarities, ["gip"], profiles, 10, equal=False)
        assert_allclose(graph.transitions, expected / np.sum(expected, 1, keepdims=True), 1e-5)


@pytest.mark.parametrize("count", [3, 10, 25, 100])
def test_eqs_4_to_6_weights_are_reported(data, count):
    RlnsfMda(reliability_neighbours=count).explain(data)

    assert data.notes == pytest.approx(
        {
            f"{side} weight: {name}": weight
            for side, similarities, profiles in sides(data)
            for name, weight in plain_weights(similarities, profiles, count).items()
        }
    )


def test_eqs_7_and_8_fusion(data):
    for (side, similarities, profiles), fused in zip(sides(data), plain_fused(data), strict=True):
        graph = fuse(similarities, SOURCES[side], profiles, 10, equal=False)

        assert_allclose(graph.transitions * fused.sum(axis=1, keepdims=True), fused, 1e-5)
        for node, (others, weights) in enumerate(zip(*graph.neighbours, strict=True)):
            assert others.tolist() == nearest(fused, node, 20)
            assert_allclose(weights, fused[node, others])


def test_average_fusion_weighs_the_chosen_sources_alike(data):
    method = RlnsfMda(fusion="average", mirna_sources="sequence+gip", disease_sources=None)
    scores = method.explain(data)

    mean = (data.mirna_similarities["sequence"] + data.mirna_similarities["gip"]) / 2
    assert data.notes == {"miRNA weight: sequence": 0.5, "miRNA weight: gip": 0.5}
    assert_allclose(scores["diffusion_3"], mean @ data.associations / mean.sum(1)[:, None], 1e-5)
    assert "gip_mirna_5" in scores
    assert "gip_disease_5" not in scores


def test_an_unknown_source_lists_the_known(data):
    with pytest.raises(InputError, match="sequence"):
        RlnsfMda(mirna_sources="sequenze").predict(data)


@pytest.mark.parametrize("graph", ["local", "gip"])
def test_eqs_9_and_10_local_evidence(data, graph):
    links, scores = data.associations, RlnsfMda().explain(data)
    gips = data.mirna_similarities["gip"], data.disease_similarities["gip"]
    mirnas, diseases = plain_fused(data) if graph == "local" else gips

    def vote(similarity, node, count, linked):
        others = nearest(similarity, node, count)
        return similarity[node, others] @ linked[others] / similarity[node, others].sum()

    for count in 5, 10, 20:
        by_mirnas, by_diseases = np.zeros((2, *SHAPE))
        for i, j in product(*map(range, SHAPE)):
            by_mirnas[i, j] = vote(mirnas, i, count, links[:, j])
            by_diseases[i, j] = vote(diseases, j, count, links[i])
        assert_allclose(scores[f"{graph}_mirna_{count}"], by_mirnas, 1e-5)
        assert_allclose(scores[f"{graph}_disease_{count}"], by_diseases, 1e-5)
        assert_allclose(scores[f"{graph}_{count}"], (by_mirnas + by_diseases) / 2, 1e-5)


def test_eqs_11_to_13_propagation(data):
    links, scores = data.associations, RlnsfMda().explain(data)
    mirnas, diseases = plain_transitions(data)
    first, second, third = mirnas @ links, links @ diseases, mirnas @ links @ diseases
    fourth = mirnas @ third @ diseases

    for order, expected in enumerate([first, second, third, fourth], start=1):
        assert_allclose(scores[f"diffusion_{order}"], expected, 1e-5)
    ensemble = 0.20 * first + 0.20 * second + 0.35 * third + 0.25 * fourth
    assert_allclose(scores["propagation"], ensemble, 1e-5)


def test_svd_scores_with_ranks_capped_at_the_size(data):
    scores = RlnsfMda().explain(data)

    for rank in 16, 32, 64, 128:
        assert_allclose(scores[f"svd_{rank}"], truncated(data.associations, rank), atol=1e-3)


@pytest.mark.usefixtures("solver")
@pytest.mark.parametrize("rows", [slice(None), slice(20), slice(4)], ids=["tall", "wide", "rank 3"])
def test_svd_factors(data, rows):
    links = np.zeros((40, 45) if rows.stop else SHAPE, dtype=np.float32)
    links[rows, :36] = data.associations[rows]

    left, right = spectra.svd_factors(sparse.csr_array(links), 8, data.rng)

    for rank in 2, 8:
        assert_allclose(left[:, :rank] @ right[:, :rank].T, truncated(links, rank), atol=1e-3)


@pytest.mark.usefixtures("solver")
def test_eq_14_heterogeneous_score(data):
    links, (mirnas, diseases) = data.associations, plain_transitions(data)
    whole = truncated(np.block([[mirnas, links], [links.T, diseases]]), 10)

    scores = RlnsfMda(score="heterogeneous", heterogeneous_rank=10).predict(data)

    assert_allclose(scores, whole[: SHAPE[0], SHAPE[0] :], atol=1e-3)


def test_degrees_and_mean_similarities_complete_the_features(data):
    scores = RlnsfMda().explain(data)
    mirnas, diseases = plain_fused(data)

    for i, j in (0, 5), (7, 0), (44, 35):
        assert scores["mirna_degree"][i, j] == data.associations[i].sum()
        assert scores["disease_degree"][i, j] == data.associations[:, j].sum()
        for side, fused, node in ("mirna", mirnas, i), ("disease", diseases, j):
            mean = fused[node, nearest(fused, node, 20)].mean()
            assert scores[f"{side}_similarity"][i, j] == pytest.approx(mean)


@pytest.mark.usefixtures("solver")
@pytest.mark.parametrize("dimension", [6, 45])
def test_eq_15_spectral_start(data, dimension):
    transitions = plain_transitions(data)[0]
    values, vectors = np.linalg.eigh((transitions + transitions.T) / 2)
    assert values.min() < 0
    expected = (vectors * np.sqrt(values.clip(0)))[:, ::-1][:, :dimension]

    start = spectra.spectral_start(transitions.astype(np.float32), dimension, data.rng)

    assert_allclose(start * np.sign((start * expected).sum(axis=0)), expected, atol=1e-4)
    assert (start.max(axis=0) >= -start.min(axis=0)).all()
