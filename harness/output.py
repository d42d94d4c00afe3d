"""Writes a run's folder without ever replacing a file that is not a run's."""

import errno
import json
import os
import tempfile
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from mdabench.harness.arrays import file_digest
from mdabench.harness.errors import InputError
from mdabench.harness.parameters import Configurable
from mdabench.harness.registry import registry

if TYPE_CHECKING:
    from mdabench.harness.results import Results

RECORD = "run.json"
STAGING_PREFIX = ".partial-"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_USUAL_FILES = (
    RECORD,
    "metrics.csv",
    "comparisons.csv",
    "details.npz",
    "leaderboard.md",
    "index.html",
)


class Report(Configurable):
    """Results in, files out."""

    every_run: ClassVar[bool] = True
    """False for a slow report, which only `mdabench report` writes."""

    def write(self, results: "Results", folder: Path) -> None:
        raise NotImplementedError(f"{type(self).__name__} needs a write(results, folder) method.")


def check_destination(out: Path, names: Iterable[str] = _USUAL_FILES) -> set[str]:
    """Refuse a folder in which these names are someone else's; return an earlier run's files."""
    names = list(names)
    for folder in {out, *((out / name).parent for name in names)}:
        nearest = next(place for place in (folder, *folder.parents) if place.exists())
        if not nearest.is_dir():
            raise InputError(f"{folder} cannot be a folder, because a file is in its way.")
        if not os.access(nearest, os.W_OK):
            raise InputError(f"{nearest} cannot be written to. Choose another --out folder.")
    try:
        listed = json.loads((out / RECORD).read_text(encoding="utf-8"))["mdabench_files"]
    except (OSError, ValueError, KeyError, TypeError):
        listed = []
    owned = {name for name in listed if (out / name).resolve().is_relative_to(out.resolve())}
    if foreign := sorted(name for name in names if name not in owned and (out / name).exists()):
        raise InputError(
            f"{out} holds {', '.join(foreign)}, which no run wrote. Choose another --out folder."
        )
    return owned


def write_run(results: "Results", out: Path, *, slow_reports: bool = False) -> None:
    """Write the tables, the reports and the record. A failed report does not stop the others."""
    check_destination(out)
    with staging(out) as staged:
        results.save_tables(staged)
        results.record["failed_reports"] = _write_reports(results, staged, slow_reports)
        names = sorted(
            str(path.relative_to(staged)) for path in staged.rglob("*") if path.is_file()
        )
        earlier = check_destination(out, names)
        checksums = {name: file_digest(staged / name) for name in names}
        before = json.loads((out / RECORD).read_text(encoding="utf-8")) if earlier else {}
        written = before.get("checksums", {})
        keep_edited(out, {name: written[name] for name in earlier & written.keys()})

        def write_record(record: dict[str, Any]) -> None:
            write_atomically(out / RECORD, json.dumps(record, indent=1, ensure_ascii=False) + "\n")

        # Until the whole record replaces it, this one claims the files and marks them unfinished.
        claimed = sorted({RECORD, *names, *earlier})
        write_record({"format": results.record["format"], "mdabench_files": claimed})
        for name in earlier - {RECORD, *names}:
            (out / name).unlink(missing_ok=True)
        for name in names:
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            (staged / name).replace(out / name)
        write_record({**results.record, "mdabench_files": [RECORD, *names], "checksums": checksums})


def keep_edited(out: Path, checksums: Mapping[str, str]) -> None:
    """Move aside what the user has changed since it was written, such as a bibliography."""
    for name, written in checksums.items():
        path = out / name
        if (now := file_digest(path)) and now != written:
            kept = path.replace(path.with_stem(f"{path.stem}.edited-{now[:6]}"))
            warnings.warn(f"{path} had been edited, so it is kept as {kept.name}.", stacklevel=1)


def _write_reports(results: "Results", folder: Path, slow_reports: bool) -> dict[str, str]:
    failed = {}
    for name in registry().offers("reports"):
        whole = set(folder.rglob("*"))
        try:
            report = registry().load("reports", name)
            if report.every_run or slow_reports:
                report().write(results, folder)
        except Exception as error:
            if isinstance(error, OSError) and error.errno in _NO_ROOM:
                raise
            failed[name] = f"{type(error).__name__}: {error}"
            for fragment in filter(Path.is_file, set(folder.rglob("*")) - whole):
                fragment.unlink()
    return failed


def write_atomically(path: Path, text: str) -> None:
    with staging(path.parent) as staged:
        (staged / path.name).write_text(text, encoding="utf-8")
        (staged / path.name).replace(path)


@contextmanager
def staging(out: Path) -> Iterator[Path]:
    """A temporary folder inside `out`, so that a whole file moves into place in one step."""
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=STAGING_PREFIX, dir=out) as scratch:
        yield Path(scratch)
