import json
import subprocess
import sys

import pandas as pd
import pytest
from scipy import stats

from mdabench.harness import InputError, Results, run
from support import TINY, cli

METHOD = """
import numpy as np
from mdabench.harness import Method

class Mine(Method):
    power: float = 1.0

    def predict(self, data):
        links = data.associations
        {body}
"""


def method_file(folder, body, name="mine.py"):
    (folder / name).write_text(METHOD.format(body=body))
    return str(folder / name)


def small_run(*methods, **settings):
    return run(**{"datasets": TINY, "methods": methods, "folds": 3, "jobs": 1} | settings)


def refitted(results):
    (board,) = results.record["boards"]
    return {name for name, outcome in board["methods"].items() if outcome["from_store"] < 3}


def test_metrics_are_the_same_for_any_workers_any_order_and_from_the_store(tmp_path, empty_store):
    methods = ["grnmf", "random", "rwrh"]
    protocols = ["pair-wise", "mirna-wise"]
    small_run(*methods, protocols=protocols, out=tmp_path / "one", bypass_store=True)
    assert not empty_store.exists()
    small_run(*methods[::-1], protocols=protocols, jobs=2, out=tmp_path / "two")
    small_run(*methods, protocols=protocols, out=tmp_path / "stored")
    assert (
        len({(tmp_path / name / "metrics.csv").read_bytes() for name in ("one", "two", "stored")})
        == 1
    )


def test_only_new_work_is_done(empty_store):
    assert refitted(small_run("katz")) == {"degree", "katz"}
    assert refitted(small_run("katz", "katz[k=3]", "katz[k=2]")) == {"katz[k=3]"}
    assert refitted(small_run("katz", seed=1)) == {"degree", "katz"}


def test_a_new_metric_needs_no_refit(empty_store):
    first = small_run("random")
    for path in empty_store.glob("*/evaluations/*"):
        path.unlink()
    second = small_run("random")
    assert refitted(second) == set()
    assert second.metrics.equals(first.metrics)


def test_editing_a_helper_module_forces_a_refit(tmp_path):
    method = method_file(tmp_path, "import helper; return helper.SIGN * (links @ links.T @ links)")
    aucs = []
    for sign in ("+1", "-1"):
        (tmp_path / "helper.py").write_text(f"SIGN = {sign}")
        results = small_run(method)
        assert "mine" in refitted(results)
        aucs.append(results.leaderboard.set_index("method").loc["mine", "AUC"])
    assert sum(aucs) == pytest.approx(1)
    assert refitted(small_run(method)) == set()


def test_editing_a_data_file_forces_a_refit(tmp_path):
    links = tmp_path / "links.csv"
    rows = [
        f"hsa-mir-{i},disease {j}\n" for i in range(1, 13) for j in range(9) if (i + j) % 3 == 0
    ]
    links.write_text("miRNA,disease\n" + "".join(rows))
    small_run(datasets=links)
    assert refitted(small_run(datasets=links)) == set()
    links.write_text(links.read_text() + "hsa-mir-1,disease 1\n")
    assert refitted(small_run(datasets=links)) == {"degree"}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("raise KeyError('oops')", "KeyError: 'oops'"),
        ("return links * np.nan", "NaN or infinite"),
        ("return links.T", "not miRNAs x diseases"),
        ("pass", "not NoneType"),
        ("links[0, 0] = 1", "read-only"),
        ("raise SystemExit(0)", "SystemExit"),
    ],
)
def test_a_failing_method_is_shown_with_its_cause_and_the_others_finish(tmp_path, body, cause):
    results = small_run(method_file(tmp_path, body), "katz")
    assert results.failures["method"].tolist() == ["mine"]
    assert cause in results.failures["cause"][0]
    assert set(results.metrics["method"]) == {"degree", "katz"}


def test_a_method_that_fails_in_one_fold_gets_no_mean(tmp_path):
    results = small_run(
        method_file(tmp_path, "return links / (data.observed_mirnas[0] * 1.0)"),
        protocols="mirna-wise",
    )
    assert "in 1 of 3 fits" in results.failures["cause"][0]
    assert "mine" not in set(results.leaderboard["method"])


