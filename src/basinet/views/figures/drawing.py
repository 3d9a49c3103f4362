"""A figure laid out in inches, so that text has one size however many genes there are."""

import io
import math
import textwrap
from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, Self

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Bbox

from basinet.errors import printable
from basinet.runtime.deadline import check_cancelled
from basinet.runtime.run import Certainty

# The palette of Okabe and Ito, whose colours differ under every common colour blindness.
BLUE, VERMILION, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
SKY, PURPLE = "#56B4E9", "#CC79A7"
INK, GREY, PALE = "#1F2328", "#8C939B", "#E9ECEF"

POINTS, FONT = 72, 7
COLUMN, PAGE = 3.4, 7.0
"""The widths of a journal's column and page, in inches."""

_LONGEST_NAME, _MARGIN, _LINE = 26, 0.05, 0.135
_STYLE = {
    "font.size": FONT,
    "font.sans-serif": ["DejaVu Sans", "Arial"],
    "text.color": INK,
    "text.parse_math": False,  # A $ in a name is a $.
    "axes.titlesize": FONT,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "xtick.major.size": 2.5,
    "ytick.major.size": 2.5,
    "lines.linewidth": 1.2,
    "lines.markersize": 3.5,
    "legend.frameon": False,
    "legend.handlelength": 1.8,
    "legend.columnspacing": 1.2,
    "legend.handletextpad": 0.5,
    "savefig.dpi": 300,
    "pdf.fonttype": 42,  # Text stays text, which editors and journals want.
    "svg.fonttype": "none",
    "svg.hashsalt": "basinet",
}


def styled() -> AbstractContextManager[None]:
    """Our style in place of the user's, which is put back afterwards."""
    return matplotlib.style.context(["default", _STYLE])


def short(name: str, most: int = _LONGEST_NAME) -> str:
    """A name with its middle left out, if it is long."""
    name = printable(name)
    return name if len(name) <= most else f"{name[: most - 9]}\N{HORIZONTAL ELLIPSIS}{name[-8:]}"


@cache
def width_of(text: str) -> float:
    """The width of a text, in inches."""
    font = FontProperties(family="DejaVu Sans", size=FONT)
    return text_to_path.get_text_width_height_descent(text, font, False)[0] / POINTS


def swatch(colour: str, label: str, **style: Any) -> Patch:
    """A legend's entry for an area."""
    return Patch(facecolor=colour, label=label, **{"linewidth": 0.4, "edgecolor": GREY, **style})


def stroke(colour: str, label: str, **style: Any) -> Line2D:
    """A legend's entry for a line or a marker."""
    return Line2D([], [], color=colour, label=label, **style)


class Drawing(Figure):
    """A Matplotlib figure that grows around its panels, so no label is ever cut."""

    def __init__(self) -> None:
        super().__init__(figsize=(1, 1))  # Until it is finished, a fraction of it is an inch.
        FigureCanvasAgg(self)
        self.caveat = ""

    def panel(self, left: float, top: float, width: float, height: float) -> Axes:
        """New axes, placed in inches. `top` counts downward."""
        check_cancelled()
        return self.add_axes((left, -top - height, width, height))

    def finish(self, certainty: Certainty, note: str = "", keys: Sequence[Artist] = ()) -> Self:
        """Add the keys, and a note that says how certain the result is."""
        check_cancelled()
        drawn = self.get_tightbbox()
        widest = max((width_of(str(key.get_label())) + 0.36 for key in keys), default=1)
        width = max(drawn.width, widest, COLUMN - 0.6)
        columns = min(int(width // widest), len(keys))
        rows = math.ceil(len(keys) / columns) if keys else 0
        foot = self.panel(drawn.x0, 0.08 - drawn.y0, width, _LINE)
        foot.set_axis_off()
        if keys:
            place: dict[str, Any] = {"loc": "upper left", "borderaxespad": 0, "borderpad": 0}
            foot.legend(handles=keys, ncols=math.ceil(len(keys) / rows), **place)
        text = " ".join(filter(None, [note, self.caveat, _CERTAINTIES[certainty]]))
        lines = textwrap.fill(printable(text), int(width / width_of("n") * 1.15))
        foot.text(0, 1 - 1.12 * rows, lines, va="top", size=FONT - 1, color="#57606A")
        self._fit(Bbox.union([drawn, self._inches(foot)]).padded(_MARGIN))
        return self

    def _inches(self, axes: Axes) -> Bbox:
        return (axes.get_tightbbox() or axes.bbox).transformed(self.dpi_scale_trans.inverted())

    def _fit(self, whole: Bbox) -> None:
        for axes in self.axes:
            axes.set_position(Bbox((axes.get_position().get_points() - whole.p0) / whole.size))
        self.set_size_inches(*whole.size)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        check_cancelled()
        with styled():
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        """The picture for a notebook, whether or not pyplot was imported."""
        self.savefig(buffer := io.BytesIO(), format="png", dpi=240)
        return buffer.getvalue(), {"width": round(120 * self.get_figwidth())}


_CERTAINTIES = {
    "exact": "Exact.",
    "sampled": "Estimated.",
    "partial": "Partial: the analysis was cut short.",
}
