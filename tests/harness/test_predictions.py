"""predict, on a world small enough to work out every answer by hand."""

import csv
from itertools import permutations

import numpy as np
import pytest

from mdabench.harness import Dataset, InputError, Method, Side, Similarity, predict
from mdabench.harness.knowledge import Annotation, Evidence, Place, Reported, disease_key
from mdabench.harness.prediction.ranking import Pool
from support import TINY, cli

MIRNAS = (
    *("hsa-let-7a-1", "hsa-let-7a-2", "hsa-mir-1", "hsa-mir-10", "hsa-mir-124"),
    *("hsa-mir-16-1", "hsa-mir-16-2", "hsa-mir-21", "hsa-mir-99"),
)
DISEASES = ("Asthma", "Breast Neoplasms", "Leukemia", "Leukemia, Myeloid", "MIM1", "MIM2")
LINKS = [
    ("hsa-mir-21", "Asthma"),
    ("hsa-mir-21", "Breast Neoplasms"),
    ("hsa-mir-21", "Leukemia, Myeloid"),
    ("hsa-mir-10", "Asthma"),
    ("hsa-mir-10", "Breast Neoplasms"),
    ("hsa-mir-16-1", "Leukemia"),
    ("hsa-mir-1", "Asthma"),
]


def world():
    places = np.arange(len(MIRNAS))
    by_distance = (1 - abs(places[:, None] - places) / 5).clip(0)
    kin = np.eye(len(DISEASES))
    kin[2, 3] = kin[3, 2] = 0.7
    return Dataset.from_pairs(
        LINKS,
        Side(MIRNAS, {"sequence": Similarity(MIRNAS, by_distance)}),
        Side(DISEASES, {"semantic": Similarity(DISEASES, kin)}),
    )


class LaterIsBetter(Method):
    def predict(self, data):
        data.notes["weight"] = 0.25
        return np.add.outer(10 * np.arange(len(data.mirnas)), np.arange(len(data.diseases)))

    def explain(self, data):
        return {"reversed": -self.predict(data)}


def place(own=(), filed=(), above=(), title=""):
    return Place(own=list(own), filed=list(filed), above=list(above), title=title, phrase="")


class Tiny(Annotation):
    def renamed(self, mirnas):
        return {"miR-124a": "hsa-mir-124"}

    def places(self, diseases):
        return {
            "Leukemia": place(["L"]),
            "Leukemia, Myeloid": place(["LM"], above=["L"]),
            "granulocytic leukaemia": place(["LM"], above=["L"]),
            "MIM1": place(["MIM1"], ["L"], title="Familial leukemia"),
            "MIM2": place(["MIM2"], ["L"]),
        }

    def genes(self, mirnas, diseases):
        return {"hsa-mir-21": ["ABL1", "PTEN", "TP53"]}, {"Leukemia": ["TP53", "ABL1", "KIT"]}


class Listed(Evidence):
    pairs: list[tuple[str, str]]
    label = "listed"

    def load(self):
        return Reported(self.pairs, {})


def ask(*pairs, **options):
    evidence = [Listed(pairs=pairs)] if pairs else []
    return predict(world(), LaterIsBetter, annotation=Tiny(), **{"evidence": evidence} | options)


def names(predictions, status=None):
    table = predictions.table
    kept = table[table.status == status] if status else table
    return [name.removeprefix("hsa-") for name in kept.mirna]


def confirmed(disease, *pairs, **options):
    return names(ask(*pairs, diseases=disease, **options), "confirmed")


def test_a_list_keeps_the_models_order_and_has_no_training_link_or_copy_of_one():
    listed = names(ask(("let-7a", "Leukemia"), diseases="leukemia"))
    assert listed == ["mir-99", "mir-21", "mir-124", "mir-10", "mir-1", "let-7a-2"]
    apart = names(ask(diseases="leukemia", copies="apart"))
    assert apart == [name[4:] for name in MIRNAS[::-1] if name != "hsa-mir-16-1"]


def test_every_disease_gets_a_list_those_without_links_too():
    table = ask(top=2).table
    assert list(table["list"]) == [name for name in DISEASES for _ in range(2)]
    assert set(table[table.both_unlinked][["mirna", "disease"]].itertuples(False, None)) == {
        ("hsa-mir-99", "MIM1"),
        ("hsa-mir-99", "MIM2"),
    }
    assert set(ask(candidates="annotated").table.disease) == set(DISEASES[:4])


def test_a_mirnas_list_says_which_diseases_were_not_checked():
    predictions = ask(("miR-16-5p", "asthma"), ("miR-1", "breast cancer"), mirnas="HSA-MIR-16-2")
    assert list(predictions.table[["disease", "status"]].itertuples(False, None)) == [
        ("MIM2", "unchecked"),
        ("MIM1", "unchecked"),
        ("Leukemia, Myeloid", "unchecked"),
        ("Breast Neoplasms", "unconfirmed"),
        ("Asthma", "confirmed"),
    ]
    assert predictions.verdict(predictions.rankings).startswith("1 of 5 confirmed (3 unchecked)")