def test_the_command_line_prints_the_table_and_exits_1_after_a_failure(tmp_path):
    broken = method_file(tmp_path, "print('chatter'); raise ValueError('[bold]no[/bold]')")
    done = cli("run", "--method", "katz", "--method", broken, "--out", tmp_path / "out")
    assert done.returncode == 1
    assert "synthetic (generated data), pair-wise" in done.stdout
    assert "FAILED mine: ValueError: [bold]no[/bold]" in done.stdout
    assert "Significantly better than degree: katz." in done.stdout
    assert "FAILED mine" in (tmp_path / "out" / "leaderboard.md").read_text()

    metrics = pd.read_csv(tmp_path / "out" / "metrics.csv")
    assert list(metrics) == [
        "dataset",
        "protocol",
        "negatives",
        "method",
        "repeat",
        "fold",
        "metric",
        "value",
    ]
    aupr = metrics.query("negatives == 'all' and metric == 'aupr'").groupby("method")["value"]
    comparisons = pd.read_csv(tmp_path / "out" / "comparisons.csv")
    (row,) = comparisons.query(
        "negatives == 'all' and metric == 'aupr' and family == 'degree'"
    ).itertuples()
    assert row.p_wilcoxon == pytest.approx(
        stats.wilcoxon(aupr.get_group("katz"), aupr.get_group("degree")).pvalue
    )


def test_too_few_folds_for_significance_are_pointed_out():
    (board,) = small_run("katz", folds=5).boards
    assert "nothing can be significant" in board.warnings[0]


def test_rolling_cut_offs_get_no_test_over_folds():
    comparisons = small_run("random", protocols="temporal", folds=10).comparisons
    assert comparisons["p_wilcoxon"].isna().all()
    assert not comparisons["significant"].any()
    assert comparisons["p_wilcoxon_by_disease"].notna().any()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"methods": "kats"}, "Did you mean 'katz'"),
        ({"methods": "katz[bta=1]"}, "Did you mean 'beta'"),
        ({"methods": "katz[beta=-1]"}, "greater than 0"),
        ({"methods": "absent.py"}, "no method file"),
        ({"methods": {"a": "katz", "degree": "random"}}, "both called 'degree'"),
        ({"datasets": "absent.csv"}, "no data file"),
        ({"datasets": "synthetic[mirnas=30000]"}, "past the limit"),
        ({"protocols": "pairs"}, "Choose from: pair-wise"),
        ({"folds": 1}, "from 2"),
        ({"copies": "both"}, "together, apart"),
        ({"reference": "katz"}, "Unknown reference"),
        ({"jobs": 0}, "above 0"),
        ({"fold": 3}, "Did you mean 'folds'"),
    ],
)
def test_bad_input_is_refused_with_the_fix(settings, message):
    with pytest.raises(InputError, match=message):
        small_run(**settings)


def test_bad_usage_exits_with_2():
    done = cli("run", "--method", "kats")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("Error: Unknown method")


@pytest.mark.parametrize("command", ["--help", "list"])
def test_help_and_list_import_nothing_heavy(command):
    arguments = [sys.executable, "-X", "importtime", "-Pm", "mdabench.harness.cli", command]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"torch", "sklearn", "matplotlib", "xgboost"}
    assert "UNAVAILABLE" not in done.stdout


def test_a_run_opens_again_whole_whatever_its_names(tmp_path):
    written = small_run(methods={"=1+1": "katz", "NA": "random", "'7": "rwrh"}, out=tmp_path)
    assert ",'=1+1," in (tmp_path / "metrics.csv").read_text()
    opened = Results.load(tmp_path)
    pd.testing.assert_frame_equal(opened.metrics, written.metrics, check_exact=True)
    pd.testing.assert_frame_equal(opened.comparisons, written.comparisons)


