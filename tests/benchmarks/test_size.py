"""One fit's CPU time and its worker's peak memory, at HMDD v3.2's size and at ten times that."""

import time
from contextlib import closing
from functools import cache
from pathlib import Path

import pytest

from mdabench.harness import Experiment
from mdabench.harness.capacity import memory_needed
from mdabench.harness.packing import pack_method
from mdabench.harness.pool import JobError, LocalPool
from mdabench.harness.scheduling import Fit, Scheduler
from mdabench.harness.store import Store

SIZES = {
    "usual": "synthetic[mirnas=800,diseases=400,links=9000]",
    "tenfold": "synthetic[mirnas=8000,diseases=4000,links=300000]",
}


@cache
def contest_on(size):
    return next(Experiment(datasets=SIZES[size], candidates="all").contests(Store(bypass=True)))


def peak_bytes(pool):
    """As Linux counts it for the pool's one worker: data, preparation, fit and scoring."""
    status = pool.submit(Path.read_text, Path("/proc/self/status")).result()
    return 1024 * int(status.partition("VmHWM:")[2].split()[0])


@pytest.mark.parametrize("name", ["degree", "katz", "rwrh", "rlnsf-mda", "simnetrlmda", "stack"])
@pytest.mark.parametrize("size", SIZES)
def test_one_fit(benchmark, report_line, size, name):
    contest, method = contest_on(size), pack_method(name)
    fit = Fit(contest, method, contest.turns[0])
    with closing(LocalPool(1, None)) as pool:
        benchmark.pedantic(list, [Scheduler(Store(bypass=True), pool).complete([fit])])
        assert not isinstance(fit.outcome, JobError), fit.outcome
        peak, in_all = peak_bytes(pool), pool.submit(time.process_time).result()
    report_line(
        f"{name}, {size}: {fit.outcome.facts['cpu_seconds']:.3g} CPU s a fit, {in_all:.3g} in all; "
        f"peak {peak / 1e9:.2f} GB, estimated {memory_needed(method, contest.dataset) / 1e9:.2f}"
    )
