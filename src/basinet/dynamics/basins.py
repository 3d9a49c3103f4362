"""The cycles and basins of a small map, as arrays."""

import numpy as np
from numpy.typing import DTypeLike

from basinet.dynamics.basin_kernels import (
    Collected,
    Graph,
    collect,
    drain,
)
from basinet.dynamics.packed import Cycles
from basinet.runtime.arrays import U32


def cycles_of(graph: Graph, size: int) -> tuple[Cycles, U32]:
    """The cycles among the graph's first nodes, and the weight that drains into each."""
    found = room_for(drain(graph, size), graph.weights.dtype)
    return trimmed(found, collect(graph, size, found, 0))


def room_for(states: int, basins: DTypeLike = np.uint32) -> Collected:
    """Memory is touched only as far as it is filled."""
    found = Collected(*(np.empty(states + 1, kind) for kind in (np.uint32, np.uint32, basins)))
    found.bounds[0] = 0
    return found


def trimmed(found: Collected, count: int) -> tuple[Cycles, U32]:
    bounds = found.bounds[: count + 1]
    return Cycles(found.states[: bounds[-1]], bounds), found.basins[:count]
