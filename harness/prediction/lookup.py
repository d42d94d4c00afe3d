"""Finds the entities that a user's words mean."""

from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches

from mdabench.harness.data import Dataset
from mdabench.harness.errors import InputError
from mdabench.harness.knowledge import Knowledge, Place, disease_key
from mdabench.harness.names import name_key

_MOST_SUGGESTIONS = 5


class Finder:
    def __init__(self, data: Dataset, knowledge: Knowledge, places: Mapping[str, Place]) -> None:
        self._data, self._knowledge, self._places = data, knowledge, places
        self.titles = {name: place["title"] for name, place in places.items() if place["title"]}

    def diseases(self, wanted: str) -> list[int]:
        """By name or title, then by its words in any order, then by synonym or identifier."""

        def identifiers(name: str) -> str:
            place = (self._knowledge.places([name]) if name == wanted else self._places).get(name)
            return " ".join(place["own"]) if place else ""

        spellings = [(name, at) for at, name in enumerate(self._data.diseases.names)]
        spellings += [(self.titles[name], at) for name, at in spellings if name in self.titles]
        return _look_up(wanted, self._data.labels[1], spellings, disease_key, identifiers)

    def mirnas(self, wanted: str) -> list[int]:
        """By name, or else every copy and arm."""
        names = self._data.mirnas.names
        stems = self._knowledge.stems(names) | self._knowledge.stems([wanted])
        spellings = [(name, at) for at, name in enumerate(names)]
        return _look_up(wanted, self._data.labels[0], spellings, stems.__getitem__)


def _look_up(
    wanted: str, kind: str, spellings: Sequence[tuple[str, int]], *looser_keys: Callable[[str], str]
) -> list[int]:
    """The entities with this spelling, in any case, or else under the first key that has any."""
    for key in (name_key, *looser_keys):
        sought = key(wanted)
        if sought and (found := {at for spelling, at in spellings if key(spelling) == sought}):
            return sorted(found)
    by_key = {name_key(spelling): spelling for spelling, _ in spellings}
    words = name_key(wanted).split()
    shared = {key: sum(len(word) for word in words if word in key) for key in by_key}
    containing = sorted(filter(shared.get, by_key), key=lambda key: (-shared[key], len(key)))
    close = dict.fromkeys([*get_close_matches(name_key(wanted), by_key, cutoff=0.7), *containing])
    suggestions = " or ".join(f"'{by_key[key]}'" for key in list(close)[:_MOST_SUGGESTIONS])
    advice = (
        f"Did you mean {suggestions}?" if close else f"Its names read like '{spellings[0][0]}'."
    )
    raise InputError(f"The data set has no {kind} '{wanted}'. {advice}")
