"""File names made from users' labels."""

import re
from collections.abc import Iterable
from itertools import chain, count

from mdabench.harness.board import Board

_LONGEST = 60


def stems(labels: Iterable[str]) -> list[str]:
    """A distinct name for each label, safe on any file system and in LaTeX."""
    found: list[str] = []
    for label in labels:
        words = re.sub(r"[^a-z0-9]+", "-", label.lower())[:_LONGEST].strip("-") or "unnamed"
        names = chain([words], (f"{words}-{number}" for number in count(2)))
        found.append(next(name for name in names if name not in found))
    return found


def by_stem(boards: list[Board]) -> dict[str, Board]:
    names = stems(f"{board.dataset[: _LONGEST // 2]} {board.protocol}" for board in boards)
    return dict(zip(names, boards, strict=True))
