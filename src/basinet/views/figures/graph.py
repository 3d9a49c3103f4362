"""Genes as boxes, and the links between them."""

from collections.abc import Collection, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import FancyBboxPatch, PathPatch
from matplotlib.path import Path

from basinet.runtime.arrays import F64
from basinet.views.figures.drawing import (
    BLUE,
    FONT,
    INK,
    PALE,
    VERMILION,
    Drawing,
    short,
    stroke,
    width_of,
)
from basinet.views.figures.layout import is_routed, lay_out

SIGN_COLOURS = {1: BLUE, -1: VERMILION, 0: INK}
_HEIGHT, _PADDING, _HEAD = 0.17, 0.1, 0.045
_LABEL = np.array([0.24, 0.1])
_LANE, _GAP = 0.027, 0.015
_POINTS_PER_CURVE = 24


class Pen(NamedTuple):
    """The colour and style of a line."""

    colour: str
    width: float = 0.7
    dashed: bool = False
    directed: bool = True  # whether its links have heads

    def key(self, label: str, sign: int | None = None) -> Line2D:
        """An entry for the legend, with the head of this sign if one is given."""
        marker = {1: ">", -1: "|", 0: "o", None: ""}[sign]
        key = stroke(self.colour, label, lw=self.width, ls=_dashes(self), marker=marker)
        key.set_markersize(5 if sign == -1 else 3)
        return key


class Link(NamedTuple):
    """An arc to draw.

    Its head shows the sign, so that colour is never the only clue: arrow, bar, or dot for 0.
    """

    regulator: str
    target: str
    sign: int
    pen: Pen
    label: str = ""


def draw_graph(
    genes: Sequence[str],
    links: Sequence[Link],
    unlinked: Collection[str] = (),
    shaded: Collection[str] = (),
) -> Drawing:
    """Draw the linked genes and any `unlinked`. In SVG, `genes[n]` has the id `gene-n`."""
    wanted = {*unlinked, *(gene for link in links for gene in (link.regulator, link.target))}
    drawn = [gene for gene in genes if gene in wanted]
    box = {gene: number for number, gene in enumerate(drawn)}
    links = sorted(links, key=lambda link: (link.pen.width, link.pen))
    pairs = [(box[link.regulator], box[link.target]) for link in links]
    sizes = np.array([(width_of(short(gene)) + _PADDING, _HEIGHT) for gene in drawn])
    crowding = min(len(links) / len(drawn), 3.5) + (0.4 if any(link.label for link in links) else 0)
    centres, curves = lay_out(sizes, pairs, 0.42 + (0.2 if len(drawn) < 25 else 0.14) * crowding)
    for number, (tail, head) in enumerate(pairs):
        if tail == head:
            others = np.vstack([centres, *curves[:number], *curves[number + 1 :]])
            curves[number] = _on_emptier_side(curves[number], centres[tail], others)
        elif (head, tail) in pairs:
            curves[number] = _in_lane(curves[number])
    drawing = Drawing()
    if not is_routed(len(drawn), len(links)):
        drawing.caveat = "So many arcs are drawn straight, and may pass behind other genes."
    axes = _axes(drawing, np.concatenate([centres - sizes / 2, centres + sizes / 2, *curves]))
    for pen, alike in groupby(zip(links, curves, strict=True), key=lambda pair: pair[0].pen):
        _draw_links(axes, pen, list(alike))
    _draw_labels(axes, links, curves, centres)
    for number, gene in enumerate(genes):
        if gene in wanted:
            _draw_box(axes, number, gene, centres[box[gene]], sizes[box[gene]], gene in shaded)
    return drawing


def _in_lane(curve: F64) -> F64:
    """An arc moved to its right, since Graphviz draws two opposite arcs on one line."""
    dx, dy = np.gradient(curve, axis=0).T
    shifts = _LANE * (1 + np.sin(np.linspace(0, np.pi, len(curve))))
    moved: F64 = curve + (shifts * [dy, -dx] / np.hypot(dx, dy)).T
    return moved


