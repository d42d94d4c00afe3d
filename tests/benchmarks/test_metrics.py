from timeit import repeat

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from mdabench.harness.metrics import rank


@pytest.mark.parametrize("pairs", [300_000, 3_000_000])
def test_auc_and_aupr(benchmark, report_ratio, pairs):
    rng = np.random.default_rng(0)
    labels = rng.random(pairs) < 0.006
    scores = rng.normal(size=pairs) + labels

    def ours():
        ranking = rank(scores[labels], scores[~labels])
        return ranking.auc, ranking.aupr

    def theirs():
        return roc_auc_score(labels, scores), average_precision_score(labels, scores)

    assert benchmark(ours) == pytest.approx(theirs())
    title = f"AUC and AUPR of {pairs:,} pairs, scikit-learn"
    report_ratio(title, min(repeat(theirs, number=1, repeat=3)), benchmark.stats["min"])
