"""Every attractor of a step of any size: found by simulation, and proven complete by SAT.

The step is unrolled backwards from a last state, which must lie on no known attractor. Every state
of an attractor has predecessors without end, so once no such path exists, all attractors are known.
A path that does exist leads to a new attractor, or shows that the unrolling is too short.
"""

from typing import NamedTuple

import numpy as np
from pysat.solvers import Solver

from basinet.dynamics.clauses import clauses_of
from basinet.dynamics.machine import Machine
from basinet.dynamics.machine_kernels import BLOCK
from basinet.dynamics.packed import Cycles, pack, unpack
from basinet.dynamics.step import Step
from basinet.runtime.arrays import I64, U32
from basinet.runtime.workers import Pause
from basinet.sat import solve

_FIRST_DEPTH, _DEEPENING = 8, 1.5
_MOST_LITERALS = 100_000_000
_QUICK_STEPS = 1 << 10
_NEIGHBOURS_PER_ROUND = 16 * BLOCK
_CLAUSES_PER_CALL = 10_000


class Limits(NamedTuple):
    """A search stops, incomplete, rather than pass one of these."""

    attractors: int
    states: int
    conflicts: float = np.inf
    cycle_length: int = 1 << 18


class IncompleteError(Exception):
    """A search met one of its limits. The argument is that limit's name."""


class Explorer:
    """The attractors found by following states. `found` stays usable after any error."""

    def __init__(self, step: Step, limits: Limits, pause: Pause) -> None:
        self.step, self.limits, self.pause = step, limits, pause
        self.machine = Machine(step)
        self.found: list[Cycles] = []
        self._known: set[bytes] = set()
        self._states = 0
        self._random = np.random.default_rng(0)
        self._mix = self._random.integers(1 << 63, size=self.machine.words, dtype=np.uint64)

    @property
    def count(self) -> int:
        return len(self._known)

    def explore_widely(self) -> None:
        self.explore(self.machine.random_states(512, self._random), _QUICK_STEPS)

    def explore(self, starts: U32, most_steps: int) -> bool:
        """Follow the starts, and then the neighbours of new attractors. Did every start arrive?"""
        ends, closed = self.machine.settle(starts, most_steps, self.pause)
        waiting = self._add(ends[closed])
        flips = pack(np.eye(self.machine.variables, dtype=np.uint8))
        share = _NEIGHBOURS_PER_ROUND // len(flips) + 1
        while len(waiting):
            neighbours = (waiting[:share, None] ^ flips).reshape(-1, flips.shape[1])
            ends, arrived = self.machine.settle(neighbours, _QUICK_STEPS, self.pause)
            waiting = np.concatenate([waiting[share:], self._add(ends[arrived])])
        return bool(closed.all())

    def _add(self, ends: U32) -> U32:
        """Record the attractors with these least states, and return those that are new."""
        # Were two to share a hash, the one that is dropped here would be met again on its own.
        ends = ends[np.unique(ends @ self._mix, return_index=True)[1]]
        new = ends[[bytes(state) not in self._known for state in ends]]
        if not len(new):
            return new
        listed = new[: self.limits.attractors - self.count]
        cycles = self.machine.trace(listed, self.limits.states - self._states, self.pause)
        self.found.append(cycles)
        self._known.update(map(bytes, cycles.firsts()))
        self._states += len(cycles.states)
        if cycles.number < len(new):
            raise IncompleteError("states" if cycles.number < len(listed) else "attractors")
        return new


def find_all(explorer: Explorer) -> None:
    """Go on until the explorer has every attractor."""
    explorer.explore_widely()
    with Solver("cadical195") as solver:
        paths = _Paths(explorer.step, solver, explorer.limits.conflicts, explorer.pause)
        paths.deepen(_FIRST_DEPTH)
        while True:
            known = len(explorer.found)
            paths.avoid(explorer.found)
            if (state := paths.last_state()) is None:
                return
            if not explorer.explore(state, explorer.limits.cycle_length):
                raise IncompleteError("cycle_length")
            if len(explorer.found) == known:
                paths.deepen(int(_DEEPENING * paths.depth))


class _Paths:
    """The solver's first variables are the last state. Each earlier state has the next ones."""

    def __init__(self, step: Step, solver: Solver, conflicts: float, pause: Pause) -> None:
        self._variables, self._solver, self._pause = step.variables, solver, pause
        clauses, inner = clauses_of(step)
        by_length: dict[int, list[list[int]]] = {}
        for clause in clauses:
            by_length.setdefault(len(clause), []).append(clause)
        self._frame = [np.array(group) for group in by_length.values()]
        self._stride = step.variables + inner
        self._conflicts, self._literals = conflicts, _MOST_LITERALS
        self.depth = self._avoided = 0

    def deepen(self, depth: int) -> None:
        shifts = self._stride * np.arange(self.depth, depth)[:, None, None]
        for clauses in self._frame:
            self._add((clauses + np.sign(clauses) * shifts).reshape(-1, clauses.shape[1]))
        self.depth = depth

    def avoid(self, found: list[Cycles]) -> None:
        for cycles in found[self._avoided :]:
            for first in range(0, len(cycles.states), _CLAUSES_PER_CALL):
                bits = unpack(cycles.states[first : first + _CLAUSES_PER_CALL], self._variables)
                self._add(np.where(bits, -1, 1) * np.arange(1, self._variables + 1))
        self._avoided = len(found)

    def _add(self, clauses: I64) -> None:
        self._literals -= clauses.size
        if self._literals < 0:
            raise IncompleteError("literals")
        for first in range(0, len(clauses), _CLAUSES_PER_CALL):
            self._pause()
            self._solver.append_formula(clauses[first : first + _CLAUSES_PER_CALL].tolist())

    def last_state(self) -> U32 | None:
        """The end of some path, if there is one."""
        solved = solve(self._solver, (), self._check_limits)
        return pack(np.array([self._solver.get_model()[: self._variables]]) > 0) if solved else None

    def _check_limits(self) -> None:
        self._pause()
        if self._solver.accum_stats()["conflicts"] >= self._conflicts:
            raise IncompleteError("conflicts")