def _on_emptier_side(loop: F64, centre: F64, others: F64) -> F64:
    """A self-loop, which Graphviz puts on the right of its box, or else its image on the left."""
    sides = (loop, 2 * centre - loop)
    return min(sides, key=lambda side: (np.hypot(*(others - side.mean(axis=0)).T) < 0.13).sum())


def _draw_labels(axes: Axes, links: Sequence[Link], curves: Sequence[F64], taken: F64) -> None:
    """Write each label on its arc, as far as it can be from the boxes and the other labels."""
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.4}
    for link, curve in zip(links, curves, strict=True):
        if not link.label:
            continue
        if link.regulator == link.target:  # A loop is too small to write on.
            spots = curve[50:51] + 0.55 * _LABEL * [np.sign(curve[50, 0] - curve[0, 0]), 0]
        else:
            spots = curve[35:62:3]
        room = (abs(spots[:, None] - taken) / _LABEL).max(axis=2).min(axis=1)
        x, y = spots[room.argmax()]
        taken = np.vstack([taken, (x, y)])
        axes.text(x, y, link.label, ha="center", va="center_baseline", size=FONT - 1, bbox=backing)


def _axes(drawing: Drawing, points: F64) -> Axes:
    (left, bottom), (right, top) = points.min(axis=0) - _HEAD, points.max(axis=0) + _HEAD
    axes = drawing.panel(0, 0, right - left, top - bottom)
    axes.set(xlim=(left, right), ylim=(bottom, top))
    axes.set_axis_off()
    return axes


def _draw_box(axes: Axes, number: int, gene: str, centre: F64, size: F64, shaded: bool) -> None:
    (x, y), (width, height), shape = centre, size, "round,pad=0,rounding_size=0.05"
    box = FancyBboxPatch((x - width / 2, y - height / 2), width, height, shape)
    box.set(facecolor=PALE if shaded else "white", edgecolor=INK, lw=0.6, zorder=2)
    box.set(gid=f"gene-{number}", in_layout=False)
    axes.add_artist(box)
    axes.text(x, y, short(gene), ha="center", va="center_baseline", in_layout=False)


def _dashes(pen: Pen) -> str | tuple[float, tuple[float, float]]:
    return (0, (3 / pen.width**0.5, 1.6 / pen.width**0.5)) if pen.dashed else "-"


def _draw_links(axes: Axes, pen: Pen, links: Sequence[tuple[Link, F64]]) -> None:
    """Draw links as two paths, which keeps a large figure quick to draw and small to store."""
    shafts, heads = zip(*(_arrow(link, curve) for link, curve in links), strict=True)
    lines, tips = (PathPatch(Path.make_compound_path(*parts)) for parts in (shafts, heads))
    lines.set(fill=False, edgecolor=pen.colour, lw=pen.width, ls=_dashes(pen), in_layout=False)
    tips.set(color=pen.colour, lw=0.3, zorder=2.5, in_layout=False)
    axes.add_artist(lines)
    if pen.directed:
        axes.add_artist(tips)


def _arrow(link: Link, curve: F64) -> tuple[Path, Path]:
    """The shaft and the head of a link."""
    size = _HEAD * (0.85 + 0.3 * link.pen.width)
    distances = np.hypot(*(curve - curve[-1]).T)
    shaft = curve[: np.flatnonzero(distances > size + _GAP).max(initial=0) + 1]
    direction = (curve[-1] - shaft[-1]) / distances[len(shaft) - 1]
    tip, along = curve[-1] - _GAP * direction, size * direction
    across = np.array([-along[1], along[0]])
    points = shaft[np.linspace(0, len(shaft) - 1, _POINTS_PER_CURVE).astype(int)]
    if link.sign == 0:
        head = Path.circle(tuple(tip - along / 2), 0.42 * size)
    else:
        arrow = [(0, 0), (-1.1, 0.42), (-1.1, -0.42), (0, 0)]
        bar = [(-0.1, 0.62), (-0.38, 0.62), (-0.38, -0.62), (-0.1, -0.62), (-0.1, 0.62)]
        head = Path(tip + np.array(arrow if link.sign > 0 else bar) @ [along, across], closed=True)
    end = tip - along * (0.9 if link.sign > 0 else 0.3) if link.pen.directed else curve[-1]
    return Path(np.vstack([points, end])), head
