"""Sensitivity plots and heat maps."""

from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from mdabench.harness.board import Board, Measure
from mdabench.harness.experiment import BASELINE
from mdabench.harness.spec import format_spec
from mdabench.harness.tables import number
from mdabench.reports.drawing import figure, panels, shortened, widest
from mdabench.reports.palette import COLOURS, INK
from mdabench.reports.variants import Sweep, Variants


def draw_sensitivity(board: Board, variants: Variants, sweep: Sweep, path: Path) -> None:
    labels = [sweep.labels[(value,)] for value in sweep.values(0)]
    note = (
        f"Mean ± SD over {board.fits} folds, {board.ranked_by.negatives} negatives. "
        f"Dotted line: {BASELINE}. Values are evenly spaced."
    )
    if variants.base[0] in labels:
        note += f" Ring: {variants.base[0]}."
    with figure(path, _title(board, variants, sweep), note, 2.7) as canvas:
        row = panels(canvas, 2, left=0.7, bottom=0.6, height=2.0, gap=0.8)
        for axes, measure in zip(row, board.areas, strict=True):
            means = [board.mean(label, measure) for label in labels]
            spread = [board.sd(label, measure) for label in labels]
            axes.errorbar(range(len(labels)), means, spread, fmt="o-", c=COLOURS[0], capsize=2.5)
            if variants.base[0] in labels:
                place = labels.index(variants.base[0])
                axes.plot(place, means[place], "o", ms=9, mfc="none", mec=INK, mew=0.8)
            if BASELINE in board.ranking:
                axes.axhline(board.mean(BASELINE, measure), c=INK, ls=":")
            _label_values(axes, sweep, 0)
            axes.set_ylabel(measure.title)
            axes.margins(0.07, 0.1)
            axes.grid(axis="y")


def draw_heat_map(board: Board, variants: Variants, sweep: Sweep, path: Path) -> None:
    rows = [_shown(value) for value in sweep.values(0)]
    height, left = 0.3 * max(len(rows), 5), widest(rows) + 0.45
    note = f"Mean over {board.fits} folds, {board.ranked_by.negatives} negatives. Boxed: the best."
    with figure(path, _title(board, variants, sweep), note, height + 0.85) as canvas:
        row = panels(canvas, 2, left=left, bottom=0.6, height=height, gap=left)
        for axes, measure in zip(row, board.areas, strict=True):
            _fill_cells(axes, board, sweep, measure)
            _label_values(axes, sweep, 1)
            axes.set_yticks(range(len(rows)), rows)
            axes.set_ylabel(sweep.parameters[0])
            axes.set_title(f"{measure.title} ({BASELINE}: {number(board.mean(BASELINE, measure))})")
            axes.spines[:].set_visible(False)
            axes.tick_params(length=0)


def _fill_cells(axes: Axes, board: Board, sweep: Sweep, measure: Measure) -> None:
    rows, columns = sweep.values(0), sweep.values(1)
    means = np.full((len(rows), len(columns)), np.nan)
    for (row, column), label in sweep.labels.items():
        means[rows.index(row), columns.index(column)] = board.mean(label, measure)
    edges = (np.arange(size + 1) - 0.5 for size in means.shape[::-1])
    mesh = axes.pcolormesh(*edges, means, cmap=colormaps["viridis"], ec="white", lw=0.8)
    best, worst = np.nanmax(means, initial=0), np.nanmin(means, initial=1)
    mesh.set_clim(min(worst, best - 1e-3), best)
    for (down, across), mean in np.ndenumerate(means):
        axes.text(
            across,
            down,
            number(mean),
            ha="center",
            va="center",
            size=min(8, 48 / len(columns)),
            bbox={"fill": False, "ec": INK, "lw": 0.7, "pad": 2} if mean == best else None,
            color="white" if mean < (mesh.get_clim()[0] + best) / 2 else INK,
        )


def _label_values(axes: Axes, sweep: Sweep, axis: int) -> None:
    shown = [_shown(value) for value in sweep.values(axis)]
    crowded = widest(shown) * len(shown) > 2.4
    axes.set_xticks(
        range(len(shown)), shown, rotation=30 * crowded, ha="right" if crowded else "center"
    )
    axes.set_xlabel(sweep.parameters[axis])


def _shown(value: str) -> str:
    return shortened(value.strip('"'))


def _title(board: Board, variants: Variants, sweep: Sweep) -> str:
    method = format_spec(variants.name, sweep.fixed)
    return f"{method} by {' and '.join(sweep.parameters)}: {board.title}"
