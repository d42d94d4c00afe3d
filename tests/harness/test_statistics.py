import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from mdabench.harness import Dataset, Experiment, Side
from mdabench.harness.folds import Split
from mdabench.harness.metrics import rank
from mdabench.harness.statistics import adjust, compare, corrected_t, holm, wilcoxon


@pytest.mark.parametrize("count", [2, 5, 10, 25, 50, 51, 300])
def test_wilcoxon_matches_scipy(count):
    differences = np.random.default_rng(count).normal(0.3, 1, count)
    assert wilcoxon(differences) == pytest.approx(stats.wilcoxon(differences).pvalue)


@given(st.lists(st.integers(-3, 3), min_size=2, max_size=7).filter(any))
def test_wilcoxon_matches_scipy_with_ties_and_zeros(values):
    assert wilcoxon(np.array(values, float)) == pytest.approx(stats.wilcoxon(values).pvalue)


def test_wilcoxon_matches_scipy_on_many_tied_values():
    differences = np.random.default_rng(0).integers(-3, 5, 200).astype(float)
    assert wilcoxon(differences) == pytest.approx(stats.wilcoxon(differences).pvalue)


@pytest.mark.parametrize("folds", [2, 10, 14, 60])
def test_no_difference_gives_p_of_one(folds):
    tested = compare(np.zeros((1, folds)))
    assert (tested.p_wilcoxon, tested.p_corrected_t, tested.folds_won) == (1, 1, 0)


def test_corrected_t_is_the_plain_t_with_a_wider_error():
    differences = np.random.default_rng(0).normal(0.5, 1, 10)
    plain = stats.ttest_1samp(differences, 0)
    widening = np.sqrt(1 + 10 / 9)
    p, margin = corrected_t(differences)
    assert p == pytest.approx(2 * stats.t.sf(abs(plain.statistic) / widening, 9))
    assert margin == pytest.approx(np.ptp(plain.confidence_interval()) / 2 * widening)


def test_holm_steps_down_and_skips_missing_tests():
    adjusted = holm(np.array([0.04, np.nan, 0.01, 0.03, 0.5]))
    assert adjusted == pytest.approx([0.09, np.nan, 0.04, 0.09, 0.5], nan_ok=True)


def test_repeats_are_never_pooled():
    five_wins = np.array([[0.1, 0.11, 0.12, 0.13, 0.14]])
    tested = compare(np.repeat(five_wins, 5, axis=0))
    assert tested.p_wilcoxon == 2 / 2**5
    assert not adjust([tested])[0][2]


def test_significance_needs_both_tests():
    tested = compare(np.array([[*np.linspace(0.001, 0.002, 9), 1.0]]))
    assert tested.p_wilcoxon < 0.05 < tested.p_corrected_t
    assert not adjust([tested])[0][2]


SIDE, DISEASES = 12, 40


def grid_trial(seed, repeats):
    """AUC differences on 144 miRNAs on a grid, whose links depend on both axes alike.

    The first is between smoothers along either axis, which are equally good by symmetry; the
    second is a smoother along both against one along one.
    """
    rng = np.random.default_rng(seed)
    # One effect serves both axes. Drawn apart, one axis would really be the better in each trial.
    effect = rng.normal(size=(SIDE, DISEASES))
    logits = (effect[:, None] + effect[None] - 2.2).reshape(-1, DISEASES)
    rows, columns = np.nonzero(rng.random(logits.shape) < 1 / (1 + np.exp(-logits)))
    mirnas = tuple(f"m{index:03}" for index in range(SIDE**2))
    pairs = [(mirnas[row], f"d{column}") for row, column in zip(rows, columns, strict=True)]
    dataset = Dataset.from_pairs(pairs, Side(mirnas))
    (contest,) = Experiment(
        datasets=dataset, candidates="all", repeats=repeats, seed=seed
    ).contests()
    unknown = dataset.matrix() == 0
    differences = np.empty((2, repeats, 10))
    for (repeat, number), fold in contest.folds.items():
        split = Split(dataset, fold)
        grid = split.training.matrix().reshape(SIDE, SIDE, -1)
        along = [np.broadcast_to(grid.sum(axis, keepdims=True), grid.shape) for axis in (0, 1)]
        matrices = [scores.reshape(unknown.shape) for scores in (*along, sum(along))]
        one, other, both = (rank(m[split.test.ends], m[unknown]).auc for m in matrices)
        differences[:, repeat, number] = one - other, both - other
    return differences


def rejection_rates(trials):
    """By (equal methods, better method) and (1 repeat, 5 repeats)."""
    outcomes = [
        [
            [adjust([compare(pair[:repeats])])[0][2] for repeats in (1, 5)]
            for pair in grid_trial(seed, 5)
        ]
        for seed in range(trials)
    ]
    return np.mean(outcomes, axis=0)


@pytest.mark.slow
def test_false_alarms_are_rare_and_a_better_method_is_found():
    false_alarms, power = rejection_rates(2000)
    print(f"\nWith 1 and 5 repeats: false alarms {false_alarms}, power {power}")
    assert (false_alarms <= 0.06).all()
    assert (power >= 0.8).all()
