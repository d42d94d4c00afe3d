import json
from typing import Annotated

from typer import Option

from mdabench.harness.cli import options


def command(
    prune: Annotated[
        float | None, Option(metavar="DAYS", help="Remove entries unused for this long; 0 for all.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Show the result store, or prune it."""
    from mdabench.harness.cli.terminal import console, table
    from mdabench.harness.housekeeping import manage_store

    facts = manage_store(prune=prune)
    if as_json:
        print(json.dumps(facts, indent=1))
        return
    tallies = facts["kinds"] | ({} if prune is None else {"removed": facts["removed"]})
    rows = [
        [kind, f"{one['entries']:,}", f"{one['bytes'] / 1e6:,.1f}"] for kind, one in tallies.items()
    ]
    screen = console()
    screen.print(facts["folder"], style="bold", soft_wrap=True)
    screen.print(table(["kind", "entries", "MB"], rows))
