import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.svm import LinearSVC

from mdabench.harness import Recipe, Side, Similarity, TrainingData
from mdabench.methods.grnmf import Grnmf
from mdabench.methods.hgimda import Hgimda
from mdabench.methods.imcmda import Imcmda
from mdabench.methods.katz import Katz
from mdabench.methods.rknnmda import Rknnmda
from mdabench.methods.rlsmda import Rlsmda, least_squares
from mdabench.methods.walks import Mhmda, Rwrh, Rwrmda
from mdabench.methods.wbsmda import Wbsmda
from support import golden, golden_data, training_data


@pytest.mark.parametrize(("method", "tolerance"), [(Hgimda, 1e-6), (Rlsmda, 1e-9), (Wbsmda, 1e-9)])
def test_scores_match_the_reference(method, tolerance):
    expected = golden(method.name)
    defined = np.isfinite(expected)  # WBSMDA's reference divides by zero for nine linked pairs.
    scores = method().predict(golden_data())
    assert_allclose(scores[defined], expected[defined], rtol=0, atol=tolerance)


@pytest.mark.parametrize(("precision", "tolerance"), [("double", 1e-9), ("single", 1e-4)])
def test_imcmda_matches_the_reference(precision, tolerance):
    data, method = golden_data(), Imcmda(precision=precision)
    starts = golden("input/imcmda_init_W"), golden("input/imcmda_init_H")
    scores = method.scores(data.associations, *method.similarities(data), *starts)
    assert_allclose(scores, golden("imcmda"), rtol=0, atol=tolerance)


@pytest.mark.parametrize("k", [1, 2, 5])
def test_katz_sums_the_powers_of_the_whole_graph(k):
    data, method = training_data(), Katz(k=k, beta=0.1)
    links, (mirnas, diseases) = data.associations, method.similarities(data)
    whole = 0.1 * np.block([[mirnas, links], [links.T, diseases]])
    total = sum(np.linalg.matrix_power(whole, power + 1) for power in range(k))
    assert_allclose(method.predict(data), total[: len(links), len(links) :])


def test_least_squares_survives_a_singular_system():
    kernel = np.array([[1.0, 2.0], [2.0, 1.0]])  # Its eigenvalues are 3 and -1.
    assert_allclose(least_squares(np.eye(2), kernel, 1.0), np.full((2, 2), 3 / 4 / 2))


def test_rlsmda_does_not_rank_by_rounding_noise():
    """Entity 5 has no link and resembles no other, so in exact arithmetic its row is 0."""
    rng = np.random.default_rng(0)
    factors, links = rng.random((12, 12)), (rng.random((12, 12)) < 0.4).astype(float)
    kernel = np.corrcoef(factors) ** 2
    kernel = (kernel + kernel.T) / 2
    kernel[5] = kernel[:, 5] = links[5] = 0
    np.fill_diagonal(kernel, 1)
    names = tuple("abcdefghijkl")
    side = Side(names, {"given": Similarity(names, kernel)})
    scores = Rlsmda().predict(TrainingData(links, side, side, rng))
    assert np.flatnonzero(~scores.any(axis=1)).tolist() == [5]


def slow_ratios(links, similarity, include_self):
    ratios = np.ones(links.shape)
    for row, column in np.ndindex(links.shape):
        others = [other for other in range(len(links)) if include_self or other != row]
        within = [similarity[row, other] for other in others if links[other, column]]
        between = [similarity[row, other] for other in others if not links[other, column]]
        if within:
            ratios[row, column] = max(within) / (max(between, default=0) or 1)
    return ratios


@pytest.mark.parametrize("include_self", [True, False])
def test_wbsmda_matches_plain_loops(include_self):
    data, method = training_data(), Wbsmda(include_self=include_self)
    links = data.associations.copy()
    links[:, :3] = 0
    links[:, 1] = links[5, 2] = 1
    data = data.with_associations(links)
    mirnas, diseases = method.similarities(data)
    expected = slow_ratios(links, mirnas, include_self)
    assert_allclose(method.predict(data), expected * slow_ratios(links.T, diseases, include_self).T)


def slow_votes(links, similarity, gip, count):
    """Sets and loops, with liblinear as the SVM."""
    sets = [set(np.flatnonzero(row)) for row in links]
    neighbours, differences = [], []
    for row, own in enumerate(sets):
        others = [other for other in range(len(links)) if other != row]
        near = sorted(others, key=(-similarity[row]).__getitem__)[:count]
        features = {other: np.array([similarity[row, other], gip[row, other]]) for other in near}
        loss = {o: len(own ^ sets[o]) / len(own | sets[o]) if own | sets[o] else 1 for o in near}
        neighbours.append(features)
        for better, worse in itertools.permutations(near, 2):
            if loss[better] < loss[worse]:
                differences.append(features[better] - features[worse])
    signs = np.resize([1, -1], len(differences))
    svm = LinearSVC(fit_intercept=False, dual=False, tol=1e-10)
    (weights,) = svm.fit(differences * signs[:, None], signs).coef_
    votes = np.zeros(links.shape)
    for row, features in enumerate(neighbours):
        ranked = sorted(features.items(), key=lambda item: -sum(item[1] * weights))
        for place, (other, _) in enumerate(ranked, start=1):
            votes[row] += links[other] / 2**place
    return votes


@pytest.mark.parametrize("count", [5, 20, 30])
def test_rknnmda_matches_plain_loops(count):
    data, method = training_data(), Rknnmda(neighbours=count, mirna_similarity="targets")
    links, (mirnas, diseases) = data.associations, method.similarities(data)
    expected = slow_votes(links, mirnas, data.mirna_similarities["gip"], count)
    expected += slow_votes(links.T, diseases, data.disease_similarities["gip"], count).T
    assert_allclose(method.predict(data), expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    "method", [Katz, Rwrmda, Rwrh, Mhmda, Grnmf, Hgimda, Imcmda, Rlsmda, Wbsmda, Rknnmda]
)
@pytest.mark.parametrize(
    "links",
    [[[1]], [[1, 0, 0]], [[1], [0]], [[1, 1], [1, 1]], [[1, 0, 0], [1, 1, 0], [0, 0, 0]]],
    ids=["one pair", "one row", "one column", "complete", "cold"],
)
@pytest.mark.filterwarnings("error")
def test_degenerate_data_with_gip_alone_gets_finite_scores(method, links):
    links = np.array(links, dtype=float)
    sides = [Side(tuple("abc"[:size]), {"gip": Recipe("gip")}) for size in links.shape]
    scores = method().predict(TrainingData(links, *sides, np.random.default_rng(0)))
    assert scores.shape == links.shape
    assert np.isfinite(scores).all()
