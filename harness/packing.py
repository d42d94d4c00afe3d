"""Turns a method, however it was given, into a fingerprinted parcel for the workers."""

import os
import pickle
import re
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from copy import copy
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, TypeAlias

from mdabench.harness.arrays import digest, file_digest
from mdabench.harness.errors import InputError
from mdabench.harness.isolation import being_imported, own_modules
from mdabench.harness.method import Method
from mdabench.harness.pickling import Identity, dumps, has_no_file
from mdabench.harness.registry import registry
from mdabench.harness.sources import Source, is_installed, trace_code
from mdabench.harness.spec import names_a_file, parse_spec

MethodLike: TypeAlias = str | Path | Method | type[Method]
_FILE_MODULE = "mdabench_method_file"


@dataclass(frozen=True)
class PackedMethod:
    label: str
    fingerprint: str
    """Of its code and where that lies, its parameters, state and declared files."""
    description: dict[str, Any]
    prepares: bool
    tunable: bool
    payload: bytes
    sources: dict[str, Source]
    """The user's own modules, which a worker may have no other way to read."""
    folder: str | None
    """Where its imports are looked for first."""
    packages: tuple[str, ...]
    """The folders of its installed packages, whose data files count as its own."""
    working_folder: str
    built_in: bool
    installed_modules: tuple[str, ...]
    """Those of its modules that every worker has for itself."""
    words: frozenset[str]
    """What its code may ask the environment for."""

    @contextmanager
    def unpacked(self) -> Iterator[Method]:
        """A fresh object, from freshly run modules, in the folder that the run started from."""
        start = self.working_folder if Path(self.working_folder).is_dir() else "."
        with chdir(start), own_modules(self.sources, self.folder):
            yield pickle.loads(self.payload)


def pack_method(method: MethodLike, label: str | None = None) -> PackedMethod:
    """Accepts `name[param=value]`, the path of a .py file, a class or an object."""
    if importing := being_imported.get():  # Every worker would start a run of its own.
        raise InputError(
            f"{importing} starts a run when it is imported. "
            'Put that call under `if __name__ == "__main__":`.'
        )
    if isinstance(method, str | Path):
        name, values = parse_spec(str(method))
        if name.casefold().endswith(".py"):
            return _pack_file(Path(name), values, label)
        if Path(name).suffix and names_a_file(name):
            raise InputError(
                f"{name} is no Python file. Run another language as "
                f"program[command='INTERPRETER {name}']."
            )
        method = registry().load("methods", name)(**values)
    if isinstance(method, type) and issubclass(method, Method):
        method = method()
    if not isinstance(method, Method):
        raise InputError(f"{method!r} is no method. Subclass mdabench.harness.Method.")
    return _pack(method, label, {}, _script_folder() if has_no_file(type(method)) else None)


def _script_folder() -> Path | None:
    """A notebook imports from the working folder, which is not on a worker's path."""
    return Path.cwd() if "" in sys.path else None


def _pack_file(path: Path, values: dict[str, Any], label: str | None) -> PackedMethod:
    if not path.is_file():
        raise InputError(f"There is no method file {path}.")
    path = path.resolve()
    code = trace_code((), {_FILE_MODULE: Source.read(path)}, path.parent)
    sources = _users_own(code.sources)
    with own_modules(sources, str(path.parent)):
        try:
            module = import_module(_FILE_MODULE)
        except (Exception, SystemExit) as error:
            raise InputError(f"{path} failed to load: {type(error).__name__}: {error}") from error
        defined = {
            value
            for value in vars(module).values()
            if isinstance(value, type)
            and issubclass(value, Method)
            and value.__module__ == _FILE_MODULE
        }
        final = [one for one in defined if not any(one in other.__mro__[1:] for other in defined)]
        if len(final) != 1:
            names = ", ".join(sorted(one.__name__ for one in final)) or "none"
            raise InputError(
                f"{path} must define one subclass of mdabench.harness.Method; found {names}."
            )
        return _pack(final[0](**values), label, sources, path.parent)


def _pack(
    method: Method, label: str | None, files: dict[str, Source], folder: Path | None
) -> PackedMethod:
    try:
        pinned = _pinned(method)
        payload, identity = dumps(pinned), Identity(pinned)
    except Exception as error:
        raise InputError(
            f"{method.label} cannot be sent to a worker: {error}. Create that object in predict()."
        ) from error
    homes = {base.__module__ for base in type(method).__mro__ if issubclass(base, Method)}
    code = trace_code(homes - set(files), files, folder, referenced=identity.modules)
    foreign = {name: one for name, one in code.sources.items() if not name.startswith("mdabench.")}
    # Equal code in another folder may read other files.
    places = [str(folder), *sorted(source.path for source in foreign.values())]
    words = identity.words.union(*(re.findall(r"\w+", one.text) for one in foreign.values()))
    asked = frozenset(words if words & {"environ", "getenv"} else ())
    own = _users_own(code.sources)
    declared = {str(path): file_digest(Path(path)) for path in method.files()}
    if missing := [path for path, checksum in declared.items() if checksum is None]:
        raise InputError(f"{method.label} needs {missing[0]}, but there is no such file.")
    return PackedMethod(
        label=label or method.label,
        fingerprint=digest(
            code.fingerprint,
            identity.digest,
            list(declared.values()),
            places,
            variables_named(asked),
        ),
        description={
            "name": method.name,
            "summary": method.summary(),
            "citation": method.citation,
            "fidelity": method.fidelity,
            "parameters": method.parameters,
            "libraries": dict(sorted(code.libraries.items())),
        },
        prepares=type(method).prepare is not Method.prepare,
        tunable=bool(method.search_space),
        payload=payload,
        sources=own,
        folder=str(folder) if folder else None,
        packages=tuple(
            str(Path(source.path).parent)
            for source in foreign.values()
            if source.path.endswith("__init__.py") and is_installed(source.path)
        ),
        working_folder=str(Path.cwd()),
        built_in=type(method).__module__.startswith("mdabench."),
        installed_modules=tuple(sorted(code.sources.keys() - own.keys())),
        words=asked,
    )


def _pinned(method: Method) -> Method:
    """A copy that holds every parameter itself, so a worker runs the values that are recorded."""
    pinned = copy(method)
    values = vars(pinned) | {field: getattr(method, field) for field in method.parameter_types}
    pinned.__dict__ = dict(sorted(values.items()))
    return pinned


def variables_named(words: frozenset[str]) -> list[tuple[str, str]]:
    return [(name, os.environ[name]) for name in sorted(words & os.environ.keys() - {"_"})]


def _users_own(sources: dict[str, Source]) -> dict[str, Source]:
    return {
        name: source
        for name, source in sources.items()
        if not name.startswith("mdabench.") and not is_installed(source.path)
    }
