import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import mannwhitneyu

from mdabench.methods import clusterone, grnmf
from mdabench.methods.integration import integrate, top_neighbours
from mdabench.methods.katz import Katz
from support import golden, golden_data, golden_table, training_data

SIDES = {"mirna": "input/mirna_functional", "disease": "input/disease_semantic"}


@pytest.mark.parametrize("side", SIDES)
def test_gip_and_integration_match_the_reference(side):
    similarities = getattr(golden_data(), f"{side}_similarities")
    assert_allclose(similarities["gip"], golden(f"steps/{side}_gip"), atol=1e-9)
    assert_allclose(integrate(similarities), golden(f"steps/{side}_integrated"), atol=1e-9)


def test_filling_zeros_is_a_different_rule():
    similarities = golden_data().disease_similarities
    semantic = similarities["semantic"]
    filled = integrate(similarities, fill="zero")
    assert_array_equal(filled, np.where(semantic == 0, similarities["gip"], semantic))
    assert (filled != integrate(similarities)).any()


@pytest.mark.parametrize("count", [1, 3, 11, 50])
def test_top_neighbours_break_ties_towards_the_lower_index(count):
    similarity = np.random.default_rng(0).integers(0, 3, (12, 12)).astype(float)
    expected = [
        sorted(set(range(12)) - {row}, key=lambda other: (-similarity[row, other], other))[:count]
        for row in range(12)
    ]
    assert top_neighbours(similarity, count).tolist() == expected


@pytest.mark.parametrize(("k", "name"), [(2, "katzmda"), (3, "katzmda_k3"), (4, "katzmda_k4")])
def test_katz_matches_the_reference(k, name):
    assert_allclose(Katz(k=k).predict(golden_data()), golden(name), rtol=0, atol=1e-12)


def test_wknkn_matches_the_reference():
    filled = grnmf.wknkn(golden("input/associations"), *map(golden, SIDES.values()), 5, 0.5)
    assert_allclose(filled, golden("steps/wknkn"), rtol=0, atol=1e-9)


@pytest.mark.parametrize("side", SIDES)
def test_clusters_match_clusterone(side):
    table = golden_table("steps/grnmf_clusters").reset_index()
    table.columns = ["side", "cluster", "p", "member"]
    expected = {
        frozenset(rows["member"]): rows["p"].iloc[0]
        for _, rows in table[table["side"].str.lower() == side].groupby("cluster")
    }
    names = golden_table(SIDES[side]).index
    weights = grnmf.shared_neighbours(golden(SIDES[side]))
    found = {
        frozenset(names[members]): clusterone.p_value(weights, members)
        for members in clusterone.clusters(weights)
    }
    assert expected
    assert found == pytest.approx(expected, rel=1e-3, abs=1e-7)


def test_cluster_p_value_matches_scipy():
    weights = np.triu(np.random.default_rng(1).integers(0, 3, (14, 14)), 1).astype(float)
    weights += weights.T
    inside, outside = weights[:8, :8].sum(axis=1), weights[:8, 8:].sum(axis=1)
    expected = mannwhitneyu(inside, outside, alternative="greater", method="asymptotic").pvalue
    assert clusterone.p_value(weights, np.arange(8)) == pytest.approx(expected)


@pytest.mark.parametrize("side", SIDES)
def test_grnmf_graphs_match_the_reference(side):
    mask = grnmf.graph_mask(golden(SIDES[side]), 5)
    assert_array_equal(mask, golden(f"steps/grnmf_{side}_graph"))


def test_grnmf_matches_the_reference():
    inputs = ["input/associations", *SIDES.values(), "input/grnmf_init_U", "input/grnmf_init_V"]
    assert_allclose(grnmf.Grnmf().scores(*map(golden, inputs)), golden("grnmf"), rtol=0, atol=1e-9)


@pytest.mark.parametrize("off", [{"penalty": 0}, {"mirna_smoothing": 0, "disease_smoothing": 0}])
def test_grnmf_drops_both_penalties_unless_both_are_on(off):
    data = training_data()
    inputs = data.associations, data.mirna_similarities["targets"], data.disease_similarities["gip"]
    target = grnmf.wknkn(*inputs, 5, 0.5)
    u, v = (data.rng.random((size, 4)) for size in target.shape)
    scores = grnmf.Grnmf(iterations=1, **off).scores(*inputs, u, v)
    u = u * (target @ v) / (u @ v.T @ v)
    v = v * (target.T @ u) / (v @ u.T @ u)
    assert_allclose(scores, u @ v.T)
