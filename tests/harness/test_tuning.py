from dataclasses import replace

import numpy as np
import pytest

from mdabench.harness import Experiment, Fold, InputError, Method, Protocol, Range, run
from mdabench.harness.fitting import Tuning, prepared_arrays
from mdabench.harness.folds import Split
from mdabench.harness.tuning import INNER_FOLDS, inner_splits, tune
from support import TINY

PROTOCOLS = ["pair-wise", "disease-wise", "mirna-wise", "both-cold", "temporal"]
SEEN = []


class Spy(Method):
    search_space = {"power": Range(0.1, 3.0), "sign": [-1, 1]}
    power: float = 1.0
    sign: int = -1

    def prepare(self, inputs):
        return {"power": np.array(self.power), "rows": np.array(len(inputs.mirnas))}

    def predict(self, data):
        SEEN.append((self.parameters, data))
        walks = data.mirna_similarities["targets"] @ data.associations
        return self.sign * (walks @ data.disease_similarities["semantic"] ** self.power)


def outer(protocol="pair-wise", trials=4):
    (contest,) = Experiment(datasets=TINY, protocols=protocol, folds=3).contests()
    tuning = Tuning(trials, contest.protocol, "together", "aupr", "all")
    return Split(contest.dataset, contest.folds[0, 1]), tuning


def tuned(method, split, tuning):
    SEEN.clear()
    prepared = prepared_arrays(method, split.dataset, 0)
    return tune(method, split, prepared, tuning, np.random.default_rng(0))


def pairs(matrix, mirnas, diseases):
    return {(mirnas[row], diseases[column]) for row, column in np.argwhere(matrix)}


def links_of(dataset):
    return pairs(dataset.matrix(), dataset.mirnas.names, dataset.diseases.names)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_tuning_never_sees_an_outer_test_link(protocol):
    split, tuning = outer(protocol)
    split.training = replace(split.training, exposes_links=True)
    tuned(Spy(), split, tuning)
    assert len(SEEN) == tuning.trials * INNER_FOLDS
    for _, data in SEEN:
        assert pairs(data.graph_links, data.mirnas, data.diseases) < links_of(split.training)
    assert links_of(split.test)
    assert links_of(split.test).isdisjoint(links_of(split.training))


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_moving_the_outer_test_links_changes_no_trial(protocol):
    """Not even as labels, or as pairs spared from being negatives."""
    split, tuning = outer(protocol, trials=8)
    unknown = np.flatnonzero(np.outer(*split.region) & (split.dataset.matrix() == 0))
    others = np.random.default_rng(1).choice(unknown, len(unknown) // 2, replace=False)
    links = np.union1d(split.training.links, others)
    dates = np.zeros(len(links), dtype=int)
    dates[np.isin(links, split.training.links)] = split.training.dates
    held = [np.flatnonzero(~observed) for observed in split.observed]
    fold = Fold(np.flatnonzero(np.isin(links, others)), *held)
    moved = Split(replace(split.dataset, links=links, dates=dates), fold)
    assert links_of(moved.test).isdisjoint(links_of(split.test))

    def history(one):
        chosen = tuned(Spy(), one, tuning).method.parameters
        return chosen, [(setting, data.associations.tobytes()) for setting, data in SEEN]

    assert history(moved) == history(split)


class EveryThirdColumn(Protocol):
    """Holds out diseases without asking whether they have links."""

    def split(self, dataset, folds, groups, rng):
        return [Fold(diseases=np.arange(start, dataset.shape[1], folds)) for start in range(folds)]


@pytest.mark.parametrize("protocol", ["disease-wise", "mirna-wise", "both-cold"])
@pytest.mark.parametrize("inner_protocol", [None, EveryThirdColumn()])
def test_outer_held_out_entities_stay_unobserved_and_untested(protocol, inner_protocol):
    split, tuning = outer(protocol)
    tuning = replace(tuning, protocol=inner_protocol or tuning.protocol)
    for inner in inner_splits(split, tuning, np.random.default_rng(0)):
        data = inner.training_data(np.random.default_rng(0))
        for side, observed in enumerate((data.observed_mirnas, data.observed_diseases)):
            assert not (observed | inner.region[side])[~split.observed[side]].any()
            if not inner_protocol:  # Cut on the same sides as the outer fold.
                assert (observed != split.observed[side]).any() != split.observed[side].all()


def test_the_own_setting_comes_first_and_a_better_one_wins():
    best = tuned(Spy(power=5), *outer(trials=8)).method
    assert SEEN[0][0] == {"power": 5, "sign": -1}
    assert best.sign == 1


def test_the_own_setting_wins_ties():
    class Flat(Spy):
        def predict(self, data):
            return np.ones(data.associations.shape)

    assert tuned(Flat(power=2), *outer()).method.parameters == {"power": 2, "sign": -1}


def test_prepare_follows_the_parameters_and_the_entities():
    chosen = tuned(Spy(), *outer("temporal", trials=8))
    assert len({len(data.mirnas) for _, data in SEEN}) > 1
    for setting, data in SEEN:
        assert data.prepared == {"power": setting["power"], "rows": len(data.mirnas)}
    assert chosen.prepared["power"] == chosen.method.power != 1


def test_failed_trials_are_counted_and_all_failing_is_an_error():
    class Fragile(Spy):
        def predict(self, data):
            if self.power != 1:
                raise ZeroDivisionError("singular")
            return super().predict(data)

    chosen = tuned(Fragile(), *outer())
    assert (chosen.method.power, chosen.failed_trials) == (1, 3)
    with pytest.raises(ZeroDivisionError):
        tuned(Fragile(power=2), *outer())


@pytest.mark.parametrize(
    ("space", "message"), [({"powr": [1]}, "Did you mean 'power'"), ({"power": (1, 2)}, "Range")]
)
def test_a_bad_search_space_is_named(space, message):
    with pytest.raises(InputError, match=message):
        tuned(type("Odd", (Spy,), {"search_space": space})(), *outer())


def test_tuning_is_refused_if_no_method_has_a_search_space():
    with pytest.raises(InputError, match="nothing to tune"):
        run(datasets=TINY, methods="random", tune=3)


def test_a_run_records_each_folds_choice_and_fits_with_it(empty_store):
    settings = {"datasets": TINY, "folds": 2, "jobs": 1}
    results = run(methods=["katz"], tune=4, **settings)
    facts = results.record["boards"][0]["methods"]
    assert facts["degree"]["tuned"] == []
    assert [sorted(choice) for choice in facts["katz"]["tuned"]] == [["beta", "k"]] * 2
    fixed = {
        str(fold): "katz[beta={beta},k={k}]".format(**choice)
        for fold, choice in enumerate(facts["katz"]["tuned"])
    }
    again = run(methods=fixed, **settings).metrics.query("method == fold.astype('str')")
    assert again.value.tolist() == results.metrics.query("method == 'katz'").value.tolist()
