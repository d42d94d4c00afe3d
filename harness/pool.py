"""Local worker processes, one job each at a time, so that a crash or a hang has one culprit."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from queue import LifoQueue
from typing import Any, NamedTuple

import cloudpickle

from mdabench.harness.processes import SCRATCH, end_family
from mdabench.harness.store import store_root
from mdabench.harness.worker import Ref

# One thread a fit: cores are not oversubscribed, and sums do not depend on the number of workers.
_ONE_THREAD = {
    f"{library}_THREADS": "1"
    for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "NUMEXPR_NUM", "VECLIB_MAXIMUM")
}
# glibc otherwise returns each freed matrix to the system and page-faults the next one in.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**28)}


class Shared(NamedTuple):
    """A large argument, sent to a worker once for all consecutive jobs that use it."""

    key: str
    value: Any
    taints: bool = False
    """True for a user's code, whose process-wide settings must reach no other job."""


class JobError(Exception):
    """A job raised, crashed or timed out. The arguments are the cause and the traceback."""


class _Worker:
    def __init__(self) -> None:
        self.held: set[str] = set()
        self.taints: set[str] = set()
        self._scratch = tempfile.mkdtemp(prefix="mdabench-")
        settings = {
            "PYTHONPATH": os.pathsep.join(entry for entry in sys.path if entry),
            "PYTHONHASHSEED": "0",
            "MDABENCH_CACHE": str(store_root()),  # A fit may run in another folder.
            SCRATCH: self._scratch,
        }
        watched, self._lifeline = os.pipe()
        self.process = subprocess.Popen(
            [sys.executable, "-Pc", f"from mdabench.harness.worker import serve; serve({watched})"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_KEEP_MEMORY | os.environ | _ONE_THREAD | settings,
            pass_fds=[watched],
            start_new_session=True,
        )
        os.close(watched)
        self._reaper = threading.Thread(target=self._reap, daemon=True)
        self._reaper.start()

    def _reap(self) -> None:
        """A dead worker's children would outlive the run."""
        self.process.wait()
        end_family(self.process.pid, self._scratch)
        os.close(self._lifeline)

    def end(self) -> None:
        if self.process.poll() is None:
            end_family(self.process.pid, self._scratch)
        self._reaper.join()


class Slot:
    """One worker process, started on demand and replaced after a failure."""

    def __init__(self) -> None:
        self._worker: _Worker | None = None
        self._closed = False
        self._starting = threading.Lock()

    def _ready_for(self, taints: set[str]) -> _Worker:
        with self._starting:
            if self._closed:
                raise JobError("The run was stopped", "")
            if self._worker and self._worker.taints - taints:
                self._worker.end()
            if self._worker is None or self._worker.process.poll() is not None:
                self._worker = _Worker()
            self._worker.taints = taints
            return self._worker

    def call(self, timeout: float | None, function: Callable[..., Any], *arguments: Any) -> Any:
        shared = [one for one in arguments if isinstance(one, Shared)]
        worker = self._ready_for({one.key for one in shared if one.taints})
        process = worker.process
        assert process.stdin
        assert process.stdout
        sent = {one.key: one.value for one in shared if one.key not in worker.held}
        plain = [Ref(one.key) if isinstance(one, Shared) else one for one in arguments]
        expired = threading.Event()

        def expire() -> None:
            expired.set()
            worker.end()

        timer = threading.Timer(min(timeout or 0, threading.TIMEOUT_MAX), expire)
        try:
            pickle.dump(cloudpickle.dumps((function, plain, sent)), process.stdin)
            process.stdin.flush()
            if process.stdout.read(1) and timeout:
                timer.start()
            succeeded, answer = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            status = process.wait()
            cause = f"Timed out after {timeout:g} s" if expired.is_set() else _death(status)
            raise JobError(cause, "") from None
        finally:
            timer.cancel()
        worker.held = {one.key for one in shared} if succeeded else set()
        if not succeeded:
            raise JobError(*answer)
        return answer

    def close(self) -> None:
        with self._starting:
            self._closed = True
            if self._worker:
                self._worker.end()


class LocalPool:
    def __init__(self, workers: int, timeout: float | None) -> None:
        self._timeout = timeout
        self._slots = [Slot() for _ in range(workers)]
        self._idle: LifoQueue[Slot] = LifoQueue()
        for slot in self._slots:
            self._idle.put(slot)
        self._threads = ThreadPoolExecutor(workers)

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        return self._threads.submit(self._call, function, *arguments)

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        slot = self._idle.get()
        try:
            return slot.call(self._timeout, function, *arguments)
        finally:
            self._idle.put(slot)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for slot in self._slots:
            slot.close()


def _death(status: int) -> str:
    if status == -signal.SIGKILL:
        return "The worker was killed, most likely for lack of memory; try fewer --jobs"
    how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return f"The worker crashed ({how})"
