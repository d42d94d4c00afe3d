"""Fits a method on every known link, in a worker, and keeps the result in the store."""

from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mdabench.harness.arrays import Arrays, Floats, digest, file_digest, generator
from mdabench.harness.capacity import check_memory
from mdabench.harness.data import Dataset
from mdabench.harness.fitting import (
    checked_scores,
    observed,
    plain_notes,
    prepared_arrays,
    seed_globals,
)
from mdabench.harness.packing import PackedMethod
from mdabench.harness.pool import Slot
from mdabench.harness.store import Entry, Store
from mdabench.harness.training import TrainingData
from mdabench.harness.watching import unchanged

_PART = "part "


class Model(NamedTuple):
    scores: Floats
    parts: Arrays
    """What the method's `explain` returned."""
    notes: dict[str, float | str]


def fitted(dataset: Dataset, method: PackedMethod, seed: int, timeout: float | None) -> Model:
    """Raises JobError if the method fails."""
    store = Store()
    key = digest(method.fingerprint, dataset.fingerprint, seed, file_digest(Path(__file__)))
    entry = store.get("predictions", key)
    if not entry or not unchanged(entry.facts["files"], method.working_folder):
        check_memory([method], [dataset])
        with closing(Slot()) as worker:
            entry = worker.call(timeout, _fit, dataset, method, seed)
        store.put("predictions", key, entry)
    arrays = dict(entry.arrays)
    scores = arrays.pop("scores")
    parts = {name.removeprefix(_PART): matrix for name, matrix in arrays.items()}
    return Model(scores, parts, entry.facts["notes"])


def _fit(dataset: Dataset, packed: PackedMethod, seed: int) -> Entry:
    facts: dict[str, Any] = {}
    with observed(packed, False, facts) as method:
        prepared = prepared_arrays(method, dataset, seed)

        def all_links() -> TrainingData:
            """Seeded alike each time, so that `explain` draws what `predict` drew."""
            seed_globals(generator("predict globals", seed))
            sides = dataset.mirnas, dataset.diseases
            rng = generator("predict", seed)
            return TrainingData(dataset.matrix(), *sides, rng, prepared=prepared)

        data = all_links()
        arrays = {"scores": checked_scores(method, data)}
        notes, data = data.notes, all_links()
        for name, matrix in method.explain(data).items():
            part = arrays[f"{_PART}{name}"] = np.asarray(matrix, dtype=np.float32)
            if part.shape != dataset.shape or not np.isfinite(part).all():
                raise ValueError(f"explain() must give finite {dataset.shape} matrices: '{name}'")
    facts["notes"] = plain_notes(data.notes | notes)
    return Entry(facts, arrays)
