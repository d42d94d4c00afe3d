from typing import Annotated

from typer import Argument, Exit, Option

from mdabench.harness.cli import options


def command(
    method: Annotated[str, Argument(help="NAME, NAME[param=value] or a .py file.")],
    dataset: Annotated[
        str, Option(help="The data to check on; name the one that the method was written for.")
    ] = "synthetic",
    candidates: options.Candidates = None,
    timeout: options.Timeout = None,
) -> None:
    """Check a method's scores, repeatability, inputs, state and leakage; exit 1 on a failure."""
    from mdabench.harness.verification import verify

    settings = options.given(candidates=candidates, timeout=timeout)
    verification = verify(method, dataset, raise_on_failure=False, **settings)
    print(verification)
    if not verification:
        raise Exit(1)
