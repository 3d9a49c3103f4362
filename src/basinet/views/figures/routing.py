"""Where the boxes and arrows of a graph go. All lengths are in inches."""

from collections.abc import Sequence

import numpy as np
import pygraphviz
from numpy.typing import NDArray

from basinet.views.figures.drawing import POINTS

Points = NDArray[np.float64]

_BENDS = np.array([0, 0.12, -0.12, 0.24, -0.24, 0.38, -0.38, 0.55, -0.55])
_ALONG = np.linspace(0, 1, 121)[:, None]
_CLEARANCE, _GAP, _LOOP, _APART = 0.035, 0.018, 0.19, 0.025


def place(sizes: Points, pairs: Sequence[tuple[int, int]], spacing: float) -> Points:
    """Each box's centre, by Graphviz's spring model. It is given numbers, and never a name."""
    graph = pygraphviz.AGraph(overlap="vpsc", sep=f"+{15 * spacing:.0f}", splines="none", pack=14)
    for box, (width, height) in enumerate(sizes.tolist()):
        graph.add_node(box, label="", shape="box", fixedsize=True, width=width, height=height)
    graph.add_edges_from([pair for pair in pairs if pair[0] != pair[1]], len=spacing)
    graph.layout("neato")
    centres = [graph.get_node(box).attr["pos"].split(",") for box in range(len(sizes))]
    return np.array(centres, np.float64) / POINTS


def route(centres: Points, sizes: Points, pairs: Sequence[tuple[int, int]]) -> list[Points]:
    """For each pair, the points of a curve from the edge of one box to the edge of the other."""
    both_ways, bends = set(pairs) & {(b, a) for a, b in pairs}, dict[tuple[int, int], float]()
    curves = {}
    for a, b in pairs:
        if a != b:
            options = _bowed(centres[a], centres[b], _APART * ((a, b) in both_ways))
            others = np.delete(np.arange(len(centres)), [a, b])
            cost = _crossings(options[:, ::3], centres[others], sizes[others]) + abs(_BENDS)
            if (a, b) in both_ways:  # The two must part, or their signs could not be told apart.
                cost[(_BENDS == 0) | (-bends.get((b, a), 0) == _BENDS)] = np.inf
            bends[a, b], curves[a, b] = _BENDS[cost.argmin()], options[cost.argmin()]
    taken = np.concatenate([centres, *(curve[::2] for curve in curves.values())])
    for a, b in pairs:
        if a == b:
            options = _loops(centres[a], sizes[a])
            curves[a, b] = options[_nearness(options[:, 30:91:30], taken).argmin()]
    return [_trimmed(curves[pair], centres[list(pair)], sizes[list(pair)]) for pair in pairs]


def label_places(curves: Sequence[Points], centres: Points, sizes: Points, size: Points) -> Points:
    """A point on each curve, clear of the boxes and of the other labels wherever it can be."""
    boxes = len(centres)
    for number, curve in enumerate(curves):
        spots = curve[
            (len(curve) * np.array([0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74])).astype(int)
        ]
        if np.hypot(*(curve[0] - curve[-1])) < _LOOP < np.hypot(*np.diff(curve, axis=0).T).sum():
            outward = spots[0] - (curve[0] + curve[-1]) / 2  # A loop is too small to write on.
            spots = spots[:1] + 0.6 * size * outward / abs(outward).max()
        others = np.concatenate([centres, *curves[:number], *curves[number + 1 :]])
        cost = 100 * _crossings(spots[:, None], centres, sizes + size)
        spot = spots[(cost + _nearness(spots[:, None], others)).argmin()]
        centres, sizes = np.vstack([centres, spot]), np.vstack([sizes, size])
    return centres[boxes:]


def _bowed(start: Points, end: Points, aside: float) -> Points:
    """By bend: a quadratic curve, moved so far to the side that it bends to."""
    normal = (end - start)[::-1] * [1, -1]
    offsets = 2 * _ALONG * (1 - _ALONG) * _BENDS[:, None, None]
    offsets += np.sign(_BENDS)[:, None, None] * aside / np.hypot(*normal)
    curves: Points = start + _ALONG * (end - start) + offsets * normal
    return curves


def _loops(centre: Points, size: Points) -> Points:
    """By side: a circle that sticks half out of the box."""
    sides = np.array([[0, 1], [0, -1], [1, 0], [-1, 0], [0.7, 1], [-0.7, 1], [0.7, -1], [-0.7, -1]])
    outward = np.trunc(sides)
    inward = np.arctan2(-outward[:, 1], -outward[:, 0])[:, None] + 2 * np.pi * _ALONG.T
    middles = centre + sides * size / 2 + outward * _LOOP / 4
    loops: Points = middles[:, None] + _LOOP / 2.6 * np.stack([np.cos(inward), np.sin(inward)], -1)
    return loops


def _inside(points: Points, centres: Points, sizes: Points, margin: float) -> NDArray[np.bool_]:
    """By point and box."""
    x, y = (
        abs(points[..., None, at] - centres[:, at]) < sizes[:, at] / 2 + margin for at in (0, 1)
    )
    return np.asarray(x & y)


def _crossings(options: Points, centres: Points, sizes: Points) -> Points:
    return np.asarray(_inside(options, centres, sizes, _CLEARANCE).any(axis=1).sum(axis=1), float)


def _nearness(options: Points, taken: Points) -> Points:
    near = taken[(abs(taken - options.mean(axis=(0, 1))) < 1.5).all(axis=1)]
    squares = ((options[:, :, None] - near) ** 2).sum(axis=-1)
    return np.asarray(np.exp(-squares / 0.006).sum(axis=(1, 2)))


def _trimmed(curve: Points, centres: Points, sizes: Points) -> Points:
    outside = curve[~_inside(curve, centres, sizes, _GAP).any(axis=1)]
    return outside if len(outside) > 1 else curve
