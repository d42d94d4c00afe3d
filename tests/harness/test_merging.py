"""`mdabench report`: rebuilding runs, and merging them."""

import json
from dataclasses import replace

import pandas as pd
import pytest

from mdabench.harness import InputError, Method, Results, load_dataset, report, run
from mdabench.harness.output import write_run
from support import TINY, cli


class Rows(Method):
    def predict(self, data):
        return data.associations.sum(axis=1, keepdims=True) + 0 * data.associations


class RowsReworded(Method):
    name = "rows"

    def predict(self, data):
        return 2 * Rows.predict(self, data)


class RowsChanged(Method):
    name = "rows"

    def predict(self, data):
        return -Rows.predict(self, data)


class RowsBroken(Method):
    name = "rows"

    def predict(self, data):
        raise RuntimeError("no luck")


@pytest.fixture
def stored(tmp_path):
    def store(name, **settings):
        run(**{"datasets": TINY, "folds": 3, "jobs": 1} | settings, out=tmp_path / name)
        return tmp_path / name

    return store


def in_order(table):
    return table.sort_values(list(table.columns[:7])).reset_index(drop=True)


def test_a_newcomer_joins_a_board_as_if_run_with_it(stored, tmp_path):
    board, newcomer = stored("board", methods=["katz", "random"]), stored("new", methods=Rows)
    whole = Results.load(stored("whole", methods=["katz", "random", Rows]))
    store = tmp_path / "unused"
    done = cli("report", board, newcomer, "--out", tmp_path / "out", env={"MDABENCH_CACHE": store})
    assert (done.returncode, done.stderr) == (0, "")
    assert not store.exists()
    merged = Results.load(tmp_path / "out")
    pd.testing.assert_frame_equal(in_order(merged.metrics), in_order(whole.metrics))
    pd.testing.assert_frame_equal(merged.comparisons, whole.comparisons)
    assert merged.details.keys() == whole.details.keys()
    assert [merged.boards[0].source(one)["name"] for one in ("katz", "rows")] == ["board", "new"]
    assert (tmp_path / "out" / "paper" / "tables.xlsx").exists()
    again = report(tmp_path / "out", newcomer)
    assert again.record["runs"] == merged.record["runs"]
    assert len(again.metrics) == len(merged.metrics)


def test_one_run_is_rebuilt_in_place_with_another_view(stored):
    folder = stored("run", methods=["katz", "random"])
    metrics = (folder / "metrics.csv").read_bytes()
    (folder / "index.html").unlink()
    (folder / "notes.txt").write_text("mine")
    report(folder, rank_by="auc", negatives="balanced", reference="random")
    assert (folder / "metrics.csv").read_bytes() == metrics
    assert (folder / "index.html").exists()
    assert (folder / "notes.txt").read_text() == "mine"
    (board,) = Results.load(folder).boards
    assert (board.ranked_by, board.reference) == (("balanced", "auc"), "random")
    assert board.settings["rank_by"] == "aupr"


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"seed": 1}, "folds of tiny, pair-wise differ .seed 0 against 1"),
        ({"folds": 2}, "folds 3 against 2"),
        ({"copies": "apart"}, "copies together against apart"),
        ({"datasets": {"tiny": TINY.replace("240", "200")}}, "associations 240 against 200"),
    ],
)
def test_other_folds_or_data_are_refused_by_name(stored, tmp_path, settings, named):
    first = stored("first", datasets={"tiny": TINY})
    second = stored("second", **{"datasets": {"tiny": TINY}} | settings)
    with pytest.raises(InputError, match=named):
        report(first, second, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_other_dates_are_not_blamed_on_similarities_alone(stored):
    data = load_dataset(TINY)
    with pytest.raises(InputError, match=r"same links, but other .*dates"):
        report(stored("dated", datasets=data), stored("not", datasets=replace(data, dates=None)))


def test_the_same_data_merge_under_any_label_and_other_boards_stay_apart(stored):
    first = stored("first", datasets={"tiny": TINY}, methods="katz")
    other = stored("other", protocols="disease-wise", seed=1)
    merged = report(first, stored("second", methods="random"), other)
    assert [(one.dataset, one.settings["seed"], len(one.ranking)) for one in merged.boards] == [
        ("tiny", 0, 3),
        ("tiny", 1, 1),
    ]


def test_one_label_is_one_row_only_if_the_results_agree(stored):
    first, changed = stored("first", methods=Rows), stored("v2", methods=RowsChanged)
    (same,) = report(first, stored("reworded", methods=RowsReworded)).boards
    assert sorted(same.ranking) == ["degree", "rows"]
    merged = report(first, changed)
    (board,) = merged.boards
    assert sorted(board.ranking) == ["degree", "rows", "rows (v2)"]
    auc = board.areas[0]
    assert board.mean("rows", auc) + board.mean("rows (v2)", auc) == pytest.approx(1)
    assert "other code and other results" in board.notes[0]
    write_run(merged, first)
    assert report(first, changed).boards[0].ranking == board.ranking


def test_a_result_replaces_a_failure_and_the_board_says_so(stored):
    broken, mended = stored("broken", methods=RowsBroken), stored("mended", methods=Rows)
    code = Results.load(mended).record["methods"]["rows"]
    for folders in ((broken, mended), (mended, broken)):
        merged = report(*folders)
        assert merged.failures.empty
        assert merged.record["methods"]["rows"] == code
        assert "no luck" in merged.boards[0].notes[0]
    assert len(report(broken, stored("plain")).failures) == 1


def test_tuned_and_untuned_results_are_told_apart(stored):
    plain, tuned = stored("plain", methods="katz"), stored("tuned", methods="katz", tune=2)
    (board,) = report(plain, tuned).boards
    assert {one: board.trials(one) for one in board.ranking} == {
        "degree": 0,
        "katz": 0,
        "katz (tuned, 2 trials)": 2,
    }
    assert any("tuning budgets" in warning for warning in board.warnings)


def test_runs_that_score_the_baseline_differently_are_refused(stored, tmp_path):
    first = stored("first")
    other = Results.load(first)
    other.metrics["value"] += 0.01
    write_run(other, tmp_path / "second")
    with pytest.raises(InputError, match="scored differently"):
        report(first, tmp_path / "second")


def test_bad_input_is_refused_and_changes_nothing(stored, tmp_path):
    folder = stored("run")
    record = json.loads((folder / "run.json").read_text())
    for folders, options, words in [
        ([], {}, "at least one"),
        ([tmp_path / "absent"], {}, "does not hold a whole run"),
        ([folder], {"reference": "degre"}, "Did you mean 'degree'"),
        ([folder], {"rank_by": "auroc"}, "Unknown value of rank_by"),
        ([folder], {"rank_by": "disease_auc", "negatives": "balanced"}, "all negatives only"),
    ]:
        with pytest.raises(InputError, match=words):
            report(*folders, **options)
    assert json.loads((folder / "run.json").read_text()) == record
