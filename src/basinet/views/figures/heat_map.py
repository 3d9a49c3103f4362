"""Tables of coloured cells with gene names along their sides."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, ListedColormap
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from basinet.views.figures.drawing import BLUE, FONT, GREY, INK, VERMILION, Drawing, short, stroke

MOST_NAMED = 120
DIVERGING = LinearSegmentedColormap.from_list("", [VERMILION, "#FAFAFA", BLUE], 255)
_SMALLEST_RULED = 0.06


def pitch(names: int) -> float:
    """The inches from one name to the next."""
    return 0.15 if names <= 24 else 0.115 if names <= 60 else 0.092


def bare(drawing: Drawing, left: float, cell: tuple[float, float], shape: Sequence[int]) -> Axes:
    """A panel whose unit is a cell, with row 0 on top."""
    rows, columns = shape
    axes = drawing.panel(left, 0, cell[0] * columns, cell[1] * rows)
    axes.set(xlim=(0, columns), ylim=(rows, 0))
    axes.set_axis_off()
    return axes


def paint(axes: Axes, values: NDArray[Any], colours: Sequence[str] | None = None) -> AxesImage:
    """Colour the cells. Values are places in `colours`, or lie between -1 and 1. NaN is grey."""
    palette = DIVERGING if colours is None else ListedColormap(list(colours))
    low, high = (-1, 1) if colours is None else (-0.5, len(colours) - 0.5)
    rows, columns = values.shape
    image = axes.imshow(
        values,
        palette.with_extremes(bad=GREY),
        aspect="auto",
        interpolation="nearest",
        vmin=low,
        vmax=high,
        extent=(0, columns, rows, 0),
    )
    width, height = axes.get_position().size
    rule: dict[str, Any] = {"color": "#DDE1E5" if colours is None else "white", "lw": 0.4}
    if height / rows >= _SMALLEST_RULED:
        axes.plot(*_rules(rows, columns)[::-1], **rule, clip_on=False)
    if width / columns >= _SMALLEST_RULED:
        axes.plot(*_rules(columns, rows), **rule, clip_on=False)
    return image


def _rules(count: int, length: int) -> tuple[NDArray[Any], NDArray[Any]]:
    return np.repeat(np.arange(count + 1), 3), np.tile([0, length, np.nan], count + 1)


def name_rows(axes: Axes, names: Sequence[str], most: int = 26) -> None:
    size, x = _size(names), -0.04 / axes.get_position().width
    for row, name in enumerate(names):
        place: dict[str, Any] = {"ha": "right", "va": "center_baseline", "size": size}
        axes.text(x, row + 0.5, short(name, most), transform=axes.get_yaxis_transform(), **place)


def name_columns(axes: Axes, names: Sequence[str]) -> None:
    size, y = _size(names), -0.04 / axes.get_position().height
    place: dict[str, Any] = {"ha": "right", "va": "center_baseline", "rotation_mode": "anchor"}
    for column, name in enumerate(names):
        below = axes.get_xaxis_transform()
        axes.text(column + 0.5, y, short(name), transform=below, rotation=90, size=size, **place)


def _size(names: Sequence[str]) -> float:
    return FONT if len(names) <= 60 else FONT - 1


def heading(axes: Axes, text: str, **style: Any) -> None:
    """Write a title above a panel."""
    y = 1 + 0.04 / axes.get_position().height
    style = {"weight": "bold", "va": "bottom", **style}
    axes.text(0.5 if style.get("ha") == "center" else 0, y, text, transform=axes.transAxes, **style)


def colour_bar(drawing: Drawing, image: AxesImage, label: str, ends: Sequence[str]) -> None:
    """Add a colour scale under all that is drawn so far."""
    drawn = drawing.get_tightbbox()
    bar = drawing.colorbar(
        image, cax=drawing.panel(0, 0.1 - drawn.y0, 1.3, 0.07), orientation="horizontal"
    )
    bar.set_ticks(np.linspace(-1, 1, len(ends)).tolist(), labels=ends)
    bar.set_label(label, labelpad=2)
    bar.ax.spines[:].set_linewidth(0.4)


def matrix(
    targets: Sequence[str],
    regulators: Sequence[str],
    values: NDArray[Any],
    colours: Sequence[str] | None = None,
) -> tuple[Drawing, Axes, AxesImage]:
    """A drawing with a row for each target and a column for each regulator."""
    drawing, cell = Drawing(), pitch(max(values.shape))
    axes = bare(drawing, 0, (cell, cell), values.shape)
    image = paint(axes, values, colours)
    name_sides(axes, targets, regulators)
    return drawing, axes, image


def leaning_matrix(
    targets: Sequence[str],
    regulators: Sequence[str],
    leaning: NDArray[Any],
    marked: NDArray[np.bool_],
) -> Drawing:
    """A matrix of activation less inhibition, with a dot on the `marked` cells."""
    drawing, axes, image = matrix(targets, regulators, leaning)
    mark(axes, marked)
    colour_bar(drawing, image, "Activates less inhibits", ["-1", "0", "1"])
    return drawing


def name_sides(axes: Axes, targets: Sequence[str], regulators: Sequence[str]) -> None:
    name_rows(axes, targets)
    name_columns(axes, regulators)
    heading(axes, "Rows: targets. Columns: regulators", weight="normal")


def mark(axes: Axes, cells: NDArray[np.bool_]) -> None:
    """Put a dot that shows on every colour in these cells."""
    rows, columns = np.nonzero(cells)
    style: dict[str, Any] = {"color": "white", "mec": "black", "mew": 0.5, "ms": 2.6}
    axes.plot(columns + 0.5, rows + 0.5, "o", **style)


def mark_key(label: str) -> Line2D:
    """The legend's entry for `mark`."""
    return stroke("white", label, marker="o", mec=INK, mew=0.5, ls="")


def strongest(weights: NDArray[Any], most: int) -> NDArray[np.intp]:
    """The places of the largest weights, in their own order."""
    return np.sort(np.argsort(-weights, kind="stable")[:most])
