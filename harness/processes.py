"""Ends a worker together with everything that it started, however its run ends."""

import os
import shutil
import signal
from contextlib import suppress

SCRATCH = "MDABENCH_SCRATCH"
"""The variable that names a folder which is removed with the worker."""


def end_family(worker: int, scratch: str) -> None:
    """Its session holds orphans and other process groups; its tree, those that left the session."""
    import psutil

    family = []
    with suppress(psutil.Error):
        family += [worker, *(one.pid for one in psutil.Process(worker).children(recursive=True))]
    for pid in psutil.pids():
        with suppress(OSError):
            if os.getsid(pid) == worker:
                family.append(pid)
    for pid in family:
        if pid != os.getpid():
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)
    shutil.rmtree(scratch, ignore_errors=True)


def guard(lifeline: int) -> None:
    """End this worker once the run's end of the pipe closes.

    A process does the waiting, because a fit that holds the interpreter's lock starves a thread.
    """
    worker = os.getpid()
    if os.fork() == 0:
        try:
            os.read(lifeline, 1)
            end_family(worker, os.environ[SCRATCH])
        finally:
            os.killpg(0, signal.SIGKILL)
    os.close(lifeline)
