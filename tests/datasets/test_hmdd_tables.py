import numpy as np
import pandas as pd
import pytest

from mdabench.harness import InputError, load_dataset
from mdabench.harness.folds import Split
from mdabench.protocols.cross_validation import BothCold
from mdabench.protocols.temporal import Temporal
from support import real_data


@pytest.fixture(scope="module")
def table():
    return pd.read_csv(real_data("hmdd-raw/HMDD3_causal_info.csv"))


@pytest.fixture(scope="module")
def full(table):
    return load_dataset("hmdd-v3.2-full")


@pytest.fixture(scope="module")
def v4():
    real_data("hmdd-v4.0")
    return load_dataset("hmdd-v4.0")


def splits(protocol, dataset):
    folds = protocol.split(dataset, 3, dataset.mirnas.groups, np.random.default_rng(0))
    return [Split(dataset, fold) for fold in folds]


def semantic(dataset, *names):
    return dataset.diseases.similarities["semantic"].block(names)[0, 1]


def test_each_link_is_dated_by_its_earliest_pubmed_id(full, table):
    pairs = [table["mir"].str.lower(), table["disease"].str.strip()]
    expected = table.groupby(pairs)["pmid"].min().to_dict()
    found = {
        (full.mirnas.names[row], full.diseases.names[column]): date
        for row, column, date in zip(*full.ends, full.dates, strict=True)
    }
    assert found == expected
    assert (*full.shape, len(full.links)) == (1206, 893, 18731)
    assert full.counts["repeated pairs merged"] == len(table) - len(expected)


def test_diseases_are_placed_in_mesh_through_their_headings(full):
    assert semantic(full, "Breast Neoplasms", "Carcinoma, Breast") == 1
    assert semantic(full, "Breast Neoplasms", "Lung Neoplasms") == pytest.approx(3 / 17)
    assert semantic(full, "Heart Failure", "Chronic Heart Failure") == 1
    assert semantic(full, "Schizophrenia", "Bipolar Disorder") == 0
    unplaced = full.counts["diseases not found in MeSH's disease tree"]
    assert unplaced == full.shape[1] - len(full.diseases.descriptions) > 0
    assert "disease_names=mesh" in full.notes[0]


def test_diseases_can_be_merged_by_heading(full):
    merged = load_dataset("hmdd-v3.2-full[disease_names=mesh]")
    fewer = merged.counts["disease names merged under one MeSH heading"]
    assert fewer == full.shape[1] - merged.shape[1] > 0
    assert "Carcinoma, Breast" not in merged.diseases.names
    assert not merged.notes


def test_v4_names_its_diseases_by_heading(v4):
    assert (*v4.shape, len(v4.links)) == (1119, 1456, 21213)
    degrees = dict(zip(v4.diseases.names, v4.degrees[1], strict=True))
    assert degrees["Carcinoma, Hepatocellular"] == 467
    assert "C562463" in degrees
    assert v4.counts["diseases not found in MeSH's disease tree"] == 1456 - 1278
    assert semantic(v4, "Breast Neoplasms", "Lung Neoplasms") == pytest.approx(3 / 17)


def test_gip_comes_last_and_nothing_leaks(full, v4):
    for dataset in (full, v4):
        assert " ".join(dataset.mirnas.similarities) == "functional targets sequence family gip"
        assert " ".join(dataset.diseases.similarities) == "semantic semantic-2 gip"
        assert not dataset.leaks


def test_temporal_tests_on_later_links_only(full):
    for split in splits(Temporal(), full):
        assert split.training.dates.max() < split.test.dates.min()


def test_temporal_refuses_v4(v4):
    with pytest.raises(InputError, match="has none"):
        splits(Temporal(), v4)


def test_both_ends_of_a_both_cold_test_link_are_cold(full, v4):
    for split in splits(BothCold(), full) + splits(BothCold(), v4):
        assert len(split.test.links)
        for degrees, ends in zip(split.training.degrees, split.test.ends, strict=True):
            assert not degrees[ends].any()
