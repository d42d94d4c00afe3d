"""Runs an experiment."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from mdabench.harness.capacity import default_workers
from mdabench.harness.errors import InputError, require_extra, unknown
from mdabench.harness.experiment import Experiment
from mdabench.harness.experiment_file import read_experiment
from mdabench.harness.output import check_destination, write_run
from mdabench.harness.pool import LocalPool
from mdabench.harness.scheduling import Fit, Pool, Scheduler
from mdabench.harness.store import Store

if TYPE_CHECKING:
    from mdabench.harness.results import Results


def run(
    experiment: Experiment | str | Path | None = None,
    /,
    *,
    out: str | Path | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    timeout: float | None = None,
    bypass_store: bool = False,
    **settings: Any,
) -> "Results":
    """Run every method on every protocol and data set, on identical folds.

    `experiment` is an Experiment or its TOML file; `settings` set or override its fields, such as
    `datasets`, `methods`, `protocols` and `folds`. `scheduler` is a Dask address or client, and
    `timeout` the seconds that one fit may take. A failed method raises nothing: see
    `Results.failures`.
    """
    plan = planned(experiment, settings)
    for name, value in (("jobs", jobs), ("timeout", timeout)):
        if value is not None and not value > 0:
            raise InputError(f"{name} must be above 0, not {value}.")
    if out is not None:
        check_destination(Path(out))
    if plan.tune:
        require_extra("optuna", "tune")
    store = Store(bypass=bypass_store)
    methods = plan.packed_methods()
    if plan.tune and not any(method.tunable for method in methods):
        raise InputError(
            "There is nothing to tune: no method has a search_space. Declare one, or set --tune 0."
        )
    if plan.reference and plan.reference not in (labels := [one.label for one in methods]):
        raise unknown("reference method", plan.reference, labels)
    contests = list(plan.contests(store))
    pool: Pool
    if scheduler is None:
        workers = default_workers(methods, list({contest.dataset for contest in contests}))
        pool = LocalPool(jobs or workers, timeout)
    else:
        require_extra("distributed", "cluster")
        from mdabench.harness.cluster import ClusterPool

        pool = ClusterPool(scheduler, timeout)
    with closing(pool):
        fits = [
            Fit(contest, method, turn)
            for contest in contests
            for method in methods
            for turn in contest.turns
        ]
        _follow(Scheduler(store, pool).complete(fits), len(fits))

    from mdabench.harness.recording import gather  # pandas: slow to import, so not before the fits

    results = gather(plan, fits)
    if out is not None:
        write_run(results, Path(out))
    return results


def planned(experiment: Experiment | str | Path | None, settings: dict[str, Any]) -> Experiment:
    """The experiment, or its file, with `settings` applied."""
    for name in settings.keys() - Experiment.field_names():
        raise unknown("setting", name, Experiment.field_names())
    if isinstance(experiment, str | Path):
        experiment = read_experiment(Path(experiment))
    return replace(experiment or Experiment(), **settings)


def _follow(finished: Iterable[Fit], total: int) -> None:
    console = Console(stderr=True)
    columns = "Fitting", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    hidden = not (console.is_terminal or console.is_jupyter)
    with Progress(*columns, console=console, transient=True, disable=hidden) as progress:
        for _ in progress.track(finished, total):
            pass
