"""Experiments as TOML files."""

import tomllib
from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any

from mdabench.harness.errors import InputError, unknown
from mdabench.harness.experiment import Experiment
from mdabench.harness.spec import format_spec, names_a_file, parse_spec

_MEMBER_KEYS = ("name", "label", "parameters", "grid")


def read_experiment(path: Path) -> Experiment:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return build_experiment(table, path.parent)
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {error}") from error


def build_experiment(table: Mapping[str, Any], folder: Path) -> Experiment:
    """From a TOML table, whose paths are relative to `folder`."""
    for key in table.keys() - Experiment.field_names():
        raise unknown("key", key, Experiment.field_names())
    settings = dict(table)
    for key in ("datasets", "methods"):
        if key in table:
            members = table[key] if isinstance(table[key], list) else [table[key]]
            settings[key] = [variant for member in members for variant in _variants(member, folder)]
    return Experiment(**settings)


def _variants(member: Any, folder: Path) -> list[tuple[str | None, str]]:
    """Labels and specifications: one for a plain member, one for each point of a grid."""
    member = member if isinstance(member, dict) else {"name": member}
    for key in member.keys() - set(_MEMBER_KEYS):
        raise unknown("key", key, _MEMBER_KEYS)
    grid, fixed, label = member.get("grid", {}), member.get("parameters", {}), member.get("label")
    if not isinstance(member.get("name"), str) or not isinstance(label, str | None):
        raise InputError(f"A data set or method needs a name, and its label is text: {member}.")
    if not isinstance(grid, dict) or not isinstance(fixed, dict):
        raise InputError(f"parameters and grid are tables, such as {{k = 3}}: {member}.")
    if not all(isinstance(values, list) and values for values in grid.values()):
        raise InputError(f"A grid needs a list of values for each parameter: {grid}.")
    name, values = parse_spec(member["name"])
    if Path(name).suffix and names_a_file(str(folder / name)):
        name = str(folder / name)
    points = [dict(zip(grid, point, strict=True)) for point in product(*grid.values())]
    return [
        (label and format_spec(label, point), format_spec(name, values | fixed | point))
        for point in points
    ]
