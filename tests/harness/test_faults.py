"""After each fault, nothing finished is lost and the next run equals an undisturbed one."""

import errno
import json
import os
import signal
import subprocess
import sys
import time
import zipfile
from functools import partial
from pathlib import Path
from subprocess import PIPE

import psutil
import pytest

from mdabench.harness import InputError, Method, Results, manage_store, run, store
from support import TINY, cli, command_line

# From its third fit on, the method runs $FAULT: a fault that is no part of any stored key.
METHOD = """
import os, signal, subprocess, sys, time
from pathlib import Path
from mdabench.harness import Method
from helper import paths

def hang():
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"])
    (Path(os.environ["FITS"]).parent / "hanging").write_text(f"{os.getpid()} {child.pid}\\n")
    time.sleep(120)

class Mine(Method):
    def predict(self, data):
        with open(os.environ["FITS"], "a") as log:
            log.write(".")
            if log.tell() == 3:
                log.flush()
                eval(os.environ.get("FAULT", "None"))
        return paths(data.associations) + data.rng.random(data.associations.shape)
"""
FOLDS = 4


class Project:
    def __init__(self, folder):
        self.folder, self.out = folder, folder / "out"
        (folder / "mine.py").write_text(METHOD)
        (folder / "helper.py").write_text("def paths(links): return links @ links.T @ links")
        self.arguments = [
            "run",
            "--dataset",
            TINY,
            "--method",
            folder / "mine.py",
            "--folds",
            FOLDS,
        ]

    def run(self, **options):
        settings = {"datasets": TINY, "methods": self.folder / "mine.py", "folds": FOLDS, "jobs": 1}
        return run(**settings | {"out": self.out} | options)

    def start(self, out=None):
        command = command_line(*self.arguments, "--jobs", 1, "--out", out or self.out)
        # Tests started as a shell's background job ignore Ctrl-C, and so would the run.
        heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
        return subprocess.Popen(command, stdout=PIPE, stderr=PIPE, text=True, preexec_fn=heed)

    def hanging(self):
        note = self.folder / "hanging"
        wait_for(lambda: note.exists() and note.read_text().endswith("\n"))
        return list(map(int, note.read_text().split()))

    @property
    def fits(self):
        return (self.folder / "fits").stat().st_size

    @property
    def metrics(self):
        return (self.out / "metrics.csv").read_bytes()


