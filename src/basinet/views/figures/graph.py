"""Genes as boxes, and the links between them."""

from collections.abc import Collection, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import FancyBboxPatch, PathPatch
from matplotlib.path import Path

from basinet.views.figures import routing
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
from basinet.views.figures.routing import Points

SIGN_COLOURS = {1: BLUE, -1: VERMILION, 0: INK}
_HEIGHT, _PADDING, _HEAD = 0.17, 0.1, 0.045
_LABEL = np.array([0.24, 0.1])
_POINTS_PER_CURVE = 14


class Pen(NamedTuple):
    colour: str
    width: float = 0.7
    dashed: bool = False

    def key(self, label: str, sign: int | None = None) -> Line2D:
        marker = {1: ">", -1: "|", 0: "o", None: ""}[sign]
        key = stroke(self.colour, label, lw=self.width, ls=_dashes(self), marker=marker)
        key.set_markersize(5 if sign == -1 else 3)
        return key


class Link(NamedTuple):
    """The head shows the sign, so that colour is never the only clue: arrow, bar, or dot for 0."""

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
    """The linked genes, and any `unlinked`. In SVG, the box of `genes[n]` has the id `gene-n`."""
    wanted = {*unlinked, *(gene for link in links for gene in (link.regulator, link.target))}
    drawn = [gene for gene in genes if gene in wanted]
    box = {gene: number for number, gene in enumerate(drawn)}
    links = sorted(links, key=lambda link: (link.pen.width, link.pen))
    pairs = [(box[link.regulator], box[link.target]) for link in links]
    sizes = np.array([(width_of(short(gene)) + _PADDING, _HEIGHT) for gene in drawn])
    crowding = min(len(links) / len(drawn), 3.5) + 0.4 * any(link.label for link in links)
    centres = routing.place(sizes, pairs, 0.42 + (0.2 if len(drawn) < 25 else 0.14) * crowding)
    curves = routing.route(centres, sizes, pairs)
    drawing = Drawing()
    axes = _axes(drawing, np.concatenate([centres - sizes / 2, centres + sizes / 2, *curves]))
    for pen, alike in groupby(zip(links, curves, strict=True), key=lambda pair: pair[0].pen):
        _draw_links(axes, pen, list(alike))
    labelled = [
        (link.label, curve) for link, curve in zip(links, curves, strict=True) if link.label
    ]
    spots = routing.label_places([curve for _, curve in labelled], centres, sizes, _LABEL)
    for (label, _), (x, y) in zip(labelled, spots, strict=True):
        backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.4}
        axes.text(x, y, label, ha="center", va="center_baseline", size=FONT - 1, bbox=backing)
    for number, gene in enumerate(genes):
        if gene in wanted:
            _draw_box(axes, number, gene, centres[box[gene]], sizes[box[gene]], gene in shaded)
    return drawing


def _axes(drawing: Drawing, points: Points) -> Axes:
    (left, bottom), (right, top) = points.min(axis=0) - _HEAD, points.max(axis=0) + _HEAD
    axes = drawing.panel(0, 0, right - left, top - bottom)
    axes.set(xlim=(left, right), ylim=(bottom, top))
    axes.set_axis_off()
    return axes


def _draw_box(
    axes: Axes, number: int, gene: str, centre: Points, size: Points, shaded: bool
) -> None:
    (x, y), (width, height), shape = centre, size, "round,pad=0,rounding_size=0.05"
    box = FancyBboxPatch((x - width / 2, y - height / 2), width, height, shape)
    box.set(facecolor=PALE if shaded else "white", edgecolor=INK, lw=0.6, zorder=2)
    box.set(gid=f"gene-{number}", in_layout=False)
    axes.add_artist(box)
    axes.text(x, y, short(gene), ha="center", va="center_baseline", in_layout=False)


def _dashes(pen: Pen) -> str | tuple[float, tuple[float, float]]:
    return (0, (3 / pen.width**0.5, 1.6 / pen.width**0.5)) if pen.dashed else "-"


def _draw_links(axes: Axes, pen: Pen, links: Sequence[tuple[Link, Points]]) -> None:
    """As two paths, which keeps a large figure quick to draw and small to store."""
    shafts, heads = zip(*(_arrow(link, curve) for link, curve in links), strict=True)
    lines, tips = (PathPatch(Path.make_compound_path(*parts)) for parts in (shafts, heads))
    lines.set(fill=False, edgecolor=pen.colour, lw=pen.width, ls=_dashes(pen), in_layout=False)
    tips.set(color=pen.colour, lw=0.3, zorder=2.5, in_layout=False)
    axes.add_artist(lines)
    axes.add_artist(tips)


def _arrow(link: Link, curve: Points) -> tuple[Path, Path]:
    size, tip = _HEAD * (0.85 + 0.3 * link.pen.width), curve[-1]
    shaft = curve[
        : max(1, int(np.flatnonzero(np.hypot(*(curve - tip).T) > size).max(initial=0)) + 1)
    ]
    along = (tip - shaft[-1]) / np.hypot(*(tip - shaft[-1])) * size
    across = np.array([-along[1], along[0]])
    points = shaft[np.linspace(0, len(shaft) - 1, _POINTS_PER_CURVE).astype(int)]
    if link.sign == 0:
        head = Path.circle(tuple(tip - along / 2), 0.42 * size)
    else:
        arrow = [(0, 0), (-1.1, 0.42), (-1.1, -0.42), (0, 0)]
        bar = [(-0.1, 0.62), (-0.38, 0.62), (-0.38, -0.62), (-0.1, -0.62), (-0.1, 0.62)]
        head = Path(tip + np.array(arrow if link.sign > 0 else bar) @ [along, across], closed=True)
    return Path(np.vstack([points, tip - along * (0.9 if link.sign > 0 else 0.3)])), head
