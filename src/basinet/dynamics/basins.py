"""The dynamics engine: attractors with exact basins, as arrays."""

import threading
from typing import NamedTuple

import numpy as np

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


def solve_table(successors: U32, arrivals: U32) -> tuple[Cycles, U32]:
    """The attractors and basins of one step, given how many states step to each.

    `arrivals` is overwritten.
    """
    size = int(np.count_nonzero(arrivals))
    require_memory(44 * size, f"following the {size:,} states that one step reaches")
    image = np.flatnonzero(arrivals).astype(np.uint32)
    weights = arrivals[image]
    arrivals[image] = np.arange(size, dtype=np.uint32)
    graph = Graph(image, arrivals[successors[image]], weights, _zeros(size + 1), _zeros(size + 1))
    cycles, basins = cycles_of(graph, size)
    refuse_long_list(len(cycles.states), cycles.number)
    return cycles, basins


def cycles_of(graph: Graph, size: int) -> tuple[Cycles, U32]:
    """The cycles among the graph's first nodes, and the weight that drains into each."""
    found = _room_for(drain(graph, size))
    return _trimmed(found, collect(graph, size, found, 0))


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
        self._local = threading.local()

    def solve(self, fine: U32, coarse: U32) -> Solved:
        """See `Batch` for the two forms of the schedules."""
        images, graph = self._workspace()
        rows = len(fine)
        batch = Batch(fine, coarse, _zeros(rows), _zeros(rows + 1), np.empty((rows, 2), np.uint64))
        found, done = _room_for(self._size + 16 * rows), 0
        while (done := solve_schedules(self._step, batch, done, images, graph, found)) < rows:
            require_memory(100 * len(found.states), "collecting attractors")
            found = Found(*(np.concatenate([array, np.empty_like(array)]) for array in found))
        return Solved(
            *_trimmed(found, int(batch.firsts[-1])),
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


def _room_for(states: int) -> Found:
    found = Found(*(np.empty(states + 1, np.uint32) for _ in Found._fields))
    found.bounds[0] = 0
    return found


def _trimmed(found: Found, count: int) -> tuple[Cycles, U32]:
    bounds = found.bounds[: count + 1]
    return Cycles(found.states[: bounds[-1]], bounds), found.basins[:count]
