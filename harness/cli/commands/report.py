from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def command(
    folders: Annotated[list[Path], Argument(metavar="DIR...", help="Folders that runs wrote.")],
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Write here. One run is rebuilt in place without it."),
    ] = None,
    reference: Annotated[
        str | None, Option(help="The method to test against the rest. [default: the first run's]")
    ] = None,
    rank_by: Annotated[
        str | None, Option(help="The metric that ranks. [default: the first run's]")
    ] = None,
    negatives: Annotated[
        str | None, Option(help="The negatives that rank. [default: the first run's]")
    ] = None,
) -> None:
    """Merge stored runs, and write the page and a paper's tables and figures."""
    from mdabench.harness.cli.leaderboard import show_results
    from mdabench.harness.merging import destination, report

    results = report(*folders, out=out, reference=reference, rank_by=rank_by, negatives=negatives)
    show_results(results, destination(folders, out))
