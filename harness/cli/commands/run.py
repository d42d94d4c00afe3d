from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mdabench.harness.cli import options


def command(
    experiment: Annotated[Path | None, Argument(help="A TOML file; options override it.")] = None,
    datasets: options.Datasets = None,
    methods: options.Methods = None,
    protocols: options.Protocols = None,
    folds: options.Folds = None,
    repeats: options.Repeats = None,
    seed: options.Seed = None,
    candidates: options.Candidates = None,
    copies: options.Copies = None,
    tune: Annotated[
        int | None, Option(metavar="N", help="Give each tunable method N trials in every fold.")
    ] = None,
    reference: options.Reference = None,
    rank_by: options.RankBy = None,
    negatives: options.Negatives = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    timeout: options.Timeout = None,
    out: options.Out = None,
) -> None:
    """Run methods on identical folds and print the leaderboard."""
    from mdabench.harness.runner import run

    settings = options.given(
        datasets=datasets,
        methods=methods,
        protocols=protocols,
        folds=folds,
        repeats=repeats,
        seed=seed,
        candidates=candidates,
        copies=copies,
        tune=tune,
        reference=reference,
        rank_by=rank_by,
        negatives=negatives,
    )
    results = run(experiment, out=out, jobs=jobs, scheduler=scheduler, timeout=timeout, **settings)

    from mdabench.harness.cli.leaderboard import show_results

    show_results(results, out)
