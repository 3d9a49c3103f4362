"""Where Graphviz puts the boxes and arcs of a graph. All lengths are in inches."""

from collections.abc import Sequence

import numpy as np
import pygraphviz
from matplotlib.bezier import BezierSegment

from basinet.runtime.arrays import F64
from basinet.runtime.deadline import check_cancelled
from basinet.views.figures.drawing import POINTS

_MOST_ROUTING_STEPS = 6_000_000
_BOX = {"label": "", "shape": "box", "fixedsize": True}


def is_routed(boxes: int, arcs: int) -> bool:
    """Whether arcs go round the boxes, which must take about a second at most, or are straight."""
    return boxes**2 * arcs <= _MOST_ROUTING_STEPS


def lay_out(sizes: F64, pairs: Sequence[tuple[int, int]], spacing: float) -> tuple[F64, list[F64]]:
    """Each box's centre, by a spring model, and the points along each arc's spline."""
    check_cancelled()
    graph = pygraphviz.AGraph(directed=True, overlap="vpsc", pack=20, nodesep=0.16)
    graph.graph_attr.update(sep=f"+{15 * spacing:.0f}", esep="+5")
    graph.graph_attr["splines"] = "spline" if is_routed(len(sizes), len(pairs)) else "line"
    if len(sizes) > 100:  # A long chain converges slowly, and no deadline can stop Graphviz.
        graph.graph_attr["maxiter"] = 30
    for box, (width, height) in enumerate(sizes.tolist()):  # Names would need quoting.
        graph.add_node(box, width=width, height=height, **_BOX)
    graph.add_edges_from(pairs, len=spacing, dir="none")
    graph.layout("neato")
    check_cancelled()
    centres = np.vstack([_points(graph.get_node(box).attr["pos"]) for box in range(len(sizes))])
    return centres, [_spline(_points(graph.get_edge(*pair).attr["pos"])) for pair in pairs]


def _points(position: str) -> F64:
    return np.array([point.split(",") for point in position.split()], np.float64) / POINTS


def _spline(controls: F64) -> F64:
    """Points at equal distances along a chain of cubic Bezier curves."""
    pieces = (BezierSegment(controls[at : at + 4]) for at in range(0, len(controls) - 1, 3))
    points = np.vstack([piece(np.linspace(0, 1, 20)) for piece in pieces])
    distances = np.cumsum([0, *np.hypot(*np.diff(points, axis=0).T)])
    steps = np.linspace(0, distances[-1], 100)
    return np.column_stack([np.interp(steps, distances, values) for values in points.T])
