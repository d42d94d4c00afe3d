from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as oracle

from mdabench.harness import Experiment
from mdabench.harness.evaluation import METRICS, Scorer
from mdabench.harness.folds import Split
from mdabench.harness.metrics import CURVE_GRID, rank, rank_within_rows
from support import TINY

tied_scores = st.lists(st.integers(0, 5), min_size=1, max_size=40).map(lambda v: np.array(v, float))


def pooled(positives, negatives):
    return [1] * len(positives) + [0] * len(negatives), np.concatenate([positives, negatives])


@given(tied_scores, tied_scores)
def test_auc_and_aupr_match_scikit_learn_with_ties(positives, negatives):
    ranking, table = rank(positives, negatives), pooled(positives, negatives)
    assert ranking.auc == pytest.approx(oracle.roc_auc_score(*table))
    assert ranking.aupr == pytest.approx(oracle.average_precision_score(*table))


def test_threshold_metrics_match_scikit_learn():
    rng = np.random.default_rng(0)
    positives, negatives = rng.normal(1, 1, 30), rng.normal(0, 1, 200)
    labels, scores = pooled(positives, negatives)
    called = scores >= np.sort(scores)[-30]
    assert rank(positives, negatives).threshold_metrics() == pytest.approx(
        {
            "accuracy": oracle.accuracy_score(labels, called),
            "sensitivity": oracle.recall_score(labels, called),
            "specificity": oracle.recall_score(labels, called, pos_label=0),
            "precision": oracle.precision_score(labels, called),
            "f1": oracle.f1_score(labels, called),
            "mcc": oracle.matthews_corrcoef(labels, called),
        }
    )


@pytest.mark.parametrize("top", [1, 2, 3, 4, 9])
def test_tied_hits_are_the_mean_over_every_order(top):
    labels, scores = np.array([1, 1, 1, 0, 0, 0]), np.array([2.0, 1, 1, 2, 1, 0])
    orders = [sorted(order, key=lambda at: -scores[at]) for order in permutations(range(6))]
    expected = np.mean([labels[order[:top]].sum() for order in orders])
    assert rank(scores[:3], scores[3:]).hits(top) == pytest.approx(expected)
    _, hits = rank_within_rows(
        scores[None], (np.zeros(3, int), np.arange(3)), labels[None] == 0, (top,)
    )
    assert hits[0, 0] == pytest.approx(expected)


def test_curves_follow_scikit_learn():
    rng = np.random.default_rng(1)
    positives, negatives = rng.normal(1, 1, 200).round(1), rng.normal(0, 1, 997).round(1)
    roc, precision = rank(positives, negatives).curves()
    false, true, _ = oracle.roc_curve(*pooled(positives, negatives))
    assert roc[1:] == pytest.approx(np.interp(CURVE_GRID, false, true)[1:])
    precisions, recalls, _ = oracle.precision_recall_curve(*pooled(positives, negatives))
    assert precision[50] == pytest.approx(precisions[recalls >= 0.5][-1])


@pytest.fixture(params=["pair-wise", "disease-wise", "mirna-wise", "both-cold", "temporal"])
def split(request):
    (contest,) = Experiment(datasets=TINY, protocols=request.param, folds=3).contests()
    return Split(contest.dataset, contest.folds[0, 1])


def test_an_evaluation_matches_a_plain_one(split):
    scores = np.random.default_rng(2).integers(0, 9, split.dataset.shape).astype(float)
    region = np.outer(*split.region)
    labels = split.test.matrix() > 0
    tested = region & (labels | (split.dataset.matrix() == 0))
    warm = tested & np.outer(*(degrees > 0 for degrees in split.training.degrees))
    found = Scorer(split, np.random.default_rng(0)).evaluate(scores[np.ix_(*split.region)])
    metrics = found.metrics["all"]

    assert set(metrics) <= set(METRICS)
    assert metrics["aupr"] == pytest.approx(
        oracle.average_precision_score(labels[tested], scores[tested])
    )
    if labels[warm].any():
        assert metrics["auc_warm"] == pytest.approx(
            oracle.roc_auc_score(labels[warm], scores[warm])
        )
    else:
        assert "auc_warm" not in metrics
    by_disease = [
        oracle.roc_auc_score(label[kept], score[kept])
        for label, score, kept in zip(labels.T, scores.T, tested.T, strict=True)
        if len(set(label[kept])) == 2
    ]
    assert metrics["disease_auc"] == pytest.approx(np.mean(by_disease))
    assert found.counts["balanced"]["negatives"] == labels.sum()


def test_a_constant_score_gains_nothing(split):
    scorer = Scorer(split, np.random.default_rng(0))
    found = scorer.evaluate(np.ones(scorer.is_unknown.shape))
    for name, counts in found.counts.items():
        prevalence = counts["positives"] / (counts["positives"] + counts["negatives"])
        assert found.metrics[name]["auc"] == 0.5
        assert found.metrics[name]["aupr"] == pytest.approx(prevalence)
        assert found.metrics[name]["precision"] == pytest.approx(prevalence)


@given(st.integers(0, 1000))
def test_degree_matched_negatives_are_distinct_unknown_pairs_with_equal_counts(split, seed):
    scorer = Scorer(split, np.random.default_rng(seed))
    rows, columns = scorer.rewired
    moved = scorer.is_unknown[rows, columns]
    assert moved.mean() > 0.4
    assert len(set(zip(rows[moved], columns[moved], strict=True))) == moved.sum()
    assert sorted(columns[moved]) == sorted(scorer.positives[1][moved])
    assert scorer.is_unknown[scorer.balanced].all()
