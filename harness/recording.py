"""Gathers a run's finished fits into its Results."""

import platform
from collections import defaultdict
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from mdabench.harness.arrays import Floats
from mdabench.harness.experiment import Contest, Experiment, registered_spec
from mdabench.harness.pool import JobError
from mdabench.harness.results import FORMAT, METRIC_COLUMNS, Results
from mdabench.harness.scheduling import Fit
from mdabench.harness.store import Entry


def gather(experiment: Experiment, fits: list[Fit]) -> Results:
    grouped: dict[Contest, dict[str, list[Fit]]] = defaultdict(lambda: defaultdict(list))
    for fit in fits:
        grouped[fit.contest][fit.method.label].append(fit)
    boards, details = [], {}
    rows: list[tuple[Any, ...]] = []
    for contest, by_method in grouped.items():
        board = _board(contest)
        boards.append(board)
        where = board["dataset"], board["protocol"]
        for label, group in by_method.items():
            board["methods"][label] = _outcome(group)
            if "failure" in board["methods"][label]:
                continue  # Means over the folds that happened to work would mislead.
            done = [fit.outcome for fit in group if isinstance(fit.outcome, Entry)]
            board["counts"] = [entry.facts["counts"] for entry in done]
            details[*where, label] = _details(done)
            rows += [
                (*where, negatives, label, *place, metric, value)
                for place, entry in zip(contest.folds, done, strict=True)
                for negatives, metrics in entry.facts["metrics"].items()
                for metric, value in metrics.items()
            ]
    libraries = {name: version(name) for name in ("mdabench", "numpy", "scipy", "pandas")}
    record = {
        "format": FORMAT,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": {"python": platform.python_version(), **libraries},
        "platform": f"{platform.system()} {platform.machine()}",
        "settings": experiment.settings,
        "datasets": {contest.label: _dataset(contest) for contest in grouped},
        "methods": {
            fit.method.label: {**fit.method.description, "fingerprint": fit.method.fingerprint}
            for fit in fits
        },
        "boards": boards,
    }
    return Results(record, pd.DataFrame(rows, columns=METRIC_COLUMNS), details)


def _dataset(contest: Contest) -> dict[str, Any]:
    source, data = contest.source, contest.dataset
    return {
        "name": source.name,
        "spec": registered_spec("datasets", source),
        "parameters": source.parameters,
        "summary": source.summary(),
        "citation": source.citation,
        "terms": source.terms,
        "generated": data.generated,
        "leaks": data.leaks,
        "notes": list(data.notes),
        "labels": list(data.labels),
        "mirnas": data.shape[0],
        "diseases": data.shape[1],
        "associations": len(data.links),
        "fingerprint": data.fingerprint,
        "links_fingerprint": data.links_fingerprint,
    }


def _board(contest: Contest) -> dict[str, Any]:
    protocol = contest.protocol
    return {
        "dataset": contest.label,
        "protocol": protocol.label,
        "protocol_summary": protocol.summary(),
        "independent_folds": protocol.independent_folds,
        "folds": len(contest.folds) // contest.experiment.repeats,
        "repeats": contest.experiment.repeats,
        "folds_fingerprint": contest.folds_fingerprint,
        "counts": [],
        "methods": {},
    }


def _outcome(group: list[Fit]) -> dict[str, Any]:
    if failures := [fit.outcome for fit in group if isinstance(fit.outcome, JobError)]:
        cause, traceback = failures[0].args
        return {"failure": cause, "traceback": traceback, "failed_fits": len(failures)}
    facts = [fit.outcome.facts for fit in group if isinstance(fit.outcome, Entry)]
    return {
        "from_store": sum(fit.stored for fit in group),
        "seconds": [round(one["seconds"], 4) for one in facts],
        "cpu_seconds": [round(one["cpu_seconds"], 4) for one in facts],
        "preparation_seconds": round(facts[0]["preparation_seconds"], 4),
        "notes": [one["notes"] for one in facts if one["notes"]],
        "tuned": [one["tuned"] for one in facts if "tuned" in one],
    }


def _details(done: list[Entry]) -> dict[str, Floats]:
    def stacked(name: str) -> Floats:
        return np.array([entry.arrays[name] for entry in done])

    by_disease = stacked("disease_auc")
    tested = np.count_nonzero(~np.isnan(by_disease), axis=0)
    return {
        "curves": stacked("curves").astype(np.float16),
        "degree_auc": stacked("degree_auc").astype(np.float32),
        "disease_auc": np.nansum(by_disease, axis=0) / np.where(tested, tested, np.nan),
    }
