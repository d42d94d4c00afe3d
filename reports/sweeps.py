"""ablations.md and its figures, for a run that holds several settings of one method."""

from pathlib import Path

from mdabench.harness import Report, Results
from mdabench.harness.board import Board
from mdabench.harness.experiment import BASELINE
from mdabench.harness.spec import format_spec
from mdabench.harness.tables import markdown_text, number
from mdabench.reports.markdown import alerts, markdown_table
from mdabench.reports.naming import by_stem, stems
from mdabench.reports.variants import Variants, find_variants

_KEY = (
    "Mean ± SD over folds. Δ is the difference from the first row on identical folds, with its "
    "corrected 95% interval. ▲ ▼ significantly better or worse than the first row: both tests give "
    "p < 0.05 after Holm's adjustment within the column. These are test-fold figures, so the best "
    "of many settings is optimistic; use --tune to choose a setting."
)


class Sweeps(Report):
    """Ablation tables, sensitivity plots and heat maps of a method's variants and grids."""

    def write(self, results: Results, folder: Path) -> None:
        sections = []
        for stem, board in by_stem(results.boards).items():
            groups = find_variants(results, sorted(board.facts["methods"]))
            for name, variants in zip(stems(one.name for one in groups), groups, strict=True):
                sections += _table(board, variants)
                sections += _figures(board, variants, folder, f"{stem}_{name}")
        if sections:
            text = "\n\n".join(["# Ablations", *sections, markdown_text(_KEY)])
            (folder / "ablations.md").write_text(text + "\n", encoding="utf-8")


def _table(board: Board, variants: Variants) -> list[str]:
    base, reason = variants.base
    others = _in_reading_order(variants)
    labels = list(dict.fromkeys([base, *others, BASELINE]))
    columns = {
        "setting": [markdown_text(label) for label in labels],
        "changes": [
            markdown_text(format_spec("", variants.changes(label))[1:-1].replace(",", ", "))
            if label in others
            else ""
            for label in labels
        ],
    }
    tested = [label for label in others if {label, base} <= set(board.ranking)]
    for measure in dict.fromkeys([*board.areas, board.ranked_by]):
        columns[measure.title] = [
            "failed"
            if label in board.failures
            else f"{number(board.mean(label, measure))} ± {number(board.sd(label, measure))}"
            for label in labels
        ]
        tests = board.family(measure, base, tested)
        columns[f"Δ {measure.title}"] = [
            _difference(tests[label]) if label in tests else "" for label in labels
        ]
    return [
        f"## {markdown_text(f'{variants.name}: {board.title}')}",
        *alerts(board),
        markdown_text(f"Against {base}, {reason}. {board.design}"),
        markdown_table(list(columns), list(zip(*columns.values(), strict=True))),
    ]


def _in_reading_order(variants: Variants) -> list[str]:
    """Single changes first, parameter by parameter, with numbers ascending."""

    def place(label: str) -> tuple[int, list[str], list[float]]:
        changes = variants.changes(label)
        numbers = [one if isinstance(one, int | float) else 0 for one in changes.values()]
        return len(changes), list(changes), numbers

    return sorted((label for label in variants.settings if label != variants.base[0]), key=place)


def _difference(test: dict[str, float]) -> str:
    low, high = (number(test[end], "+.4f") for end in ("ci_low", "ci_high"))
    mark = "▲▼"[test["difference"] < 0] if test["significant"] else ""
    interval = f" ({low}, {high})" * (low != "n/a")
    return f"{number(test['difference'], '+.4f')}{interval} {mark}".strip()


def _figures(board: Board, variants: Variants, folder: Path, prefix: str) -> list[str]:
    sweeps = [
        sweep
        for sweep in variants.lines() + variants.grids()
        if set(sweep.labels.values()) & set(board.ranking)
    ]
    if not sweeps:
        return []
    from mdabench.reports.sweep_figures import draw_heat_map, draw_sensitivity

    links = []
    for stem, sweep in zip(stems(" ".join(one.parameters) for one in sweeps), sweeps, strict=True):
        kind, draw = (
            ("heat-map", draw_heat_map)
            if sweep.parameters[1:]
            else ("sensitivity", draw_sensitivity)
        )
        name = f"figures/{prefix}_{kind}_{stem}"
        draw(board, variants, sweep, folder / name)
        links.append(f"![{markdown_text(' and '.join(sweep.parameters))}]({name}.png)")
    return links
