"""One fit of every method at its defaults. Select with -k, as in -k "imcmda and small"."""

import numpy as np
import pytest

from mdabench.harness import Inputs, load_dataset
from mdabench.harness.fitting import checked_scores
from mdabench.harness.folds import Split
from mdabench.harness.registry import registry
from mdabench.protocols.cross_validation import PairWise
from support import real_data

DATASETS = {"small-hmdd-v2.0": "hmdd-v2.0", "large-hmdd-v4.0": "hmdd-v4.0"}


@pytest.fixture(scope="module", params=DATASETS)
def split(request):
    real_data()
    dataset = load_dataset(DATASETS[request.param]).annotated()
    folds = PairWise().split(dataset, 10, dataset.mirnas.groups, np.random.default_rng(0))
    return Split(dataset, next(folds))


@pytest.mark.parametrize("name", registry().offers("methods"))
def test_one_fit(benchmark, split, name):
    """Includes rebuilding the fold's similarities, but not `prepare`, which runs once a run."""
    plugin = registry().load("methods", name)
    if not all(hasattr(plugin, field) for field in plugin.parameter_types):
        pytest.skip(f"{name} has required parameters")
    method, rng = plugin(), np.random.default_rng(0)
    prepared = method.prepare(Inputs(split.dataset.mirnas, split.dataset.diseases, rng))

    benchmark.group = "one fit on {} x {}".format(*split.dataset.shape)
    benchmark.pedantic(
        checked_scores, setup=lambda: ((method, split.training_data(rng, prepared)), {})
    )
