"""Attractors and basins of many schedules of one small network, for the census."""

from typing import NamedTuple

import numpy as np

from basinet.dynamics.circuit.cycle_arrays import PackedCycles
from basinet.dynamics.exhaustive.basin_kernels import (
    UNROLL,
    CycleBuffers,
    FlipTable,
    FunctionalGraph,
    PrefixImages,
    ScheduleBatch,
    solve_schedules,
)
from basinet.dynamics.exhaustive.functional_graph import room_for, trimmed
from basinet.runtime.arrays import U32, U64
from basinet.runtime.executor import PerThread
from basinet.runtime.memory import require_memory


class ScheduleAttractors(NamedTuple):
    """The attractors of many schedules: s has `cycles` from `firsts[s]` up to `firsts[s + 1]`."""

    cycles: PackedCycles
    basins: U32
    firsts: U32
    fingerprints: U64
    image_sizes: U32  # by depth, where states were pooled


class ScheduleSolver:
    """Solves many schedules of one network, and gives each map a 128-bit fingerprint.

    Basins and maps cover the `possible` states, which no block may leave.
    Threads may share a solver: each gets its own working memory.
    """

    def __init__(self, parallel_step: U32, possible: U32, needed: U32, seed: int) -> None:
        self._size, self._possible = len(parallel_step), possible
        random = np.random.default_rng(seed).integers(0, 1 << 64, (4, self._size), np.uint64)
        flips = parallel_step ^ np.arange(self._size, dtype=np.uint32)
        self._step = FlipTable(flips, needed, random[0], random[1])
        self._tags = random[2:, : len(possible)]
        self._local = PerThread()

    def solve(self, fine: U32, coarse: U32) -> ScheduleAttractors:
        """The attractors of schedules, which are given in the two forms of `ScheduleBatch`."""
        if not hasattr(self._local, "workspace"):
            arrays = (_zeros(len(self._possible) + UNROLL) for _ in FunctionalGraph._fields)
            self._local.workspace = self._new_images(), FunctionalGraph(*arrays)
        images, graph = self._local.workspace
        rows = len(fine)
        fingerprints = np.empty((rows, 2), np.uint64)
        batch = ScheduleBatch(fine, coarse, _zeros(rows), _zeros(rows + 1), fingerprints)
        found, done = room_for(len(self._possible) + 16 * rows), 0
        while (done := solve_schedules(self._step, batch, done, images, graph, found)) < rows:
            require_memory(100 * len(found.states), "collecting attractors")
            found = CycleBuffers(*(np.concatenate([part, np.empty_like(part)]) for part in found))
        cycles, basins = trimmed(found, int(batch.firsts[-1]))
        return ScheduleAttractors(cycles, basins, batch.firsts, fingerprints, images.sizes.copy())

    def _new_images(self) -> PrefixImages:
        # Rows are touched only as far as they are filled. The padding keeps them from all
        # falling on the same cache sets.
        size = len(self._possible)
        shape = (self._size.bit_length(), size + 80)
        images = PrefixImages(
            states=np.empty(shape, np.uint32),
            weights=np.empty(shape, np.uint32),
            low_tags=np.empty(shape, np.uint64),
            high_tags=np.empty(shape, np.uint64),
            sizes=_zeros(shape[0]),
            position=_zeros(self._size),
        )
        images.states[0, :size] = self._possible
        images.weights[0, :size] = 1
        images.low_tags[0, :size], images.high_tags[0, :size] = self._tags
        images.sizes[0] = size
        return images


def _zeros(size: int) -> U32:
    return np.zeros(size, np.uint32)
