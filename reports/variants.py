"""Finds the ablations, sweeps and grids among the settings of one method."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

from mdabench.harness import InputError, Results
from mdabench.harness.registry import registry


class Sweep(NamedTuple):
    """Settings that differ only in some parameters."""

    parameters: tuple[str, ...]
    labels: dict[tuple[str, ...], str]
    """By those parameters' values, written as JSON."""
    fixed: dict[str, Any]
    """Where the other parameters depart from the base setting."""

    def values(self, axis: int) -> list[str]:
        """Numbers in ascending order, then the rest."""
        found = {point[axis] for point in self.labels}
        numbers = sorted(filter(_is_number, found), key=float)
        return numbers + sorted(found.difference(numbers))


@dataclass(frozen=True)
class Variants:
    name: str
    settings: dict[str, dict[str, Any]]
    """Parameters by label."""
    reference: str | None

    @cached_property
    def varied(self) -> list[str]:
        names = dict.fromkeys(name for setting in self.settings.values() for name in setting)
        return [
            name for name in names if len({self._value(one, name) for one in self.settings}) > 1
        ]

    @cached_property
    def base(self) -> tuple[str, str]:
        """The setting that the others are compared with, and why it is that one."""
        if self.reference in self.settings:
            return self.reference, "the reference"
        defaults = _defaults(self.name)
        for label in sorted(self.settings, key=lambda one: one != self.name):
            if self.settings[label] == defaults or (defaults is None and label == self.name):
                return label, "the default setting"
        central = min(
            self.settings, key=lambda one: sum(len(self._apart(one, two)) for two in self.settings)
        )
        return central, "the setting closest to the others, as the default was not run"

    def changes(self, label: str) -> dict[str, Any]:
        return {name: self.settings[label].get(name) for name in self._apart(label, self.base[0])}

    def lines(self) -> list[Sweep]:
        """For each numeric parameter varied alone, its longest sweep."""
        return [
            sweep
            for name in self.varied
            if (sweep := self._largest(name)) and sum(map(_is_number, sweep.values(0))) > 1
        ]

    def grids(self) -> list[Sweep]:
        """For each two parameters varied together, their largest grid."""
        return [sweep for pair in combinations(self.varied, 2) if (sweep := self._largest(*pair))]

    def _largest(self, *parameters: str) -> Sweep | None:
        others = [name for name in self.varied if name not in parameters]
        slices: dict[tuple[str, ...], dict[tuple[str, ...], str]] = defaultdict(dict)
        for label in sorted(self.settings, key=lambda one: len(self.changes(one))):
            point = tuple(self._value(label, name) for name in parameters)
            slices[tuple(self._value(label, name) for name in others)].setdefault(point, label)
        labels = max(map(_crossed, slices.values()) if parameters[1:] else slices.values(), key=len)
        if len(labels) < 2:
            return None
        changes = self.changes(next(iter(labels.values())))
        return Sweep(parameters, labels, {one: changes[one] for one in others if one in changes})

    def _apart(self, one: str, other: str) -> list[str]:
        return [name for name in self.varied if self._value(one, name) != self._value(other, name)]

    def _value(self, label: str, name: str) -> str:
        value = self.settings[label].get(name)
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        return json.dumps(value, ensure_ascii=False)


def find_variants(results: Results, labels: list[str]) -> list[Variants]:
    """The methods of which these labels hold several settings."""
    by_name: dict[str, dict[str, dict[str, Any]]] = defaultdict(dict)
    for label in labels:
        method = results.record["methods"][label]
        by_name[method["name"]][label] = method["parameters"]
    reference = results.record["settings"]["reference"]
    groups = [Variants(name, settings, reference) for name, settings in by_name.items()]
    return [group for group in groups if group.varied]


def _crossed(labels: dict[tuple[str, ...], str]) -> dict[tuple[str, ...], str]:
    """The points that share their row and their column. Two sweeps that only meet have none."""
    counts = Counter(place for point in labels for place in enumerate(point))
    kept = {
        point: label
        for point, label in labels.items()
        if all(counts[place] > 1 for place in enumerate(point))
    }
    return kept if len(kept) == len(labels) else _crossed(kept)


def _defaults(name: str) -> dict[str, Any] | None:
    """None for a method that is not installed, such as one run from a file."""
    try:
        return dict(registry().load("methods", name)().parameters)
    except InputError:
        return None


def _is_number(text: str) -> bool:
    return type(json.loads(text)) in (int, float)
