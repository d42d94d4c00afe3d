from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mdabench.harness.cli import options


def command(
    out: Annotated[Path, Option(metavar="DIR", help="A new or empty folder.")],
    experiment: Annotated[Path | None, Argument(help="A TOML file; options override it.")] = None,
    datasets: options.Datasets = None,
    protocols: options.Protocols = None,
    folds: options.Folds = None,
    repeats: options.Repeats = None,
    seed: options.Seed = None,
    candidates: options.Candidates = None,
    copies: options.Copies = None,
    similarities: Annotated[
        list[str] | None,
        Option("--similarity", help="Write only this one; repeatable. [default: all]"),
    ] = None,
) -> None:
    """Export the folds, with training files apart from test labels, to score them elsewhere."""
    from mdabench.harness.exporting import splits

    settings = options.given(
        datasets=datasets,
        protocols=protocols,
        folds=folds,
        repeats=repeats,
        seed=seed,
        candidates=candidates,
        copies=copies,
    )
    index = splits(experiment, out=out, similarities=similarities, **settings)
    print(
        f"Wrote {len(index)} folds of {', '.join(index['dataset'].unique())} to {out}: "
        "inputs in training/, labels in test/, and folds.csv.\n"
        "Save each fold's scores in one folder as FINGERPRINT.csv, after its fingerprint.txt.\n"
        "Then add --method 'scores[folder=FOLDER]' to a run with these same options."
    )
