"""How many fits this machine can run at once."""

import os
from pathlib import Path

import psutil

from mdabench.harness.data import Dataset
from mdabench.harness.errors import InputError
from mdabench.harness.packing import PackedMethod
from mdabench.harness.similarity import Similarity

_PROCESS_BYTES = 300e6
_OWN_GROUPS, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_LIMIT_FILES = {"": "memory.max", "memory": "memory.limit_in_bytes"}
"""By controller: cgroup v2 names none."""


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
    """The machine's, or less where a container, SLURM or systemd sets a limit."""
    limits = []
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else ():
        _, controller, group = line.split(":", 2)
        if name := _LIMIT_FILES.get(controller):
            own = Path(group.lstrip("/"))
            files = (_GROUPS / controller / level / name for level in (own, *own.parents))
            limits += [file.read_text().strip() for file in files if file.exists()]
    return min([psutil.virtual_memory().total, *(int(one) for one in limits if one.isdigit())])


def check_memory(methods: list[PackedMethod], datasets: list[Dataset]) -> float:
    """The largest fit's bytes. Refuses a fit that could not run even alone."""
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
    return most


def default_workers(methods: list[PackedMethod], datasets: list[Dataset]) -> int:
    """One for each core that memory allows."""
    most, total = check_memory(methods, datasets), total_memory()
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min(cores or 1, int(min(total, psutil.virtual_memory().available) // most)))
