from itertools import product

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit
from scipy.stats import spearmanr
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score

from mdabench.harness import Side, Similarity, TrainingData
from mdabench.methods.stack import Stack
from mdabench.methods.stack.features import Evidence, View, ridge_weights
from mdabench.methods.stack.kernels import mirna_numbers, shared_words
from mdabench.methods.stack.network import Committee
from mdabench.methods.stack.popularity import strengths
from mdabench.methods.stack.rehearsal import eligible, examples, prior_odds, rehearsals

MIRNAS, DISEASES = 120, 60


def rng():
    return np.random.default_rng(0)


def side(names, similarities):
    names = tuple(names)
    return Side(names, {f"s{n}": Similarity(names, s) for n, s in enumerate(similarities)})


def inputs(links, mirnas=(), diseases=(), observed=None, seed=0):
    """Every tenth miRNA has a copy: the one after it."""
    height, width = links.shape
    names = [f"hsa-mir-{row - (row % 10 == 1)}-{row % 10}" for row in range(height)]
    sides = side(names, mirnas), side([f"d{column}" for column in range(width)], diseases)
    return TrainingData(links, *sides, np.random.default_rng(seed), observed=observed)


def planted(affinity=3.0):
    """Links, and similarities that show the four modules behind them."""
    random = rng()
    rows, columns = random.integers(4, size=MIRNAS), random.integers(4, size=DISEASES)
    popularity = random.normal(size=(MIRNAS, 1)) * 0.7 + random.normal(size=DISEASES) * 0.7
    chance = expit(popularity - 3 + affinity * (rows[:, None] == columns))
    links = random.random(chance.shape) < chance
    return links, [np.equal.outer(rows, rows) * 1.0], [np.equal.outer(columns, columns) * 1.0]


def gain_over_degree(links, shown, tested, scores):
    degree = np.outer(shown.sum(axis=1) + 1, shown.sum(axis=0) + 1)
    ours, theirs = (roc_auc_score(links[tested], s[tested]) for s in (scores, degree))
    return ours - theirs


def pair_wise_gain(links, *similarities):
    shown = links & (np.random.default_rng(1).random(links.shape) > 0.2)
    return gain_over_degree(links, shown, ~shown, Stack().predict(inputs(shown, *similarities)))


def evidence(observed=None):
    links, *similarities = planted()
    links = links & np.outer(*observed) if observed else links
    return Stack()._evidence(inputs(links, *similarities, observed))


def test_finds_modules_from_links_alone_and_better_with_similarities():
    links, *similarities = planted()
    assert 0.05 < pair_wise_gain(links) < pair_wise_gain(links, *similarities)


def test_stays_with_popularity_where_there_is_nothing_else():
    assert abs(pair_wise_gain(*planted(affinity=0))) < 0.03


@pytest.mark.parametrize("cold", [(True, False), (False, True), (True, True)])
def test_ranks_cold_entities_by_their_similarities(cold):
    links, *similarities = planted()
    held = np.arange(MIRNAS) % 5 == 3, np.arange(DISEASES) % 5 == 3
    observed = tuple(~(mask & is_cold) for mask, is_cold in zip(held, cold, strict=True))
    tested = np.outer(*(mask | (not is_cold) for mask, is_cold in zip(held, cold, strict=True)))
    shown = links & np.outer(*observed)
    scores = Stack().predict(inputs(shown, *similarities, observed))
    assert gain_over_degree(links, shown, tested, scores) > 0.15


def test_a_disease_without_links_gets_its_modules_mirnas_but_no_boost():
    links, mirnas, diseases = planted()
    shown = links.copy()
    shown[:, 0] = False
    scores = Stack().predict(inputs(shown, mirnas, diseases))
    assert roc_auc_score(links[:, 0], scores[:, 0]) > 0.75
    assert scores[:, 0].mean() < np.quantile(scores.mean(axis=0), 0.1)


