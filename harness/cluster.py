"""Runs the same jobs on a Dask cluster, which need not share a file system with the run."""

import socket
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import lru_cache
from typing import Any
from uuid import uuid4

from distributed import Client, get_worker

from mdabench.harness.errors import InputError
from mdabench.harness.nodes import Setup
from mdabench.harness.packing import PackedMethod
from mdabench.harness.pool import JobError, Shared, Slot

_CONNECTION_SECONDS, _POLL_SECONDS = 10, 0.2
_per_thread = threading.local()


class ClusterPool:
    def __init__(self, scheduler: Any, timeout: float | None) -> None:
        self._run, self._timeout = uuid4().hex, timeout
        self._owns_client = isinstance(scheduler, str)
        self._client: Any = scheduler
        if self._owns_client:
            try:
                self._client = Client(  # type: ignore[no-untyped-call]
                    scheduler, timeout=_CONNECTION_SECONDS, set_as_default=False
                )
            except (OSError, ValueError) as error:
                raise InputError(
                    f"Cannot reach a Dask scheduler at {scheduler}: {error}"
                ) from error
        self._shared: dict[str, Any] = {}
        self._pending: set[Any] = set()

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        if not self._shared and not self._client.nthreads():
            warnings.warn("The cluster has no worker yet; waiting for one.", stacklevel=1)
        placed = [
            self._place(one) if isinstance(one, Shared) else _Sealed(one) for one in arguments
        ]
        remote = self._client.submit(
            _in_slot, self._run, self._timeout, function, *placed, pure=False
        )
        self._pending.add(remote)
        local: Future[Any] = Future()

        def settle(_: Any) -> None:
            try:
                answer = remote.result()
            except BaseException as error:  # A lost scheduler cancels.
                lost = JobError(f"The cluster lost this fit: {type(error).__name__}: {error}", "")
                local.set_exception(error if isinstance(error, JobError) else lost)
            else:
                local.set_result(answer)
            self._pending.discard(remote)
            remote.release()

        remote.add_done_callback(settle)
        return local

    def _place(self, shared: Shared) -> Any:
        """As a task rather than scattered data, which a lost worker would take with it."""
        if shared.key not in self._shared:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                self._shared[shared.key] = self._client.submit(_keep, _Sealed(shared), pure=False)
        return self._shared[shared.key]

    def close(self) -> None:
        self._client.cancel([*self._pending.copy(), *self._shared.values()])
        if self._owns_client:
            self._client.close()


class _Sealed:
    """Keeps Dask from searching, hashing or rebuilding an argument."""

    def __init__(self, value: Any) -> None:
        self.value = value
        inner = value.value if isinstance(value, Shared) else None
        self.setup = Setup.here(inner) if isinstance(inner, PackedMethod) else None


@lru_cache(maxsize=16)
def _check_node(method: _Sealed) -> None:
    assert method.setup
    if gaps := method.setup.differences(Setup.here(method.value.value)):
        raise JobError(
            f"The node {socket.gethostname()} has {'; '.join(gaps)}. "
            "Make the nodes match this machine, and restart their workers",
            "",
        )


def _keep(sealed: _Sealed) -> _Sealed:
    return sealed


def _in_slot(
    run: str, timeout: float | None, function: Callable[..., Any], *arguments: _Sealed
) -> Any:
    """A fit runs in a child of the Dask worker, with the same isolation as on one machine."""
    for sealed in arguments:
        if sealed.setup:
            _check_node(sealed)
    if getattr(_per_thread, "run", None) != run:
        if hasattr(_per_thread, "slot"):
            _per_thread.slot.close()
        _per_thread.run, _per_thread.slot = run, Slot()
    with _closed_if_cancelled(_per_thread.slot):
        return _per_thread.slot.call(timeout, function, *(sealed.value for sealed in arguments))


@contextmanager
def _closed_if_cancelled(slot: Slot) -> Iterator[None]:
    """Dask only marks a running task as cancelled, when its run is stopped or killed."""
    worker, finished = get_worker(), threading.Event()
    task = worker.state.tasks[worker.get_current_task()]

    def watch() -> None:
        while not finished.wait(_POLL_SECONDS):
            if task.state == "cancelled":
                slot.close()

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