@pytest.mark.parametrize(
    ("asked", "subjects"),
    [
        ({"diseases": "myeloid  LEUKEMIA"}, ["Leukemia, Myeloid"]),
        ({"diseases": ["breast cancer", "Breast Neoplasms"]}, ["Breast Neoplasms"]),
        ({"diseases": "familial leukemia"}, ["MIM1"]),
        ({"diseases": "granulocytic leukaemia"}, ["Leukemia, Myeloid"]),
        ({"mirnas": "miR-16-5p"}, ["hsa-mir-16-1", "hsa-mir-16-2"]),
        ({"mirnas": ["miR-1", "miR-124a"]}, ["hsa-mir-1", "hsa-mir-124"]),
    ],
)
def test_names_are_found_as_a_biologist_writes_them(asked, subjects):
    assert [one.subject for one in ask(**asked).rankings] == subjects


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"diseases": "astma"}, "Did you mean 'Asthma'"),
        ({"diseases": "breast"}, "Did you mean 'Breast Neoplasms'"),
        ({"mirnas": "hsa-mir-211"}, "Did you mean 'hsa-mir-21'"),
        ({"diseases": "zzz"}, "read like 'Asthma'"),
        ({"top": 0}, "top must be"),
        ({"copies": "both"}, "together, apart"),
        ({"evidence": "mir2diseases"}, "Did you mean 'mir2disease'"),
        ({"evidence": "absent.csv"}, "no data file absent.csv"),
        ({"terms": {"Asthma": "wheeze"}}, "--evidence"),
    ],
)
def test_bad_input_names_its_fix(asked, message):
    with pytest.raises(InputError, match=message):
        ask(**asked)


@pytest.mark.parametrize(
    ("reported", "expected"),
    [
        ("hsa-let-7a", ["let-7a-2"]),
        ("hsa-let-7a-1", ["let-7a-2"]),
        ("HSA-MIR-1-3p", ["mir-1"]),
        ("miR-10*", ["mir-10"]),
        ("miR-124a", ["mir-124"]),
        *((other, []) for other in ("miR-100", "miR-10a", "let-7", "mmu-miR-21", "miR-2")),
    ],
)
def test_which_spellings_confirm_a_mirna(reported, expected):
    assert confirmed("Leukemia", (reported, "leukemia")) == expected


def test_descendants_and_stated_terms_count_upwards_only():
    subtype = ("miR-1", "granulocytic leukaemia")
    assert confirmed("Leukemia", subtype) == confirmed("Leukemia, Myeloid", subtype) == ["mir-1"]
    assert confirmed("Leukemia", subtype, descendants=False) == []
    assert confirmed("Leukemia, Myeloid", ("miR-1", "Leukemia")) == []
    stated = {"Asthma": "wheeze"}
    pairs = ("miR-99", "Childhood wheezes"), ("miR-124", "wheezer")
    assert confirmed("Asthma", *pairs, terms=stated) == ["mir-99"]
    with pytest.raises(InputError, match="has the words 'wheeze'"):
        ask(subtype, terms=stated)


def test_a_training_link_of_a_subtype_confirms_nothing():
    pairs = ("miR-21", "granulocytic leukaemia"), ("miR-10", "granulocytic leukaemia")
    assert confirmed("Leukemia", *pairs) == ["mir-10"]
    assert confirmed("Leukemia", *pairs, ("miR-21", "leukemia")) == ["mir-21", "mir-10"]


def test_a_phenotype_matches_its_heading_but_neither_siblings_nor_subtypes():
    pairs = ("miR-1", "Leukemia"), ("miR-10", "MIM2"), ("miR-99", "granulocytic leukaemia")
    assert confirmed("MIM1", *pairs) == ["mir-1"]
    assert confirmed("Leukemia", *pairs) == ["mir-99", "mir-10", "mir-1"]


def test_a_disease_without_evidence_is_unchecked_and_has_no_count():
    predictions = ask(("miR-1", "Leukemia"), ("miR-5", "Gout"), diseases=["Asthma", "Leukemia"])
    assert set(predictions.table.query("disease == 'Asthma'").status) == {"unchecked"}
    assert list(predictions.summary.confirmed.isna()) == [True, False]
    assert predictions.verdict(predictions.rankings[:1]).startswith("Unchecked")
    assert "1 of its 2 miRNAs and 1 of its 2 diseases" in predictions.coverage[0]


def test_the_count_comes_with_those_of_degree_and_chance():
    """Six miRNAs could be listed. By degree: mir-21, mir-10, mir-1, then three tie for a place."""
    pairs = [(mirna, "Leukemia") for mirna in ("miR-21", "miR-1", "let-7a", "miR-16")]
    (ranking,) = ask(*pairs, diseases="Leukemia", top=4).rankings
    assert ranking.confirmed == pytest.approx((1, 2 + 1 / 3, 4 * 3 / 6))
    assert ranking.confirmable == 3


