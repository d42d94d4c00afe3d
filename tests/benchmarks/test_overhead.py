"""What the harness itself costs, beside benchopt on the same tasks. Wall-clock times."""

import filecmp
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest

from mdabench.harness import Experiment, Method, load_dataset, run
from mdabench.harness.evaluation import Scorer
from mdabench.harness.folds import Split
from support import ROOT, TINY, cli, real_data

pytest.importorskip("benchopt")

FOLDS, FEW, MANY = 5, 1, 41
OBJECTIVE = """
import numpy as np
from benchopt import BaseObjective
from sklearn.model_selection import KFold

class Objective(BaseObjective):
    name = "links"
    sampling_strategy = "run_once"

    def set_data(self, matrix):
        self.matrix, self.cv = matrix, KFold(5, shuffle=True, random_state=0)

    def get_objective(self):
        _, held = self.get_split(np.flatnonzero(self.matrix))
        training = self.matrix.copy()
        training.flat[held] = 0
        return {"links": training}

    def get_one_result(self):
        return {"scores": self.matrix}

    def evaluate_result(self, scores):
        return {"value": 0.0}
"""
DATASET = """
from pathlib import Path
import numpy as np
from benchopt import BaseDataset

class Dataset(BaseDataset):
    name = "links"

    def get_data(self):
        return {"matrix": np.load(Path(__file__).with_name("links.npy"))}
"""
SOLVER = """
import numpy as np
from benchopt import BaseSolver

class Solver(BaseSolver):
    name = "degree"
    parameters = {"offset": [1, 2]}

    def set_objective(self, links):
        self.links = links

    def run(self, _):
        self.scores = np.outer(self.links.sum(1) + self.offset, self.links.sum(0) + self.offset)

    def get_result(self):
        return {"scores": self.scores}
"""


class Offset(Method):
    def predict(self, data):
        return np.outer(data.associations.sum(1) + 2, data.associations.sum(0) + 2)


def seconds(work, *arguments, **options):
    started = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - started


def benchopt_project(folder, dataset):
    files = {"objective.py": OBJECTIVE, "datasets/links.py": DATASET, "solvers/degree.py": SOLVER}
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    np.save(folder / "datasets/links.npy", load_dataset(dataset).annotated().matrix())
    return folder


def benchopt(project, repeats):
    command = [sys.executable, "-m", "benchopt", "run", project, "--no-plot", "-r", repeats * FOLDS]
    subprocess.run(list(map(str, command)), check=True, capture_output=True, cwd=project)


def scoring_seconds():
    """Of one fold, on which two methods share the negatives."""
    (contest,) = Experiment(datasets=TINY, folds=FOLDS).contests()
    split, rng = Split(contest.dataset, contest.folds[0, 0]), np.random.default_rng(0)
    scores = Offset().predict(split.training_data(rng, {}))

    def score():
        scorer = Scorer(split, rng)
        return scorer.evaluate(scores), scorer.evaluate(scores)

    return min(seconds(score) for _ in range(20))


def test_the_cost_of_a_task(benchmark, report_ratio, tmp_path, empty_store):
    """The slope between 10 and 410 trivial tasks, all of them stored. Scoring is left out."""

    def ours(repeats):
        shutil.rmtree(empty_store, ignore_errors=True)
        return seconds(run, datasets=TINY, methods=Offset, folds=FOLDS, repeats=repeats, jobs=1)

    def theirs(repeats):
        shutil.rmtree(tmp_path / "project", ignore_errors=True)
        return seconds(benchopt, benchopt_project(tmp_path / "project", TINY), repeats)

    def slope(timed):
        few, many = (min(timed(repeats) for _ in range(3)) for repeats in (FEW, MANY))
        return (many - few) / (2 * FOLDS * (MANY - FEW))

    own = benchmark.pedantic(slope, [ours]) - scoring_seconds() / 2
    report_ratio("One task; benchopt", slope(theirs), own)


def test_a_stored_rerun(benchmark, report_ratio, tmp_path):
    """Two methods and five folds on HMDD v3.2, from the command line."""
    real_data()
    project = benchopt_project(tmp_path, "hmdd-v3.2")
    command = "run", "--dataset", "hmdd-v3.2", "--method", "katz", "--folds", FOLDS
    benchmark.pedantic(cli, command, {"check": True}, warmup_rounds=1, rounds=5)
    theirs = min(seconds(benchopt, project, 1) for _ in range(6))
    report_ratio("A stored rerun; benchopt", theirs, benchmark.stats["min"])


def test_two_workers(benchmark, report_ratio, tmp_path, empty_store):
    """A published board: 15 methods, three protocols and ten folds, from an empty store."""
    real_data()

    def board(jobs):
        shutil.rmtree(empty_store, ignore_errors=True)
        options = "--jobs", jobs, "--out", tmp_path / str(jobs)
        return seconds(cli, "run", ROOT / "docs/leaderboard/hmdd-v2.0.toml", *options, check=True)

    report_ratio("Two workers; one", board(1), benchmark.pedantic(board, [2]))
    assert filecmp.cmp(tmp_path / "1/metrics.csv", tmp_path / "2/metrics.csv", shallow=False)
