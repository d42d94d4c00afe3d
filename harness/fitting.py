"""What a worker does: prepare a method, or fit it on one fold and score it."""

import os
import random
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from mdabench.harness.arrays import Arrays, Floats, digest, generator
from mdabench.harness.data import Dataset
from mdabench.harness.evaluation import Scorer
from mdabench.harness.folds import Fold, Protocol, Split
from mdabench.harness.memo import bypassing_store
from mdabench.harness.method import Method
from mdabench.harness.packing import PackedMethod
from mdabench.harness.store import Entry, store_root
from mdabench.harness.training import Inputs, TrainingData
from mdabench.harness.watching import files_read

_SCORER_BYTES = 200_000_000
_scorers: dict[str, Scorer] = {}


@dataclass(frozen=True)
class Tuning:
    trials: int
    protocol: Protocol
    copies: str
    metric: str
    negatives: str


@dataclass(frozen=True)
class Turn:
    """One fold of a run. Its seeds depend on its place in the run, never on the links."""

    fold: Fold
    seed: int
    repeat: int
    number: int

    def rng(self, purpose: str) -> np.random.Generator:
        return generator(purpose, self.seed, self.repeat, self.number)


def checked_scores(method: Method, data: TrainingData) -> Floats:
    """Call `predict`, and raise unless it gives a finite score for every pair."""
    returned: Any = method.predict(data)
    if hasattr(returned, "detach"):
        returned = returned.detach().cpu()
    scores = np.asarray(returned.toarray() if hasattr(returned, "toarray") else returned)
    if scores.dtype.kind not in "biuf":
        found = type(returned).__name__ if scores.ndim == 0 else f"{scores.dtype} values"
        raise ValueError(f"predict() must return a matrix of real numbers, not {found}")
    if scores.shape != data.associations.shape:
        raise ValueError(
            f"predict() returned shape {scores.shape}, "
            f"not miRNAs x diseases {data.associations.shape}"
        )
    if bad := np.count_nonzero(~np.isfinite(scores)):
        raise ValueError(
            f"predict() returned {bad:,} NaN or infinite scores; entities without a training "
            "link often cause a division by zero"
        )
    return scores if scores.dtype == np.float32 else scores.astype(float, copy=False)


def plain_notes(notes: Mapping[Any, Any]) -> dict[str, float | str]:
    return {
        str(name): float(note) if isinstance(note, int | float | np.number) else str(note)
        for name, note in notes.items()
    }


def seed_globals(rng: np.random.Generator) -> None:
    """Make a method repeatable even if it draws from a global generator."""
    seed = int(rng.integers(2**32))
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)


def _cpu_seconds() -> float:
    """Those of the programs that a method ran count too."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


@contextmanager
def observed(packed: PackedMethod, bypass: bool, facts: dict[str, Any]) -> Iterator[Method]:
    """Give a fresh method; afterwards `facts` says how long it took and which files it read."""
    bypassing_store.set(bypass)
    watched = files_read(store_root(), packed.packages, packed.working_folder)
    with watched as checksums, packed.unpacked() as method:
        # A built-in seeds torch itself; for others it must be there before `seed_globals` runs.
        if "torch" in packed.description["libraries"] and not packed.built_in:
            import_module("torch")
        started, cpu_started = time.perf_counter(), _cpu_seconds()
        yield method
        facts["seconds"] = time.perf_counter() - started
        facts["cpu_seconds"] = _cpu_seconds() - cpu_started
    facts["files"] = checksums


def prepared_arrays(method: Method, dataset: Dataset, seed: int) -> Arrays:
    """Call `prepare`, and raise unless it gives arrays by name."""
    seed_globals(generator("prepare globals", seed))
    shared: Any = method.prepare(
        Inputs(dataset.mirnas, dataset.diseases, generator("prepare", seed))
    )
    if not isinstance(shared, Mapping):
        raise ValueError(f"prepare() must return a dict of arrays, not {type(shared).__name__}")
    arrays = {name: np.asarray(array) for name, array in shared.items()}
    if objects := [name for name, array in arrays.items() if array.dtype.hasobject]:
        raise ValueError(f"prepare() must return NumPy arrays, and '{objects[0]}' is not one")
    return arrays


def prepare(dataset: Dataset, packed: PackedMethod, fold: Fold, seed: int, bypass: bool) -> Entry:
    present = Split(dataset, fold).dataset
    facts: dict[str, Any] = {}
    with observed(packed, bypass, facts) as method:
        arrays = prepared_arrays(method, present, seed)
    return Entry(facts, arrays)


def fit(
    dataset: Dataset,
    packed: PackedMethod,
    prepared: Arrays,
    turn: Turn,
    tuning: Tuning | None,
    bypass: bool,
) -> tuple[Entry, Entry]:
    """The scores over the test region, and their evaluation."""
    split = Split(dataset, turn.fold)
    facts: dict[str, Any] = {}
    failed = 0
    with observed(packed, bypass, facts) as method:
        if tuning:
            from mdabench.harness.tuning import tune

            rng = turn.rng("tuning")
            method, prepared, failed = tune(method, split, prepared, tuning, rng, turn.seed)
            facts["tuned"] = {name: method.parameters[name] for name in method.search_space}
        data = split.training_data(turn.rng("fit"), prepared)
        seed_globals(turn.rng("fit globals"))
        scores = checked_scores(method, data)
    if failed:
        data.notes["failed tuning trials"] = failed
    facts["notes"] = plain_notes(data.notes)
    del data
    fitted = Entry(facts, {"scores": scores[split.region[0]][:, split.region[1]]})
    return fitted, evaluate(dataset, turn, fitted)


def evaluate(dataset: Dataset, turn: Turn, fitted: Entry) -> Entry:
    key = digest(dataset.links_fingerprint, turn)
    if key not in _scorers:
        if sum(scorer.is_unknown.size for scorer in _scorers.values()) > _SCORER_BYTES:
            _scorers.clear()
        _scorers[key] = Scorer(Split(dataset, turn.fold), turn.rng("negatives"))
    scored = _scorers[key].evaluate(fitted.arrays["scores"])
    return Entry(
        {**fitted.facts, "metrics": scored.metrics, "counts": scored.counts}, scored.details
    )
