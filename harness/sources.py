"""Which code a plugin runs: its module, the local modules it imports, and library versions."""

import ast
import os
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import metadata
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.util import decode_source, find_spec, resolve_name
from pathlib import Path
from typing import NamedTuple

from mdabench.harness import MODULE_OF
from mdabench.harness.arrays import digest, file_digest

_STANDARD_LIBRARY = tuple(
    f"{sysconfig.get_path(kind)}{os.sep}" for kind in ("stdlib", "platstdlib")
)
_LIBRARY_FOLDERS = ("site-packages", "dist-packages")


class Source(NamedTuple):
    path: str
    text: str

    @classmethod
    def read(cls, path: Path) -> "Source":
        return cls(str(path), decode_source(path.read_bytes()))


class Code(NamedTuple):
    sources: dict[str, Source]
    libraries: dict[str, str]
    """The version of each installed library that the sources import; a compiled module of the
    user's own has its checksum."""

    @property
    def fingerprint(self) -> str:
        texts = sorted((name, source.text) for name, source in self.sources.items())
        return digest(texts, sorted(self.libraries.items()))


def is_installed(path: str | Path) -> bool:
    """True for Python's own files and those of installed libraries."""
    name = f"{path}{os.sep}"
    if name.startswith(_STANDARD_LIBRARY) or any(
        f"{os.sep}{folder}{os.sep}" in name for folder in _LIBRARY_FOLDERS
    ):
        return True
    return any(name.startswith(_placed_in(entry)) for entry in sys.path if name.startswith(entry))


@cache
def _placed_in(folder: str) -> tuple[str, ...]:
    """What `pip install --target` put in a folder, which may hold the user's files too."""
    tops = {
        line.partition(",")[0].partition("/")[0]
        for record in Path(folder).glob("*.dist-info/RECORD")
        for line in record.read_text(encoding="utf-8").splitlines()
    }
    return tuple(f"{Path(folder, top)}{os.sep}" for top in tops - {"", "..", "__pycache__"})


def trace_code(
    modules: Iterable[str],
    files: dict[str, Source] | None = None,
    folder: Path | None = None,
    referenced: Iterable[str] = (),
) -> Code:
    """Follow import statements without running them, those inside functions too.

    Local modules are followed, and so are mdabench and the packages of `modules`.
    `files` are modules already read, and `referenced` ones count as if they were imported.
    """
    code = Code(dict(files or {}), {})
    waiting = list(modules)
    followed = {"mdabench", *(name.partition(".")[0] for name in waiting)}
    waiting += referenced
    for name, source in code.sources.items():
        waiting += _imports(name, source)
    # The harness's front page only forwards names, and `_imports` looks through it.
    seen = {"mdabench", "mdabench.harness", "__main__", *code.sources}
    while waiting:
        name = waiting.pop()
        top = name.partition(".")[0]
        if name in seen or top in sys.stdlib_module_names:
            continue
        seen.add(name)
        waiting += [parent] if (parent := name.rpartition(".")[0]) else []
        home = _locate(top, folder) if top != "mdabench" else None
        if home and is_installed(home) and top not in followed and _version(top):
            code.libraries[top] = _version(top)
        elif (path := _locate(name, folder)) and path.suffix == ".py":
            code.sources[name] = Source.read(path)
            waiting += _imports(name, code.sources[name])
        elif path and (compiled := file_digest(path)):
            code.libraries[name] = compiled
    return code


def _locate(name: str, folder: Path | None) -> Path | None:
    """A module's file, or a namespace package's folder."""
    parent, _, last = name.rpartition(".")
    if parent and parent != "mdabench":
        home = _locate(parent, folder)
        if home and home.name == "__init__.py":
            home = home.parent
        return _inside(home, last) if home else _loaded_from(name)
    local = _inside(folder, name) if folder and not parent else None
    if local and local.is_file():
        return local
    try:
        spec = find_spec(name)
    except ValueError:  # Loaded, but not from a file.
        return None
    if spec and spec.origin and spec.has_location:
        return Path(spec.origin)
    return local or next(map(Path, (spec and spec.submodule_search_locations) or ()), None)


def _loaded_from(name: str) -> Path | None:
    """For a module whose packages are made up, as pytest's are."""
    file = getattr(sys.modules.get(name), "__file__", None)
    return Path(file) if file else None


def _inside(folder: Path, name: str) -> Path | None:
    files = (folder / f"{name}{suffix}" for suffix in (*EXTENSION_SUFFIXES, ".py"))
    places = (folder / name / "__init__.py", *files, folder / name)
    return next((place for place in places if place.exists()), None)


@cache
def _imports(name: str, source: Source) -> tuple[str, ...]:
    package = name if Path(source.path).name == "__init__.py" else name.rpartition(".")[0]
    try:
        statements = ast.parse(source.text).body
    except SyntaxError:  # Running the module reports it, with a better message.
        return ()
    found = []
    for statement in _runtime_statements(statements):
        if isinstance(statement, ast.Import):
            found += [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom) and (package or not statement.level):
            module = resolve_name("." * statement.level + (statement.module or ""), package)
            found += imported_names(module, [alias.name for alias in statement.names])
    return tuple(found)


def imported_names(module: str, names: Iterable[str]) -> list[str]:
    """The modules that `from module import names` may load."""
    forwarded = MODULE_OF if module == "mdabench.harness" else {}
    return [module, *(forwarded.get(name, f"{module}.{name}") for name in names)]


def _runtime_statements(statements: Iterable[ast.AST]) -> Iterator[ast.AST]:
    for statement in statements:
        yield statement
        blocks = ["body", "orelse", "handlers", "finalbody", "cases"]
        if isinstance(statement, ast.If) and getattr(statement.test, "id", "") == "TYPE_CHECKING":
            blocks.remove("body")
        for block in blocks:
            yield from _runtime_statements(getattr(statement, block, ()))


@cache
def _version(module: str) -> str:
    # Distributions are mostly named after their module; the full map takes long to build.
    name = {"sklearn": "scikit-learn"}.get(module, module)
    found = list(metadata.distributions(name=name))
    if found:
        return found[0].version
    return " ".join(map(metadata.version, _distributions().get(module, ())))


_distributions = cache(metadata.packages_distributions)
