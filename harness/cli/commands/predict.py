from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from mdabench.harness.cli import options
from mdabench.harness.errors import InputError


def command(
    diseases: Annotated[
        list[str] | None,
        Option("--disease", help="Rank miRNAs for it; repeatable. [default: every disease]"),
    ] = None,
    mirnas: Annotated[
        list[str] | None, Option("--mirna", help="Rank diseases for it; repeatable.")
    ] = None,
    dataset: Annotated[str, Option(help="NAME, NAME[param=value] or a file.")] = "hmdd-v3.2",
    method: Annotated[str, Option(help="NAME, NAME[param=value] or a .py file.")] = "stack",
    top: Annotated[int, Option(help="Candidates in each list.")] = 20,
    evidence: Annotated[
        list[str] | None,
        Option(help="mir2disease, dbdemc, a data set or a table of pairs; repeatable."),
    ] = None,
    terms: Annotated[
        list[str] | None,
        Option("--term", help="Count evidence on any disease with these words; repeatable."),
    ] = None,
    descendants: Annotated[
        bool, Option(help="Count evidence on the disease's MeSH descendants.")
    ] = True,
    pubmed: Annotated[
        bool, Option("--pubmed", help="Send each listed pair to NCBI, to count its articles.")
    ] = False,
    annotation: Annotated[
        str, Option(help="Where aliases, ontology and genes come from: auto, human or none.")
    ] = "auto",
    candidates: Annotated[str, Option(help="all, or annotated (entities with a link).")] = "all",
    copies: Annotated[
        str, Option(help="together lists a miRNA's copies and arms as one; apart does not.")
    ] = "together",
    seed: Annotated[int, Option(help="Decides the fit.")] = 0,
    timeout: options.Timeout = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write the CSV files and the page here.")
    ] = None,
) -> None:
    """Fit a method on every known link, and rank new candidates."""
    from mdabench.harness.cli.candidates import show_failure, show_predictions
    from mdabench.harness.pool import JobError
    from mdabench.harness.prediction import predict

    if terms and len(diseases or ()) != 1:
        raise InputError("--term says what counts as one disease, so give exactly one --disease.")
    settings = options.given(
        diseases=diseases, mirnas=mirnas, evidence=evidence, candidates=candidates, copies=copies
    )
    try:
        predictions = predict(
            dataset,
            method,
            top=top,
            terms=dict.fromkeys(diseases or (), terms or ()),
            descendants=descendants,
            pubmed=pubmed,
            annotation=annotation,
            seed=seed,
            timeout=timeout,
            out=out,
            **settings,
        )
    except JobError as failure:
        show_failure(method, failure)
        raise Exit(1) from None
    show_predictions(predictions, out, in_full=bool(diseases or mirnas))
    raise Exit(int(bool(predictions.failures)))
