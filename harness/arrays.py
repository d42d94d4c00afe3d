"""Array types and content fingerprints."""

import hashlib
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Arrays: TypeAlias = Mapping[str, NDArray[Any]]
AnyArray = TypeVar("AnyArray", bound=NDArray[Any])


def read_only(array: AnyArray) -> AnyArray:
    array.flags.writeable = False
    return array


def digest(*parts: object) -> str:
    """Fingerprint arrays, dataclasses and plain values by their content."""
    state = hashlib.sha256()

    def absorb(part: object) -> None:
        if isinstance(part, np.ndarray):
            state.update(f"{part.dtype.str}{part.shape}".encode())
            state.update(np.ascontiguousarray(part).data)
        elif isinstance(part, Mapping):
            absorb(list(part.items()))
        elif isinstance(part, list | tuple):
            state.update(f"[{len(part)}".encode())
            for item in part:
                absorb(item)
        elif part is None or isinstance(part, str | bytes | int | float):
            state.update(f"{part!r},".encode())
        elif is_dataclass(part):
            absorb([getattr(part, field.name) for field in fields(part) if field.compare])
        else:
            raise TypeError(f"Cannot fingerprint a {type(part).__name__}")

    absorb(parts)
    return state.hexdigest()[:32]


def file_digest(path: Path) -> str | None:
    """The SHA-256 of a file, or None where there is no such file."""
    if not path.is_file():
        return None
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def generator(*parts: str | int) -> np.random.Generator:
    """An independent random stream for each distinct purpose and seed."""
    return np.random.default_rng(int(digest(*parts), 16))
