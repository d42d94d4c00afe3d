"""Pickles a method twice: once for a worker, and once to identify its code and state.

A class from a script or notebook has no file to read, so its functions and the globals they use
travel with it, and stand in for its source.
"""

import dis
import hashlib
import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from importlib.util import resolve_name
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import cloudpickle

from mdabench.harness.sources import imported_names

_CACHED_FUNCTION = type(lru_cache(print))
_INCIDENTAL = ("__slotnames__", "__firstlineno__", "_cloudpickle_submodules")


def dumps(value: object) -> bytes:
    stream = io.BytesIO()
    _Parcel(stream).dump(value)
    return stream.getvalue()


def has_no_file(definition: Any) -> bool:
    """True for a class or function of a script or notebook, which a worker cannot import."""
    top = str(definition.__module__).partition(".")[0]
    return top == "__main__" or getattr(sys.modules.get(top), "__spec__", None) is None


@contextmanager
def _by_value_if_need_be(value: Any) -> Iterator[None]:
    """cloudpickle knows only `__main__` as a script's name; `runpy`, for one, uses another."""
    is_script = isinstance(value, type | FunctionType) and has_no_file(value)
    module = sys.modules.get(value.__module__) if is_script else None
    if module is None or module.__name__ in cloudpickle.list_registry_pickle_by_value():
        yield
        return
    cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        cloudpickle.unregister_pickle_by_value(module)


class _Parcel(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, _CACHED_FUNCTION) and has_no_file(value):
            return _cached, (value.__wrapped__, value.cache_parameters())
        with _by_value_if_need_be(value):
            reduced = super().reducer_override(value)
        if isinstance(value, type) and _is_by_value(reduced):
            # Without cloudpickle's random tag, each fit builds the class anew, free of old state.
            build, (*arguments, _, extra), *rest = reduced
            return build, (*arguments, None, extra), *rest
        return reduced


class Identity(_Parcel):
    """A digest that is the same in every process, and what the object refers to."""

    def __init__(self, value: object) -> None:
        self.modules: set[str] = set()
        self.words: set[str] = set()
        """Its strings, and the names in its code."""
        content = hashlib.sha256()
        super().__init__(SimpleNamespace(write=content.update))
        self.dump(value)
        self.digest = content.hexdigest()

    def persistent_id(self, value: Any) -> Any:
        """Undo what varies between processes: which strings are one object, and sets' order."""
        if type(value) is str:
            self.words.add(value)
            return value.encode(errors="surrogatepass")
        if type(value) in (set, frozenset):
            return [type(value).__name__, *sorted(value, key=repr)]
        return None

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, ModuleType):
            self.modules.add(value.__name__)
        elif isinstance(value, type | FunctionType | _CACHED_FUNCTION):
            self.modules.add(value.__module__ or "builtins")
        elif isinstance(value, CodeType):  # Moving a function down its file changes nothing.
            unplaced = value.replace(co_filename="", co_firstlineno=1, co_linetable=b"")
            return self.dispatch_table[CodeType](unplaced)
        elif type(value) is getattr(sys.modules.get("torch"), "Tensor", None):
            # torch would add its address in memory.
            return list, ((value.dtype, value.requires_grad, value.to_dense().tolist()),)
        reduced = super().reducer_override(value)
        if not _is_by_value(reduced):
            return reduced
        build, arguments, states, *rest = reduced
        if isinstance(value, FunctionType):
            self.modules.update(_imports(value.__code__, value.__globals__.get("__package__")))
            self.modules.update(one.__name__ for one in states[1]["_cloudpickle_submodules"])
            arguments = (value.__code__,)
        essential = [
            {key: item for key, item in state.items() if key not in _INCIDENTAL} for state in states
        ]
        return build, arguments, essential, *rest


def _is_by_value(reduced: Any) -> bool:
    return reduced is not NotImplemented and len(reduced) > 2


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


def _imports(code: CodeType, package: str | None) -> Iterator[str]:
    """The modules that a function imports as it runs."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for level, names, step in zip(steps, steps[1:], steps[2:], strict=False):
        if step.opname == "IMPORT_NAME" and (package or not level.argval):
            module = resolve_name("." * level.argval + step.argval, package)
            yield from imported_names(module, names.argval or ())
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _imports(constant, package)
