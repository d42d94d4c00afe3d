"""The published leaderboard is whole, the README repeats it rightly, and a new run can join it."""

import re
import tomllib

import pytest

from mdabench.harness import Results, report, run
from mdabench.harness.board import Measure
from support import ROOT, real_data

FOLDER = ROOT / "docs" / "leaderboard"
BOARDS = re.search(r"BOARDS := (.*)", (ROOT / "Makefile").read_text())[1].split()
README_COLUMNS = [
    ("pair-wise", Measure("all", "auc")),
    ("pair-wise", Measure("degree-matched", "auc")),
    ("pair-wise", Measure("all", "aupr")),
    ("disease-wise", Measure("all", "aupr")),
    ("mirna-wise", Measure("all", "aupr")),
]
MARKS = {"better": " ▲", "worse": " ▼"}


def by_place(results):
    return {(board.dataset, board.protocol): board for board in results.boards}


@pytest.fixture(scope="module")
def published():
    return by_place(Results.load(FOLDER))


def headline_rows(published):
    for method in published["hmdd-v3.2", "pair-wise"].ranking:
        cells = [f"`{method}`"]
        for protocol, measure in README_COLUMNS:
            board = published["hmdd-v3.2", protocol]
            mark = MARKS.get(board.verdict(method, measure), "")
            cells.append(f"{board.mean(method, measure):.3f}{mark}")
        yield f"| {' | '.join(cells)} |"


@pytest.mark.parametrize("name", BOARDS)
def test_every_method_of_an_experiment_has_results(published, name):
    experiment = tomllib.loads((FOLDER / f"{name}.toml").read_text())
    (dataset,) = experiment["datasets"]
    for protocol in experiment["protocols"]:
        assert set(published[dataset, protocol].ranking) == {"degree", *experiment["methods"]}


def test_the_readme_repeats_the_published_figures(published):
    rows = "\n".join(headline_rows(published))
    assert rows in (ROOT / "README.md").read_text(encoding="utf-8"), rows


def test_a_newcomers_run_merges_with_it(published, tmp_path):
    real_data()
    method = str(ROOT / "examples" / "three_hop.py")
    run(FOLDER / "hmdd-v3.2.toml", methods=method, jobs=1, out=tmp_path)
    joined = by_place(report(FOLDER, tmp_path))
    assert joined.keys() == published.keys()
    for protocol in ("pair-wise", "disease-wise", "mirna-wise"):
        place = "hmdd-v3.2", protocol
        assert set(joined[place].ranking) == {"three-hop", *published[place].ranking}
