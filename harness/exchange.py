"""The files through which a program in any language gets a fold and hands back its scores."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

from mdabench.harness.arrays import Floats, digest
from mdabench.harness.errors import InputError, unknown
from mdabench.harness.names import name_key
from mdabench.harness.training import TrainingData

CODE_SUFFIXES = (".m", ".r", ".py", ".jl", ".sh", ".pl")
_PAIR_COLUMNS = ["mirna", "disease", "score"]
_MISSING = ("", "NA")


def training_fingerprint(data: TrainingData) -> str:
    """Identifies a fold by what a method is given, in the same way on every machine."""
    sides = [
        (list(side), [digest(side.build(name).astype(np.float32)) for name in side.independent])
        for side in (data.mirna_similarities, data.disease_similarities)
    ]
    names = [list(map(name_key, side)) for side in (data.mirnas, data.diseases)]
    links = data.associations > 0, data.graph_links > 0
    return digest(names, links, data.observed_mirnas, data.observed_diseases, sides)


def write_training(data: TrainingData, folder: Path, similarities: Sequence[str] | None) -> None:
    """Write a fold's training files, with the named similarities or else all."""
    sides = {"mirna": data.mirna_similarities, "disease": data.disease_similarities}
    offered = [name for side in sides.values() for name in side]
    for name in set(similarities or ()) - set(offered):
        raise unknown("similarity", name, offered)
    folder.mkdir(parents=True)
    write_matrix(data.associations.astype(int), folder / "associations.csv")
    _write_lines(data.mirnas, folder / "mirnas.txt")
    _write_lines(data.diseases, folder / "diseases.txt")
    _write_lines(data.mirna_groups, folder / "mirna_groups.txt")
    _write_lines(data.observed_mirnas.astype(int), folder / "observed_mirnas.txt")
    _write_lines(data.observed_diseases.astype(int), folder / "observed_diseases.txt")
    _write_lines([data.rng.integers(2**31 - 1)], folder / "seed.txt")  # R's integers are signed.
    _write_lines([training_fingerprint(data)], folder / "fingerprint.txt")
    for label, side in sides.items():
        files = {
            f"{label}_{quote(name, safe='')}.csv": name
            for name in side
            if similarities is None or name in similarities
        }
        _write_lines(files, folder / f"{label}_similarities.txt")
        for file, name in files.items():
            write_matrix(side.build(name), folder / file)


def write_matrix(matrix: NDArray[Any], path: Path) -> None:
    """Keeps every digit. Spelling numbers is the slow part, so each is spelt only once."""
    import pandas as pd

    places, values = pd.factorize(matrix.ravel(), use_na_sentinel=False)
    spelt = np.array(list(map(repr, values.tolist())), dtype=object)
    _write_lines((",".join(spelt[row].tolist()) for row in places.reshape(matrix.shape)), path)


def _write_lines(lines: Iterable[object], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as stream:
        stream.writelines(f"{line}\n" for line in lines)


def read_scores(path: Path, data: TrainingData) -> Floats:
    """Read a CSV file of scores, and raise unless it covers every pair that may be tested."""
    try:
        scores = _parsed(path, data)
    except (ValueError, csv.Error) as error:
        raise InputError(f"{path.name}: {error}") from None
    held = ~data.observed_mirnas, ~data.observed_diseases
    needed = np.outer(*(side | ~side.any() for side in held)) & (data.associations == 0)
    given = np.isfinite(scores)
    if len(lacking := np.argwhere(needed & ~given)):
        row, column = lacking[0]
        raise InputError(
            f"{path.name} lacks a finite score for {len(lacking):,} of the {needed.sum():,} pairs "
            f"that may be tested, such as {data.mirnas[row]} with {data.diseases[column]}."
        )
    return np.where(given, scores, 0)


def _parsed(path: Path, data: TrainingData) -> Floats:
    with path.open(encoding="utf-8-sig", newline="") as stream:
        rows = [row for row in csv.reader(stream) if row]
    if not rows:
        raise ValueError("the file is empty.")
    header, *body = rows
    if any(len(row) != len(header) for row in body):
        raise ValueError("its lines differ in their number of comma-separated values.")
    scores: Floats = np.full(data.associations.shape, np.nan)
    if list(map(name_key, header)) == _PAIR_COLUMNS:
        mirnas, diseases, values = ([row[column] for row in body] for column in range(3))
        places = _places(mirnas, data.mirnas), _places(diseases, data.diseases)
        if len(set(zip(*places, strict=True))) < len(body):
            raise ValueError("a pair is listed twice.")
        scores[places] = _numbers([values])[0]
    elif (len(rows), len(header)) == scores.shape and _is_numeric(header):
        scores = _numbers(rows)
    elif set(map(name_key, header[1:])) & set(map(name_key, data.diseases)) and (
        not header[0] or not _is_numeric(header)
    ):
        places = _places([row[0] for row in body], data.mirnas), _places(header[1:], data.diseases)
        if any(len(set(side)) < len(side) for side in places):
            raise ValueError("a row or column is named twice.")
        scores[np.ix_(*places)] = _numbers([row[1:] for row in body])
    else:
        raise ValueError(
            f"it has {len(rows):,} lines of {len(header):,} values. Write {scores.shape[0]:,} x "
            f"{scores.shape[1]:,} comma-separated numbers (miRNAs x diseases), either bare or "
            "labelled with the entities' names."
        )
    return scores


def _places(names: Sequence[str], entities: Sequence[str]) -> list[int]:
    place_of = {name_key(name): place for place, name in enumerate(entities)}
    keys = {name: name_key(name) for name in dict.fromkeys(names)}
    if strangers := [name for name, key in keys.items() if key not in place_of]:
        raise ValueError(f"'{strangers[0]}' is not in this fold, so the scores are of other data.")
    return [place_of[keys[name]] for name in names]


def _numbers(rows: list[list[str]]) -> Floats:
    return np.array([[np.nan if cell in _MISSING else float(cell) for cell in row] for row in rows])


def _is_numeric(row: list[str]) -> bool:
    try:
        _numbers([row])
    except ValueError:
        return False
    return True
