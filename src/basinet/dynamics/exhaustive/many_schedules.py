"""Attractors and basins of many schedules of one small network, for the census."""

from typing import NamedTuple

import numpy as np

from basinet.dynamics.circuit.cycle_arrays import PackedCycles
from basinet.dynamics.exhaustive.basin_kernels import UNROLL, CycleBuffers, FunctionalGraph
from basinet.dynamics.exhaustive.functional_graph import room_for, trimmed
from basinet.dynamics.exhaustive.many_schedules_kernels import (
    FEWEST_TO_POOL,
    FlipTable,
    PrefixImages,
    ScheduleBatch,
    Scratch,
    solve_schedules,
)
from basinet.runtime.arrays import U32, U64
from basinet.runtime.executor import PerThread
from basinet.runtime.memory import require_memory


class ScheduleAttractors(NamedTuple):
    """The attractors of many schedules: s has limit `cycles` `firsts[s]` up to `firsts[s + 1]`."""

    cycles: PackedCycles
    basins: U32
    firsts: U32
    points: U32  # the fixed points, which all schedules share
    point_basins: U32  # by fixed point and schedule
    fingerprints: U64
    image_sizes: U32  # by depth, where states were pooled


class ScheduleSolver:
    """Solves many schedules of one network, and gives each map a 128-bit fingerprint.

    Basins and maps cover the `possible` states, which no block may leave.
    Threads may share a solver: each gets its own working memory.
    """

    def __init__(self, parallel_step: U32, possible: U32, needed: U32, seed: int) -> None:
        self._size = len(parallel_step)
        random = np.random.default_rng(seed).integers(0, 1 << 64, (4, self._size), np.uint64)
        flips = parallel_step ^ np.arange(self._size, dtype=np.uint32)
        self._step = FlipTable(flips, needed, random[:2].T.ravel())
        moves = flips[possible] != 0
        points_first = np.argsort(moves, kind="stable")
        self._points, self._states = possible[~moves], possible[points_first]
        self._tags = random[2:].take(points_first, axis=1)
        self._local = PerThread()

    def solve(self, fine: U32, coarse: U32) -> ScheduleAttractors:
        """The attractors of schedules, which are given in the two forms of `ScheduleBatch`."""
        if not hasattr(self._local, "workspace"):
            self._local.workspace = self._new_workspace()
        (images, scratch, graph), rows = self._local.workspace, len(fine)
        shared, forks, firsts = np.zeros((3, rows + FEWEST_TO_POOL), np.uint32)
        point_basins = np.empty((len(self._points), rows), np.uint32)
        fingerprints = np.empty((rows, 2), np.uint64)
        batch = ScheduleBatch(fine, coarse, shared, forks, firsts, point_basins, fingerprints)
        found, done = room_for(len(self._states) + 16 * rows), 0
        step = self._step
        while (done := solve_schedules(step, batch, done, images, scratch, graph, found)) < rows:
            require_memory(100 * len(found.states), "collecting attractors")
            found = CycleBuffers(*(np.concatenate([part, np.empty_like(part)]) for part in found))
        cycles, basins = trimmed(found, int(firsts[rows]))
        firsts, sizes = firsts[: rows + 1], images.sizes.copy()
        return ScheduleAttractors(
            cycles, basins, firsts, self._points, point_basins, fingerprints, sizes
        )

    def _new_workspace(self) -> tuple[PrefixImages, Scratch, FunctionalGraph]:
        # Rows are touched only as far as they are filled. The padding keeps them from all
        # falling on the same cache sets.
        size, depths = len(self._states), self._size.bit_length()
        shape, room = (depths, size + 80), size + UNROLL
        images = PrefixImages(
            states=np.empty(shape, np.uint32),
            weights=np.empty(shape, np.uint32),
            low_tags=np.empty(shape, np.uint64),
            high_tags=np.empty(shape, np.uint64),
            sizes=_zeros(depths),
            tables=np.empty((depths, self._size + 80), np.uint32),
            table_sizes=_zeros(depths),
            routes=_zeros(depths),
        )
        images.states[0, :size], images.weights[0, :size] = self._states, 1
        images.low_tags[0, :size], images.high_tags[0, :size] = self._tags
        images.tables[0] = 0  # Folding looks up impossible states too.
        images.tables[0, self._states] = np.arange(size)
        images.sizes[0], images.table_sizes[0], images.routes[0] = size, self._size, 1
        scratch = Scratch(*map(_zeros, [*[room] * 6, self._size, depths]))
        return images, scratch, FunctionalGraph(*(_zeros(room) for _ in FunctionalGraph._fields))


def _zeros(size: int) -> U32:
    return np.zeros(size, np.uint32)
