"""What is installed."""

from typing import Any, Literal, get_args, get_origin

from mdabench.harness.errors import InputError, unknown
from mdabench.harness.registry import Kind, registry


def list_plugins(kind: Kind = "methods") -> dict[str, dict[str, Any]]:
    """Describe each plugin of a kind, or say under `error` why it cannot be loaded."""
    if kind not in get_args(Kind):
        raise unknown("kind of plugin", kind, get_args(Kind))
    listing: dict[str, dict[str, Any]] = {}
    for name in registry().offers(kind):
        try:
            plugin = registry().load(kind, name)
        except InputError as error:
            listing[name] = {"error": str(error)}
            continue
        listing[name] = {
            "summary": plugin.summary(),
            "citation": plugin.citation,
            "fidelity": getattr(plugin, "fidelity", ""),
            "parameters": {
                field: {
                    "default": getattr(plugin, field, "(required)"),
                    "choices": list(get_args(hint)) if get_origin(hint) is Literal else [],
                }
                for field, hint in plugin.parameter_types.items()
            },
        }
    return listing | {plugin: {"error": why} for plugin, why in registry().broken.items()}
