import numpy as np
import pytest

from mdabench.harness import Inputs, load_dataset
from mdabench.harness.evaluation import Scorer
from mdabench.harness.fitting import checked_scores
from mdabench.harness.folds import Split
from mdabench.harness.registry import registry
from support import TINY

SHORTENED = {"epochs": 2, "iterations": 5, "episodes": 2, "trees": 5}


def shortened(name):
    """The registered method with its training cut short."""
    method = registry().load("methods", name)()
    lengths = {
        field: min(most, value)
        for field, value in method.parameters.items()
        for word, most in SHORTENED.items()
        if field.endswith(word)
    }
    return method.replace(**lengths)


def runs_by_default(name):
    try:
        plugin = registry().load("methods", name)
    except ValueError:
        return True  # The test then fails with the reason, and hides no other.
    return all(hasattr(plugin, field) for field in plugin.parameter_types)


@pytest.mark.parametrize("protocol", registry().offers("protocols"))
@pytest.mark.parametrize("name", list(filter(runs_by_default, registry().offers("methods"))))
def test_every_method_runs_on_every_protocol(name, protocol):
    dataset, rng = load_dataset(TINY).annotated(), np.random.default_rng(0)
    folds = registry().load("protocols", protocol)().split(dataset, 3, dataset.mirnas.groups, rng)
    split, method = Split(dataset, next(iter(folds))), shortened(name)

    prepared = method.prepare(Inputs(split.dataset.mirnas, split.dataset.diseases, rng))
    scores = checked_scores(method, split.training_data(rng, prepared))

    assert np.ptp(scores) > 0
    assert Scorer(split, rng).evaluate(scores[np.ix_(*split.region)]).metrics