@pytest.mark.parametrize("use_names", [True, False])
def test_names_tell_a_cold_mirnas_popularity_unless_turned_off(use_names):
    chance = np.linspace(0.6, 0.02, MIRNAS)[:, None]
    links = rng().random((MIRNAS, DISEASES)) < chance
    seen = np.arange(MIRNAS) % 5 != 3
    data = inputs(links * seen[:, None], observed=(seen, np.ones(DISEASES, bool)))
    cold = Stack(use_names=use_names).predict(data)[~seen].mean(axis=1)
    if use_names:
        assert spearmanr(cold, chance[~seen, 0]).statistic > 0.9
    else:
        assert np.ptp(cold) < 1e-3


def test_the_seed_alone_decides_the_scores():
    first, again, other = (Stack(epochs=1).predict(inputs(*planted(), seed=s)) for s in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_corrections_keep_below_the_ceiling_and_leave_copies_links_alone():
    method = Stack(ceiling=0.5)
    data = inputs(*planted())
    corrections = method.predict(data) - np.log(prior_odds(method._evidence(data)))
    assert 0.45 < corrections.max() <= 0.5 + 1e-5
    assert corrections.min() < -0.5
    linked = data.associations[0] > 0
    assert not corrections[1, linked].any()
    assert corrections[2, linked & (data.associations[2] == 0)].all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shape", [(1, 1), (1, 4), (4, 1), (2, 2), (6, 5)])
def test_tiny_empty_and_full_matrices_get_finite_scores(shape):
    for density, cold, value in product((0, 0.4, 1), (False, True), (0.0, -1.0)):
        observed = tuple(np.arange(size) >= cold for size in shape)
        links = (rng().random(shape) < density) & np.outer(*observed)
        similarities = [[np.full((size, size), value)] for size in shape]
        scores = Stack(epochs=1).predict(inputs(links, *similarities, observed))
        assert scores.shape == shape
        assert np.isfinite(scores).all()


def test_the_degree_model_reproduces_the_degrees():
    links = planted()[0]
    links = links[links.any(axis=1)]
    degrees = [links.sum(axis=1), links.sum(axis=0)]
    odds = np.outer(*strengths(degrees, tuple(degree > 0 for degree in degrees)))
    for axis, degree in zip((1, 0), degrees, strict=True):
        np.testing.assert_allclose((odds / (1 + odds)).sum(axis=axis), degree, rtol=1e-3)


def test_ridge_weights_equal_one_regression_for_each_row():
    profiles = rng().normal(size=(7, 20))
    groups = np.array([0, 1, 0, 2, 3, 3, 3])
    weights = ridge_weights(profiles @ profiles.T, 5, groups)
    for row, group in enumerate(groups):
        others = groups != group
        fitted = Ridge(5, fit_intercept=False).fit(profiles[others].T, profiles[row])
        np.testing.assert_allclose(weights[row, others], fitted.coef_)
        assert not weights[row, ~others].any()


@pytest.mark.parametrize("axis", [0, 1])
def test_sums_expect_nothing_of_unobserved_entities(axis):
    observed = np.arange(MIRNAS) > 9, np.arange(DISEASES) > 4
    known = evidence(observed)
    odds = np.outer(*known.strengths) * np.outer(*observed)
    kernel = rng().random((known.links.shape[axis],) * 2)
    dense = known.links, odds / (1 + odds)
    for sums, matrix in zip(View(known, axis).sums(kernel), dense, strict=True):
        np.testing.assert_allclose(sums, kernel @ (matrix.T if axis else matrix), rtol=1e-5)


def test_rehearsals_hide_each_link_once_and_copies_together():
    full = evidence()
    hidden = np.array([full.links - shown.links for shown in rehearsals(full, rng())])
    assert np.array_equal(hidden.sum(axis=0), full.links)
    both = (full.links[::10] * full.links[1::10]) > 0
    assert both.any()
    assert np.array_equal(hidden[:, ::10][:, both], hidden[:, 1::10][:, both])


def test_rehearsals_hide_whole_entities_only_on_a_side_that_has_cold_ones():
    full = evidence((np.arange(MIRNAS) > 9, np.ones(DISEASES, bool)))
    times_hidden = np.zeros(MIRNAS)
    for shown in rehearsals(full, rng()):
        mirnas, diseases = shown.observed
        assert diseases.all()
        assert not shown.links[~mirnas].any()
        assert np.array_equal(mirnas[::10], mirnas[1::10])
        assert not eligible(full, shown)[:10].any()
        times_hidden += ~mirnas
    assert times_hidden.tolist() == [10] * 10 + [1] * (MIRNAS - 10)


def test_nothing_is_learnt_from_stripped_entities_or_copies_links():
    full = evidence()
    links = full.links.copy()
    links[5] = 0
    pairs = eligible(full, Evidence(links, full.observed, full.sides))
    assert not pairs[5].any()
    assert np.array_equal(pairs[0], links[0] + links[1] == 0)
    assert np.array_equal(pairs[2], links[2] == 0)


def test_hidden_links_reach_the_labels_and_not_the_features():
    full = evidence()
    shown = next(rehearsals(full, rng()))
    hidden = np.nonzero(eligible(full, shown) & (full.links > 0))
    drawn = examples(full, shown, rng())
    unaware = Stack()._evidence(inputs(shown.links, *planted()[1:]))
    features = [np.broadcast_to(f, full.links.shape)[hidden] for f in unaware.features()]
    np.testing.assert_allclose(drawn.features[drawn.labels], np.transpose(features), atol=1e-6)


def test_offsets_undo_the_sampling_of_negatives():
    full = evidence()
    shown = next(rehearsals(full, rng()))
    drawn = examples(full, shown, rng())
    unknown = eligible(full, shown) & (full.links == 0)
    assert (~drawn.labels).sum() < unknown.sum() / 3
    estimate = np.exp(drawn.offsets[~drawn.labels]).sum()
    assert estimate == pytest.approx(prior_odds(shown)[unknown].sum(), rel=0.1)


def test_gradients_match_finite_differences():
    random = rng()
    features, offsets = random.normal(size=(30, 3)), random.normal(size=30)
    labels = random.random(30) < 0.4
    network = Committee(3, 1, 4, random)
    network.weights = [random.normal(size=weight.shape) / 2 for weight in network.weights]

    def loss(values, weight):
        weight.flat = values
        logits = network(features) + offsets
        return np.mean(np.logaddexp(0, logits) - labels * logits)

    gradients = network.gradients(features, offsets, labels)
    for weight, gradient in zip(network.weights, gradients, strict=True):
        numeric = approx_fprime(weight.flatten(), loss, 1e-7, weight)
        np.testing.assert_allclose(gradient.ravel(), numeric, atol=1e-4)


def test_the_committee_learns_an_interaction_and_not_the_offset():
    random = rng()
    features = random.normal(size=(20_000, 3)).astype(np.float32)
    offsets, truth = 2 * features[:, 2], features[:, 0] * features[:, 1]
    network = Committee(3, 2, 16, random)
    network.fit(features, offsets, random.random(20_000) < expit(offsets + truth), 10, 1, random)
    assert np.abs(network(features) - truth).mean() < 0.2


def test_what_is_read_from_names():
    numbers = mirna_numbers(["hsa-miR-21-5p", "let-7a-2", "mmu-mir-4521", "MALAT1", "IL-6"])
    np.testing.assert_array_equal(numbers, [21, 7, 4521, np.nan, np.nan])
    cosine = shared_words(["Lung Neoplasms", "neoplasm, lung", "Skin Neoplasms", "Gout", "17"])
    lung, neoplasm, skin = np.log(6 / 2), np.log(6 / 3), np.log(6 / 1)
    partial = neoplasm**2 / np.hypot(lung, neoplasm) / np.hypot(skin, neoplasm)
    np.testing.assert_allclose(cosine[0], [1, 1, partial, 0, 0], rtol=1e-5)
