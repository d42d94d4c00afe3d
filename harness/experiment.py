"""What to compare, and the folds to compare it on."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np

from mdabench.harness.arrays import Ints, digest, generator
from mdabench.harness.data import Dataset
from mdabench.harness.errors import InputError, unknown
from mdabench.harness.evaluation import METRICS
from mdabench.harness.fitting import Turn
from mdabench.harness.folds import Fold, Protocol, Split
from mdabench.harness.loading import DatasetLike, DataSource, find_source, load_dataset
from mdabench.harness.negatives import NEGATIVE_SETS
from mdabench.harness.packing import MethodLike, PackedMethod, pack_method
from mdabench.harness.parameters import Configurable
from mdabench.harness.registry import Kind, registry
from mdabench.harness.spec import format_spec, names_a_file, parse_spec
from mdabench.harness.store import Store

BASELINE = "degree"
LEAK_MARK = " (LEAKING)"
Member = TypeVar("Member")
Members: TypeAlias = Sequence[Member | tuple[str | None, Member]] | Mapping[str, Member]
ProtocolLike: TypeAlias = str | Protocol
_CHOICES = {
    "candidates": ("annotated", "all"),
    "copies": ("together", "apart"),
    "rank_by": METRICS,
    "negatives": NEGATIVE_SETS,
}
_LEAST = {"folds": 2, "repeats": 1, "seed": 0, "tune": 0}


@dataclass(frozen=True)
class InFolder:
    """A method that runs in a folder of its own, to which all its paths are relative."""

    method: MethodLike
    folder: Path


@dataclass(frozen=True, kw_only=True)
class Experiment:
    """Every method on every protocol and data set. (label, member) pairs set labels."""

    datasets: Members[DatasetLike] = ("synthetic",)
    methods: Members[MethodLike | InFolder] = ()
    protocols: Sequence[ProtocolLike] = ("pair-wise",)
    folds: int = 10
    repeats: int = 1
    seed: int = 0
    candidates: Literal["annotated", "all"] = "annotated"
    copies: Literal["together", "apart"] = "together"
    tune: int = 0
    reference: str | None = None
    rank_by: str = "aupr"
    negatives: str = "all"

    def __post_init__(self) -> None:
        for name in ("datasets", "methods", "protocols"):
            members = getattr(self, name)
            if isinstance(members, str) or not isinstance(members, Sequence | Mapping):
                object.__setattr__(self, name, (members,))
            elif not members and name != "methods":
                raise InputError(f"The experiment names no {name}.")
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise unknown(f"value of {name}", str(getattr(self, name)), choices)
        for name, least in _LEAST.items():
            value = getattr(self, name)
            if type(value) is not int or value < least:
                raise InputError(f"{name} must be a whole number from {least}, not {value!r}.")
        if self.negatives != "all" and ("@" in self.rank_by or self.rank_by == "disease_auc"):
            raise InputError(f"{self.rank_by} is computed on all negatives only.")

    @classmethod
    def field_names(cls) -> list[str]:
        return [field.name for field in fields(cls)]

    @property
    def settings(self) -> dict[str, Any]:
        """Everything but the data sets, methods and protocols."""
        return {name: getattr(self, name) for name in self.field_names()[3:]}

    def packed_methods(self) -> list[PackedMethod]:
        """With `degree` added, and each method once."""
        packed: dict[str, PackedMethod] = {}
        for label, member in [(None, BASELINE), *labelled(self.methods)]:
            placed = member if isinstance(member, InFolder) else InFolder(member, Path())
            with chdir(placed.folder):
                method = pack_method(placed.method, label)
                method.description["spec"] = _method_spec(placed.method)
            if packed.setdefault(method.label, method).fingerprint != method.fingerprint:
                raise InputError(
                    f"Two different methods are both called '{method.label}'. "
                    "Rename one class, or give it a label."
                )
        return sorted(packed.values(), key=lambda method: method.label)

    def contests(self, store: Store | None = None) -> Iterator["Contest"]:
        protocols = {one.label: one for one in map(find_protocol, self.protocols)}
        seen: dict[str, str] = {}
        for label, member in labelled(self.datasets):
            source = find_source(member)
            dataset = load_dataset(source, store)
            if self.candidates == "annotated":
                dataset = dataset.annotated()
            label = (label or source.label) + LEAK_MARK * bool(dataset.leaks)
            if label not in seen:
                seen[label] = dataset.fingerprint
                yield from (
                    Contest(label, source, dataset, one, self) for one in protocols.values()
                )
            elif seen[label] != dataset.fingerprint:
                raise InputError(f"Two different data sets are both called '{label}'.")


@dataclass(frozen=True, eq=False)
class Contest:
    """One data set under one protocol: the folds that every method is given."""

    label: str
    source: DataSource
    dataset: Dataset
    protocol: Protocol
    experiment: Experiment

    @cached_property
    def folds(self) -> dict[tuple[int, int], Fold]:
        """By repeat and fold, both counted from 0."""
        settings = self.experiment
        where = f"{self.protocol.label} on {self.label}"
        if settings.repeats > 1 and not self.protocol.independent_folds:
            raise InputError(f"{where} has the same folds each time. Use one repeat.")
        groups = copy_groups(self.dataset, settings.copies)
        folds = {}
        for repeat in range(settings.repeats):
            rng = generator("folds", settings.seed, repeat)
            for number, fold in enumerate(
                self.protocol.split(self.dataset, settings.folds, groups, rng)
            ):
                split = Split(self.dataset, fold)
                if not len(split.test.links) or not len(split.training.links):
                    raise InputError(
                        f"{where} leaves a fold without test links or without training links: "
                        f"{self._why_empty(fold)}."
                    )
                folds[repeat, number] = fold
        return folds

    @property
    def turns(self) -> list[Turn]:
        return [Turn(fold, self.experiment.seed, *place) for place, fold in self.folds.items()]

    def _why_empty(self, fold: Fold) -> str:
        dates, later = self.dataset.dates, len(fold.links) + len(fold.ignored_links)
        if self.protocol.independent_folds or dates is None or later:
            return f"the data set is too small for {self.experiment.folds} folds"
        return (
            f"{np.mean(dates == dates.max()):.0%} of the links share the latest date. Give finer "
            "dates, or earlier cut-offs, as in temporal[first=0.4,last=0.7]"
        )

    @property
    def folds_fingerprint(self) -> str:
        """Identifies the folds and the sampled negatives, whatever the similarities."""
        return digest(self.dataset.links_fingerprint, self.folds, self.experiment.seed)


def _method_spec(method: MethodLike) -> str | None:
    """How to ask for the same method in another process, if it has a name or a file."""
    if isinstance(method, str | Path):
        name, values = parse_spec(str(method))
        return format_spec(
            str(Path(name).resolve()) if names_a_file(name) and "." in name else name, values
        )
    return registered_spec("methods", method() if isinstance(method, type) else method)


def registered_spec(kind: Kind, plugin: Configurable) -> str | None:
    """`name[param=value]`, if that gives this very plugin."""
    if plugin.name not in registry().offers(kind) or registry().load(kind, plugin.name) is not type(
        plugin
    ):
        return None
    name, values = parse_spec(Configurable.label.__get__(plugin))
    if name == "file":
        name = str(Path(values.pop("path")).resolve())
    return format_spec(name, values)


def copy_groups(dataset: Dataset, copies: str) -> Ints:
    return dataset.mirnas.groups if copies == "together" else np.arange(dataset.shape[0])


def find_protocol(protocol: ProtocolLike) -> Protocol:
    if isinstance(protocol, Protocol):
        return protocol
    name, values = parse_spec(protocol)
    found: Protocol = registry().load("protocols", name)(**values)
    return found


def labelled(members: Members[Any]) -> list[tuple[str | None, Any]]:
    if isinstance(members, Mapping):
        return list(members.items())
    return [member if isinstance(member, tuple) else (None, member) for member in members]
