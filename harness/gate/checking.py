"""Reruns a baseline's experiment and judges the differences."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from mdabench.harness.errors import InputError
from mdabench.harness.experiment import Experiment, labelled
from mdabench.harness.experiment_file import build_experiment
from mdabench.harness.gate.baseline import (
    DECIMALS,
    GATED,
    Baseline,
    Standing,
    Tolerances,
    standings,
)
from mdabench.harness.gate.verdict import Finding, Verdict
from mdabench.harness.packing import pack_method
from mdabench.harness.results import Results
from mdabench.harness.runner import run


def check(
    baseline: str | Path,
    *,
    update: bool = False,
    from_run: str | Path | Results | None = None,
    **options: Any,
) -> Verdict:
    """Rerun the baseline's experiment without the store, and compare.

    `from_run` takes a finished run instead. `update` creates the baseline or accepts the new
    figures, unless a method failed. `options` go to `run`; with `update` they may change the
    experiment.
    """
    path = Path(baseline)
    changes = sorted(options.keys() & Experiment.field_names())
    if changes and (from_run is not None or not update):
        raise InputError(
            f"Setting {changes[0]} changes the experiment: it needs --update, without --from."
        )
    old = Baseline.read(path) if path.exists() or not update else None
    if old is None and from_run is None and not changes:
        raise InputError(
            f"To create {path}, give --from DIR, or --method, --dataset and --protocol."
        )
    if from_run is not None:
        crashes: list[Finding] = []
        results = from_run if isinstance(from_run, Results) else Results.load(from_run)
    else:
        experiment = build_experiment(old.experiment, path.parent) if old else Experiment()
        if update:
            crashes, results = [], run(experiment, bypass_store=True, **options)
        else:
            crashes, rerun = _rerun(experiment, options)
            if rerun is None:
                return Verdict(path, crashes)
            results = rerun
    crashes += [
        Finding(board.title, method, "run", problem=f"crashed: {cause}")
        for board in results.boards
        for method, cause in board.failures.items()
    ]
    verdict = Verdict(path, crashes + (list(_differences(old, results)) if old else []))
    if update and not crashes:
        Baseline.of(results, path.parent, old.tolerances if old else Tolerances()).write(path)
        return replace(verdict, updated=True)
    return verdict


def _rerun(experiment: Experiment, options: dict[str, Any]) -> tuple[list[Finding], Results | None]:
    """Code or data that no longer load are a regression, not bad usage."""
    crashes, loadable = [], []
    for label, method in labelled(experiment.methods):
        try:
            pack_method(method, label)
            loadable.append((label, method))
        except InputError as error:
            crashes.append(Finding("", label or str(method), "load", problem=f"crashed: {error}"))
    try:
        return crashes, run(experiment, methods=loadable, bypass_store=True, **options)
    except InputError as error:
        return [*crashes, Finding("", "", "run", problem=f"cannot run: {error}")], None


def _differences(baseline: Baseline, results: Results) -> Iterator[Finding]:
    current = {(board.dataset, board.protocol): board for board in standings(results)}
    titles = {(board.dataset, board.protocol): board.title for board in results.boards}
    for old in baseline.boards:
        new = current.get((old.dataset, old.protocol))
        if new is None:
            yield Finding(f"{old.dataset}, {old.protocol}", "", "board", problem="missing")
            continue
        title = titles[old.dataset, old.protocol]
        for part in ("data", "folds"):
            was, now = (getattr(board, f"{part}_fingerprint") for board in (old, new))
            if was != now:
                yield Finding(title, "", part, problem=f"the {part} changed, from {was} to {now}")
        yield from _figures(title, old, new, baseline.tolerances)


def _figures(title: str, old: Standing, new: Standing, tolerances: Tolerances) -> Iterator[Finding]:
    for method, figures in old.methods.items():
        if method not in new.methods:
            yield Finding(title, method, "row", problem="missing")
            continue
        for name, was in figures.items():
            now = new.methods[method].get(name)
            if now is None:
                yield Finding(title, method, name, was, problem="missing")
                continue
            tolerance, change = getattr(tolerances, GATED[name].metric), round(now - was, DECIMALS)
            problem = ""
            if change < -tolerance.drop:
                problem = f"dropped by more than {tolerance.drop:g}"
            elif change > tolerance.rise:
                problem = f"rose by more than {tolerance.rise:g}: rule out a leak"
            yield Finding(title, method, name, was, now, problem)
