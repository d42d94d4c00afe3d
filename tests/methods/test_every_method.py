import numpy as np
import pytest

from mdabench.harness import Inputs, load_dataset
from mdabench.harness.evaluation import Scorer
from mdabench.harness.fitting import checked_scores
from mdabench.harness.folds import Split
from mdabench.harness.registry import registry
from support import TINY, built_in_methods, shortened


@pytest.mark.parametrize("protocol", registry().offers("protocols"))
@pytest.mark.parametrize("name", built_in_methods())
def test_every_method_runs_on_every_protocol(name, protocol):
    dataset, rng = load_dataset(TINY).annotated(), np.random.default_rng(0)
    folds = registry().load("protocols", protocol)().split(dataset, 3, dataset.mirnas.groups, rng)
    split, method = Split(dataset, next(iter(folds))), shortened(name)

    prepared = method.prepare(Inputs(split.dataset.mirnas, split.dataset.diseases, rng))
    scores = checked_scores(method, split.training_data(rng, prepared))

    assert np.ptp(scores) > 0
    assert Scorer(split, rng).evaluate(scores[np.ix_(*split.region)]).metrics
