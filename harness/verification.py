"""Checks that a method keeps the harness's rules, and says how to fix it where it does not."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from mdabench.harness.arrays import file_digest, generator
from mdabench.harness.capacity import check_memory
from mdabench.harness.data import Dataset
from mdabench.harness.decoys import Decoy, decoys
from mdabench.harness.errors import InputError
from mdabench.harness.exchange import CODE_SUFFIXES
from mdabench.harness.experiment import Contest, Experiment
from mdabench.harness.folds import Fold, Split
from mdabench.harness.loading import DatasetLike
from mdabench.harness.packing import MethodLike, PackedMethod, pack_method
from mdabench.harness.pool import JobError, Slot
from mdabench.harness.probing import Probe, probe, probe_search_space

FIXES = {
    "runs": "Correct that error. If the method needs other data, name them with --dataset.",
    "shape": "Return a real number for every pair, as a matrix shaped like data.associations.",
    "finite": "Guard divisions and logarithms, and give a low number where there is no evidence.",
    "untouched inputs": "Work on a copy, as in `links = data.associations.copy()`.",
    "cold entities": "Handle rows and columns without a link, whose degree is 0.",
    "repeatable": "Draw all randomness from data.rng, or seed other generators from it.",
    "stateless": "Keep nothing on self, in globals or in files; put shared work in prepare().",
    "no leakage": "Take links and similarities from `data` alone, and cache neither in a file.",
    "search space": "Give each tuned parameter a Range or a list of values that it accepts.",
}
_SYMPTOMS = {
    "shape": ("predict() returned shape", "predict() must return"),
    "finite": ("NaN or infinite scores",),
    "untouched inputs": ("read-only",),
}
_HELD_OUT_SHARE = 0.2
_LISTED_FILES = 3


class Check(NamedTuple):
    name: str
    outcome: Literal["passed", "FAILED", "not run"]
    problem: str = ""

    def __str__(self) -> str:
        line = f"{self.outcome:7}  {self.name}"
        if self.outcome != "FAILED":
            return line
        return f"{line}: {self.problem.rstrip('.')}.\n{'':7}  Fix: {FIXES[self.name]}"


@dataclass(frozen=True, repr=False)
class Verification:
    """True if every check passed."""

    method: str
    dataset: str
    checks: list[Check]
    traceback: str
    files: list[str]
    """What the method read besides its code, which no check can see into."""

    @property
    def failed(self) -> list[str]:
        return [check.name for check in self.checks if check.outcome == "FAILED"]

    def __bool__(self) -> bool:
        return not self.failed

    def __repr__(self) -> str:
        verdict = "passes every check" if self else f"fails: {', '.join(self.failed)}"
        lines = [self.traceback, *map(str, self.checks)]
        if self.files and self:
            lines.append(
                f"Note: it reads {', '.join(self.files[:_LISTED_FILES])}"
                f"{' and more' * (len(self.files) > _LISTED_FILES)}. Whatever was computed from "
                "known links leaks. Verify on the data that it is for, with --dataset, and list "
                "similarities in that data set's TOML file, where they are audited."
            )
        lines.append(f"{self.method} on {self.dataset} {verdict}.")
        return "\n".join(filter(None, lines))


def verify(
    method: MethodLike,
    dataset: DatasetLike = "synthetic",
    *,
    candidates: Literal["annotated", "all"] = "annotated",
    timeout: float | None = None,
    raise_on_failure: bool = True,
) -> Verification:
    """Check a method in a few fits, each of at most `timeout` seconds.

    A failure raises AssertionError, so a call to this is a whole test.
    """
    __tracebackhide__ = True  # pytest then shows the report, not this function.
    if timeout is not None and not timeout > 0:
        raise InputError(f"timeout must be above 0, not {timeout}.")
    packed = pack_method(method)
    (contest,) = Experiment(datasets=[dataset], candidates=candidates).contests()
    check_memory([packed], [contest.dataset])
    examiner = _Examiner(packed, contest, timeout)
    problems = dict(examiner.findings())
    checks = [
        Check(name, "FAILED" if problems[name] else "passed", problems[name])
        if name in problems
        else Check(name, "not run")
        for name in FIXES
        if name != "search space" or packed.tunable
    ]
    verification = Verification(
        packed.label, contest.label, checks, examiner.traceback, examiner.files
    )
    if raise_on_failure and not verification:
        raise AssertionError(f"\n{verification}")
    return verification


class _Examiner:
    def __init__(self, packed: PackedMethod, contest: Contest, timeout: float | None) -> None:
        self._packed, self._source, self._timeout = packed, contest.source, timeout
        self._truth = replace(contest.dataset, exposes_links=False)
        self._rng = generator("verify folds")
        self._warm = Split(self._truth, _warm_fold(self._truth, self._rng))
        self.traceback = ""
        self.files: list[str] = []

    def findings(self) -> Iterator[tuple[str, str]]:
        """Each check that could be run, with its problem or an empty text."""
        if self._packed.tunable:
            yield "search space", self._search_space_problem()
        (first,) = self._probes(self._warm)
        read = (Path(name) for name, checksum in first.files.items() if checksum)
        self.files = sorted(
            {path.name for path in read if path.suffix.casefold() not in CODE_SUFFIXES}
        )
        if access := self._access(first):
            yield "no leakage", access
        if first.scores is None:
            yield from self._diagnosis(first)
            return
        yield from dict.fromkeys(("runs", "shape", "finite"), "").items()

        (cold,) = self._probes(Split(self._truth, _cold_fold(self._truth, self._rng)))
        self.traceback = _unexplained_traceback(cold)
        yield "cold entities", cold.error
        altered = ", ".join(dict.fromkeys(first.altered + cold.altered))
        yield "untouched inputs", altered and f"it changed {altered}"

        traps = decoys(self._warm.training, self._rng)
        *trapped, last = self._probes(*(trap.split for trap in traps), self._warm)
        if not access:
            yield "no leakage", self._knowledge(traps, trapped)
        carried = _difference(first, last)
        unsteady = carried and _difference(first, *self._probes(self._warm))
        yield "repeatable", unsteady and f"two fits on the same data and seed {unsteady}"
        if not unsteady:
            yield "stateless", carried and f"a first fit and one that follows others {carried}"

    def _call(self, fits: int, function: Callable[..., Any], *arguments: Any) -> Any:
        """In a process of its own, so that nothing lingers but what the method puts on disk."""
        with closing(Slot()) as slot:
            limit = self._timeout and self._timeout * fits
            return slot.call(limit, function, self._packed, *arguments)

    def _probes(self, *splits: Split) -> list[Probe]:
        try:
            probes: list[Probe] = self._call(len(splits), probe, list(splits))
        except JobError as failure:
            probes = [Probe(None, *failure.args) for _ in splits]
        return probes

    def _search_space_problem(self) -> str:
        try:
            self._call(1, probe_search_space)
        except JobError as failure:
            return str(failure.args[0])
        return ""

    def _diagnosis(self, failed: Probe) -> Iterator[tuple[str, str]]:
        """A fit stops at its first fault, which shows that it got past the earlier ones."""
        self.traceback = _unexplained_traceback(failed)
        check = _check_of(failed.error)
        passed = {"shape": ["runs"], "finite": ["runs", "shape"]}.get(check, [])
        yield from dict.fromkeys(passed, "").items()
        yield check, failed.error

    def _access(self, fit: Probe) -> str:
        """Direct evidence, which holds however little the scores show of it."""
        if fit.loaded_share > 0.5:
            return f"it loads a data set that holds {fit.loaded_share:.0%} of the held-out links"
        if fit.foreign_links and self._truth.generated:  # The real one may be what it is run on.
            return f"it loads a data set of {fit.foreign_links:,} links that it was not given"
        checksums = {file_digest(path) for path in self._source.files()} - {None}
        for name, checksum in fit.files.items():
            if checksum in checksums:
                return f"it reads {name}, one of the data set's own files"
        return ""

    def _knowledge(self, traps: list[Decoy], fits: list[Probe]) -> str:
        for trap, fit in zip(traps, fits, strict=True):
            if fit.scores is None:
                self.traceback = self.traceback or fit.traceback
                return f"it fails on inputs whose names were swapped, with {fit.error}"
            if evidence := trap.evidence(fit.scores, self._truth, self._rng):
                return evidence
        return ""


def _check_of(error: str) -> str:
    matching = (name for name, signs in _SYMPTOMS.items() if any(one in error for one in signs))
    return next(matching, "runs")


def _unexplained_traceback(fit: Probe) -> str:
    """A fault in what was returned has no line of the method to point to."""
    return "" if _check_of(fit.error) in ("shape", "finite") else fit.traceback


def _difference(first: Probe, second: Probe) -> str:
    if first.scores is None or second.scores is None:
        return f"differ: one fails with {second.error}"
    gap = np.abs(first.scores - second.scores).max()
    return f"give scores that differ by up to {gap:.2g}" if gap else ""


def _warm_fold(dataset: Dataset, rng: np.random.Generator) -> Fold:
    """Holds out links, but never an entity's first, so that cold entities are a check apart."""
    held = rng.random(len(dataset.links)) < _HELD_OUT_SHARE
    for ends in dataset.ends:
        held[np.unique(ends, return_index=True)[1]] = False
    return Fold(links=np.flatnonzero(held))


def _cold_fold(dataset: Dataset, rng: np.random.Generator) -> Fold:
    """The best-linked entities stay, so that even a tiny data set keeps some links."""
    mirnas, diseases = (
        rng.permutation(np.argsort(degrees)[: (len(degrees) + 1) // 2])[: len(degrees) // 5 or 1]
        for degrees in dataset.degrees
    )
    return Fold(mirnas=mirnas, diseases=diseases)
