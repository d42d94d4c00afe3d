"""The result store: atomic files of arrays and JSON under content keys. It holds no pickles."""

import json
import os
import tempfile
import warnings
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from platformdirs import user_cache_path

from mdabench.harness.arrays import Arrays

FORMAT = 1
_FACTS = "facts.json"


class Entry(NamedTuple):
    facts: dict[str, Any]
    arrays: Arrays


def store_root() -> Path:
    chosen = os.environ.get("MDABENCH_CACHE")
    return (
        Path(chosen).expanduser() if chosen else user_cache_path("mdabench") / "store"
    ).resolve()


def write_entry(stream: IO[bytes], entry: Entry, *, compress: bool = False) -> None:
    """A zip of .npy files and one JSON file; its checksums reveal any damage."""
    kind = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with zipfile.ZipFile(stream, "w", kind) as archive:
        with archive.open(_FACTS, "w") as member:
            member.write(json.dumps(entry.facts).encode())
        for name, array in entry.arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)


def read_entry(path: Path) -> Entry:
    with zipfile.ZipFile(path) as archive:
        arrays = {}
        for name in archive.namelist():
            if name != _FACTS:
                with archive.open(name) as member:
                    arrays[name.removesuffix(".npy")] = np.lib.format.read_array(member)
                    member.read()  # The checksum is verified on reaching the end.
        return Entry(json.loads(archive.read(_FACTS)), arrays)


class Store:
    """Safe to share between runs: an entry appears whole or not at all."""

    def __init__(self, *, bypass: bool = False) -> None:
        self.folder = store_root() / f"format-{FORMAT}"
        self.bypass = bypass

    def get(self, kind: str, key: str) -> Entry | None:
        """A damaged entry counts as absent, so its work is done again."""
        if self.bypass:
            return None
        path = self.folder / kind / f"{key}.npz"
        try:
            entry = read_entry(path)
            if entry.facts.pop("stored as") != [key, list(entry.arrays)]:
                return None
        except Exception:
            return None
        with suppress(OSError):
            os.utime(path)  # Pruning goes by last use.
        return entry

    def put(self, kind: str, key: str, entry: Entry) -> None:
        """A store that cannot be written costs only the reuse: the run goes on."""
        if self.bypass:
            return
        folder = self.folder / kind
        facts = {**entry.facts, "stored as": [key, list(entry.arrays)]}
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix="partial-", dir=folder) as scratch:
                partial = Path(scratch, "entry")
                with partial.open("wb") as stream:
                    write_entry(stream, Entry(facts, entry.arrays))
                partial.replace(folder / f"{key}.npz")
        except OSError as error:
            message = f"Results are not being kept in {self.folder}: {error.strerror}."
            warnings.warn(message, stacklevel=1)
