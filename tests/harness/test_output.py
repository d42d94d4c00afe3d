"""An --out folder never loses a user's file, and is read only when whole."""

import errno
import os

import pytest

from mdabench.harness import (
    InputError,
    Results,
    predict,
    report,
    splits,
)
from mdabench.harness.registry import registry
from support import TINY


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


@pytest.mark.parametrize("lines", [slice(100), slice(-1)])
def test_a_truncated_table_is_not_read(project, lines):
    project.run()
    (project.out / "metrics.csv").write_bytes(b"".join(project.metrics.splitlines(True)[lines]))
    with pytest.raises(InputError, match="cut short or edited"):
        Results.load(project.out)


def half_a_page(error):
    def write(self, results, folder):
        (folder / "index.html").write_text("<html")
        raise error

    return write


def test_a_disk_that_fills_during_a_report_keeps_the_earlier_one(project, monkeypatch):
    project.run()
    page = (project.out / "index.html").read_bytes()
    full = OSError(errno.ENOSPC, "No space left")
    monkeypatch.setattr(registry().load("reports", "page"), "write", half_a_page(full))
    with pytest.raises(OSError, match="No space left"):
        project.run()
    assert (project.out / "index.html").read_bytes() == page


def test_a_failed_report_leaves_no_fragment(project, monkeypatch):
    monkeypatch.setattr(registry().load("reports", "page"), "write", half_a_page(KeyError()))
    assert list(project.run().record["failed_reports"]) == ["page"]
    assert not (project.out / "index.html").exists()


def test_a_file_in_a_subfolders_way_leaves_the_run_whole(project):
    project.run()
    (project.out / "figures").write_text("mine")
    with pytest.raises(InputError, match="a file is in its way"):
        report(project.out)
    assert len(Results.load(project.out).boards) == 1


def test_a_read_only_folder_is_refused_before_any_fit(project, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: path != project.folder)
    with pytest.raises(InputError, match="cannot be written to"):
        project.run()
    assert not (project.folder / "fits").exists()


def test_edited_predictions_are_kept(tmp_path):
    for _ in range(2):
        predict(TINY, "degree", out=tmp_path)
    (tmp_path / "predictions.csv").write_text("my remarks")
    with pytest.warns(UserWarning, match="had been edited"):
        predict(TINY, "degree", out=tmp_path)
    assert [path.read_text() for path in tmp_path.glob("*.edited-*")] == ["my remarks"]


def test_a_killed_export_can_be_run_again(tmp_path):
    (tmp_path / ".partial-left").mkdir()
    assert len(splits(datasets=TINY, folds=2, out=tmp_path)) == 2
