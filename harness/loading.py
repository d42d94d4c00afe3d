"""Finds a data set by name or path, and keeps it in the store once built."""

from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, ClassVar, TypeAlias

import numpy as np

from mdabench.harness.arrays import digest, file_digest
from mdabench.harness.data import Dataset, Side
from mdabench.harness.errors import InputError
from mdabench.harness.parameters import Configurable
from mdabench.harness.registry import registry
from mdabench.harness.similarity import Recipe, Similarity
from mdabench.harness.sources import trace_code
from mdabench.harness.spec import names_a_file, parse_spec
from mdabench.harness.store import Entry, Store


class DataSource(Configurable):
    """Files in, Dataset out."""

    terms: ClassVar[str] = ""
    """What is known of the conditions of use."""

    def load(self) -> Dataset:
        raise NotImplementedError(f"{type(self).__name__} needs a load(self) method.")

    def files(self) -> Sequence[Path]:
        """Every file that `load` reads. If given, it reruns only when they or the code change."""
        return ()


class _InMemory(DataSource):
    """A data set built in Python."""

    name = "in-memory"
    _dataset: Dataset

    def load(self) -> Dataset:
        return self._dataset


DatasetLike: TypeAlias = str | Path | DataSource | Dataset


def find_source(dataset: DatasetLike) -> DataSource:
    if isinstance(dataset, DataSource):
        return dataset
    if isinstance(dataset, Dataset):
        source = _InMemory()  # type: ignore[call-arg]
        source._dataset = dataset
        return source
    name, values = parse_spec(str(dataset))
    if name.casefold() not in registry().offers("datasets"):
        if names_a_file(name):
            name, values = "file", {"path": name, **values}
        elif "/" in name or Path(name).suffix[1:].isalpha():
            raise InputError(f"There is no data file {name}.")
    found: DataSource = registry().load("datasets", name)(**values)
    return found


def load_dataset(dataset: DatasetLike, store: Store | None = None) -> Dataset:
    """Load `name[param=value]`, a path or a source, with all its entities."""
    source = find_source(dataset)
    files = source.files()
    code = trace_code([type(source).__module__], referenced=[__name__]) if files else None
    if code is None or type(source).__module__ not in code.sources:
        return source.load()
    store = store or Store()
    key = digest(source.name, source.parameters, code.fingerprint, [file_digest(f) for f in files])
    if entry := store.get("datasets", key):
        loaded: Dataset = _thaw(entry.facts["dataset"], entry)
        return loaded
    loaded = source.load()
    arrays: dict[str, Any] = {}
    store.put("datasets", key, Entry({"dataset": _freeze(loaded, arrays)}, arrays))
    return loaded


_PARTS = {part.__name__: part for part in (Dataset, Side, Similarity, Recipe)}


def _freeze(value: Any, arrays: dict[str, Any]) -> Any:
    """JSON in which a list is [kind, content]; arrays are set aside by number."""
    if isinstance(value, np.ndarray):
        arrays[str(len(arrays))] = value
        return ["array", str(len(arrays) - 1)]
    if isinstance(value, tuple | list):
        return ["tuple", value]
    if isinstance(value, dict):
        return {key: _freeze(item, arrays) for key, item in value.items()}
    if type(value) in _PARTS.values():
        content = {field.name: getattr(value, field.name) for field in fields(value)}
        return [type(value).__name__, _freeze(content, arrays)]
    return value.item() if isinstance(value, np.generic) else value


def _thaw(value: Any, entry: Entry) -> Any:
    match value:
        case ["array", name]:
            return entry.arrays[name]
        case ["tuple", items]:
            return tuple(items)
        case [part, content]:
            return _PARTS[part](**_thaw(content, entry))
        case dict():
            return {key: _thaw(item, entry) for key, item in value.items()}
    return value
