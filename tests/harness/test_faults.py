"""After each fault, nothing finished is lost and the next run equals an undisturbed one."""

import errno
import json
import os
import signal
import zipfile
from pathlib import Path

import numpy as np
import pytest

from faults import FOLDS, is_gone, wait_for
from mdabench.harness import InputError, Method, Results, manage_store, run, store
from support import TINY, cli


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
    for process in [project.start(out=out) for out in outs]:
        assert process.communicate()[1] == ""
    fits = project.fits
    project.run()
    assert project.fits == fits
    assert {(out / "metrics.csv").read_bytes() for out in [*outs, project.out]} == {undisturbed}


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


@pytest.mark.parametrize("options", ["process_group=0", "start_new_session=True"])
def test_a_timeout_reaches_children_that_left_the_group(project, monkeypatch, options):
    monkeypatch.setenv("FAULT", f"hang({options})")
    (failure,) = project.run(timeout=3).failures["cause"]
    assert "Timed out" in failure
    wait_for(lambda: all(map(is_gone, project.hanging())))


def test_a_killed_run_ends_a_fit_that_holds_the_interpreters_lock(project, monkeypatch):
    monkeypatch.setenv("FAULT", "hang(lambda _: sum(range(10**10)), start_new_session=True)")
    process = project.start()
    hanging = project.hanging()
    process.kill()
    process.communicate(timeout=30)
    wait_for(lambda: all(map(is_gone, hanging)))


def test_a_timed_out_program_leaves_no_files(tmp_path, empty_store):
    note = tmp_path / "folder"
    (tmp_path / "slow.sh").write_text(f'echo "$1" > {note}; sleep 120')
    method = f"program[command='sh {tmp_path / 'slow.sh'}']"
    results = run(datasets=TINY, methods=method, folds=2, timeout=4, jobs=2)
    assert "Timed out" in results.failures["cause"].item()
    training = Path(note.read_text().strip())
    assert training.name == "training"
    assert not training.parent.exists()


def test_an_endless_timeout_is_none(project, undisturbed):
    project.run(timeout=float("inf"))
    assert project.metrics == undisturbed


def test_one_methods_process_wide_settings_reach_no_other(empty_store):
    class Strict(Method):
        def predict(self, data):
            np.seterr(all="raise")
            return data.associations

    class Lax(Method):
        def predict(self, data):
            return np.nan_to_num(data.associations / 0)

    assert run(datasets=TINY, methods=[Strict, Lax], folds=2, jobs=1).failures.empty
