"""Notes the files that a fit reads, so that its stored result lapses when one of them changes."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import find_spec, source_from_cache
from pathlib import Path
from typing import Any

from mdabench.harness.arrays import file_digest
from mdabench.harness.sources import is_installed

_SYSTEM_FOLDERS = ("/proc/", "/sys/", "/etc/", "/bin/", "/usr/bin/", "/usr/lib", "/usr/share/")
_OWN_PARTS = ("harness", "datasets", "protocols", "methods", "reports")
_EVENTS = frozenset({"open", "subprocess.Popen", "sqlite3.connect", "ctypes.dlopen"})
_watchers: list["_Watcher"] = []


class _Watcher:
    def __init__(self, ignored_folder: Path, packages: Sequence[str]) -> None:
        self._ignored = (*_SYSTEM_FOLDERS, f"{ignored_folder}{os.sep}", *_own_folders())
        self._packages = tuple(f"{folder}{os.sep}" for folder in packages)
        self._seen: set[str] = set()
        self.checksums: dict[Path, str | None] = {}
        """Taken on opening, so that an edit during the fit is noticed. None: it was absent."""

    def note(self, file: Any, *, overwritten: bool = False) -> None:
        name = os.path.abspath(os.fsdecode(file))  # noqa: PTH100
        if name.endswith(".pyc") and "__pycache__" in name:
            name = source_from_cache(name)
        if name in self._seen:
            return
        self._seen.add(name)
        packaged = name.startswith(self._packages) and not name.endswith(".py")
        if overwritten or name.startswith(self._ignored) or (is_installed(name) and not packaged):
            return
        path = Path(name)
        is_metadata = path.parent.suffix in (".egg-info", ".dist-info")
        if not is_metadata and (path.is_file() or not path.exists()):
            self.checksums[path] = file_digest(path)


@contextmanager
def files_read(
    ignored_folder: Path, packages: Sequence[str], working_folder: str
) -> Iterator[dict[str, str | None]]:
    """On leaving, holds the checksum of each of the user's files that Python opened to read.

    This catches what import statements do not show: a table of weights, a module loaded by name,
    a script handed to another program. Each is listed by its relative path too, because a run from
    another folder may find another file under that name.
    """
    _listen()
    watcher = _Watcher(ignored_folder, packages)
    checksums: dict[str, str | None] = {}
    _watchers.append(watcher)
    try:
        yield checksums
    finally:
        _watchers.remove(watcher)
    for path, checksum in watcher.checksums.items():
        if checksum is None or path.is_file():  # Otherwise it was the fit's own scratch file.
            checksums[str(path)] = checksums[os.path.relpath(path, working_folder)] = checksum


def unchanged(
    checksums: Mapping[str, str | None],
    working_folder: str,
    checksum: Callable[[Path], str | None] = file_digest,
) -> bool:
    """Whether the files that `files_read` listed are still as they were."""
    return all(checksum(Path(working_folder, name)) == was for name, was in checksums.items())


@cache
def _own_folders() -> list[str]:
    """mdabench's own source is in the key already, wherever the run starts from."""
    specs = filter(None, (find_spec(f"mdabench.{part}") for part in _OWN_PARTS))
    return [f"{place}{os.sep}" for spec in specs for place in spec.submodule_search_locations or ()]


@cache
def _listen() -> None:
    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _EVENTS or not _watchers:
            return
        files, overwritten = [arguments[0]], False
        if event == "open":
            flags = arguments[2]
            overwritten = bool(flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL))
        elif event == "subprocess.Popen":
            named = (os.path.join(arguments[2] or "", os.fsdecode(one)) for one in arguments[1])  # noqa: PTH118
            files = list(filter(os.path.isfile, named))
        for file in files:
            # A descriptor, or a name that cannot be opened: the call itself will say so.
            with suppress(TypeError, ValueError, OSError):
                _watchers[-1].note(file, overwritten=overwritten)

    sys.addaudithook(hear)
