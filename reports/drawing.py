"""What every Matplotlib figure shares. Slow to import, so reports import it only to draw."""

import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from mdabench.reports.palette import GREY, INK

WIDTH = 7.2
"""Inches: two columns of a journal."""
FONT_SIZE = 8
_LINE = 0.16
_LONGEST_LABEL = 44
_STYLE: Any = {
    "font.size": FONT_SIZE,
    "text.color": INK,
    "text.parse_math": False,  # A dollar sign in a name is a dollar sign.
    "axes.titlesize": FONT_SIZE + 0.5,
    "axes.titley": 1,  # A fixed place spares Matplotlib a measuring pass.
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e6e8eb",
    "grid.linewidth": 0.6,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # Journals refuse Type 3. Embedding is slow, so nothing is bold.
    "svg.fonttype": "none",
    "svg.hashsalt": "mdabench",
}
# Without dates, the same results give the same bytes.
_FORMATS: dict[str, dict[str, Any]] = {
    "pdf": {"metadata": {"CreationDate": None}},
    "svg": {"metadata": {"Date": None}},
    "png": {"dpi": 300, "pil_kwargs": {"compress_level": 2}},
}


@contextmanager
def figure(path: Path, title: str, note: str, height: float) -> Iterator[Figure]:
    """A figure with `height` inches to draw on under its heading, saved in every format."""
    titles, notes = textwrap.wrap(title, 88), textwrap.wrap(note, 125)
    height += _LINE * (len(titles) + len(notes)) + 0.15
    with matplotlib.rc_context(_STYLE):
        canvas = Figure(figsize=(WIDTH, height))
        for place, line in enumerate(titles + notes, start=1):
            size = 10 if place <= len(titles) else 7.5
            canvas.text(0.015, 1 - (_LINE * place + 0.03) / height, line, size=size)
        yield canvas
        path.parent.mkdir(exist_ok=True)
        for suffix, options in _FORMATS.items():
            canvas.savefig(path.with_suffix(f".{suffix}"), **options)


def panels(
    canvas: Figure,
    count: int,
    *,
    left: float,
    bottom: float,
    height: float,
    gap: float,
    right: float = 0.2,
) -> list[Axes]:
    """A row of axes, placed in inches: automatic layout would draw everything twice."""
    width = (WIDTH - left - right - gap * (count - 1)) / count
    tall = canvas.get_figheight()
    return [
        canvas.add_axes(
            ((left + place * (width + gap)) / WIDTH, bottom / tall, width / WIDTH, height / tall)
        )
        for place in range(count)
    ]


def shortened(label: str) -> str:
    """Variants differ at the end, so a long label loses its middle."""
    label, half = " ".join(label.split()), _LONGEST_LABEL // 2
    return label if len(label) <= _LONGEST_LABEL else f"{label[: half - 1]}…{label[-half:]}"


def widest(labels: list[str]) -> float:
    """In inches."""
    font = FontProperties(size=FONT_SIZE)
    sizes = [text_to_path.get_text_width_height_descent(one, font, False) for one in labels]
    return float(max(width for width, *_ in sizes)) / 72
