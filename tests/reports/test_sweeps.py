"""Ablation tables, sensitivity plots and heat maps."""

import re
import subprocess
import sys
from itertools import product
from xml.etree import ElementTree

import pytest

from mdabench.harness import run
from mdabench.reports.variants import Variants
from support import TINY


def variants(*points, reference=None):
    settings = {f"{a},{b},{c}": {"a": a, "b": b, "c": c} for a, b, c in points}
    return Variants("not-installed", settings, reference)


def test_sweeps_that_only_meet_are_lines_and_no_grid():
    found = variants((10, 1, "x"), (2, 1, "x"), (0.5, 1, "x"), (2, 3, "x"), (2, 1, "y"))
    assert found.base[0] == "2,1,x"
    assert [(one.parameters, one.values(0)) for one in found.lines()] == [
        (("a",), ["0.5", "2", "10"]),
        (("b",), ["1", "3"]),
    ]
    assert found.grids() == []


def test_a_grid_leaves_out_a_default_that_is_off_it_and_names_what_is_fixed():
    found = variants((9, 9, "x"), *product([1, 2], [3, 4, 5], ["y"]), reference="9,9,x")
    (grid,) = found.grids()
    assert (grid.values(0), grid.values(1)) == (["1", "2"], ["3", "4", "5"])
    assert grid.fixed == {"c": "y"}


def test_the_default_is_found_under_any_label():
    default = run(datasets=TINY, methods="katz", folds=3, jobs=1).record["methods"]["katz"]
    settings = {"a": default["parameters"] | {"k": 3}, "Full model": default["parameters"]}
    assert Variants("katz", settings, None).base == ("Full model", "the default setting")


def test_an_experiment_with_a_grid_gets_its_table_and_figures(tmp_path):
    (tmp_path / "grid.toml").write_text(
        f'datasets = ["{TINY}"]\nfolds = 3\nnegatives = "balanced"\n'
        'methods = [{name = "katz", grid = {beta = [0.01, 0.5], k = [2, 3]}}]'
    )
    results = run(tmp_path / "grid.toml", jobs=1, out=tmp_path / "out")
    assert results.record["failed_reports"] == {}
    aucs = results.metrics.query("negatives == 'balanced' and metric == 'auc'")
    means = aucs.groupby("method")["value"].mean()
    text = (tmp_path / "out" / "ablations.md").read_text("utf-8")
    rows = [line.replace("\\", "").split("|") for line in re.findall(r"^\| katz.*", text, re.M)]
    assert [row[2].strip() for row in rows] == ["", "beta=0.5", "k=3", "beta=0.5, k=3"]
    for _, label, _, auc, difference, *_ in rows[1:]:
        mean = means[label.strip()]
        assert float(auc.split()[0]) == pytest.approx(mean, abs=5e-4)
        assert float(difference.split()[0]) == pytest.approx(mean - means["katz"], abs=5e-5)
    figures = [tmp_path / "out" / link for link in re.findall(r"\]\((figures/.+)\)", text)]
    assert [one.stem.split("_katz_")[1] for one in figures] == [
        *("sensitivity_beta", "sensitivity_k", "heat-map_beta-k")
    ]
    assert all(one.with_suffix(end).exists() for one in figures for end in (".png", ".pdf"))
    words = list(ElementTree.parse(figures[2].with_suffix(".svg")).getroot().itertext())
    assert all(f"{mean:.3f}" in words for mean in means.drop("degree"))
    assert any("generated data" in one for one in words)


def test_a_plain_run_writes_no_ablations_and_loads_nothing_to_draw_with(tmp_path):
    script = (
        "import sys; from mdabench.harness import run\n"
        f"run(datasets={TINY!r}, methods='katz', folds=3, jobs=1, out=sys.argv[1])\n"
        "print(sorted({'matplotlib', 'xlsxwriter', 'scipy.stats'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-Pc", script, tmp_path], text=True) == "[]\n"
    assert {path.name for path in tmp_path.iterdir()} == {
        *("run.json", "metrics.csv", "comparisons.csv", "details.npz"),
        *("leaderboard.md", "index.html"),
    }
