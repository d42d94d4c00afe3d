"""Lets a method keep a costly step that several data sets or settings have in common."""

from collections.abc import Callable
from contextvars import ContextVar

from mdabench.harness.arrays import Arrays, digest
from mdabench.harness.sources import trace_code
from mdabench.harness.store import Entry, Store

bypassing_store = ContextVar("bypassing_store", default=False)


def remembered(function: Callable[..., Arrays], *arguments: object) -> Arrays:
    """Call a pure function of arrays and plain values, or fetch what the same call returned."""
    key = digest(trace_code([function.__module__]).fingerprint, function.__qualname__, arguments)
    store = Store(bypass=bypassing_store.get())
    entry = store.get("steps", key)
    if entry is None:
        entry = Entry({}, function(*arguments))
        store.put("steps", key, entry)
    return entry.arrays