def test_a_run_of_a_later_format_is_refused(tmp_path):
    (tmp_path / "run.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match="later mdabench"):
        Results.load(tmp_path)


def test_an_experiment_file_gives_variants_and_grids(tmp_path):
    method_file(tmp_path, "return (links @ links.T @ links) ** self.power")
    (tmp_path / "plan.toml").write_text(
        f"""
        datasets = ["{TINY}"]
        folds = 5
        methods = [
            "mine.py[power=2]",
            {{name = "katz", label = "long walks", parameters = {{k = 4}}}},
            {{name = "katz[k=3]", grid = {{beta = [0.1, 0.2], fill = ["zero"]}}}},
        ]
        """
    )
    results = run(tmp_path / "plan.toml", folds=2, jobs=1)
    assert set(results.record["methods"]) == {
        *("degree", "mine[power=2.0]", "long walks"),
        *("katz[fill=zero,beta=0.1,k=3]", "katz[fill=zero,beta=0.2,k=3]"),
    }
    assert results.record["methods"]["long walks"]["parameters"]["k"] == 4
    assert results.metrics["fold"].max() == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fold = 5", "Did you mean 'folds'"),
        ("folds = 'five'", "whole number"),
        ("methods = [{name = 'katz', grid = {k = 3}}]", "list of values"),
        ("methods = [", "plan.toml"),
        ("links = 'links.csv'", "Give it with --dataset"),
    ],
)
def test_a_bad_experiment_file_is_refused(tmp_path, text, message):
    (tmp_path / "plan.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        run(tmp_path / "plan.toml")


def test_an_experiment_files_methods_run_in_its_folder(tmp_path, monkeypatch):
    (folder := tmp_path / "study").mkdir()
    body = "return np.loadtxt('sign.txt') * (links @ links.T @ links)"
    method_file(folder, body)
    (folder / "plan.toml").write_text(f'datasets = "{TINY}"\nmethods = "mine.py"\nfolds = 2')
    (folder / "sign.txt").write_text("1")
    (tmp_path / "sign.txt").write_text("-1")

    def outcome(start, plan, **settings):
        monkeypatch.chdir(start)
        results = run(plan, jobs=1, **settings)
        auc = results.metrics.query("method == 'mine' and metric == 'auc' and negatives == 'all'")
        return auc.value.mean() > 0.5, results.record["boards"][0]["methods"]["mine"]["from_store"]

    assert outcome(tmp_path, "study/plan.toml") == (True, 0)
    assert outcome(tmp_path, "study/plan.toml") == outcome(folder, "plan.toml") == (True, 2)
    assert outcome(tmp_path, "study/plan.toml", methods="study/mine.py") == (False, 0)


@pytest.mark.parametrize(
    ("key", "name"),
    [("datasets", "links.csv"), ("datasets", "file[path=links.csv]"), ("methods", "mine.py")],
)
def test_a_file_that_an_experiment_lacks_is_not_taken_from_elsewhere(
    tmp_path, monkeypatch, key, name
):
    monkeypatch.chdir(tmp_path)
    method_file(tmp_path, "return links")
    (tmp_path / "links.csv").write_text("hsa-mir-1,Asthma\nhsa-mir-2,Gout\n")
    (tmp_path / "study").mkdir()
    (tmp_path / "study" / "plan.toml").write_text(f'{key} = "{name}"')
    with pytest.raises(InputError, match=r"no .* file .*study/(links.csv|mine.py)"):
        run("study/plan.toml")


def test_a_relative_store_stays_put_when_a_fit_runs_in_another_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MDABENCH_CACHE", "store")
    (folder := tmp_path / "study").mkdir()
    body = "from mdabench.harness.store import store_root; raise ValueError(store_root())"
    method_file(folder, body)
    (folder / "plan.toml").write_text(f'datasets = "{TINY}"\nmethods = "mine.py"\nfolds = 2')
    assert str(tmp_path / "store") in run("study/plan.toml", jobs=1).failures.cause.item()


def test_built_in_fits_are_reused_from_another_folder(empty_store, tmp_path, monkeypatch):
    for folder in (tmp_path / "first", tmp_path / "second" / "deeper"):
        folder.mkdir(parents=True)
        monkeypatch.chdir(folder)
        (board,) = run(datasets=TINY, methods="katz", folds=2, jobs=1).record["boards"]
    assert [one["from_store"] for one in board["methods"].values()] == [2, 2]
