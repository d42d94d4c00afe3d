"""What MAMFGAT and MHXGMDA have in common."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from sklearn.metrics import roc_auc_score

from mdabench.harness import InputError, Recipe, Side, TrainingData, load_dataset
from mdabench.methods.mamfgat import Mamfgat
from mdabench.methods.mhxgmda import Mhxgmda
from mdabench.methods.neural import supervised
from support import TINY, training_data

both = pytest.mark.parametrize(
    "method", [Mamfgat(epochs=2), Mhxgmda(epochs=2, layers=2, trees=5)], ids=lambda one: one.name
)


def with_gip_only(links):
    sides = (
        Side(tuple(f"{kind}{number}" for number in range(size)), {"gip": Recipe("gip")})
        for kind, size in zip("md", links.shape, strict=True)
    )
    return TrainingData(links, *sides, np.random.default_rng(0))


@pytest.mark.parametrize("rate", [0, 0.2, 0.5])
def test_dropout_zeroes_its_share_afresh_and_keeps_the_mean(rate):
    drop, ones = supervised.dropout(rate, np.random.default_rng(0)), torch.ones(999, 201)
    first, second = drop(ones), drop(ones)
    assert (first == 0).float().mean() == pytest.approx(rate, abs=0.005)
    assert (first + second == 0).float().mean() == pytest.approx(rate**2, abs=0.005)
    assert (first[first != 0] == 1 / (1 - rate)).all()


def test_labelled_pairs_are_the_links_and_as_many_distinct_others():
    data = training_data()
    rows, columns, labels = supervised.labelled_pairs(data)
    assert len(set(zip(rows, columns, strict=True))) == 2 * data.associations.sum()
    assert labels.sum() == data.associations[rows, columns].sum() == data.associations.sum()


@both
def test_the_seed_decides_the_scores(method):
    first, again, other = (method.predict(training_data(seed=seed)) for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@both
@pytest.mark.parametrize(
    "links",
    [[[1, 0]], [[1], [0]], [[1, 1], [1, 0]], [[1, 0, 0], [0, 0, 0], [1, 1, 0]]],
    ids=["one miRNA", "one disease", "too few negatives", "cold"],
)
def test_tiny_data_gets_finite_scores(method, links):
    scores = method.predict(with_gip_only(np.array(links)))
    assert scores.shape == np.shape(links)
    assert np.isfinite(scores).all()


@both
def test_exposed_links_enter_the_graph_but_not_the_labels(method, monkeypatch):
    dataset = load_dataset(TINY)
    links = dataset.matrix()
    training = links * (np.random.default_rng(0).random(links.shape) < 0.8)
    labelled_pairs, seen = supervised.labelled_pairs, []

    def record(data):
        seen.append(labelled_pairs(data))
        return seen[-1]

    monkeypatch.setattr(supervised, "labelled_pairs", record)
    sides, scores = (dataset.mirnas, dataset.diseases), []
    for graph_links in (training, links):
        data = TrainingData(training, *sides, np.random.default_rng(0))
        data.graph_links = graph_links  # The similarities stay those of the training links.
        scores.append(method.predict(data))
    np.testing.assert_array_equal(*seen)
    assert not np.array_equal(*scores)


@pytest.mark.parametrize(
    "method", [Mamfgat(epochs=15), Mhxgmda(epochs=30, layers=2, trees=20)], ids=lambda one: one.name
)
def test_both_precisions_learn_the_links_alike(method):
    areas = []
    for precision in ("float32", "bfloat16"):
        data = training_data()
        scores = method.replace(precision=precision).predict(data)
        assert data.notes["precision"] == precision
        areas.append(roc_auc_score(data.associations.ravel(), scores.ravel()))
    assert min(areas) > 0.7
    assert areas[0] == pytest.approx(areas[1], abs=0.02)


@pytest.mark.parametrize(("native", "dtype"), [(True, torch.bfloat16), (False, torch.float32)])
def test_bfloat16_is_the_default_only_where_the_cpu_has_it(monkeypatch, native, dtype):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: native)
    assert supervised.product_dtype("auto", torch.device("cpu")) == dtype
    assert supervised.product_dtype("auto", torch.device("cuda")) == torch.float32


@both
def test_dropping_everything_is_refused(method):
    with pytest.raises(InputError, match="dropout"):
        method.replace(dropout=1)


@both
def test_divergence_is_reported_with_its_remedy(method):
    with pytest.raises(InputError, match="learning_rate"):
        method.replace(learning_rate=1e30).predict(training_data())


def test_the_plugin_classes_load_without_torch_or_xgboost():
    code = (
        "import sys, mdabench.methods.mamfgat, mdabench.methods.mhxgmda;"
        "print({'torch', 'xgboost', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-Pc", code], text=True).strip() == "set()"
