"""Gets every fit of a run done: from the store where possible, on the workers otherwise."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cache
from queue import SimpleQueue
from typing import Any, Protocol

from mdabench.harness import fitting
from mdabench.harness.arrays import digest, file_digest
from mdabench.harness.experiment import Contest
from mdabench.harness.fitting import Tuning, Turn
from mdabench.harness.packing import PackedMethod
from mdabench.harness.pool import JobError, Shared
from mdabench.harness.sources import trace_code
from mdabench.harness.store import Entry, Store
from mdabench.harness.watching import unchanged


class Pool(Protocol):
    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]: ...

    def close(self) -> None: ...


@cache
def _code_of(module: str) -> str:
    return trace_code([module]).fingerprint


@dataclass(eq=False)
class Fit:
    """One method on one fold, and in time its outcome."""

    contest: Contest
    method: PackedMethod
    turn: Turn
    outcome: Entry | JobError | None = None
    stored: bool = False

    def __post_init__(self) -> None:
        settings, protocol = self.contest.experiment, self.contest.protocol
        self.tuning = None
        tuned: tuple[object, ...] = ()
        if settings.tune and self.method.tunable:
            self.tuning = Tuning(
                settings.tune, protocol, settings.copies, settings.rank_by, settings.negatives
            )
            tuned = (
                settings.tune,
                protocol.label,
                settings.copies,
                settings.rank_by,
                settings.negatives,
            )
            tuned += (_code_of("mdabench.harness.tuning"), _code_of(type(protocol).__module__))
        identity = self.method.fingerprint, _code_of("mdabench.harness.folds")
        dataset, fold = self.contest.dataset, self.turn.fold
        self.key = digest(identity, dataset.fingerprint, self.turn, tuned)
        self.evaluation_key = digest(self.key, _code_of("mdabench.harness.evaluation"))
        self.preparation_key = digest(
            identity,
            dataset.inputs_fingerprint,
            fold.absent_mirnas,
            fold.absent_diseases,
            settings.seed,
        )

    @property
    def data(self) -> Shared:
        return Shared(self.contest.dataset.fingerprint, self.contest.dataset)

    @property
    def code(self) -> Shared:
        return Shared(self.method.fingerprint, self.method, taints=not self.method.built_in)


class Scheduler:
    def __init__(self, store: Store, pool: Pool) -> None:
        self._store, self._pool = store, pool
        self._checksum = cache(file_digest)
        self._finished: SimpleQueue[Future[Any]] = SimpleQueue()
        self._running: dict[Future[Any], tuple[list[Fit], Entry | None]] = {}

    def complete(self, fits: list[Fit]) -> Iterator[Fit]:
        """Yield each fit once it has its outcome."""
        unprepared: dict[str, list[Fit]] = {}
        for fit in fits:
            if self._recall(fit):
                yield fit
            else:
                unprepared.setdefault(fit.preparation_key, []).append(fit)
        ready = []
        for key, group in unprepared.items():
            first = group[0]
            prepares = first.method.prepares
            prepared = self._current("prepared", key, first) if prepares else Entry({}, {})
            if prepared:
                ready.append((group, prepared))
            else:
                arguments = first.data, first.code, first.turn.fold, first.turn.seed
                self._submit(group, None, fitting.prepare, *arguments)
        for group, prepared in ready:
            self._start(group, prepared)
        while self._running:
            yield from self._collect(self._finished.get())

    def _current(self, kind: str, key: str, fit: Fit) -> Entry | None:
        """A stored entry, unless a file that its method read has changed since."""
        entry, folder = self._store.get(kind, key), fit.method.working_folder
        return entry if entry and unchanged(entry.facts["files"], folder, self._checksum) else None

    def _recall(self, fit: Fit) -> bool:
        fit.outcome = self._current("evaluations", fit.evaluation_key, fit)
        if fit.outcome is None and (fitted := self._current("fits", fit.key, fit)):
            fit.outcome = fitting.evaluate(fit.contest.dataset, fit.turn, fitted)
            self._store.put("evaluations", fit.evaluation_key, fit.outcome)
        fit.stored = fit.outcome is not None
        return fit.stored

    def _start(self, group: list[Fit], prepared: Entry) -> None:
        for fit in group:
            shared = Shared(digest(fit.preparation_key, prepared.facts), prepared.arrays)
            self._submit(
                [fit], prepared, fitting.fit, fit.data, fit.code, shared, fit.turn, fit.tuning
            )

    def _submit(
        self,
        group: list[Fit],
        prepared: Entry | None,
        function: Callable[..., Any],
        *arguments: Any,
    ) -> None:
        future = self._pool.submit(function, *arguments, self._store.bypass)
        self._running[future] = group, prepared
        future.add_done_callback(self._finished.put)

    def _collect(self, future: Future[Any]) -> list[Fit]:
        group, prepared = self._running.pop(future)
        try:
            answer = future.result()
        except JobError as failure:
            for fit in group:
                fit.outcome = failure
            return group
        if prepared is None:
            self._store.put("prepared", group[0].preparation_key, answer)
            self._start(group, answer)
            return []
        for entry in answer:
            entry.facts["files"] = entry.facts["files"] | prepared.facts.get("files", {})
            entry.facts["preparation_seconds"] = prepared.facts.get("seconds", 0.0)
        (fit,) = group
        fitted, fit.outcome = answer
        self._store.put("fits", fit.key, fitted)
        self._store.put("evaluations", fit.evaluation_key, answer[1])
        return group
