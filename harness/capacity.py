"""How many fits this machine can run at once."""

import os
from pathlib import Path

import psutil

from mdabench.harness.data import Dataset
from mdabench.harness.errors import InputError
from mdabench.harness.packing import PackedMethod
from mdabench.harness.similarity import Similarity

_PROCESS_BYTES = 300e6
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def memory_needed(method: PackedMethod, dataset: Dataset) -> float:
    """A worker's peak: the process, its copy of the data, and the fit."""
    held = sum(
        source.values.nbytes
        for side in (dataset.mirnas, dataset.diseases)
        for source in side.similarities.values()
        if isinstance(source, Similarity)
    )
    with method.unpacked() as instance:
        return _PROCESS_BYTES + held + instance.memory(*dataset.shape)


def total_memory() -> int:
    limits = [path.read_text().strip() for path in map(Path, _CONTAINER_LIMITS) if path.exists()]
    return min([psutil.virtual_memory().total, *(int(one) for one in limits if one.isdigit())])


def default_workers(methods: list[PackedMethod], datasets: list[Dataset]) -> int:
    """One for each core that memory allows. Refuses a fit that could not run even alone."""
    needs = [
        (memory_needed(one, data), one.label, data.shape) for one in methods for data in datasets
    ]
    most, label, (rows, columns) = max(needs)
    total = total_memory()
    if most > total:
        raise InputError(
            f"{label} needs about {most / 1e9:.1f} GB for {rows:,} x {columns:,} entities, "
            f"and this machine has {total / 1e9:.1f} GB."
        )
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min(cores or 1, int(min(total, psutil.virtual_memory().available) // most)))
