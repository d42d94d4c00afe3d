"""Turns a method, however it was given, into a fingerprinted parcel for the workers."""

import io
import pickle
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, TypeAlias

import cloudpickle

from mdabench.harness.arrays import digest, file_digest
from mdabench.harness.errors import InputError
from mdabench.harness.isolation import own_modules
from mdabench.harness.method import Method
from mdabench.harness.registry import registry
from mdabench.harness.sources import Source, is_installed, trace_code
from mdabench.harness.spec import parse_spec

MethodLike: TypeAlias = str | Path | Method | type[Method]
_FILE_MODULE = "mdabench_method_file"


@dataclass(frozen=True)
class PackedMethod:
    label: str
    fingerprint: str
    """Of its code, parameters, state and declared files."""
    description: dict[str, Any]
    prepares: bool
    tunable: bool
    payload: bytes
    sources: dict[str, Source]
    """The user's own modules, which a worker may have no other way to read."""
    folder: str | None

    @contextmanager
    def unpacked(self) -> Iterator[Method]:
        """A fresh object, from freshly run modules."""
        with own_modules(self.sources, self.folder):
            yield pickle.loads(self.payload)


def pack_method(method: MethodLike, label: str | None = None) -> PackedMethod:
    """Accepts `name[param=value]`, the path of a .py file, a class or an object."""
    if isinstance(method, str | Path):
        name, values = parse_spec(str(method))
        if name.casefold().endswith(".py"):
            return _pack_file(Path(name), values, label)
        method = registry().load("methods", name)(**values)
    if isinstance(method, type) and issubclass(method, Method):
        method = method()
    if not isinstance(method, Method):
        raise InputError(f"{method!r} is no method. Subclass mdabench.harness.Method.")
    return _pack(method, label, {}, None)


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
    state = _StateDigest()
    try:
        payload = cloudpickle.dumps(method)
        state.dump((type(method), sorted((vars(method) | _fields(method)).items())))
    except (TypeError, pickle.PicklingError) as error:
        raise InputError(
            f"{method.label} cannot be sent to a worker: {error}. Create that object in predict()."
        ) from error
    own = {type(method).__module__, "mdabench.harness.training"} - set(files)
    code = trace_code(own, files, folder, referenced=state.modules)
    declared = {str(path): file_digest(Path(path)) for path in method.files()}
    if missing := [path for path, checksum in declared.items() if checksum is None]:
        raise InputError(f"{method.label} needs {missing[0]}, which is not a file.")
    return PackedMethod(
        label=label or method.label,
        fingerprint=digest(code.fingerprint, state.content.getvalue(), list(declared.values())),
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
        sources=_users_own(code.sources),
        folder=str(folder) if folder else None,
    )


def _fields(method: Method) -> dict[str, Any]:
    return {field: getattr(method, field) for field in method.parameter_types}


def _users_own(sources: dict[str, Source]) -> dict[str, Source]:
    return {
        name: source
        for name, source in sources.items()
        if not name.startswith("mdabench.") and not is_installed(source.path)
    }


class _StateDigest(cloudpickle.Pickler):  # type: ignore[misc]
    """Serialises an object the same way in every process, noting the modules it refers to.

    A class from a script or notebook has no file to read, so its functions and the globals they
    use stand in for its source. cloudpickle would tag such a class with a random number.
    """

    def __init__(self) -> None:
        self.content = io.BytesIO()
        self.modules: set[str] = set()
        super().__init__(self.content)

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, ModuleType):
            self.modules.add(value.__name__)
        elif isinstance(value, type | FunctionType) and value.__module__ in sys.modules:
            self.modules.add(value.__module__)
        reduced = super().reducer_override(value)
        if isinstance(value, type) and reduced is not NotImplemented and len(reduced) > 2:
            return list, ((value.__qualname__, value.__bases__),), reduced[2]
        return reduced
