"""The cycles and basins of a small map, as arrays."""

import numpy as np
from numpy.typing import DTypeLike

from basinet.dynamics.circuit.cycle_arrays import PackedCycles
from basinet.dynamics.exhaustive.basin_kernels import CycleBuffers, FunctionalGraph, collect, drain
from basinet.runtime.arrays import U32


def cycles_of(graph: FunctionalGraph, size: int) -> tuple[PackedCycles, U32]:
    """The cycles among the graph's first nodes, and the weight that drains into each."""
    found = room_for(drain(graph, size), graph.weights.dtype)
    return trimmed(found, collect(graph, size, found, 0))


def room_for(states: int, basins: DTypeLike = np.uint32) -> CycleBuffers:
    """Buffers for cycles of so many states. Memory is touched only as far as it is filled."""
    found = CycleBuffers(*(np.empty(states + 1, kind) for kind in (np.uint32, np.uint32, basins)))
    found.bounds[0] = 0
    return found


def trimmed(found: CycleBuffers, count: int) -> tuple[PackedCycles, U32]:
    """The first `count` cycles in the buffers, and their basins."""
    bounds = found.bounds[: count + 1]
    return PackedCycles(found.states[: bounds[-1]], bounds), found.basins[:count]
