"""Runs a user's modules from the very text that was fingerprinted, apart from other methods'."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from mdabench.harness.sources import Source, is_installed

being_imported: ContextVar[str | None] = ContextVar("being_imported", default=None)
"""The user's file whose top level is running."""


class _TextLoader(SourceFileLoader):
    """Skips cached bytecode, which misses an edit that keeps a file's size and second."""

    def __init__(self, name: str, source: Source) -> None:
        super().__init__(name, source.path)
        self.text = source.text

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.text, self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        outer = being_imported.set(self.path)
        try:
            super().exec_module(module)
        finally:
            being_imported.reset(outer)


class _Finder:
    def __init__(self, sources: Mapping[str, Source], folder: str | None) -> None:
        self.sources, self.folder = sources, folder
        self.served: set[str] = set()

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        source = self.sources.get(name)
        if source is None and any(known.startswith(f"{name}.") for known in self.sources):
            self.served.add(name)
            return PathFinder.find_spec(name, path) or ModuleSpec(name, None, is_package=True)
        if source is None:
            spec = self._untraced(name, path)
            if spec is None:
                return None
            if spec.origin is None:  # A folder without __init__.py, if nothing else has the name.
                self.served.add(name)
                return None
            source = Source.read(Path(spec.origin))
        self.served.add(name)
        return spec_from_file_location(name, source.path, loader=_TextLoader(name, source))

    def _untraced(self, name: str, path: Sequence[str] | None) -> ModuleSpec | None:
        """A module of the user's that no import statement showed, such as one loaded by name."""
        top = name.partition(".")[0]
        if (
            top == "mdabench"
            or top in sys.stdlib_module_names
            or any(map(is_installed, path or ()))
        ):
            return None
        first = [self.folder] if self.folder else []
        spec = PathFinder.find_spec(name, path if path is not None else first + sys.path)
        if spec is None or (spec.origin and not spec.origin.endswith(".py")):
            return None
        places = [spec.origin] if spec.origin else spec.submodule_search_locations or ()
        return None if any(map(is_installed, places)) else spec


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
        sys.path[:] = search_path
        for name in finder.served:
            if not is_installed(getattr(sys.modules.get(name), "__file__", None) or ""):
                sys.modules.pop(name, None)
        sys.modules.update(displaced)
