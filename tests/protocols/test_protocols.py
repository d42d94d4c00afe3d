import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdabench.harness import Dataset, Experiment, Fold, InputError, list_plugins, load_dataset
from mdabench.harness.fitting import Turn
from mdabench.harness.folds import Split
from support import TINY

PROTOCOLS = list(list_plugins("protocols"))
seeds = st.integers(0, 10_000)


def contest_of(protocol, dataset=TINY, **settings):
    (contest,) = Experiment(
        datasets=dataset, protocols=protocol, **{"folds": 4} | settings
    ).contests()
    return contest


def splits_of(protocol, **settings):
    contest = contest_of(protocol, **settings)
    return [Split(contest.dataset, fold) for fold in contest.folds.values()]


def with_other_held_out_links(dataset, fold, rng):
    """The same training links and entities, and random links where the withheld ones were."""
    split = Split(dataset, fold)
    present = np.flatnonzero(split.present[0]), np.flatnonzero(split.present[1])
    rows, columns = split.training.ends
    training = present[0][rows] * dataset.shape[1] + present[1][columns]
    places = np.zeros(dataset.shape, dtype=bool) | bool(len(fold.links))
    places[fold.mirnas] = places[:, fold.diseases] = True
    pool = np.setdiff1d(np.flatnonzero(places), training)
    others = rng.choice(pool, rng.integers(1, len(pool) // 3), replace=False)
    links = np.union1d(training, others)
    hidden = np.flatnonzero(np.isin(links, others)) if len(fold.links) else fold.links
    changed = replace(dataset, links=links, dates=rng.permutation(len(links)))
    return changed, replace(fold, links=hidden, ignored_links=Fold().links)


def everything_received(dataset, fold):
    data = Split(dataset, fold).training_data(Turn(fold, 0, 0, 0).rng("fit"))
    built = [dict(data.mirna_similarities), dict(data.disease_similarities)]
    return pickle.dumps([built, data.sample_negatives(50), data])


@pytest.mark.parametrize("protocol", PROTOCOLS)
@given(seed=seeds)
def test_held_out_links_change_nothing_that_a_method_receives(protocol, seed):
    """Pickling follows every reference, so this covers whatever a method could reach."""
    contest = contest_of(protocol, seed=seed)
    fold = contest.folds[0, seed % 4]
    other, other_fold = with_other_held_out_links(
        contest.dataset, fold, np.random.default_rng(seed)
    )
    assert other.links_fingerprint != contest.dataset.links_fingerprint
    assert everything_received(contest.dataset, fold) == everything_received(other, other_fold)


def test_the_leak_check_notices_exposed_links():
    contest = contest_of("pair-wise")
    exposed, fold = replace(contest.dataset, exposes_links=True), contest.folds[0, 0]
    other = with_other_held_out_links(exposed, fold, np.random.default_rng(0))
    assert everything_received(exposed, fold) != everything_received(*other)


@pytest.mark.parametrize("protocol", ["pair-wise", "disease-wise", "mirna-wise"])
@given(seed=seeds)
def test_every_link_is_tested_once_and_otherwise_trained_on(protocol, seed):
    splits = splits_of(protocol, seed=seed)
    links = splits[0].dataset.links.tolist()
    assert sorted(np.concatenate([split.test.links for split in splits])) == links
    for split in splits:
        assert sorted([*split.training.links, *split.test.links]) == links


def sibling_leaks(splits):
    def units(part):
        return set(zip(part.mirnas.groups[part.ends[0]], part.ends[1], strict=True))

    return sum(len(units(split.training) & units(split.test)) for split in splits)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_copies_are_held_out_together(protocol):
    assert sibling_leaks(splits_of(protocol, dataset="synthetic")) == 0


@pytest.mark.parametrize("protocol", ["pair-wise", "mirna-wise", "temporal"])
def test_copies_apart_do_straddle_folds(protocol):
    assert sibling_leaks(splits_of(protocol, dataset="synthetic", copies="apart")) > 0


def test_both_cold_tests_only_pairs_of_two_unseen_entities():
    for split in splits_of("both-cold"):
        for degrees, ends in zip(split.training.degrees, split.test.ends, strict=True):
            assert not degrees[ends].any()


def test_temporal_trains_on_the_past_and_shows_no_later_entity():
    splits = splits_of("temporal")
    for split in splits:
        assert split.training.dates.max() < split.test.dates.min()
        assert all(degrees.all() for degrees in split.training.degrees)
    assert np.all(np.diff([len(split.training.links) for split in splits]) > 0)


def test_temporal_is_refused_without_dates_or_with_repeats():
    with pytest.raises(InputError, match="date or PubMed id"):
        splits_of("temporal", dataset=replace(load_dataset(TINY), dates=None))
    with pytest.raises(InputError, match="one repeat"):
        splits_of("temporal", repeats=2)


@pytest.mark.parametrize("protocol", ["pair-wise", "disease-wise", "mirna-wise"])
def test_more_folds_than_the_data_allow_are_refused(protocol):
    with pytest.raises(InputError, match="500 folds"):
        splits_of(protocol, folds=500)


@pytest.mark.parametrize("protocol", ["disease-wise", "mirna-wise", "both-cold"])
def test_negatives_never_come_from_a_held_out_entity(protocol):
    data = splits_of(protocol)[0].training_data(np.random.default_rng(0))
    rows, columns = data.sample_negatives(5000)
    assert data.observed_mirnas[rows].all()
    assert data.observed_diseases[columns].all()
    assert not data.associations[rows, columns].any()


def test_negatives_do_not_avoid_held_out_links():
    split = splits_of("pair-wise")[0]
    sampled = split.training_data(np.random.default_rng(0)).sample_negatives(400)
    assert split.test.matrix()[sampled].any()
    assert len(set(zip(*sampled, strict=True))) == 400


@given(seed=seeds)
def test_folds_ignore_the_order_and_case_of_the_input(seed):
    data = load_dataset(TINY)
    pairs = [
        (data.mirnas.names[i], data.diseases.names[j]) for i, j in zip(*data.ends, strict=True)
    ]
    order = np.random.default_rng(seed).permutation(len(pairs))
    shuffled = [(pairs[at][0].upper(), f" {pairs[at][1]}") for at in order]
    one, other = (
        contest_of("pair-wise", Dataset.from_pairs(p), seed=seed) for p in (pairs, shuffled)
    )
    assert one.folds_fingerprint == other.folds_fingerprint
    assert one.folds_fingerprint != contest_of("pair-wise", seed=seed + 1).folds_fingerprint
