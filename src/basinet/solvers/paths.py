"""A SAT solver for paths, which uses what it learns about one step at every other step.

A general solver must learn the same facts again at each step, so a long path is hard for it.
"""

import numpy as np

from basinet.runtime.arrays import I32, U8
from basinet.runtime.budget import Budget
from basinet.runtime.memory import require_memory
from basinet.solvers import path_kernels as kernels
from basinet.solvers.path_kernels import HEADER, NONE, OPEN, STATUS, STEPS, USED, Search

_CONFLICTS_PER_RESTART, _CONFLICTS_PER_SWEEP = 50, 2000
_LONGEST_COPIED, _LONGEST_KEPT = 24, 8
_STEPS_PER_WORK, _LITERALS_PER_CALL, _FIRST_ROOM = 3e7, 1 << 22, 1 << 16


class PathSolver:
    """Clauses over so many `frames` of `width` variables. Literals are as in `path_kernels`.

    If the path `is_endless`, it is a window on one along which every clause holds at every frame.
    So does each lesson then, and the short ones are kept in `lemmas` for a longer window.
    """

    def __init__(self, width: int, frames: int, budget: Budget, *, is_endless: bool) -> None:
        self._width, self._frames = width, frames
        self._budget, self._is_endless, self._conflicts = budget, is_endless, 0
        self.lemmas: list[I32] = []
        size = width * frames
        self._search = Search(
            clauses=np.empty(_FIRST_ROOM, np.int32),
            watches=np.empty((_FIRST_ROOM + 16 * size, 2), np.int32),
            lists=np.zeros((2 * size, 3), np.int32),
            holds=np.zeros(2 * size, np.uint8),
            phases=np.ones(size, np.uint8),
            marks=np.zeros(size, np.uint8),
            levels=np.zeros(size, np.int32),
            reasons=np.zeros(size, np.int32),
            trail=np.empty(size, np.int32),
            draft=np.empty(size + 1, np.int32),
            marked=np.empty(size + 1, np.int32),
            stack=np.empty((size + 1, 2), np.int32),
            queue=np.arange(size, dtype=np.int32),
            places=np.arange(size, dtype=np.int32),
            activity=np.append(np.zeros(size), 1.0),
            counters=np.zeros(kernels.COUNTERS, np.int64),
        )
        self._search.counters[[USED, kernels.QUEUED]] = 1, size

    def add(self, rows: I32, frames: int = 1) -> None:
        """Require a literal of each row, or with `frames`, at so many from the first."""
        self._add(rows, frames, rows.shape[1])

    def learn(self, lessons: I32) -> None:
        """Require a literal of each row at every frame where it fits, as the clauses imply."""
        lessons = lessons[lessons[:, 0] != NONE]
        self.lemmas.append(lessons[lessons[:, _LONGEST_KEPT] == NONE])
        self._add(lessons, self._frames, _LONGEST_KEPT)

    def solve(self) -> U8 | None:
        """A model, as a row of values for each frame. It raises if the budget runs out."""
        counters = self._search.counters
        lessons = np.empty((_CONFLICTS_PER_RESTART, _LONGEST_COPIED), np.int32)
        while counters[STATUS] not in (kernels.SOLVED, kernels.REFUTED):
            self._make_room(HEADER + self._width * self._frames)
            conflicts = kernels.search_briefly(self._search, lessons)
            self._conflicts += conflicts
            if self._is_endless and counters[STATUS] == OPEN:
                self.learn(lessons[:conflicts])
        self._pay()
        if counters[STATUS] == kernels.REFUTED:
            return None
        counters[STATUS] = OPEN
        return (self._search.phases ^ np.uint8(1)).reshape(self._frames, self._width)

    def _add(self, rows: I32, copies: int, longest_kept: int) -> None:
        room = copies * (HEADER + rows.shape[1])
        size = _LITERALS_PER_CALL // room + 1
        for first in range(0, len(rows), size):
            part = np.ascontiguousarray(rows[first : first + size], np.int32)
            self._make_room(room * len(part))
            kernels.add_rows(self._search, part, 2 * self._width, copies, longest_kept)

    def _make_room(self, needed: int) -> None:
        """Pay for the work so far, and sweep if that is due or anything is short of room."""
        search, counters = self._search, self._search.counters
        self._pay()
        self._budget.check()
        if counters[USED] + needed > len(search.clauses):
            require_memory(16 * int(counters[USED] + needed), "the search")
            clauses = np.empty(2 * (counters[USED] + needed), np.int32)
            clauses[: counters[USED]] = search.clauses[: counters[USED]]
            self._search = search._replace(clauses=clauses)
        is_cramped = counters[STATUS] == kernels.CRAMPED
        watched = counters[kernels.WATCHED]
        if is_cramped or 2 * (watched + needed) > len(search.watches):
            watches = np.empty((2 * (len(search.watches) + needed), 2), np.int32)
            watches[:watched] = search.watches[:watched]
            self._search = self._search._replace(watches=watches)
        if is_cramped or self._conflicts >= _CONFLICTS_PER_SWEEP:
            self._sweep()
            self._make_room(needed)

    def _sweep(self) -> None:
        """Drop the lessons that have not been used lately, and watch the rest anew."""
        search, counters = self._search, self._search.counters
        old = search.clauses[: counters[USED]]  # Each clause is read before it is overwritten.
        search.lists[:] = self._conflicts = counters[kernels.WATCHED] = 0
        counters[USED] = 1
        if counters[STATUS] == kernels.CRAMPED:
            counters[STATUS] = OPEN
        kernels.sweep(search, old)

    def _pay(self) -> None:
        counters = self._search.counters
        self._budget.record(counters[STEPS] / _STEPS_PER_WORK)
        counters[STEPS] = 0
