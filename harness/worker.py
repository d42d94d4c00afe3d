"""A worker process: reads jobs from standard input and answers on standard output."""

import os
import pickle
import sys
import traceback
from typing import Any, NamedTuple

from mdabench.harness.processes import guard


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


def serve(lifeline: int) -> None:
    jobs, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # A method may print or ask for input; neither must touch the channel.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    for channel in (jobs, answers):  # Held open by a fork, it would hide this worker's death.
        os.register_at_fork(after_in_child=channel.close)
    guard(lifeline)
    held: dict[str, Any] = {}
    while jobs.peek(1):
        try:
            try:
                function, arguments, sent = pickle.loads(pickle.load(jobs))
            finally:  # The timeout starts now, after the harness's own imports.
                answers.write(b".")
                answers.flush()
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
