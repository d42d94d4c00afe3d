"""Finds plugins through pluggy. Each loads on first use, and a broken one hides no other."""

from collections.abc import Mapping
from functools import cache
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import Any, Literal, TypeAlias

import pluggy

from mdabench.harness.errors import InputError, unknown

Kind: TypeAlias = Literal["datasets", "protocols", "methods", "reports", "evidence", "annotations"]
Offer: TypeAlias = Mapping[str, str | type]
"""Each name's class, or its address as "module:Class", which is imported only when needed."""

hookspec = pluggy.HookspecMarker("mdabench")
hookimpl = pluggy.HookimplMarker("mdabench")


class Hooks:
    """What a module in the `mdabench` entry point group may implement. Each returns an Offer."""

    @hookspec
    def mdabench_datasets(self) -> None:
        """Subclasses of DataSource."""

    @hookspec
    def mdabench_protocols(self) -> None:
        """Subclasses of Protocol."""

    @hookspec
    def mdabench_methods(self) -> None:
        """Subclasses of Method."""

    @hookspec
    def mdabench_reports(self) -> None:
        """Subclasses of Report."""

    @hookspec
    def mdabench_evidence(self) -> None:
        """Subclasses of knowledge.Evidence."""

    @hookspec
    def mdabench_annotations(self) -> None:
        """Subclasses of knowledge.Annotation."""


class Registry:
    def __init__(self) -> None:
        self.manager = pluggy.PluginManager("mdabench")
        self.manager.add_hookspecs(Hooks)
        self.broken: dict[str, str] = {}
        """Why each entry point that could not be used failed."""
        for point in entry_points(group="mdabench"):
            try:
                self.manager.register(point.load(), point.value)
            except Exception as error:
                self.broken[point.value] = f"{type(error).__name__}: {error}"

    def offers(self, kind: Kind) -> dict[str, dict[str, str | type]]:
        """By name, then by the plugin that offers it."""
        found: dict[str, dict[str, str | type]] = {}
        for hook in getattr(self.manager.hook, f"mdabench_{kind}").get_hookimpls():
            try:
                for name, target in hook.function().items():
                    found.setdefault(name.casefold(), {})[hook.plugin_name] = target
            except Exception as error:
                self.broken[hook.plugin_name] = f"{type(error).__name__}: {error}"
        return found

    def load(self, kind: Kind, name: str) -> Any:
        """The class registered under a name."""
        offers = self.offers(kind)
        key, noun = name.casefold(), kind.removesuffix("s")
        if key not in offers:
            failures = [
                f" The plugin {at} failed to load: {why}." for at, why in self.broken.items()
            ]
            raise InputError(f"{unknown(noun, name, offers)}{''.join(failures)}")
        if len(offers[key]) > 1:
            raise InputError(f"{' and '.join(offers[key])} each offer a {noun} named '{name}'.")
        (target,) = offers[key].values()
        try:
            plugin: Any = resolve_name(target) if isinstance(target, str) else target
        except Exception as error:
            raise InputError(
                f"The {noun} '{name}' failed to load: {type(error).__name__}: {error}"
            ) from error
        if plugin.name != key:
            raise InputError(f"{plugin.__name__} is registered as '{key}': give it name = '{key}'.")
        return plugin


@cache
def registry() -> Registry:
    return Registry()
