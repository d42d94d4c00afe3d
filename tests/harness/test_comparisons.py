"""Testing many pairs at once gives what testing each alone does."""

import numpy as np
import pytest

from mdabench.harness.comparisons import compare_many
from mdabench.harness.statistics import compare


@pytest.mark.parametrize(("repeats", "folds"), [(1, 2), (1, 10), (4, 5), (1, 60)])
@pytest.mark.parametrize("gaps", [False, True])
def test_many_pairs_at_once_equal_each_alone(repeats, folds, gaps):
    differences = np.random.default_rng(folds).normal(0.3, size=(40, repeats, folds))
    differences[:10] = differences[:10].round()  # Ties and zeros.
    differences[10], differences[11] = 0, 0.25
    if gaps:
        differences[12, 0, 0] = np.nan
    expected = [compare(one) for one in differences]
    np.testing.assert_allclose(compare_many(differences), expected, rtol=1e-9, atol=1e-12)
