"""The real data files: found in the data folder or downloaded there, and always checksummed."""

import csv
import os
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from platformdirs import user_cache_path

from mdabench.harness.arrays import file_digest
from mdabench.harness.errors import InputError


class Pinned(NamedTuple):
    sha256: str
    url: str


def data_folder() -> Path:
    chosen = os.environ.get("MDABENCH_DATA")
    return Path(chosen).expanduser() if chosen else user_cache_path("mdabench") / "data"


@cache
def catalogue() -> dict[str, Pinned]:
    """By path within the data folder."""
    with Path(__file__).with_name("catalogue.tsv").open(encoding="utf-8") as stream:
        return {
            f"{row['folder']}/{row['name'] or Path(row['path']).name}": Pinned(
                row["sha256"],
                f"https://raw.githubusercontent.com/{row['repository']}/{row['commit']}/"
                + quote(row["path"]),
            )
            for row in csv.DictReader(stream, delimiter="\t")
        }


def fetch(name: str) -> Path:
    """The verified file, downloaded first if it is not there."""
    path, pinned = data_folder() / name, catalogue()[name]
    if not path.exists():
        _download(pinned, path)
    if file_digest(path) != pinned.sha256:
        raise InputError(
            f"{path} is not the published file: its SHA-256 should be {pinned.sha256}. "
            f"Move it away to have it downloaded again from {pinned.url}. "
            "To use an edited copy, pass it as your own data set."
        )
    return path


def _download(pinned: Pinned, path: Path) -> None:
    import pooch

    try:
        pooch.retrieve(pinned.url, f"sha256:{pinned.sha256}", path.name, path.parent)
    except (OSError, ValueError) as error:
        cause = "the download did not match its checksum" if type(error) is ValueError else error
        raise InputError(
            f"{path.name} is missing and could not be downloaded ({cause}).\n"
            f"Get it from {pinned.url}\nand save it as {path}\n"
            "or set MDABENCH_DATA to a folder that has it."
        ) from error
