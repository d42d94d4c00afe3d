"""A run's results, and their form on disk."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeAlias
from zipfile import BadZipFile

import pandas as pd

from mdabench.harness.arrays import Floats, file_digest
from mdabench.harness.board import Board
from mdabench.harness.errors import InputError
from mdabench.harness.output import RECORD
from mdabench.harness.spreadsheet import read_csv, write_csv
from mdabench.harness.store import Entry, read_entry, write_entry

FORMAT = 1
METRIC_COLUMNS = ["dataset", "protocol", "negatives", "method", "repeat", "fold", "metric", "value"]
Details: TypeAlias = dict[tuple[str, str, str], dict[str, Floats]]


@dataclass(repr=False, eq=False)
class Results:
    record: dict[str, Any]
    """Versions, settings, fingerprints, parameters, times and failures."""
    metrics: pd.DataFrame
    """One row for each fit, negative set and metric."""
    details: Details
    """By data set, protocol and method: `curves` and `degree_auc` for each fit, as in Evaluation,
    and `disease_auc`, each disease's mean over the fits that tested it."""

    @cached_property
    def boards(self) -> list[Board]:
        """One for each data set and protocol."""
        rows: dict[Any, Any] = self.metrics.groupby(["dataset", "protocol"]).indices
        return [
            Board(
                self, facts, self.metrics.take(rows.get((facts["dataset"], facts["protocol"]), []))
            )
            for facts in self.record["boards"]
        ]

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        return pd.concat([board.comparisons for board in self.boards], ignore_index=True)

    @property
    def leaderboard(self) -> pd.DataFrame:
        """The headline means of each method, best first within each board."""
        return pd.DataFrame(
            {
                "dataset": board.dataset,
                "protocol": board.protocol,
                "method": method,
                **{one.title: board.mean(method, one) for one in board.measures},
                "vs degree": board.verdict(method),
            }
            for board in self.boards
            for method in board.ranking
        )

    @property
    def failures(self) -> pd.DataFrame:
        rows = [
            (board.dataset, board.protocol, method, cause)
            for board in self.boards
            for method, cause in board.failures.items()
        ]
        return pd.DataFrame(rows, columns=["dataset", "protocol", "method", "cause"])

    def __repr__(self) -> str:
        tables = [self.leaderboard.round(3)] + [self.failures] * (not self.failures.empty)
        return "\n\n".join(table.to_string(index=False) for table in tables)

    def save_tables(self, folder: Path) -> None:
        write_csv(self.metrics, folder / "metrics.csv")
        write_csv(self.comparisons, folder / "comparisons.csv")
        arrays = {
            f"{index}-{name}": array
            for index, named in enumerate(self.details.values())
            for name, array in named.items()
        }
        with (folder / "details.npz").open("wb") as stream:
            write_entry(stream, Entry({"owners": list(self.details)}, arrays), compress=True)

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        """Open the folder that a run wrote."""
        folder = Path(folder)
        try:
            record = json.loads((folder / RECORD).read_text(encoding="utf-8"))
            if record["format"] > FORMAT:
                raise InputError(f"{folder} was written by a later mdabench. Upgrade to read it.")
            if "boards" not in record:
                raise InputError(f"The run in {folder} was cut short. Run it again to finish it.")
            for name in ("metrics.csv", "details.npz"):
                if file_digest(folder / name) not in (None, record["checksums"][name]):
                    raise ValueError(f"{name} was cut short or edited. Copy it anew, or run again.")
            numbers = {"repeat": int, "fold": int, "value": float}
            metrics = read_csv(folder / "metrics.csv", numbers)[METRIC_COLUMNS]
            entry = read_entry(folder / "details.npz")
        except InputError:
            raise
        except (OSError, ValueError, KeyError, TypeError, BadZipFile) as error:
            raise InputError(f"{folder} does not hold a whole run: {error}") from error
        details: Details = {}
        for key, array in entry.arrays.items():
            index, name = key.split("-")
            details.setdefault(tuple(entry.facts["owners"][int(index)]), {})[name] = array
        return cls(record, metrics, details)
