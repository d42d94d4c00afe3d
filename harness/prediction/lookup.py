"""Finds the entities that a user's words mean."""

from collections.abc import Callable, Sequence
from difflib import get_close_matches

from mdabench.harness.errors import InputError
from mdabench.harness.names import name_key

_MOST_SUGGESTIONS = 5


def look_up(
    wanted: str, kind: str, spellings: Sequence[tuple[str, int]], loosely: Callable[[str], str]
) -> list[int]:
    """The entities with this spelling, in any case, or else with the same key under `loosely`."""
    for key in (name_key, loosely):
        sought = key(wanted)
        if sought and (found := {at for spelling, at in spellings if key(spelling) == sought}):
            return sorted(found)
    by_key = {name_key(spelling): spelling for spelling, _ in spellings}
    words = name_key(wanted).split()
    containing = sorted((key for key in by_key if all(word in key for word in words)), key=len)
    close = dict.fromkeys([*containing, *get_close_matches(name_key(wanted), by_key)])
    suggestions = " or ".join(f"'{by_key[key]}'" for key in list(close)[:_MOST_SUGGESTIONS])
    advice = (
        f"Did you mean {suggestions}?" if close else f"Its names read like '{spellings[0][0]}'."
    )
    raise InputError(f"The data set has no {kind} '{wanted}'. {advice}")
