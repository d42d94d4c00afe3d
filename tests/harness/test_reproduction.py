import tomllib

import pytest

from mdabench.harness import InputError, reproduce, reproduction, run
from mdabench.harness.experiment import find_protocol, labelled
from mdabench.harness.experiment_file import build_experiment
from mdabench.harness.loading import find_source
from support import TINY, cli, real_data

PAPER = f"""
[settings]
datasets = ["{TINY}"]
folds = 3
rank_by = "auc"
negatives = "balanced"

[[parts]]
names = ["table 1"]
title = "Walk lengths"
metrics = ["auc", "all aupr"]
published = [[["long"], 0.25, 0.125], [["short"], 0.5]]
runs = [{{ methods = [
    {{ name = "katz", label = "short" }}, {{ name = "katz[k=3]", label = "long" }},
] }}]

[[parts]]
names = ["table 2"]
title = "A failure"
metrics = ["auc"]
runs = [{{ methods = ["katz[mirna_similarity=absent]"] }}]

[[parts]]
names = ["test"]
title = "A paired test"
metrics = ["auc"]
tested = ["random", "katz"]
runs = [{{ methods = ["katz"] }}, {{ methods = ["katz", "random"] }}]

[[parts]]
names = ["case-studies"]
title = "Lists"
study = {{ dataset = "{TINY}", method = "endless.py", published = {{}}, note = "" }}
"""


@pytest.fixture
def paper(tmp_path, monkeypatch):
    (tmp_path / "toy.toml").write_text(PAPER)
    monkeypatch.setitem(reproduction.PAPERS, "toy", tmp_path / "toy.toml")
    return "toy"


def test_a_table_sets_the_published_figures_beside_those_of_a_plain_run(paper, tmp_path):
    (section,) = reproduce(paper, parts=["table 1"], out=tmp_path / "out", jobs=1)
    plain = run(datasets=TINY, methods="katz[k=3]", folds=3, jobs=1).metrics

    def ours(negatives, metric):
        chosen = f"method == 'katz[k=3]' and negatives == '{negatives}' and metric == '{metric}'"
        values = plain.query(chosen).value
        return f"{values.mean():.3f} ± {values.std():.3f}"

    assert section.table["method"].tolist() == ["long", "short", "degree"]
    expected = [f"0.2500 / {ours('balanced', 'auc')}", f"0.1250 / {ours('all', 'aupr')}"]
    assert section.table.iloc[0, 1:].tolist() == expected
    assert section.table.iloc[1:, 1:].map(lambda cell: "/" in cell).to_numpy().tolist() == [
        [True, False],
        [False, False],
    ]
    assert expected[0] in (tmp_path / "out" / "table-1.md").read_text()


def test_two_methods_are_tested_in_the_run_that_has_both(paper):
    (section,) = reproduce(paper, parts=["test"], jobs=1)
    (note,) = section.notes
    assert "random minus katz: -0." in note
    assert "Wilcoxon p 0.25," in note  # Three folds lost out of three.


def test_a_failed_row_is_named(paper):
    (section,) = reproduce(paper, parts=["table 2"], jobs=1)
    assert "absent" in section.failures[0]


def test_the_timeout_ends_a_case_study(paper, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "endless.py").write_text(
        "import time\nfrom mdabench.harness import Method\n"
        "class Endless(Method):\n    def predict(self, data): time.sleep(60)"
    )
    (section,) = reproduce(paper, parts=["case-studies"], timeout=0.1)
    assert "0.1" in section.failures[0]


def test_a_users_file_is_not_replaced(paper, tmp_path):
    (tmp_path / "table-1.md").write_text("mine")
    with pytest.raises(InputError, match="not a reproduction's"):
        reproduce(paper, out=tmp_path)
    assert (tmp_path / "table-1.md").read_text() == "mine"


def test_an_unknown_table_lists_the_choices():
    done = cli("reproduce", "simnetrlmda", "--table", "9")
    assert done.returncode == 2
    assert "table 6" in done.stderr


@pytest.mark.slow
def test_the_published_networks_have_their_published_sizes():
    real_data("simnetrlmda")
    (section,) = reproduce("simnetrlmda", parts=["table 1"])
    sizes = section.table.set_index("network")
    assert sizes.loc["S"].tolist() == ["1,428 / 1,428", "46,118 / 46,118"]


@pytest.mark.parametrize("path", reproduction.PAPERS.values(), ids=reproduction.PAPERS)
def test_every_shipped_run_is_valid_and_every_published_row_has_one_of_ours(path):
    plan = tomllib.loads(path.read_text(encoding="utf-8"))
    for part in plan["parts"]:
        words = set()
        for table in part.get("runs", ()):
            experiment = build_experiment(plan["settings"] | table, path.parent)
            methods = {method.label for method in experiment.packed_methods()}
            datasets = {
                label or find_source(spec).label for label, spec in labelled(experiment.datasets)
            }
            protocols = {find_protocol(one).label for one in experiment.protocols}
            words |= methods | datasets | protocols | {experiment.candidates}
        for row in part.get("published", ()):
            assert set(row[0]) <= words, part["title"]
