"""Runs a user's modules from the very text that was fingerprinted, apart from other methods'."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import source_from_cache, spec_from_file_location
from pathlib import Path
from types import CodeType
from typing import Any

from mdabench.harness.arrays import file_digest
from mdabench.harness.sources import Source, is_installed

_SYSTEM_FOLDERS = ("/proc/", "/sys/", "/dev/", "/etc/", "/usr/lib", "/usr/share/")
_watchers: list[dict[str, bool]] = []


class _TextLoader(SourceFileLoader):
    """Skips cached bytecode, which misses an edit that keeps a file's size and second."""

    def __init__(self, name: str, source: Source) -> None:
        super().__init__(name, source.path)
        self.text = source.text

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.text, self.path, "exec", dont_inherit=True)


class _Finder:
    def __init__(self, sources: Mapping[str, Source], folder: str | None) -> None:
        self.sources, self.folder = sources, folder
        self.served: set[str] = set()

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        source = self.sources.get(name)
        if source is None and any(known.startswith(f"{name}.") for known in self.sources):
            self.served.add(name)
            return PathFinder.find_spec(name, path) or ModuleSpec(name, None, is_package=True)
        if source is None and self.folder and not name.startswith("mdabench."):
            spec = PathFinder.find_spec(name, path or [self.folder])
            origin = Path(spec.origin) if spec and spec.origin else Path()
            local = origin.is_relative_to(self.folder) and not is_installed(origin)
            if local and origin.suffix == ".py" and name not in sys.stdlib_module_names:
                source = Source.read(origin)
        if source is None:
            return None
        self.served.add(name)
        return spec_from_file_location(name, source.path, loader=_TextLoader(name, source))


@contextmanager
def own_modules(sources: Mapping[str, Source], folder: str | None) -> Iterator[None]:
    """Import these modules afresh, and forget them afterwards.

    So two methods may each have a `utils.py`, and no module keeps state from one fit to the next.
    """
    finder = _Finder(sources, folder)
    displaced = {name: sys.modules.pop(name) for name in sources if name in sys.modules}
    search_path = sys.path.copy()
    sys.meta_path.insert(0, finder)
    sys.path += [folder] if folder else []
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
        added = tuple(entry for entry in sys.path if entry not in search_path and entry != folder)
        sys.path[:] = search_path
        for name, module in list(sys.modules.items()) if added else ():
            file = getattr(module, "__dict__", {}).get("__file__") or ""
            if file.startswith(added) and file.endswith(".py") and not is_installed(file):
                finder.served.add(name)
        for name in finder.served:
            sys.modules.pop(name, None)
        sys.modules.update(displaced)


@contextmanager
def files_read(ignored_folder: Path) -> Iterator[dict[str, str | None]]:
    """On leaving, holds the checksum of each of the user's files that Python opened to read.

    This catches what import statements do not show: a table of weights, a module loaded by name.
    """
    _watch_opens()
    opened: dict[str, bool] = {}
    checksums: dict[str, str | None] = {}
    _watchers.append(opened)
    try:
        yield checksums
    finally:
        _watchers.remove(opened)
    ours = [Path(place) for place in _own_folders()] + [ignored_folder]
    for name, was_written in opened.items():
        if was_written or name.startswith(_SYSTEM_FOLDERS) or is_installed(name):
            continue
        path = Path(source_from_cache(name) if Path(name).match("__pycache__/*.pyc") else name)
        is_metadata = path.parent.suffix in (".egg-info", ".dist-info")
        if path.is_file() and not is_metadata and not any(map(path.is_relative_to, ours)):
            checksums[str(path)] = file_digest(path)


def _own_folders() -> list[str]:
    packages = [module for name, module in sys.modules.items() if name.startswith("mdabench.")]
    return [place for package in packages for place in getattr(package, "__path__", ())]


@cache
def _watch_opens() -> None:
    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and _watchers and not isinstance(arguments[0], int):
            name = os.path.abspath(os.fsdecode(arguments[0]))  # noqa: PTH100
            _watchers[-1].setdefault(name, arguments[2] & os.O_ACCMODE != os.O_RDONLY)

    sys.addaudithook(note)
