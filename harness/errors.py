"""Errors that are the user's to fix."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec

LONGEST_LISTING = 30


class InputError(ValueError):
    """Bad usage or input. The message says how to fix it; the command line exits with 2."""


def unknown(kind: str, name: str, choices: Iterable[str]) -> InputError:
    """Build the error for a name that is not among the valid choices."""
    by_key = {choice.casefold(): choice for choice in choices}
    message = f"Unknown {kind} '{name}'."
    if close := get_close_matches(name.casefold(), by_key):
        message += " Did you mean " + " or ".join(f"'{by_key[key]}'" for key in close) + "?"
    if len(by_key) <= LONGEST_LISTING:
        message += f" Choose from: {', '.join(by_key.values()) or '(none)'}."
    return InputError(message)


def require_extra(module: str, extra: str) -> None:
    """Stop with the install command unless an optional dependency is present."""
    if find_spec(module) is None:
        raise InputError(
            f"This needs {module}, which is not installed. "
            f"In a clone of mdabench, run: pip install -c constraints.txt -e '.[{extra}]'"
        )
