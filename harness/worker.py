"""A worker process: reads jobs from standard input and answers on standard output."""

import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from typing import Any, NamedTuple


class Ref(NamedTuple):
    """Stands for a large argument that the worker already holds."""

    key: str


def describe(error: BaseException) -> tuple[str, str]:
    """The cause in a line, and the traceback."""
    cause = (
        "".join(traceback.format_exception_only(error))
        .strip()
        .removeprefix("mdabench.harness.errors.")
    )
    return cause, "".join(traceback.format_exception(error))


def serve() -> None:
    jobs, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # A method may print or ask for input; neither must touch the channel.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                inbox.put(pickle.load(jobs))
        finally:  # The run has ended, however it did: take any child processes along.
            os.killpg(0, signal.SIGKILL)

    threading.Thread(target=listen, daemon=True).start()
    held: dict[str, Any] = {}
    while True:
        try:
            function, arguments, sent = pickle.loads(inbox.get())
            keys = [argument.key for argument in arguments if isinstance(argument, Ref)]
            held = {key: sent[key] if key in sent else held[key] for key in keys}
            values = [held[one.key] if isinstance(one, Ref) else one for one in arguments]
            answer = True, function(*values)
        except BaseException as error:
            answer = False, describe(error)
        sys.stdout.flush()
        pickle.dump(answer, answers, pickle.HIGHEST_PROTOCOL)
        answers.flush()
        del answer
