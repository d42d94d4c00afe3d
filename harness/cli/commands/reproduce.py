from typing import Annotated

from typer import Argument, Exit, Option

from mdabench.harness.cli import options


def command(
    paper: Annotated[str, Argument(help="rlnsf-mda or simnetrlmda.")],
    tables: Annotated[
        list[str] | None, Option("--table", metavar="N", help="Only this table; repeatable.")
    ] = None,
    figures: Annotated[
        list[str] | None, Option("--figure", metavar="N", help="Only this figure; repeatable.")
    ] = None,
    parts: Annotated[
        list[str] | None,
        Option("--part", metavar="NAME", help="Only this part, such as case-studies."),
    ] = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    timeout: options.Timeout = None,
    out: options.Out = None,
) -> None:
    """Rebuild a paper's tables, and with --out its figures, beside the published values."""
    from mdabench.harness.cli.terminal import console, table
    from mdabench.harness.reproduction import sections

    wanted = [f"table {number}" for number in tables or ()]
    wanted += [f"figure {number}" for number in figures or ()] + (parts or [])
    screen, failed = console(), False
    for section in sections(
        paper, wanted, out, options.given(jobs=jobs, scheduler=scheduler, timeout=timeout)
    ):
        screen.print(section.title, style="bold")
        screen.print(table(section.table.columns.tolist(), section.table.to_numpy().tolist()))
        screen.print(*section.failures, *section.notes, "", sep="\n", soft_wrap=True)
        failed |= bool(section.failures)
    raise Exit(int(failed))
