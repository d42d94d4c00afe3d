"""Shows what the store holds, and prunes it."""

import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from mdabench.harness.errors import InputError
from mdabench.harness.store import store_root

_DAY = 86_400
_OURS = re.compile(r"format-\d+/\w+/([0-9a-f]{32}\.npz|partial-\w+/entry)")


def manage_store(*, prune: float | None = None) -> dict[str, Any]:
    """The store's folder, and its entries and bytes by kind, after pruning if asked.

    `prune` removes entries unused for that many days, and what interrupted writes left behind.
    Everything removed can be computed again, and a file that is not the store's is never touched.
    """
    if prune is not None and not prune >= 0:
        raise InputError(f"prune is a number of days from 0, not {prune}.")
    root = store_root()
    kinds: dict[str, dict[str, int]] = {}
    removed = {"entries": 0, "bytes": 0}
    for path in sorted(root.glob("format-*/*/**/*")):
        place = path.relative_to(root)
        if not _OURS.fullmatch(place.as_posix()):
            continue
        with suppress(FileNotFoundError):  # Another run may have replaced or pruned it.
            status = path.stat()
            if prune is not None and time.time() - status.st_mtime >= _kept_for(path, prune):
                path.unlink()
                if path.name == "entry":
                    path.parent.rmdir()
                tally = removed
            else:
                tally = kinds.setdefault("/".join(place.parts[:2]), {"entries": 0, "bytes": 0})
            tally["entries"] += 1
            tally["bytes"] += status.st_size
    return {"folder": str(root), "kinds": kinds, "removed": removed}


def _kept_for(path: Path, days: float) -> float:
    """An unfinished write gets an hour, in case its run is still going."""
    return 3600 if path.name == "entry" else days * _DAY