@pytest.mark.parametrize("top", [1, 3, 4, 6])
def test_yardsticks_are_means_over_every_order(top):
    degrees, hits = np.array([3.0, 1, 1, 2, 1, 2]), np.array([0.0, 1, 0, 1, 1, 0])
    orders = list(permutations(range(6)))
    by_degree = [hits[sorted(order, key=lambda at: -degrees[at])[:top]].sum() for order in orders]
    by_chance = [hits[list(order[:top])].sum() for order in orders]
    tally = Pool(*[np.arange(6)] * 3).tally(np.arange(top), hits, degrees)
    assert tally[1:] == pytest.approx((np.mean(by_degree), np.mean(by_chance)))


def test_a_candidate_is_explained():
    predictions = ask(diseases=["Leukemia", "Asthma"])
    rows = predictions.table.set_index(["mirna", "disease"])
    row = rows.loc["hsa-mir-21", "Leukemia"]
    assert row.similar_mirnas == "hsa-mir-16-1 (sequence 0.60)"
    assert row.similar_diseases == "Leukemia, Myeloid (semantic 0.70)"
    assert row.shared_genes == "ABL1; TP53"
    assert (row.score, row.side_score_reversed) == (72, -72)
    assert rows.similar_mirnas["hsa-let-7a-2", "Asthma"] == (
        "hsa-mir-1 (sequence 0.80); hsa-mir-10 (sequence 0.60)"
    )
    assert predictions.rankings[0].candidates[1].parts == [(-72, pytest.approx(100 / 7))]
    assert predictions.method_notes == {"weight": 0.25}


def test_an_order_that_is_not_the_models_is_pointed_out():
    predictions = predict(world(), "degree", annotation="none", diseases="Leukemia", top=5)
    assert predictions.remarks(predictions.rankings[0])[0].startswith("The last 2 tie")


def test_a_fit_serves_the_next_disease_until_a_file_it_read_changes(tmp_path):
    sign, log = tmp_path / "sign.txt", tmp_path / "log.txt"

    class Signed(LaterIsBetter):
        def predict(self, data):
            with log.open("a") as stream:
                stream.write("fit ")
            return int(sign.read_text()) * super().predict(data)

        explain = Method.explain

    def best(disease):
        return names(predict(world(), Signed, annotation="none", diseases=disease, top=1))

    sign.write_text("1")
    assert best("Asthma") == best("Leukemia") == ["mir-99"]
    assert log.read_text() == "fit "
    sign.write_text("-1")
    assert best("Asthma") == ["let-7a-1"]


def test_the_command_checks_a_users_table_and_writes_inert_cells(tmp_path):
    (tmp_path / "links.csv").write_text(
        "mirna,disease\nmiR-1,=1+1\nmiR-2,gout\nmiR-2,acne\nmiR-3,gout\nmiR-1,acne\nmiR-2,flu\n"
    )
    (tmp_path / "lab.tsv").write_text("Disease\tmiRNA\n=1+1\thsa-mir-3-5p\ngout\thsa-mir-9\n")
    words = "predict --dataset links.csv --method degree --annotation none --evidence lab.tsv"
    done = cli(*words.split(), "--disease", "=1+1", "--out", "out", cwd=tmp_path)
    assert "1 of 2 confirmed; degree confirms 1.0 and chance 1.0." in done.stdout, done.stderr
    with (tmp_path / "out/predictions.csv").open() as stream:
        rows = [(row["mirna"], row["disease"], row["status"]) for row in csv.DictReader(stream)]
    assert rows == [("miR-2", "'=1+1", "unconfirmed"), ("miR-3", "'=1+1", "confirmed")]


def test_only_earlier_predictions_are_replaced(tmp_path):
    ask(out=tmp_path / "ours", top=1)
    ask(out=tmp_path / "ours", top=1, diseases="Asthma")
    assert len((tmp_path / "ours/predictions.csv").read_text().splitlines()) == 2
    (tmp_path / "predictions.csv").write_text("mine")
    with pytest.raises(InputError, match="predict did not write"):
        ask(out=tmp_path)
    assert (tmp_path / "predictions.csv").read_text() == "mine"


def test_a_failed_fit_exits_with_1(tmp_path):
    (tmp_path / "broken.py").write_text(
        "from mdabench.harness import Method\n"
        "class Broken(Method):\n    def predict(self, data):\n        return 1 / 0\n"
    )
    done = cli("predict", "--dataset", TINY, "--method", "broken.py", cwd=tmp_path)
    assert done.returncode == 1
    assert "FAILED broken.py: ZeroDivisionError" in done.stderr


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Carcinoma, Hepatocellular", "hepatocellular carcinoma (HCC)", True),
        ("Cardiomyopathies", "cardiomyopathy", True),
        ("Alzheimer's disease", "Alzheimer Disease", True),
        ("Hepatitis B", "Hepatitis C", False),
        ("Mucopolysaccharidosis (II)", "Mucopolysaccharidosis (VI)", False),
    ],
)
def test_disease_keys(one, other, same):
    assert (disease_key(one) == disease_key(other)) is same
