import json
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from mdabench.harness import InputError, Method, check, run
from support import TINY, cli

METHOD = """
from mdabench.harness import Method, load_dataset

class Mine(Method):
    def predict(self, data):
        links = data.associations
        return {scores}
"""


def write_method(folder, scores="links @ links.T @ links"):
    (folder / "mine.py").write_text(METHOD.format(scores=scores))


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    write_method(folder)
    run(datasets=TINY, methods=[folder / "mine.py", "grnmf"], folds=3, jobs=1, out=folder / "run")
    assert cli("check", "baseline.json", "--update", "--from", "run", cwd=folder).returncode == 0
    return folder


@pytest.fixture
def baseline(original, tmp_path):
    """In a copy of the project at another path, as in a fresh clone."""
    return shutil.copytree(original, tmp_path / "clone") / "baseline.json"


def edit(baseline, change):
    content = json.loads(baseline.read_text())
    change(content)
    baseline.write_text(json.dumps(content))


def problems(baseline):
    verdict = check(baseline, jobs=1)
    assert verdict.passed == (not verdict.problems)
    return {
        (one.method, one.problem.split(" by ")[0].split(":")[0].split(",")[0])
        for one in verdict.problems
    }


@pytest.mark.parametrize("threads", [1, 4])
def test_unchanged_code_passes_with_any_threads_and_without_the_store(
    baseline, threads, monkeypatch, empty_store
):
    for library in ("OMP", "OPENBLAS", "MKL"):
        monkeypatch.setenv(f"{library}_NUM_THREADS", str(threads))
    done = cli("check", baseline, "--jobs", min(threads, 2))
    assert done.returncode == 0
    assert done.stdout.count("+0.0000") == 18
    assert not empty_store.exists()


def test_a_drop_fails_and_is_reported_in_every_form(baseline, tmp_path):
    write_method(baseline.parent, "-(links @ links.T @ links)")
    done = cli(
        "check", baseline, "--junit", tmp_path / "junit.xml", "--summary", tmp_path / "summary.md"
    )
    assert done.returncode == 1
    assert "dropped by more than 0.005" in done.stdout
    failed = ElementTree.parse(tmp_path / "junit.xml").findall("testcase[failure]")
    assert {case.get("name").split()[0] for case in failed} == {"mine"}
    assert f"Failed: {len(failed)} of 18" in (tmp_path / "summary.md").read_text()


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        (f"load_dataset('{TINY}').annotated().matrix()", {"rose"}),
        ("1 / 0", {"crashed", "missing"}),
        ("not python", {"crashed", "missing"}),
        ("(", {"crashed", "missing"}),
    ],
)
def test_a_leak_or_a_crash_fails(baseline, scores, expected):
    write_method(baseline.parent, scores)
    assert problems(baseline) == {("mine", problem) for problem in expected}


def test_a_missing_row_fails(baseline):
    edit(baseline, lambda content: content["experiment"]["methods"].remove("grnmf"))
    assert problems(baseline) == {("grnmf", "missing")}


def test_changed_folds_fail(baseline):
    edit(baseline, lambda content: content["experiment"].update(seed=1))
    assert ("", "the folds changed") in problems(baseline)


def test_changed_or_lost_data_fail(tmp_path):
    links = tmp_path / "links.csv"
    rows = [
        f"hsa-mir-{i},disease {j}\n" for i in range(1, 13) for j in range(9) if (i + j) % 3 == 0
    ]
    links.write_text("miRNA,disease\n" + "".join(rows))
    baseline = tmp_path / "baseline.json"
    check(baseline, update=True, datasets=links, folds=2, jobs=1)
    assert str(tmp_path) not in baseline.read_text()
    links.write_text(links.read_text() + "hsa-mir-1,disease 1\n")
    assert ("", "the data changed") in problems(baseline)
    links.unlink()
    assert problems(baseline) == {("", "cannot run")}


def test_a_change_within_tolerance_passes(baseline):
    def nudge(content):
        content["boards"][0]["methods"]["mine"]["auc, all"] += 0.004

    edit(baseline, nudge)
    assert problems(baseline) == set()
    edit(baseline, lambda content: content["tolerances"]["auc"].update(drop=0.001))
    assert problems(baseline) == {("mine", "dropped")}


def test_update_accepts_new_figures_keeps_tolerances_and_refuses_a_crash(baseline):
    edit(baseline, lambda content: content["tolerances"]["auc"].update(drop=0.02))
    before = baseline.read_text()
    write_method(baseline.parent, "1 / 0")
    assert not check(baseline, update=True, jobs=1).passed
    assert baseline.read_text() == before
    write_method(baseline.parent, "links * 0")
    assert check(baseline, update=True, jobs=1).updated
    assert json.loads(baseline.read_text())["tolerances"]["auc"]["drop"] == 0.02
    assert problems(baseline) == set()


@pytest.mark.parametrize(
    "text", ["my notes", "{}", '{"format": 2}', '{"experiment": {}, "boards": []}']
)
def test_another_file_is_neither_passed_nor_overwritten(tmp_path, text):
    (tmp_path / "other.json").write_text(text)
    for update in (False, True):
        with pytest.raises(InputError, match="is not a baseline"):
            check(tmp_path / "other.json", update=update)
    assert (tmp_path / "other.json").read_text() == text


def test_a_method_without_a_name_or_file_cannot_be_recorded(tmp_path):
    class Local(Method):
        def predict(self, data):
            return data.associations

    with pytest.raises(InputError, match="given as a Python object"):
        check(tmp_path / "new.json", update=True, datasets=TINY, methods=Local, folds=2, jobs=1)


def test_the_fixture_checks_beside_pytest_benchmark(baseline, monkeypatch):
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)  # It would turn the timing off.
    (baseline.parent / "test_accuracy.py").write_text(
        "def test_it(benchmark, mdabench_check):\n"
        "    benchmark.pedantic(mdabench_check, args=['baseline.json'], kwargs={'jobs': 1})\n"
    )

    def pytest_in_project():
        command = [sys.executable, "-m", "pytest", "--benchmark-json=times.json"]
        return subprocess.run(command, cwd=baseline.parent, capture_output=True, text=True)

    assert pytest_in_project().returncode == 0
    (timing,) = json.loads((baseline.parent / "times.json").read_text())["benchmarks"]
    assert len(timing["extra_info"]) == 18
    write_method(baseline.parent, "links * 0")
    failed = pytest_in_project()
    assert failed.returncode == 1
    assert "dropped by more than" in failed.stdout
