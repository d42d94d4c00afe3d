"""CSV files in which a user's text stays text when a spreadsheet opens them."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

_ACTIVE = ("=", "+", "-", "@", "\t", "\r", "'")


def inert(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_ACTIVE) else cell


def write_csv(table: pd.DataFrame, path: Path) -> None:
    table = table.rename(columns=inert)
    for column in table.select_dtypes(exclude=["number", "bool"]):
        if active := {
            cell: inert(cell) for cell in table[column].unique() if inert(cell) is not cell
        }:
            table[column] = table[column].replace(active)
    table.to_csv(path, index=False, lineterminator="\n")


def read_csv(path: Path, numbers: Mapping[str, type]) -> pd.DataFrame:
    """The inverse of `write_csv`; columns not in `numbers` are text."""
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    for column in table.columns.difference(list(numbers)):
        table[column] = table[column].str.removeprefix("'")
    return table.astype(dict(numbers))
