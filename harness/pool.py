"""Local worker processes, one job each at a time, so that a crash or a hang has one culprit."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import LifoQueue
from typing import Any, NamedTuple

import cloudpickle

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


class JobError(Exception):
    """A job raised, crashed or timed out. The arguments are the cause and the traceback."""


class Slot:
    """One worker process, started on demand and replaced after a failure."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._held: set[str] = set()
        self._closed = False
        self._starting = threading.Lock()

    def start(self) -> "subprocess.Popen[bytes]":
        with self._starting:
            if self._closed:
                raise JobError("The run was stopped", "")
            if self._process is None or self._process.poll() is not None:
                search_path = os.pathsep.join(entry for entry in sys.path if entry)
                settings = {**_ONE_THREAD, "PYTHONPATH": search_path, "PYTHONHASHSEED": "0"}
                settings["MDABENCH_CACHE"] = str(store_root())  # A fit may run in another folder.
                self._held = set()
                self._process = subprocess.Popen(
                    [sys.executable, "-Pc", "from mdabench.harness.worker import serve; serve()"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=_KEEP_MEMORY | os.environ | settings,
                    start_new_session=True,
                )
                threading.Thread(target=_reap, args=[self._process], daemon=True).start()
            return self._process

    def call(self, timeout: float | None, function: Callable[..., Any], *arguments: Any) -> Any:
        process = self.start()
        assert process.stdin
        assert process.stdout
        shared = {one.key: one.value for one in arguments if isinstance(one, Shared)}
        sent = {key: value for key, value in shared.items() if key not in self._held}
        plain = [Ref(one.key) if isinstance(one, Shared) else one for one in arguments]
        expired = threading.Event()

        def expire() -> None:
            expired.set()
            _kill(process)

        timer = threading.Timer(timeout or 0, expire)
        if timeout:
            timer.start()
        try:
            pickle.dump(cloudpickle.dumps((function, plain, sent)), process.stdin)
            process.stdin.flush()
            succeeded, answer = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            status = process.wait()
            cause = f"Timed out after {timeout:g} s" if expired.is_set() else _death(status)
            raise JobError(cause, "") from None
        finally:
            timer.cancel()
        self._held = set(shared) if succeeded else set()
        if not succeeded:
            raise JobError(*answer)
        return answer

    def close(self) -> None:
        with self._starting:
            self._closed = True
            if self._process and self._process.poll() is None:
                _kill(self._process)
                self._process.wait()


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


def _kill(process: "subprocess.Popen[bytes]") -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)


def _reap(process: "subprocess.Popen[bytes]") -> None:
    """A dead worker's children would hold its pipe open, and outlive the run."""
    process.wait()
    _kill(process)


def _death(status: int) -> str:
    if status == -signal.SIGKILL:
        return "The worker was killed, most likely for lack of memory; try fewer --jobs"
    how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return f"The worker crashed ({how})"