def wait_for(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("waited a minute in vain")


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("undisturbed"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FITS", str(project.folder / "fits"))
        project.run(bypass_store=True)
    return project.metrics


@pytest.fixture
def project(tmp_path, empty_store, monkeypatch):
    monkeypatch.setenv("FITS", str(tmp_path / "fits"))
    return Project(tmp_path)


@pytest.mark.parametrize(("sent", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_killed_or_interrupted_run_leaves_no_process_and_resumes(
    project, undisturbed, empty_store, monkeypatch, sent, status
):
    monkeypatch.setenv("FAULT", "hang()")
    process = project.start()
    hanging = project.hanging()
    wait_for(lambda: len(list(empty_store.glob("*/evaluations/*.npz"))) == FOLDS + 2)
    process.send_signal(sent)
    _, errors = process.communicate(timeout=30)
    assert (process.returncode, errors.strip()) == (status, "")
    wait_for(lambda: all(map(is_gone, hanging)))
    project.run()
    assert project.fits == FOLDS + 1
    assert project.metrics == undisturbed


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("os.kill(os.getpid(), signal.SIGSEGV)", "crashed (Segmentation fault"),
        ("os._exit(3)", "crashed (exit status 3)"),
        ("os.kill(os.getpid(), signal.SIGKILL)", "lack of memory"),
        ("bytearray(2**60)", "MemoryError"),
    ],
)
def test_a_dead_worker_fails_one_fit_only(project, undisturbed, monkeypatch, fault, cause):
    monkeypatch.setenv("FAULT", fault)
    (failure,) = project.run().failures["cause"]
    assert cause in failure
    assert f"in 1 of {FOLDS} fits" in failure
    project.run()
    assert project.fits == FOLDS + 1
    assert project.metrics == undisturbed


def test_a_timeout_ends_a_hanging_fit_and_its_children(project, undisturbed, monkeypatch):
    monkeypatch.setenv("FAULT", "hang()")
    (failure,) = project.run(timeout=3).failures["cause"]
    assert "Timed out after 3 s (in 1 of" in failure
    wait_for(lambda: all(map(is_gone, project.hanging())))
    project.run()
    assert project.metrics == undisturbed


def fill_the_disk(stream, *_, **__):
    stream.write(b"PK half an entry")
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def test_a_full_store_costs_only_the_reuse(project, undisturbed, empty_store, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(store, "write_entry", fill_the_disk)
        with pytest.warns(UserWarning, match="No space left"):
            project.run()
    assert project.metrics == undisturbed
    assert not [path for path in empty_store.rglob("*") if path.is_file()]


def test_a_full_output_disk_keeps_the_earlier_run_and_the_fits(project, undisturbed, monkeypatch):
    project.run(methods=())
    earlier = project.metrics
    with monkeypatch.context() as patch:
        patch.setattr("mdabench.harness.results.write_entry", fill_the_disk)
        with pytest.raises(OSError, match="No space left"):
            project.run()
    assert project.metrics == earlier
    assert list(Results.load(project.out).record["methods"]) == ["degree"]
    project.run()
    assert (project.fits, project.metrics) == (FOLDS, undisturbed)


def test_a_half_replaced_run_folder_is_not_read(project, undisturbed, monkeypatch):
    project.run(methods=())
    replace = Path.replace

    def cut_short(path, target):
        if path.name == "metrics.csv":
            raise KeyboardInterrupt
        return replace(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", cut_short)
        with pytest.raises(KeyboardInterrupt):
            project.run()
    with pytest.raises(InputError, match="cut short"):
        Results.load(project.out)
    project.run()
    assert project.metrics == undisturbed


def test_damaged_entries_are_computed_again(project, undisturbed, empty_store):
    project.run()
    entries = sorted(empty_store.rglob("*.npz"))
    contents = [path.read_bytes() for path in entries]
    for index, (path, content) in enumerate(zip(entries, contents, strict=True)):
        middle = len(content) // 2
        flipped = content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]
        path.write_bytes([content[:middle], flipped, b"", contents[index - 1]][index % 4])
    project.run()
    assert (project.fits, project.metrics) == (2 * FOLDS, undisturbed)


def test_two_runs_share_one_store(project, undisturbed):
    outs = [project.folder / "one", project.folder / "two"]
    for process in [project.start(out) for out in outs]:
        assert process.communicate()[1] == ""
    fits = project.fits
    project.run()
    assert project.fits == fits
    assert {(out / "metrics.csv").read_bytes() for out in [*outs, project.out]} == {undisturbed}


@pytest.mark.parametrize("name", ["metrics.csv", "index.html", "run.json"])
def test_out_never_replaces_a_users_file(project, name):
    project.out.mkdir()
    (project.out / name).write_text("mine")
    with pytest.raises(InputError, match="no run wrote"):
        project.run()
    assert [path.read_text() for path in project.out.iterdir()] == ["mine"]
    assert not (project.folder / "fits").exists()


def test_out_replaces_an_earlier_run_and_keeps_what_lies_beside_it(project, undisturbed):
    project.run(methods=())
    (project.out / "notes.txt").write_text("mine")
    project.run()
    assert (project.metrics, (project.out / "notes.txt").read_text()) == (undisturbed, "mine")


def test_an_edited_output_is_kept(project, undisturbed):
    project.run()
    (project.out / "leaderboard.md").write_text("my remarks")
    with pytest.warns(UserWarning, match="had been edited"):
        project.run()
    assert [path.read_text() for path in project.out.glob("*.edited-*")] == ["my remarks"]
    assert "degree" in (project.out / "leaderboard.md").read_text()


def test_stored_files_have_a_format_and_hold_no_pickles(project, empty_store):
    project.run()
    assert json.loads((project.out / "run.json").read_text())["format"] == 1
    assert [path.name for path in empty_store.iterdir()] == ["format-1"]
    for path in [*empty_store.rglob("*.npz"), project.out / "details.npz"]:
        assert {Path(name).suffix for name in zipfile.ZipFile(path).namelist()} == {".json", ".npy"}
        assert not any(array.dtype.hasobject for array in store.read_entry(path).arrays.values())


def test_pruning_removes_only_the_stores_own_unused_entries(project, empty_store):
    project.run()
    stranger = empty_store / "format-1" / "fits" / "notes.npz"
    stranger.write_text("mine")
    old = next(path for path in stranger.parent.iterdir() if path != stranger)
    os.utime(old, (0, 0))
    assert manage_store(prune=30)["removed"]["entries"] == 1
    assert (
        json.loads(cli("store", "--json").stdout)["kinds"]["format-1/fits"]["entries"]
        == 2 * FOLDS - 1
    )
    assert cli("store", "--prune", 0).returncode == 0
    assert [path for path in empty_store.rglob("*") if path.is_file()] == [stranger]


def test_a_fit_that_cannot_fit_in_memory_is_refused_at_once():
    class Greedy(Method):
        def memory(self, mirnas, diseases):
            return 5e15

    with pytest.raises(InputError, match=r"greedy needs about 5000000\.\d GB"):
        run(datasets=TINY, methods=Greedy)


def test_the_default_number_of_workers_respects_memory():
    from mdabench.harness import capacity, load_dataset
    from mdabench.harness.packing import pack_method

    class Large(Method):
        def memory(self, mirnas, diseases):
            return 0.6 * capacity.total_memory()

    assert capacity.default_workers([pack_method(Large)], [load_dataset(TINY)]) == 1


@pytest.fixture
def cluster(project, tmp_path, monkeypatch):
    """A real scheduler and two workers on loopback, with a store and a folder of their own."""
    from distributed import Client, LocalCluster

    monkeypatch.setenv("FAULT", "hang()")
    (tmp_path / "node").mkdir()
    settings = os.environ | {"MDABENCH_CACHE": str(tmp_path / "node" / "store")}
    quiet = {
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(n_workers=0, host="127.0.0.1", **quiet) as local, Client(local) as client:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address]
        command += ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
        command += ["--nthreads", "1", "--no-nanny"]
        workers = [
            subprocess.Popen(
                command, cwd=tmp_path / "node", env=settings, stderr=subprocess.DEVNULL
            )
            for _ in range(2)
        ]
        try:
            client.wait_for_workers(2, timeout=60)
            yield client
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_cluster_run_survives_a_lost_worker(project, undisturbed, cluster):
    command = command_line(
        *project.arguments, "--scheduler", cluster.scheduler.address, "--out", project.out
    )
    process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    hanging = project.hanging()
    for name in (
        "mine.py",
        "helper.py",
    ):  # The remaining fits can only use the copies that travelled.
        (project.folder / name).unlink()
    psutil.Process(hanging[0]).parent().kill()
    process.communicate(timeout=60)
    assert process.returncode == 0
    assert project.metrics == undisturbed
    wait_for(lambda: all(map(is_gone, hanging)))

    again = Project(project.folder)
    again.run(scheduler=cluster, bypass_store=True)
    assert again.metrics == undisturbed
    assert cluster.status == "running"
