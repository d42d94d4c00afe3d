"""Draws the paper's figures."""

from functools import lru_cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D

from mdabench.harness.arrays import Floats
from mdabench.harness.board import Board
from mdabench.harness.experiment import BASELINE
from mdabench.harness.metrics import CURVE_GRID
from mdabench.harness.tables import MARKS, number
from mdabench.reports.drawing import WIDTH, figure, panels, shortened, widest
from mdabench.reports.palette import BETTER, COLOURS, GREY, INK, WORSE, Look
from mdabench.reports.ranks import Ranks

Style: TypeAlias = dict[str, Any]
_ROW = 0.18
"""Inches for a line of a legend, or a method's row."""
_CURVES_HEIGHT = 3.2
_KEY = "In brackets: AUC, AUPR. Dashed grey: chance."


def draw_mean_curves(board: Board, looks: dict[str, Look], path: Path) -> None:
    negatives = board.ranked_by.negatives
    entries = [_with_areas(shortened(one), _means(board, one)) for one in board.ranking]
    note = f"Mean over {board.fits} folds, {negatives} negatives. {_KEY}"
    with figure(path, board.title, note + _failed(board), _height(entries)) as canvas:
        row = _curve_panels(canvas, board, entries)
        styles = []
        for place, method in enumerate(board.ranking):
            colour, dashes = looks[method]
            curves = board.curves(method, negatives).mean(axis=0)
            style = {"color": colour, "ls": (0, dashes), "zorder": 3 - place / len(entries)}
            styles.append(_draw_curves(row, curves, style))
        _finish_curves(canvas, row, styles, entries)


def draw_fold_curves(board: Board, method: str, path: Path) -> None:
    """Each fold of the first repeat, with the means of the method and of the baseline."""
    negatives = board.ranked_by.negatives
    areas = np.array([board.values(method, measure)[0] for measure in board.areas]).T
    folds = np.flatnonzero(~np.isnan(areas[:, 0]))
    means = [one for one in dict.fromkeys([method, BASELINE]) if one in board.ranking]
    entries = [_with_areas(f"Fold {fold}", areas[fold].tolist()) for fold in folds]
    entries += [_with_areas(f"{shortened(one)}, mean", _means(board, one)) for one in means]
    shown = "Each fold" if board.facts["repeats"] == 1 else "Each fold of the first repeat"
    note = f"{shown}, {negatives} negatives. {_KEY}"
    with figure(path, f"{method}: {board.title}", note, _height(entries)) as canvas:
        row = _curve_panels(canvas, board, entries)
        styles = []
        for place, curves in enumerate(board.curves(method, negatives)[: len(folds)]):
            turn, colour = divmod(place, len(COLOURS))
            style = {"color": COLOURS[colour], "lw": 0.7, "ls": ("-", "--", "-.")[turn % 3]}
            styles.append(_draw_curves(row, curves, style))
        for one, dashes in zip(means, ("-", ":"), strict=False):
            curves = board.curves(one, negatives).mean(axis=0)
            styles.append(_draw_curves(row, curves, {"color": INK, "lw": 1.5, "ls": dashes}))
        _finish_curves(canvas, row, styles, entries)


def draw_ranking(board: Board, path: Path) -> None:
    methods = board.ranking
    note = (
        f"Mean ± SD over {board.fits} folds, {board.ranked_by.negatives} negatives, ranked by "
        f"{board.ranked_by.title}. Dotted line: {BASELINE}. ▲ ▼ significantly better or worse "
        f"than {BASELINE}.{_failed(board)}"
    )
    with figure(path, board.title, note, _ROW * len(methods) + 0.6) as canvas:
        row = _method_panels(canvas, 2, methods, right=0.6)
        for axes, measure in zip(row, board.areas, strict=True):
            means = np.array([board.mean(method, measure) for method in methods])
            spread = np.array([board.sd(method, measure) for method in methods])
            verdicts = [board.verdict(method, measure) for method in methods]
            colours = [{"better": BETTER, "worse": WORSE}.get(one, INK) for one in verdicts]
            places = np.arange(len(methods))
            axes.hlines(places, means - spread, means + spread, colors=colours, lw=0.9)
            axes.scatter(means, places, c=colours, s=16, zorder=3)
            for place, (mean, verdict) in enumerate(zip(means, verdicts, strict=True)):
                text = f"{number(mean)} {MARKS.get(verdict, '')}"
                axes.text(1.03, place, text, va="center", transform=axes.get_yaxis_transform())
            if BASELINE in methods:
                axes.axvline(board.mean(BASELINE, measure), c=INK, ls=":", lw=0.9)
            axes.xaxis.set_major_locator(MaxNLocator(4))
            axes.set_xlabel(measure.title)


