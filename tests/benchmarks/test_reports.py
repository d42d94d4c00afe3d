"""The reports of a full board: 17 methods, 3 protocols and 10 folds."""

import time

import numpy as np
import pytest
from scipy import stats

from mdabench.harness import Method, Results, run
from mdabench.harness.comparisons import compare_many
from mdabench.harness.statistics import compare
from mdabench.reports.page import Page
from support import cli


def noisy_degree(number):
    def predict(self, data):
        links = data.associations
        popularity = np.log(np.outer(links.sum(axis=1) + 1, links.sum(axis=0) + 1))
        return popularity + number / 8 * data.rng.normal(size=links.shape)

    return type(f"Noisy{number}", (Method,), {"predict": predict})


@pytest.fixture(scope="module")
def full_board(tmp_path_factory):
    out = tmp_path_factory.mktemp("board")
    protocols = ["pair-wise", "disease-wise", "mirna-wise"]
    run(methods=[noisy_degree(one) for one in range(1, 17)], protocols=protocols, jobs=1, out=out)
    return out


def test_the_whole_report_command(benchmark, full_board):
    done = benchmark.pedantic(cli, ("report", full_board), rounds=1)
    assert done.returncode == 0, done.stdout + done.stderr
    assert len(list((full_board / "figures").iterdir())) == 3 * 3 * 3


def test_the_page(benchmark, full_board, tmp_path):
    results = Results.load(full_board)
    assert len(results.comparisons)  # Every run makes these for comparisons.csv anyway.
    benchmark.pedantic(Page().write, (results, tmp_path), rounds=5)
    assert (tmp_path / "index.html").stat().st_size < 3_000_000


def test_all_pairs_against_testing_each_alone(benchmark, report_ratio):
    differences = np.random.default_rng(0).normal(size=(17 * 16 // 2, 1, 10))

    def seconds(work):
        start = time.process_time()
        return work(), time.process_time() - start

    tested = benchmark(compare_many, differences)
    _, ours = seconds(lambda: compare_many(differences))
    _, alone = seconds(lambda: [compare(one) for one in differences])
    expected, scipy = seconds(lambda: stats.wilcoxon(differences[:, 0], axis=1).pvalue)
    np.testing.assert_allclose([one.p_wilcoxon for one in tested], expected)
    report_ratio("136 pairs, each tested alone", alone, ours)
    report_ratio("136 pairs, SciPy's Wilcoxon test alone", scipy, ours)
