"""Experiments as TOML files."""

import tomllib
from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from mdabench.harness.errors import InputError, unknown
from mdabench.harness.experiment import Experiment, InFolder, labelled
from mdabench.harness.registry import Kind, registry
from mdabench.harness.spec import format_spec, names_a_file, parse_spec

_KINDS: tuple[Kind, ...] = ("datasets", "methods")
_MEMBER_KEYS = ("name", "label", "parameters", "grid")


def read_experiment(path: Path) -> Experiment:
    """Its methods run in the file's folder, since any parameter may hold a path."""
    folder = path.parent.absolute()
    try:
        plan = build_experiment(tomllib.loads(path.read_text(encoding="utf-8-sig")), folder)
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {error}") from error
    return replace(
        plan, methods=[(label, InFolder(spec, folder)) for label, spec in labelled(plan.methods)]
    )


def build_experiment(table: Mapping[str, Any], folder: Path) -> Experiment:
    """From a TOML table, whose data and method files are relative to `folder`."""
    if "links" in table:
        raise InputError("This describes a data set, not an experiment. Give it with --dataset.")
    for key in table.keys() - Experiment.field_names():
        raise unknown("key", key, Experiment.field_names())
    settings = dict(table)
    for kind in _KINDS:
        if kind in table:
            members = table[kind] if isinstance(table[kind], list) else [table[kind]]
            settings[kind] = [one for member in members for one in _variants(member, kind, folder)]
    return Experiment(**settings)


def _variants(member: Any, kind: Kind, folder: Path) -> list[tuple[str | None, str]]:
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
    fixed = values | fixed
    if (kind, name) == ("datasets", "file") and "path" in fixed:
        name = str(fixed.pop("path"))
    # A file that is missing here must not be taken from the working folder instead.
    is_file = Path(name).suffix[1:].isalpha() or any(
        names_a_file(str(place / name)) for place in (folder, Path())
    )
    if is_file and name.casefold() not in registry().offers(kind):
        name = str(folder.absolute() / name)
    points = [dict(zip(grid, point, strict=True)) for point in product(*grid.values())]
    return [
        (label and format_spec(label, point), format_spec(name, fixed | point)) for point in points
    ]
