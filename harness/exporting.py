"""Exports an experiment's folds, for scores that are made elsewhere."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mdabench.harness.arrays import Ints
from mdabench.harness.errors import InputError
from mdabench.harness.exchange import training_fingerprint, write_matrix, write_training
from mdabench.harness.experiment import Contest, Experiment
from mdabench.harness.fitting import Turn
from mdabench.harness.folds import Split
from mdabench.harness.output import STAGING_PREFIX, staging
from mdabench.harness.runner import planned
from mdabench.harness.spreadsheet import write_csv

NOT_TESTED = -1


def splits(
    experiment: Experiment | str | Path | None = None,
    /,
    *,
    out: str | Path,
    similarities: Sequence[str] | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Write the folds that `run` would use to a new folder, and return their index.

    `training/ID/` holds what a method may see, with the named `similarities` or else all;
    `test/ID.csv` holds the labels; `folds.csv` is the index.
    """
    out = Path(out)
    left_by_a_kill = set(out.glob(f"{STAGING_PREFIX}*"))
    if out.exists() and (not out.is_dir() or set(out.iterdir()) - left_by_a_kill):
        raise InputError(f"{out} is not an empty folder. Choose another --out folder.")
    contests = planned(experiment, settings).contests()
    turns = [(contest, turn) for contest in contests for turn in contest.turns]
    with staging(out) as staged:
        (staged / "test").mkdir()
        index = pd.DataFrame(
            _export(contest, turn, staged, f"{number:0{len(str(len(turns) - 1))}}", similarities)
            for number, (contest, turn) in enumerate(turns)
        )
        write_csv(index, staged / "folds.csv")
        for name in ("training", "test", "folds.csv"):
            (staged / name).rename(out / name)
    return index


def _export(
    contest: Contest, turn: Turn, out: Path, name: str, similarities: Sequence[str] | None
) -> dict[str, Any]:
    split = Split(contest.dataset, turn.fold)
    data = split.training_data(turn.rng("fit"))
    write_training(data, out / "training" / name, similarities)
    write_matrix(_labels(split), out / "test" / f"{name}.csv")
    return {
        "id": name,
        "dataset": contest.label,
        "protocol": contest.protocol.label,
        "repeat": turn.repeat,
        "fold": turn.number,
        "training_links": len(split.training.links),
        "test_links": len(split.test.links),
        "fingerprint": training_fingerprint(data),
    }


def _labels(split: Split) -> Ints:
    """1 for a test link, 0 for an unknown pair of the test region."""
    labels = np.where(np.outer(*split.region), 0, NOT_TESTED)
    labels[split.dataset.ends] = NOT_TESTED
    labels[split.test.ends] = 1
    return labels
