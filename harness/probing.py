"""The fits that `verify` asks of a worker, and all that can be observed of them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any
from unittest.mock import patch

import numpy as np

from mdabench.harness.arrays import Arrays, Floats, generator
from mdabench.harness.data import Dataset
from mdabench.harness.fitting import checked_scores, observed, prepared_arrays, seed_globals
from mdabench.harness.folds import Split
from mdabench.harness.method import Method, Range
from mdabench.harness.names import name_key
from mdabench.harness.packing import PackedMethod
from mdabench.harness.training import Similarities, TrainingData
from mdabench.harness.worker import describe

_ARRAYS = ("associations", "graph_links", "mirna_groups", "observed_mirnas", "observed_diseases")


@dataclass
class Probe:
    """What came of one fit."""

    scores: Floats | None = None
    error: str = ""
    traceback: str = ""
    altered: list[str] = field(default_factory=list)
    """The inputs that the method changed."""
    files: dict[str, str | None] = field(default_factory=dict)
    """The checksum of each file that it read."""
    loaded_share: float = 0.0
    """The largest share of the test links that a data set in its hands held."""
    foreign_links: int = 0
    """The size of the largest data set in its hands that is about other entities."""


def probe(packed: PackedMethod, splits: list[Split]) -> list[Probe]:
    """Fit one and the same object on each split in turn. It alters its process for good."""
    facts: dict[str, Any] = {}
    with _datasets_built() as built, observed(packed, True, facts) as method:
        probes = [_fit(method, split) for split in splits]
    held = [_named_links(dataset) for dataset in built if vars(dataset)]
    for one, split in zip(probes, splits, strict=True):
        one.files = facts["files"]
        if hidden := _named_links(split.test):
            one.loaded_share = max((len(hidden & links) for links in held), default=0) / len(hidden)
        own = set(map(name_key, split.dataset.mirnas.names))
        foreign = (links for links in held if own.isdisjoint(mirna for mirna, _ in links))
        one.foreign_links = max(map(len, foreign), default=0)
    return probes


def probe_search_space(packed: PackedMethod) -> None:
    """Raise unless the search space is well formed, and its ends and choices are valid values."""
    with packed.unpacked() as method:
        if find_spec("optuna"):
            from mdabench.harness.tuning import distributions

            distributions(method)
        for name, span in method.search_space.items():
            for value in span[:2] if isinstance(span, Range) else span:
                method.replace(**{name: value})


def _fit(method: Method, split: Split) -> Probe:
    try:
        prepared = prepared_arrays(method, split.dataset, 0)
        data, pristine = (_training_data(split, prepared) for _ in range(2))
        seed_globals(generator("verify globals"))
        scores = checked_scores(method, data).copy()
    except Exception as error:
        return Probe(None, *describe(error))
    return Probe(scores, altered=list(_altered(data, pristine)))


def _training_data(split: Split, prepared: Arrays) -> TrainingData:
    return split.training_data(generator("verify"), prepared)


def _altered(data: TrainingData, pristine: TrainingData) -> Iterator[str]:
    for name in _ARRAYS:
        if not np.array_equal(getattr(data, name), getattr(pristine, name)):
            yield f"data.{name}"
    for side in ("mirna_similarities", "disease_similarities"):
        used, fresh = getattr(data, side), getattr(pristine, side)
        # A method may have put another mapping in this one's place.
        for name in used.built if isinstance(used, Similarities) else fresh:
            if not np.array_equal(used.get(name), fresh.build(name)):
                yield f"data.{side}['{name}']"


@contextmanager
def _datasets_built() -> Iterator[list[Dataset]]:
    """Every Dataset that comes into being, whether loaded, built or unpickled."""
    built: list[Dataset] = []

    def build(kind: type[Dataset], *_: Any, **__: Any) -> Dataset:
        built.append(object.__new__(kind))
        return built[-1]

    # Python cannot take back a `__new__`, so one stays, and the worker is discarded afterwards.
    patch.object(Dataset, "__new__", staticmethod(build)).start()
    yield built


def _named_links(dataset: Dataset) -> set[tuple[str, str]]:
    mirnas, diseases = (
        list(map(name_key, one.names)) for one in (dataset.mirnas, dataset.diseases)
    )
    return {(mirnas[row], diseases[column]) for row, column in zip(*dataset.ends, strict=True)}
