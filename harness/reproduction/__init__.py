"""Rebuilds a paper's tables and figures from the experiment file shipped beside this module."""

import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from mdabench.harness.errors import InputError, unknown
from mdabench.harness.experiment_file import build_experiment
from mdabench.harness.output import write_atomically, write_run
from mdabench.harness.reproduction.sections import Section, compared, network_sizes
from mdabench.harness.runner import run

PAPERS = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}


def reproduce(
    paper: str, *, parts: Sequence[str] = (), out: str | Path | None = None, **options: Any
) -> list[Section]:
    """Published figures beside ours. `parts` picks some, as "table 3"; `options` go to `run`."""
    return list(sections(paper, parts, Path(out) if out else None, options))


def sections(
    paper: str, wanted: Sequence[str], out: Path | None, options: dict[str, Any]
) -> Iterator[Section]:
    if paper.casefold() not in PAPERS:
        raise unknown("paper", paper, PAPERS)
    path = PAPERS[paper.casefold()]
    plan = tomllib.loads(path.read_text(encoding="utf-8"))
    names = dict.fromkeys(name for part in plan["parts"] for name in part["names"])
    for name in set(wanted) - names.keys():
        raise unknown(f"part of {paper}", name, names)
    chosen = {
        part["names"][0].replace(" ", "-"): part
        for part in plan["parts"]
        if not wanted or set(wanted) & set(part["names"])
    }
    for stem, part in chosen.items():
        if (
            out
            and (page := out / f"{stem}.md").exists()
            and part["title"] not in page.read_text("utf-8", "replace")
        ):
            raise InputError(f"{page} is not a reproduction's. Choose another --out folder.")
    for stem, part in chosen.items():
        if "study" in part:
            from mdabench.harness.reproduction.case_studies import case_study

            section = case_study(part, options.get("timeout"))
        elif "networks" in part:
            section = network_sizes(part)
        else:
            runs = []
            for number, table in enumerate(part["runs"], 1):
                results = run(build_experiment(plan["settings"] | table, path.parent), **options)
                if out:
                    drawn = any(name.startswith("figure") for name in part["names"])
                    write_run(results, out / f"{stem}-run-{number}", slow_reports=drawn)
                runs.append(results)
            section = compared(part, runs)
        if out:
            write_atomically(out / f"{stem}.md", section.markdown())
        yield section
