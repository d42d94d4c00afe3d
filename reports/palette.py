"""One look for each method, the same on the page and in every figure."""

from typing import NamedTuple

from mdabench.harness import Results
from mdabench.harness.experiment import BASELINE

# Okabe and Ito's colours, without the yellow that vanishes on white, and Tol's indigo.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#332288")
BETTER, WORSE = COLOURS[:2]
INK, GREY = "#1a1d21", "#7a828c"
_DASHES = ((), (5, 2), (5, 1.5, 1, 1.5), (2.5, 1.5))


class Look(NamedTuple):
    colour: str
    dashes: tuple[float, ...]
    """Lengths of strokes and gaps, in line widths."""


def looks(results: Results) -> dict[str, Look]:
    """The best methods on the first board get the solid lines."""
    methods = dict.fromkeys([*results.boards[0].ranking, *results.record["methods"]])
    found = {BASELINE: Look(INK, (1, 1.5))}
    for place, method in enumerate(one for one in methods if one != BASELINE):
        turn, colour = divmod(place, len(COLOURS))
        found[method] = Look(COLOURS[colour], _DASHES[turn % len(_DASHES)])
    return found
