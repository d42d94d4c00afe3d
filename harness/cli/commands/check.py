from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from mdabench.harness.cli import options


def command(
    baseline: Annotated[Path, Argument(help="The baseline's JSON file.")],
    update: Annotated[
        bool, Option("--update", help="Create the baseline, or accept new figures.")
    ] = False,
    from_run: Annotated[
        Path | None,
        Option("--from", metavar="DIR", help="Take this finished run instead of rerunning."),
    ] = None,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Write JUnit XML.")] = None,
    summary: Annotated[
        Path | None, Option(metavar="FILE", help="Append a Markdown summary.")
    ] = None,
    datasets: options.Datasets = None,
    methods: options.Methods = None,
    protocols: options.Protocols = None,
    folds: options.Folds = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    timeout: options.Timeout = None,
) -> None:
    """Rerun a baseline's experiment, and exit with 1 if AUC or AUPR moved too far."""
    from mdabench.harness.cli.terminal import console, table
    from mdabench.harness.gate.checking import check
    from mdabench.harness.gate.verdict import HEADERS
    from mdabench.harness.output import write_atomically

    changes = options.given(datasets=datasets, methods=methods, protocols=protocols, folds=folds)
    running = options.given(jobs=jobs, scheduler=scheduler, timeout=timeout)
    verdict = check(baseline, update=update, from_run=from_run, **changes, **running)
    screen = console()
    if verdict.findings:
        problems_last = sorted(verdict.findings, key=lambda finding: bool(finding.problem))
        screen.print(table(HEADERS, [finding.cells for finding in problems_last]))
    screen.print(verdict.headline, style="bold" if verdict.passed else "bold red", soft_wrap=True)
    if junit:
        write_atomically(junit, verdict.junit())
    if summary:
        summary.parent.mkdir(parents=True, exist_ok=True)
        with summary.open("a", encoding="utf-8") as stream:
            stream.write(f"\n{verdict.markdown()}")
    raise Exit(0 if verdict.passed else 1)
