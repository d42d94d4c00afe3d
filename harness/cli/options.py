"""Options that several commands share. None means that the experiment's own setting holds."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

Datasets = Annotated[
    list[str] | None,
    Option("--dataset", help="NAME, NAME[param=value] or a file; repeatable. [default: synthetic]"),
]
Methods = Annotated[
    list[str] | None,
    Option("--method", help="NAME, NAME[param=value] or a .py file; repeatable. degree is added."),
]
Protocols = Annotated[
    list[str] | None, Option("--protocol", help="Repeatable. [default: pair-wise]")
]
Folds = Annotated[int | None, Option(help="Number of folds. [default: 10]")]
Repeats = Annotated[int | None, Option(help="Times to draw the folds anew. [default: 1]")]
Seed = Annotated[int | None, Option(help="Decides folds, negatives and fits. [default: 0]")]
Candidates = Annotated[
    str | None, Option(help="annotated (entities with a link) or all. [default: annotated]")
]
Copies = Annotated[
    str | None, Option(help="Hold copies of a miRNA out together or apart. [default: together]")
]
Reference = Annotated[
    str | None, Option(help="The method to test against the rest. [default: the leader]")
]
RankBy = Annotated[str | None, Option(help="The metric that ranks. [default: aupr]")]
Negatives = Annotated[
    str | None,
    Option(help="The negatives that rank: all, balanced or degree-matched. [default: all]"),
]
Jobs = Annotated[
    int | None, Option(help="Worker processes. [default: what cores and memory allow]")
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run the fits on a Dask cluster.")]
Timeout = Annotated[float | None, Option(metavar="SECONDS", help="Fail a fit that takes longer.")]
Out = Annotated[Path | None, Option(metavar="DIR", help="Write the tables, page and record here.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


def given(**settings: Any) -> dict[str, Any]:
    """The settings that the user set."""
    return {name: value for name, value in settings.items() if value is not None}
