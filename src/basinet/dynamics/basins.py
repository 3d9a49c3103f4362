"""The dynamics engine: attractors with exact basins, as arrays."""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from basinet.dynamics.basin_kernels import (
    UNROLL,
    Batch,
    Found,
    Graph,
    Images,
    Step,
    collect,
    drain,
    solve_schedules,
)
from basinet.dynamics.packed import Cycles
from basinet.errors import TooLargeError
from basinet.runtime.jit import U32, U64
from basinet.runtime.memory import require_memory
from basinet.runtime.workers import PerThread

MOST_STATES_LISTED = 1 << 23
_BYTES_PER_STATE, _BYTES_PER_ATTRACTOR = 200, 3000  # As objects, and then as JSON.


def refuse_long_list(states: int, attractors: int) -> None:
    if states > MOST_STATES_LISTED:
        raise TooLargeError(
            f"the attractors hold more than {MOST_STATES_LISTED:,} states, too many to list. "
            "Clamp some genes with --fix or --inputs"
        )
    require_memory(
        _BYTES_PER_STATE * states + _BYTES_PER_ATTRACTOR * attractors, "listing the attractors"
    )


def cycles_of(graph: Graph, size: int) -> tuple[Cycles, U32]:
    """The cycles among the graph's first nodes, and the weight that drains into each."""
    found = room_for(drain(graph, size), graph.weights.dtype)
    return trimmed(found, collect(graph, size, found, 0))


class Solved(NamedTuple):
    """Schedule s has attractors `firsts[s]` up to `firsts[s + 1]` of `cycles`."""

    cycles: Cycles
    basins: U32
    firsts: U32
    fingerprints: U64
    image_sizes: U32  # by depth, where states were pooled


class ScheduleSolver:
    """Solves many schedules of one network, and gives each map a 128-bit fingerprint.

    Threads may share a solver: each gets its own working memory.
    """

    def __init__(self, parallel_step: U32, needed: U32, seed: int) -> None:
        self._size = len(parallel_step)
        random = np.random.default_rng(seed).integers(0, 1 << 64, (4, self._size), np.uint64)
        flips = parallel_step ^ np.arange(self._size, dtype=np.uint32)
        self._step = Step(flips, needed, random[0], random[1])
        self._tags = random[2:]
        self._local = PerThread()

    def solve(self, fine: U32, coarse: U32) -> Solved:
        """See `Batch` for the two forms of the schedules."""
        images, graph = self._workspace()
        rows = len(fine)
        batch = Batch(fine, coarse, _zeros(rows), _zeros(rows + 1), np.empty((rows, 2), np.uint64))
        found, done = room_for(self._size + 16 * rows), 0
        while (done := solve_schedules(self._step, batch, done, images, graph, found)) < rows:
            require_memory(100 * len(found.states), "collecting attractors")
            found = Found(*(np.concatenate([array, np.empty_like(array)]) for array in found))
        return Solved(
            *trimmed(found, int(batch.firsts[-1])),
            batch.firsts,
            batch.fingerprints,
            images.sizes.copy(),
        )

    def _workspace(self) -> tuple[Images, Graph]:
        if not hasattr(self._local, "workspace"):
            self._local.workspace = (
                self._new_images(),
                Graph(*(_zeros(self._size + UNROLL) for _ in Graph._fields)),
            )
        workspace: tuple[Images, Graph] = self._local.workspace
        return workspace

    def _new_images(self) -> Images:
        # Rows are touched only as far as they are filled. The padding keeps them from all
        # falling on the same cache sets.
        size = self._size
        shape = (size.bit_length(), size + 80)
        images = Images(
            states=np.empty(shape, np.uint32),
            weights=np.empty(shape, np.uint32),
            low_tags=np.empty(shape, np.uint64),
            high_tags=np.empty(shape, np.uint64),
            sizes=_zeros(shape[0]),
            position=_zeros(size),
        )
        images.states[0, :size] = np.arange(size)
        images.weights[0, :size] = 1
        images.low_tags[0, :size], images.high_tags[0, :size] = self._tags
        images.sizes[0] = size
        return images


def _zeros(size: int) -> U32:
    return np.zeros(size, np.uint32)


def room_for(states: int, basins: DTypeLike = np.uint32) -> Found:
    """Memory is touched only as far as it is filled."""
    found = Found(*(np.empty(states + 1, kind) for kind in (np.uint32, np.uint32, basins)))
    found.bounds[0] = 0
    return found


def trimmed(found: Found, count: int) -> tuple[Cycles, U32]:
    bounds = found.bounds[: count + 1]
    return Cycles(found.states[: bounds[-1]], bounds), found.basins[:count]
