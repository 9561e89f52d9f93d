"""One look for every plot. Figures are made without pyplot, so no display is needed."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, VERMILION, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PURPLE, SKY, GREY, BLACK = "#CC79A7", "#56B4E9", "#777777", "#222222"
COLOURS = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, GREY, BLACK)
PAGE_WIDTH = 7.2  # inches, the text width of a two-column paper

_STYLE: dict[Any, Any] = {
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.prop_cycle": f"cycler('color', {list(COLOURS)})".replace("#", ""),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 9,
    "font.size": 8.5,
    "grid.color": "#E4E4E4",
    "grid.linewidth": 0.6,
    "legend.edgecolor": "none",
    "legend.fontsize": 7.5,
    "legend.framealpha": 0.85,
    "lines.linewidth": 1.4,
    "lines.markersize": 4,
    "pdf.fonttype": 42,  # publishers refuse the default Type 3 fonts
    "text.parse_math": True,  # `as_text` counts on these two, whatever a matplotlibrc says
    "text.usetex": False,
}


@contextmanager
def plot_style() -> Iterator[None]:
    """The project's style, for a `with` block or as the decorator `@plot_style()`."""
    with matplotlib.rc_context(_STYLE):
        yield


def as_text(value: object) -> str:
    """A user's name or value as a label. Matplotlib would take `$…$` in it for mathematics."""
    return str(value).replace("$", r"\$")


def new_figure(
    rows: int = 1, columns: int = 1, *, height: float = 2.9, width: float = PAGE_WIDTH, **grid: Any
) -> tuple[Figure, Any]:
    """A figure and its axes, as from `subplots`. Sizes are in inches. Call it in `plot_style`."""
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.subplots(rows, columns, **grid)


@plot_style()
def png_bytes(figure: Figure, dpi: int = 150) -> bytes:
    """The figure as a PNG."""
    buffer = BytesIO()
    figure.savefig(buffer, format="png", dpi=dpi)
    return buffer.getvalue()


@plot_style()
def pdf_bytes(figure: Figure) -> bytes:
    """The figure as a PDF. Given a file, Matplotlib would go on writing to a full disk."""
    buffer = BytesIO()
    figure.savefig(buffer, format="pdf", dpi=300, metadata={"CreationDate": None})
    return buffer.getvalue()


def save_figure(figure: Figure, folder: Path, name: str) -> Path:
    """Write `name.png` and `name.pdf`, and return the path of the first."""
    (folder / f"{name}.pdf").write_bytes(pdf_bytes(figure))
    (folder / f"{name}.png").write_bytes(png_bytes(figure, dpi=200))
    return folder / f"{name}.png"
