import json
from typing import Annotated, Any

from typer import Argument

from mdabench.harness.cli import options


def command(
    dataset: Annotated[str, Argument(help="NAME, NAME[param=value] or a file.")],
    as_json: options.Json = False,
) -> None:
    """Show a data set's counts, coverage, what loading dropped or merged, and its leak audit."""
    from mdabench.harness.cli.terminal import console, table
    from mdabench.harness.inspection import inspect

    facts = inspect(dataset)
    if as_json:
        print(json.dumps(facts, indent=1))
        return
    rows, columns = facts["labels"]
    counts = {
        f"{rows}s": facts["mirnas"],
        f"{columns}s": facts["diseases"],
        "associations": facts["associations"],
        f"{rows}s with a link": facts["annotated_mirnas"],
        f"{columns}s with a link": facts["annotated_diseases"],
        f"{rows}s, counting copies once": facts["mirna_groups"],
        **facts["counts"],
    }
    similarities, audits = [], []
    for label, side in ((rows, "mirna"), (columns, "disease")):
        for name, source in facts[f"{side}_similarities"].items():
            covers = _coverage(source, facts[f"{side}s"])
            similarities.append([label, name, covers, source["origin"]])
            if audit := source.get("audit"):
                audits.append([label, name, audit["verdict"], audit["evidence"]])
    screen = console()
    screen.print(facts["dataset"] + " (generated data)" * facts["generated"], style="bold")
    screen.print(facts["summary"], "", sep="\n")
    screen.print(table(["", "count"], [[name, f"{count:,}"] for name, count in counts.items()]), "")
    screen.print(table(["side", "similarity", "covers", "origin"], similarities), "")
    if audits:
        screen.print(table(["side", "similarity", "leak audit", "evidence"], audits), "")
    if facts["refused"]:
        refusal = f"A run refuses this data set. {facts['refused']}"
        screen.print(refusal, style="bold red", soft_wrap=True)
    else:
        for leak in facts["leaks"]:
            screen.print(f"LEAKING: {leak}.", style="bold red")
    for note in facts["notes"]:
        screen.print(note, soft_wrap=True)
    for key in ("citation", "terms", "fingerprint", "annotated_links_fingerprint"):
        if facts[key]:
            screen.print(f"{key.replace('_', ' ').capitalize()}: {facts[key]}", soft_wrap=True)


def _coverage(source: dict[str, Any], entities: int) -> str:
    if source["rebuilt_per_fold"]:
        return "per fold"
    edges = f" ({source['nodes']:,} nodes, {source['edges']:,} edges)" if source["edges"] else ""
    return f"{source['covered']:,} of {entities:,}{edges}"
