"""hmdd-omim against its files, and against the counts in the SimNetRLMDA paper."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from mdabench.datasets import mirbase, networks, omim
from mdabench.harness import Similarity, load_dataset
from mdabench.harness.names import mirna_stem, name_key
from support import real_data


@cache
def loaded(**parameters):
    real_data("simnetrlmda")
    return load_dataset(omim.HmddOmim(**parameters))


def named_links(dataset):
    return {
        (name_key(dataset.mirnas.names[row]), dataset.diseases.names[column])
        for row, column in zip(*dataset.ends, strict=True)
    }


def named_edges(network):
    return {
        frozenset(name_key(network.nodes[end]) for end in ends): weight
        for ends, weight in zip(network.edges.T.tolist(), network.values.tolist(), strict=True)
    }


def test_shared_target_network_matches_set_arithmetic():
    rng = np.random.default_rng(0)
    targets = {f"m{i}": set(rng.choice(list("abcdefghij"), i % 7).tolist()) for i in range(14)}
    expected = {
        frozenset((one, other)): share
        for one, first in targets.items()
        for other, second in targets.items()
        if one < other and (share := len(first & second) / max(len(first), len(second), 1)) >= 0.4
    }
    assert expected
    assert named_edges(networks.shared_target_network(targets, 0.4, "")) == pytest.approx(expected)


def test_integration_averages_over_the_networks_that_have_the_edge():
    first = Similarity.network("abc", np.array([[0, 0.2, 0.5], [0.2, 0, 0], [0.5, 0, 0]]))
    second = Similarity.network("DBA", np.array([[0, 0.9, 0], [0.9, 0, 0.6], [0, 0.6, 0]]))
    expected = {frozenset("ab"): 0.4, frozenset("ac"): 0.5, frozenset("bd"): 0.9}
    assert named_edges(networks.integrated([first, second], "")) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("choice", "nodes", "edges"), [("S", 1428, 46_118), ("W", 730, 29_089), ("WS", 1814, 74_368)]
)
def test_published_networks_have_the_sizes_of_table_1(choice, nodes, edges):
    dataset = loaded(networks=choice)
    assert dataset.shape == (nodes, 5080)
    assert len(dataset.mirnas.similarities["targets"].values) == edges
    assert len(dataset.diseases.similarities["phenotype"].values) == 19_729
    assert not dataset.leaks


def test_weights_and_titles_are_those_of_the_files():
    table = pd.read_csv(real_data(omim.NETWORK_FILES["S"]), sep="\t", header=None)
    listed = {frozenset((a.lower(), b.lower())): weight for a, weight, b in table.to_numpy()}
    dataset = loaded(networks="S")
    assert named_edges(dataset.mirnas.similarities["targets"]) == pytest.approx(listed)
    assert dataset.diseases.descriptions["MIM114480"] == "BREAST CANCER"
    assert len(dataset.diseases.descriptions) == 5080


def test_exact_matching_is_a_join_and_names_only_add_to_it():
    exact, names = loaded(matching="exact"), loaded(networks="S")
    table = pd.read_csv(real_data(omim.LINKS_V2))
    inside = table[table.miRNA.isin(exact.mirnas.names) & table.disease.isin(exact.diseases.names)]
    assert named_links(exact) == set(zip(inside.miRNA.str.lower(), inside.disease, strict=True))
    assert (len(exact.links), exact.annotated().shape) == (2522, (301, 171))
    assert named_links(exact) < named_links(names)
    for dataset in (exact, names):
        assert dataset.counts["links that match the networks with matching=exact"] == 2522
        assert dataset.counts["links that match the networks with matching=names"] == 4420


def test_names_match_by_spelling_then_stem_then_precursor():
    real_data("mirbase")
    nodes = ["21", "21-5p", "16", "16-5p", "199a-5p", "199a-3p", "199b-5p"]
    expected = {"21": {"21"}, "16-2": {"16"}, "199a-1": {"199a-5p", "199a-3p"}, "155": set()}
    found = omim.match_names(
        [f"hsa-mir-{name}" for name in expected],
        [f"hsa-miR-{node}" for node in nodes],
        mirbase.MirBase(),
    )
    assert found == {
        f"hsa-mir-{name}": {f"hsa-mir-{node}" for node in matched}
        for name, matched in expected.items()
    }


@pytest.mark.parametrize(
    "parameters", [{"networks": "WSB"}, {"matching": "exact"}, {"links": "v4"}], ids=str
)
def test_the_counts_account_for_every_link(parameters):
    dataset = loaded(**parameters)
    counts = dataset.counts
    assert len(dataset.links) == (
        counts.get("links after mapping to OMIM", counts["links in the file"])
        - counts["links dropped: the disease is not in the network"]
        - counts["links dropped: the miRNA matches no node"]
        + counts["pairs added: the miRNA matches several nodes"]
        - counts["repeated pairs merged"]
    )


def test_an_integration_keeps_its_layers_and_says_that_b_is_rebuilt():
    dataset = loaded(networks="WSB")
    similarities = dataset.mirnas.similarities
    assert list(similarities) == ["targets", "targets-W", "targets-S", "targets-B", "gip"]
    assert "rebuilt" in similarities["targets"].origin
    assert "rebuilt" in dataset.notes[0]
    assert named_links(loaded(networks="WS")) < named_links(dataset)


def test_rebuilt_b_has_the_published_density_and_ignores_the_matching():
    dataset = loaded(networks="B", matching="exact")
    density = len(dataset.mirnas.similarities["targets"].values) / dataset.shape[0] ** 2
    assert density == pytest.approx(107_568 / 2988**2, rel=0.1)
    assert dataset.counts["links that match the networks with matching=names"] == 4469
    assert dataset.counts["links dropped: the miRNA matches no node"] == 10


def test_v4_links_are_a_join_through_the_disease_ontology():
    dataset = loaded(links="v4")
    table = pd.read_csv(real_data(omim.CROSS_REFERENCES), sep="\t", dtype=str)
    mesh, phenotypes = (table[table.resource == resource] for resource in ("MSH", "OMIM"))
    links = pd.DataFrame(np.load(real_data(omim.LINKS_V4)), columns=["mirna", "resource_id"])
    joined = links.merge(mesh).merge(phenotypes, on="doid_code")
    joined["disease"] = "MIM" + joined.resource_id_y
    assert dataset.counts["links after mapping to OMIM"] == len(
        joined.drop_duplicates(["mirna", "disease"])
    )
    inside = joined[joined.disease.isin(dataset.diseases.names)]
    expected = set(inside.disease[inside.mirna.map(mirna_stem) == "hsa-mir-21"])
    assert {one for mirna, one in named_links(dataset) if mirna == "hsa-mir-21"} == expected
