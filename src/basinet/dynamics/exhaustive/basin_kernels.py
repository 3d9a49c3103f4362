"""Kernels that find the cycles of a map, and their basins.

They work on the image of some steps. In a biological network it is a small part of the state
space, and it holds every attractor. Each state of the image has a weight, the number of
states that step to it, and a basin is the sum of the weights that drain into its cycle.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from basinet.runtime.arrays import U32
from basinet.runtime.jit import kernel

UNROLL = 8


class FunctionalGraph(NamedTuple):
    """States with one successor each. Buffers have room for `UNROLL` more nodes than are used."""

    states: U32
    successors: U32  # as positions in `states`
    weights: NDArray[Any]  # 32 bits, or 64 where a basin could need more
    waiting: U32  # scratch, all zero between calls
    queue: U32  # scratch


class CycleBuffers(NamedTuple):
    """Attractor a has `states[bounds[a] : bounds[a + 1]]`, starting from the smallest."""

    states: U32
    bounds: U32
    basins: U32


@kernel
def drain(graph: FunctionalGraph, size: int) -> int:
    """Pass all weight on to the cycles. Return how many nodes are on them, and mark those."""
    successors, weights, waiting, queue = graph[1:]
    for node in range(size):
        waiting[successors[node]] += 1
    end = np.uint32(0)
    for node in range(size):  # Appending without a branch: the outcome is unpredictable.
        queue[end] = node
        end = np.uint32(end + (waiting[node] == 0))
    front = np.uint32(0)
    while front < end:
        done = queue[front]
        successor = successors[done]
        weights[successor] += weights[done]
        left = waiting[successor] - 1
        waiting[successor] = left
        queue[end] = successor
        end = np.uint32(end + (left == 0))
        front = np.uint32(front + 1)
    return size - int(end)


@kernel
def collect(graph: FunctionalGraph, size: int, found: CycleBuffers, count: int) -> int:
    """Append the cycles that `drain` marked to the `count` attractors found, and recount."""
    states, successors, weights, waiting, queue = graph
    marked = np.uint32(0)
    for node in range(size):
        queue[marked] = node
        marked = np.uint32(marked + waiting[node])
    end = found.bounds[count]
    for entry in queue[:marked]:
        if not waiting[entry]:
            continue
        smallest, on_cycle = entry, successors[entry]
        while on_cycle != entry:
            smallest = on_cycle if states[on_cycle] < states[smallest] else smallest
            on_cycle = successors[on_cycle]
        basin, on_cycle = np.int64(0), smallest
        while waiting[on_cycle]:
            waiting[on_cycle] = 0
            basin += np.int64(weights[on_cycle])
            found.states[end] = states[on_cycle]
            end = np.uint32(end + 1)
            on_cycle = successors[on_cycle]
        found.basins[count] = basin
        count += 1
        found.bounds[count] = end
    return count
