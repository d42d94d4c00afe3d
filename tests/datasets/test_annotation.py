"""The real evidence and annotation, against facts that can be looked up in their sources."""

import pandas as pd
import pytest

from mdabench.datasets.annotation import Human
from mdabench.datasets.evidence import Mir2Disease
from mdabench.datasets.ontology import Ontology
from mdabench.harness import load_dataset, predict
from mdabench.harness.knowledge import Knowledge
from mdabench.harness.reproduction.case_studies import case_study
from support import real_data


@pytest.fixture(scope="module", autouse=True)
def needs_data():
    real_data("evidence")


def test_former_names_are_followed_and_current_ones_left_alone():
    expected = {
        "hsa-miR-124a": "hsa-mir-124",
        "hsa-miR-422b": "hsa-mir-378a",
        "hsa-let-7a-1": "hsa-let-7a",
        "hsa-miR-1": "hsa-mir-1",
        "hsa-miR-10a*": "hsa-mir-10a",
        "mmu-miR-124a": "mmu-mir-124a",
    }
    assert Knowledge(Human()).stems(expected) == expected


def test_diseases_find_their_mesh_descriptors():
    place = Ontology().place
    assert place("acute myeloid leukemia (AML)")["own"] == ["D015470"]
    assert "D007938" in place("acute myeloid leukemia (AML)")["above"]
    assert place("Polycystic Kidney Disease")["own"] == ["D007690"]
    assert place("gastric cancer (stomach cancer)")["own"] == ["D013274"]
    assert place("no such illness")["own"] == place("no such illness")["filed"] == []
    lupus = place("OMIM:605218")
    assert (lupus["own"], lupus["filed"]) == (["MIM605218"], ["D008180"])
    assert lupus["phrase"] == "Systemic lupus erythematosus"


def test_a_heading_has_the_genes_of_the_phenotypes_below_it():
    targets, genes = Human().genes(["hsa-mir-125b-1"], ["MIM607107", "Leukemia"])
    assert genes["MIM607107"] == ["TP53"]
    assert "TP53" in targets["hsa-mir-125b-1"]
    assert {"KIT", "FLT3"} <= set(genes["Leukemia"])


def test_mir2disease_accounts_for_every_line():
    reported = Mir2Disease().load()
    assert len(reported.pairs) + sum(reported.skipped.values()) == 2902
    assert sum(disease == "lupus nephritis" for _, disease in reported.pairs) == 64


def test_a_case_study_counts_what_a_plain_join_counts():
    study = {"dataset": "hmdd-v3.2", "method": "degree", "diseases": ["Lupus Nephritis", "Gout"]}
    study |= {"top": 788, "evidence": ["mir2disease"], "annotation": "none"}
    part = {"title": "", "study": study | {"published": {"Lupus Nephritis": 45}, "note": ""}}
    rows = case_study(part).table.set_index(["disease", "copies"])

    path = real_data("evidence/mir2disease_AllEntries.txt")
    entries = pd.read_csv(path, sep="\t", header=None, quoting=3)
    reported = entries[entries[1] == "lupus nephritis"][0].str.strip().str.lower()
    data = load_dataset("hmdd-v3.2")
    known = data.matrix()[:, data.diseases.names.index("Lupus Nephritis")] > 0
    unknown = pd.Series(data.mirnas.names)[~known].str.lower()

    def genes(names):
        return names.str.split("-").str[1:3].str.join("-").str.rstrip("*")

    expected = genes(unknown).isin(genes(reported)).sum()
    assert list(rows.loc["Lupus Nephritis", "apart"][["published", "ours"]]) == [
        "45",
        str(expected),
    ]
    assert rows.ours["Gout", "apart"] == "unchecked"


def test_a_data_set_confirms_none_of_its_own_candidates():
    summary = predict("hmdd-v3.2", "degree", evidence="hmdd-v3.2").summary
    assert summary.checked.sum() > 7000
    assert summary.confirmable.sum() == 0
