"""RLNSF-MDA's Eqs. 16 to 22, against autograd and scikit-learn, and the method as a whole."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mdabench.harness import InputError, Recipe, Side, TrainingData, run
from mdabench.methods.rlnsf import RlnsfMda
from mdabench.methods.rlnsf.calibration import Calibrator, Pairs
from mdabench.methods.rlnsf.fusion import Neighbours, fuse
from mdabench.methods.rlnsf.spectra import spectral_start
from support import real_data, training_data

torch = pytest.importorskip("torch")

from mdabench.methods.rlnsf import factorisation  # noqa: E402
from mdabench.methods.rlnsf.factorisation import Batch, Factorisation, batches  # noqa: E402
from plain_rlnsf import PlainFactorisation  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore:Sparse (CSR tensor support|invariant checks)")


def twins(shape, ranking_weight, graph_weight, rng):
    """Our model and the plain one, at one random point."""
    starts = [rng.normal(size=(size, 6)) for size in shape]
    neighbours = [Neighbours.under(rng.random((size, size)), 4) for size in shape]
    settings = starts, neighbours, ranking_weight, graph_weight
    ours = Factorisation(*settings, torch.device("cpu"))
    plain = PlainFactorisation(*settings, torch.float64)
    ours.biases += torch.tensor(rng.normal(size=sum(shape)))
    for target, values in zip(plain.biases, ours.biases.split(shape), strict=True):
        target.data += values
    return ours, plain


def random_batch(shape, links, unknown, rivals, rng):
    rows, columns = (rng.integers(size, size=links + unknown + rivals * links) for size in shape)
    return Batch(rows, columns, links, links + unknown)


def every_probability(plain):
    pairs = np.indices([len(factor) for factor in plain.factors])
    return plain.logits(*pairs).sigmoid().detach().numpy()


def bare(links):
    sides = [
        Side(tuple(f"{prefix}{index}" for index in range(size)), {"gip": Recipe("gip")})
        for prefix, size in zip("md", np.shape(links), strict=True)
    ]
    return TrainingData(np.array(links), *sides, np.random.default_rng(0))


@pytest.fixture
def calibrated_on(monkeypatch):
    """Collects the features and the pairs of each calibrator that is fitted."""
    calls, fit = [], Calibrator.fit

    def recording(features, pairs):
        calls.append((list(features), pairs))
        return fit(*calls[-1])

    monkeypatch.setattr(Calibrator, "fit", recording)
    return calls


def test_eq_16_probabilities():
    ours, plain = twins((9, 7), 0, 0, np.random.default_rng(0))

    assert_allclose(ours.probabilities(), every_probability(plain), 1e-5)


@pytest.mark.parametrize("shape", [(9, 7), (5, 300)], ids=["pairs repeat", "wide"])
@pytest.mark.parametrize(
    ("links", "unknown", "rivals", "ranking_weight", "graph_weight"),
    [
        pytest.param(20, 25, 0, 0, 0, id="eq 17"),
        pytest.param(20, 25, 5, 0.35, 0, id="eq 18"),
        pytest.param(20, 25, 0, 0, 0.7, id="eq 19"),
        pytest.param(20, 25, 5, 0.35, 0.002, id="eq 20"),
        pytest.param(0, 3, 5, 0.35, 0.7, id="no link"),
        pytest.param(1, 0, 1, 0.35, 0.7, id="one link"),
    ],
)
def test_gradients_match_autograd(shape, links, unknown, rivals, ranking_weight, graph_weight):
    rng = np.random.default_rng(0)
    ours, plain = twins(shape, ranking_weight, graph_weight, rng)
    batch = random_batch(shape, links, unknown, rivals, rng)

    plain.loss(batch).backward()

    for found, parts in zip(ours.gradients(batch), (plain.factors, plain.biases), strict=True):
        assert_allclose(found, torch.cat([part.grad for part in parts]), rtol=1e-4, atol=1e-6)


def test_an_epoch_has_each_pair_once_and_fresh_unknown_rivals():
    data = training_data()
    pairs = Pairs.of(np.nonzero(data.associations), data.sample_negatives(200))
    seen, rivals = [], set()

    for batch in batches(pairs, 128, 5, partial(data.sample_negatives, replace=True), data.rng):
        linked = data.associations[batch.rows, batch.columns]
        assert_array_equal(linked, np.arange(len(linked)) < batch.link_count)
        assert 0 < batch.link_count < batch.labelled_count <= 128
        drawn = list(zip(batch.rows, batch.columns, strict=True))
        assert len(drawn) == batch.labelled_count + 5 * batch.link_count
        seen += drawn[: batch.labelled_count]
        rivals.update(drawn[batch.labelled_count :])

    assert sorted(seen) == sorted(zip(pairs.rows, pairs.columns, strict=True))
    assert rivals - set(seen)


def test_eq_20_a_fit_follows_autograd_and_adamw_from_the_spectral_start(monkeypatch):
    data, steps = training_data(), []

    def recording(*arguments):
        epoch = list(batches(*arguments))
        steps.extend(epoch)
        return epoch

    monkeypatch.setattr(factorisation, "batches", recording)
    weights = {"ranking_weight": 0.6, "graph_weight": 0.3}
    rates = {"learning_rate": 0.02, "weight_decay": 0.5}
    sizes = {"dimension": 8, "epochs": 10, "batch_size": 200, "ranking_negatives": 3}

    scores = RlnsfMda(score="factorisation", device="cpu", **weights, **rates, **sizes).predict(
        data
    )

    graphs = [
        fuse(similarities, list(similarities), profiles, 10, equal=False)
        for similarities, profiles in (
            (data.mirna_similarities, data.associations),
            (data.disease_similarities, data.associations.T),
        )
    ]
    starts = [spectral_start(graph.transitions, 8, data.rng) for graph in graphs]
    plain = PlainFactorisation(starts, [graph.neighbours for graph in graphs], **weights)
    plain.train(steps, **rates)
    link_count = data.associations.sum()
    assert len(steps) == 10 * np.ceil(2 * link_count / 200)
    assert sum(len(batch.rows) for batch in steps) == 10 * (2 + 3) * link_count
    assert_allclose(scores, every_probability(plain), atol=1e-4)


def test_eq_21_calibration_on_the_side_scores_and_the_factorisation(calibrated_on):
    data, method = training_data(), RlnsfMda(epochs=5, device="cpu")
    latent = method.replace(score="factorisation").predict(training_data())
    table = np.stack([*method.explain(data).values(), latent], axis=-1)

    scores = method.replace(score="calibrator").predict(training_data())

    [(_, (rows, columns, _))] = calibrated_on
    labels = data.associations[rows, columns]
    assert labels.sum() == data.associations.sum() == len(labels) / 2
    model = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-9, max_iter=1000))
    model.fit(table[rows, columns], labels)
    expected = model.predict_proba(table.reshape(scores.size, -1))[:, 1]
    assert_allclose(scores.ravel(), expected, atol=1e-4)


def test_the_calibrator_does_not_magnify_rounding():
    rng = np.random.default_rng(0)
    pairs = Pairs(np.arange(40), np.zeros(40, dtype=int), 20)
    features = rng.normal(size=(2, 40, 1)) * [[[1.0]], [[1e-9]]]

    assert (Calibrator.fit(features, pairs).weights != 0).tolist() == [True, False]


def test_eq_22_blend():
    method = RlnsfMda(epochs=5, device="cpu")
    calibrated = method.replace(score="calibrator").predict(training_data())
    side = method.explain(training_data())
    propagation, heterogeneous = (
        (one - one.min()) / (one.max() - one.min())
        for one in (side["propagation"], side["heterogeneous"])
    )

    expected = 0.92 * calibrated + 0.06 * propagation + 0.02 * heterogeneous
    assert_allclose(method.predict(training_data()), expected, atol=1e-6)


def test_held_out_calibration_uses_links_that_its_features_lack(calibrated_on):
    data, method = training_data(), RlnsfMda(epochs=5, calibration="held-out")

    method.predict(data)

    [(features, (rows, columns, link_count))] = calibrated_on
    assert link_count == round(data.associations.sum() / 5) == len(rows) / 2
    assert_array_equal(data.associations[rows, columns], np.arange(len(rows)) < link_count)
    remaining = data.associations.copy()
    remaining[rows, columns] = 0
    expected = method.explain(data.with_associations(remaining)).values()
    assert_allclose(features[:-1], list(expected), atol=1e-6)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"calibration": "held-out"},
        {"ranking_weight": 0, "graph_weight": 0},
        {"mirna_sources": None, "disease_sources": None, "score": "factorisation"},
    ],
    ids=str,
)
def test_it_finds_hidden_links_of_planted_blocks(changes):
    rng = np.random.default_rng(0)
    planted = np.arange(150)[:, None] % 3 == np.arange(140) % 3
    links = planted & (rng.random(planted.shape) < 0.4)

    scores = RlnsfMda(epochs=60, dimension=4, learning_rate=0.03, **changes).predict(bare(links))

    assert roc_auc_score(planted[~links], scores[~links]) > 0.9


@pytest.mark.parametrize(
    "links", [[[1, 0]], [[1], [0]], [[1, 0], [0, 0]], [[1, 1], [1, 0]]], ids=str
)
def test_the_smallest_matrices(links):
    scores = RlnsfMda(epochs=3).predict(bare(links))

    assert scores[np.equal(links, 1)].min() > scores[np.equal(links, 0)].max()


@pytest.mark.parametrize(
    ("links", "changes", "message"),
    [
        (np.ones((3, 3)), {}, "linked and unlinked"),
        ([[1, 0], [0, 0]], {"calibration": "held-out"}, "two links"),
        (np.eye(4), {"learning_rate": 1e30}, "Lower learning_rate"),
    ],
)
def test_impossible_fits_name_their_cause(links, changes, message):
    with pytest.raises(InputError, match=message):
        RlnsfMda(epochs=5, **changes).predict(bare(links))


@pytest.mark.slow
def test_the_published_auc_under_the_papers_protocol():
    real_data()

    results = run(
        datasets="hmdd-v3.2", methods="rlnsf-mda", folds=5, candidates="all", copies="apart", jobs=1
    )

    chosen = "method == 'rlnsf-mda' and negatives == 'balanced' and metric == 'auc'"
    assert results.metrics.query(chosen)["value"].mean() == pytest.approx(0.9194, abs=0.015)