def draw_ranks(protocol: str, ranks: Ranks, path: Path) -> None:
    count = len(ranks.methods)
    title = f"Critical difference, {protocol}"
    with figure(path, title, ranks.caption, _ROW * count + 0.75) as canvas:
        bars = 0.08 * len(ranks.cliques)
        (axes,) = _method_panels(canvas, 1, ranks.methods, right=0.15 + bars)
        axes.hlines(range(count), 1, ranks.means, colors=GREY, lw=0.5)
        axes.scatter(ranks.means, range(count), c=BETTER, s=16, zorder=3)
        for place, mean in enumerate(ranks.means):
            axes.annotate(
                f"{mean:.1f}", (mean, place), (5, 0), textcoords="offset points", va="center"
            )
        inches = axes.get_position().width * WIDTH
        for place, ends in enumerate(ranks.cliques):
            across = [1 + (0.2 + 0.08 * place) / inches] * 2
            axes.plot(
                across, ends, c=INK, lw=2, clip_on=False, transform=axes.get_yaxis_transform()
            )
        if ranks.critical_difference <= count - 1:
            axes.plot([1, 1 + ranks.critical_difference], [-1, -1], "|-", c=INK, clip_on=False)
            axes.text(1 - 0.015 * count, -1, "CD", ha="right", va="center")
        axes.set(xlim=(1 - 0.01 * count, count * 1.05), xlabel="Mean rank (1 is best)")
        axes.set_xticks(range(1, count + 1, count // 20 + 1))


def _method_panels(canvas: Figure, count: int, methods: list[str], right: float) -> list[Axes]:
    """Axes with a row for each method. The names are plain text, as ticks are slow to make."""
    names = [shortened(method) for method in methods]
    left, height = widest(names) + 0.25, _ROW * len(names)
    row = panels(canvas, count, left=left, bottom=0.5, height=height, gap=right + 0.15, right=right)
    for axes in row:
        axes.set(ylim=(len(names) - 0.5, -0.5), yticks=[])
        axes.spines["left"].set_visible(False)
        axes.grid(axis="x")
    for place, name in enumerate(names):
        row[0].text(
            -0.02, place, name, ha="right", va="center", transform=row[0].get_yaxis_transform()
        )
    return row


def _curve_panels(canvas: Figure, board: Board, entries: list[str]) -> list[Axes]:
    bottom = _height(entries) - _CURVES_HEIGHT + 0.55
    roc, recall = panels(canvas, 2, left=0.6, bottom=bottom, height=2.6, gap=0.7)
    roc.set(xlabel="False positive rate", ylabel="True positive rate", ylim=(0, 1.01))
    recall.set(xlabel="Recall", ylabel="Precision")
    for axes, chance in (
        (roc, [0, 1]),
        (recall, [board.prevalence(board.ranked_by.negatives)] * 2),
    ):
        axes.plot([0, 1], chance, c=GREY, ls="--", lw=0.7)
        axes.set_xlim(0, 1)
        axes.grid()
    return [roc, recall]


def _draw_curves(row: list[Axes], curves: Floats, style: Style) -> Style:
    row[0].plot(np.append(0, CURVE_GRID), np.append(0, curves[0]), **style)
    row[1].plot(CURVE_GRID, curves[1], **style)
    return style


def _finish_curves(
    canvas: Figure, row: list[Axes], styles: list[Style], entries: list[str]
) -> None:
    """The legend is laid out here: Matplotlib's is slow, and drops a name that starts with _."""
    row[1].set_ylim(0, min(1.01, row[1].get_ylim()[1]))
    rows, widths = _legend_shape(tuple(entries))
    inches = Affine2D().scale(1 / WIDTH, 1 / canvas.get_figheight()) + canvas.transFigure
    for place, (style, entry) in enumerate(zip(styles, entries, strict=True)):
        column, down = divmod(place, rows)
        x, y = (WIDTH - sum(widths)) / 2 + sum(widths[:column]) + 0.1, _ROW * (rows - down)
        canvas.add_artist(Line2D([x, x + 0.3], [y, y], transform=inches, **style))
        canvas.text(x + 0.36, y, entry, va="center", transform=inches)


@lru_cache(maxsize=1)
def _legend_shape(entries: tuple[str, ...]) -> tuple[int, list[float]]:
    """The fewest rows whose columns fit side by side, and those columns' widths."""
    sizes = [widest([entry]) + 0.55 for entry in entries]
    for rows in range(1, len(sizes) + 1):
        widths = [max(sizes[start : start + rows]) for start in range(0, len(sizes), rows)]
        if sum(widths) <= WIDTH:
            break
    return rows, widths


def _height(entries: list[str]) -> float:
    return _CURVES_HEIGHT + _ROW * _legend_shape(tuple(entries))[0] + 0.1


def _means(board: Board, method: str) -> list[float]:
    return [board.mean(method, measure) for measure in board.areas]


def _with_areas(name: str, areas: list[float]) -> str:
    return f"{name} ({', '.join(map(number, areas))})"


def _failed(board: Board) -> str:
    return f" Failed: {', '.join(board.failures)}." * bool(board.failures)
