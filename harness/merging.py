"""Rebuilds the reports of stored runs, and merges runs that share their folds."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

import pandas as pd

from mdabench.harness.board import Board
from mdabench.harness.errors import InputError, unknown
from mdabench.harness.experiment import BASELINE, Experiment
from mdabench.harness.output import write_run
from mdabench.harness.results import Results

_PROVENANCE = ("created", "versions", "platform", "settings")
_SPLIT_SETTINGS = ("folds", "repeats", "seed", "candidates", "copies")
_NOISE = 1e-6
"""Results closer than this are the same results, computed on another machine."""


def report(
    *folders: str | Path,
    out: str | Path | None = None,
    reference: str | None = None,
    rank_by: str | None = None,
    negatives: str | None = None,
) -> Results:
    """Write every report of stored runs, without refitting.

    One folder is rebuilt in place unless `out` is given. Several are merged, and written only if
    `out` is given. `reference`, `rank_by` and `negatives` replace the first run's settings.
    """
    paths = list({Path(folder).resolve(): Path(folder) for folder in folders}.values())
    if not paths:
        raise InputError("Name at least one folder that a run wrote.")
    runs = {path: Results.load(path) for path in paths}
    view = {"reference": reference, "rank_by": rank_by, "negatives": negatives}
    view = {name: value for name, value in view.items() if value is not None}
    results = _merged(runs) if view or len(runs) > 1 else runs[paths[0]]
    settings = results.record["settings"] = results.record["settings"] | view
    Experiment(rank_by=settings["rank_by"], negatives=settings["negatives"])  # Checks the two.
    if reference is not None and reference not in results.record["methods"]:
        raise unknown("reference method", reference, results.record["methods"])
    results.record["failed_reports"] = {}
    if folder := destination(folders, out):
        write_run(results, folder, slow_reports=True)
    return results


def destination(folders: Sequence[str | Path], out: str | Path | None) -> Path | None:
    if out is not None:
        return Path(out)
    return Path(folders[0]) if len(folders) == 1 else None


def _merged(runs: dict[Path, Results]) -> Results:
    traced = {path: _traced(run, path.resolve().name) for path, run in runs.items()}
    sources = [source for run in traced.values() for source in run.record["runs"]]
    if len({source["settings"]["tune"] for source in sources}) > 1:
        traced = {path: _with_budgets_in_labels(run) for path, run in traced.items()}
    paths = list(traced)
    merged = traced[paths[0]]
    for place, path in enumerate(paths[1:], 1):
        run = _with_labels_of(merged, traced[path])
        _refuse_other_folds(merged, run, paths[: place + 1])
        merged = _joined(merged, _told_apart(merged, run, path))
    return merged


def _traced(run: Results, name: str) -> Results:
    """The run, with each result marked by where it came from. A merged run is marked already."""
    record = deepcopy(run.record)
    if "runs" not in record:
        code = {label: method["fingerprint"] for label, method in record["methods"].items()}
        source = {"name": name, **{key: record[key] for key in _PROVENANCE}, "methods": code}
        record["runs"] = [source]
        for board in record["boards"]:
            for outcome in board["methods"].values():
                outcome["run"] = 0
    return Results(record, run.metrics, run.details)


def _with_budgets_in_labels(run: Results) -> Results:
    labels = {}
    for board in run.boards:
        for method in board.ranking:
            if trials := board.trials(method):
                suffix = f" (tuned, {trials} trials)"
                labels[method] = method.removesuffix(suffix) + suffix
    return _renamed(run, "method", labels)


def _with_labels_of(merged: Results, run: Results) -> Results:
    """The same data belong in one table, whatever each run called them."""
    ours, theirs = merged.record["datasets"], run.record["datasets"]
    free = {_identity(data): label for label, data in ours.items() if label not in theirs}
    labels = {
        label: free.pop(_identity(data))
        for label, data in theirs.items()
        if label not in ours and _identity(data) in free
    }
    return _renamed(run, "dataset", labels)


def _identity(data: dict[str, Any]) -> tuple[Any, ...]:
    return data["fingerprint"], data["generated"], *data["leaks"]


def _refuse_other_folds(merged: Results, run: Results, paths: list[Path]) -> None:
    problems = []
    for theirs in run.boards:
        ours = next((one for one in merged.boards if one.dataset == theirs.dataset), None)
        if ours and _identity(ours.data) != _identity(theirs.data):
            problems.append(f"the data of {ours.dataset} differ ({_data_gaps(ours, theirs)})")
    for ours, theirs in _shared_boards(merged, run):
        same_data = _identity(ours.data) == _identity(theirs.data)
        if same_data and ours.facts["folds_fingerprint"] != theirs.facts["folds_fingerprint"]:
            gaps = _gaps(ours.settings, theirs.settings, _SPLIT_SETTINGS)
            cause = gaps or "same settings, so the protocol's code or a library changed"
            problems.append(f"the folds of {ours.dataset}, {ours.protocol} differ ({cause})")
    if problems:
        folders = " and ".join(map(str, paths))
        raise InputError(
            f"Cannot put {folders} in one table: {'; '.join(dict.fromkeys(problems))}. "
            "Run again with the same data and settings, or report each run alone."
        )


def _data_gaps(ours: Board, theirs: Board) -> str:
    sizes = ("name", "parameters", "mirnas", "diseases", "associations", "generated", "leaks")
    gaps = (
        _gaps(ours.settings, theirs.settings, ("candidates",)),
        _gaps(ours.data, theirs.data, sizes),
    )
    if ours.data["links_fingerprint"] == theirs.data["links_fingerprint"]:
        rest = "same links, but other similarities, dates or letter case"
        return ", ".join(filter(None, [*gaps, rest]))
    return ", ".join(filter(None, gaps)) or "as many links, but not the same ones"


def _gaps(ours: dict[str, Any], theirs: dict[str, Any], keys: tuple[str, ...]) -> str:
    return ", ".join(
        f"{key} {ours[key]} against {theirs[key]}" for key in keys if ours[key] != theirs[key]
    )


def _shared_boards(merged: Results, run: Results) -> list[tuple[Board, Board]]:
    return [
        (ours, theirs)
        for ours in merged.boards
        for theirs in run.boards
        if (ours.dataset, ours.protocol) == (theirs.dataset, theirs.protocol)
    ]


def _told_apart(merged: Results, run: Results, path: Path) -> Results:
    """Rename each method that has the label of an earlier one, but is not that method."""
    labels: dict[str, str] = {}
    for label in sorted(run.record["methods"].keys() & merged.record["methods"].keys()):
        if not (conflict := _conflict(merged, label, run, label)):
            continue
        if label == BASELINE:
            raise InputError(
                f"{BASELINE} has {conflict} in {path} on the same folds, so the runs were scored "
                "differently. Run both with one version of mdabench."
            )
        renamed = f"{label} ({path.resolve().name})"
        while renamed in run.record["methods"] or (
            renamed in merged.record["methods"] and _conflict(merged, renamed, run, label)
        ):
            renamed += "'"
        labels[label] = renamed
        for board in run.record["boards"]:
            if label in board["methods"]:
                _note(board, f"{renamed} was also called {label}, but has {conflict}.")
    return _renamed(run, "method", labels)


def _conflict(merged: Results, our_label: str, run: Results, label: str) -> str | None:
    """What shows two methods to be different. Equal results outweigh an edit to the code."""
    ours, theirs = merged.record["methods"][our_label], run.record["methods"][label]
    if (ours["name"], ours["parameters"]) != (theirs["name"], theirs["parameters"]):
        return "other parameters" if ours["name"] == theirs["name"] else "other code"
    our_rows, rows = (
        one.metrics[one.metrics["method"] == name].drop(columns="method")
        for one, name in ((merged, our_label), (run, label))
    )
    both = our_rows.merge(rows, on=list(rows.columns.drop("value")))
    edited = ours["fingerprint"] != theirs["fingerprint"]
    if (gap := (both["value_x"] - both["value_y"]).abs().max()) > _NOISE:
        return f"{'other code and ' * edited}other results (by up to {gap:.2g})"
    unconfirmed = both.empty and len(our_rows) and len(rows) and label != BASELINE
    return "other code" if edited and unconfirmed else None


def _renamed(run: Results, column: str, labels: dict[str, str]) -> Results:
    """With other labels for its data sets or its methods."""
    if not labels:
        return run

    def keyed_anew(table: dict[str, Any]) -> dict[str, Any]:
        return {labels.get(label, label): value for label, value in table.items()}

    record = deepcopy(run.record)
    record[f"{column}s"] = keyed_anew(record[f"{column}s"])
    for board in record["boards"]:
        if column == "dataset":
            board["dataset"] = labels.get(board["dataset"], board["dataset"])
        else:
            board["methods"] = keyed_anew(board["methods"])
    if column == "method" and (reference := record["settings"]["reference"]):
        record["settings"] = record["settings"] | {"reference": labels.get(reference, reference)}
    datasets, methods = (labels, {}) if column == "dataset" else ({}, labels)
    details = {
        (datasets.get(dataset, dataset), protocol, methods.get(method, method)): arrays
        for (dataset, protocol, method), arrays in run.details.items()
    }
    return Results(record, run.metrics.replace({column: labels}), details)


def _joined(merged: Results, run: Results) -> Results:
    """Where both have a result the earlier stays, unless it is a failure."""
    record = deepcopy(merged.record)
    record["runs"] += [source for source in run.record["runs"] if source not in record["runs"]]
    record["datasets"] = record["datasets"] | run.record["datasets"] | record["datasets"]
    finished = {method for *_, method in merged.details}
    record["methods"] |= {
        label: method for label, method in run.record["methods"].items() if label not in finished
    }
    boards = {(board["dataset"], board["protocol"]): board for board in record["boards"]}
    for theirs in run.record["boards"]:
        ours = boards.setdefault((theirs["dataset"], theirs["protocol"]), theirs | {"methods": {}})
        ours["counts"] = ours["counts"] or theirs["counts"]
        for note in theirs.get("merge_notes", []):
            _note(ours, note)
        for label, outcome in theirs["methods"].items():
            source = run.record["runs"][outcome["run"]]
            kept = ours["methods"].get(label)
            if kept is None or ("failure" in kept and "failure" not in outcome):
                ours["methods"][label] = outcome | {"run": record["runs"].index(source)}
            if kept and ("failure" in kept) != ("failure" in outcome):
                cause = kept.get("failure") or outcome["failure"]
                _note(ours, f"{label} finished in one merged run and failed in another: {cause}")
    record["boards"] = list(boards.values())
    owners = pd.MultiIndex.from_frame(run.metrics[["dataset", "protocol", "method"]])
    added = run.metrics[~owners.isin(list(merged.details))]
    metrics = pd.concat([merged.metrics, added], ignore_index=True)
    return Results(record, metrics, merged.details | run.details | merged.details)


def _note(board: dict[str, Any], note: str) -> None:
    board["merge_notes"] = list(dict.fromkeys([*board.get("merge_notes", []), note]))
