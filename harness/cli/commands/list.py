import json
from typing import Annotated, Any, get_args

from typer import Argument

from mdabench.harness.cli import options


def command(
    kind: Annotated[
        str | None, Argument(help="methods, datasets, protocols, reports, evidence or annotations.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Show what is installed, with parameters."""
    from mdabench.harness.cli.terminal import console
    from mdabench.harness.listing import list_plugins
    from mdabench.harness.registry import Kind

    kinds: Any = [kind] if kind else get_args(Kind)
    listings = {one: list_plugins(one) for one in kinds}
    if as_json:
        print(json.dumps(listings, indent=1, default=str))
        return
    screen = console()
    for title, listing in listings.items():
        screen.print(title.upper(), style="bold")
        for name, plugin in listing.items():
            screen.print(f"  {name}", style="bold")
            for line in filter(None, _lines(plugin)):
                screen.print(f"      {line}", soft_wrap=True)


def _lines(plugin: dict[str, Any]) -> list[str]:
    if "error" in plugin:
        return [f"UNAVAILABLE: {plugin['error']}"]
    parameters = [
        f"{name}={spec['default']}"
        + (f" ({'|'.join(map(str, spec['choices']))})" if spec["choices"] else "")
        for name, spec in plugin["parameters"].items()
    ]
    return [plugin["summary"], plugin["fidelity"], ", ".join(parameters)]
