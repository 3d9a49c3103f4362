"""Every attractor of a step of any size: found by simulation, and proven complete by SAT.

The step is unrolled backwards from a last state, which must lie on no known attractor. Every state
of an attractor has predecessors without end, so once no such path exists, all attractors are known.
A path that does exist leads to a new attractor, or shows that the unrolling is too short.
"""

from collections.abc import Mapping
from itertools import chain

import numpy as np

from basinet.dynamics.circuit.simulator import CircuitSimulator
from basinet.dynamics.limits import SearchLimitError
from basinet.dynamics.sat.attractor_collector import AttractorCollector
from basinet.dynamics.sat.cnf import cnf_of
from basinet.model.state_space import pack, unpack
from basinet.runtime.arrays import I32, U8, U32
from basinet.solvers.path_kernels import NONE
from basinet.solvers.paths import PathSolver

_FIRST_DEPTH, _DEEPENING = 16, 2
_MOST_LITERALS = 100_000_000
_STATES_PER_CALL = 10_000
_RANDOM_STARTS = 4096


def find_all(collector: AttractorCollector) -> None:
    """Go on until the collector has every attractor."""
    collector.explore_widely()
    paths = _Unrolling(collector)
    while (path := paths.to_unknown_state()) is not None:
        known = collector.count
        if not collector.explore(pack(path[:1]), collector.limits.cycle_length):
            raise SearchLimitError("cycle_length")
        if collector.count == known:
            paths.deepen()


def find_reachable(collector: AttractorCollector, given: Mapping[int, int]) -> None:
    """Go on until the collector has the attractors of all starts with these values, and no other.

    That is so once every path from such a start ends on a known attractor.
    """
    placer = CircuitSimulator(collector.step.placing(given))
    random = np.random.default_rng(0)

    def follow(starts: U32) -> bool:
        known = collector.count
        if not collector.follow(starts, collector.limits.cycle_length):
            raise SearchLimitError("cycle_length")
        return collector.count > known

    while follow(placer.advance(placer.random_states(_RANDOM_STARTS, random))):
        pass
    paths = _Unrolling(collector, given)
    while (path := paths.to_unknown_state()) is not None:
        if not follow(pack(path[:1])):
            paths.deepen()


class _Unrolling:
    """Paths from states with any `given` values. Frame 0 is the last state, and the past follows.

    With none given, they stand for an unknown attractor, which avoids the known ones at all times.
    """

    def __init__(
        self, collector: AttractorCollector, given: Mapping[int, int] | None = None
    ) -> None:
        self._collector, self._given, self._variables = collector, given, collector.step.variables
        clauses, inner = cnf_of(collector.step)
        self._width, self._step = self._variables + inner, _as_rows(clauses)
        self._unroll(_FIRST_DEPTH, [])

    def deepen(self) -> None:
        self._unroll(_DEEPENING * self._depth, self._solver.lemmas)

    def _unroll(self, depth: int, lemmas: list[I32]) -> None:
        self._depth, self._avoided, self._literals = depth, 0, 0
        self._count(depth * self._step.size)
        width, given, step = self._width, self._given, self._step
        solver = PathSolver(width, depth + 1, self._collector.budget, is_endless=given is None)
        if given:
            solver.add(np.array([[2 * (width * depth + at) + 1 - on] for at, on in given.items()]))
        solver.add(step, frames=depth)
        if lemmas:
            solver.learn(np.concatenate(lemmas))
        self._solver = solver

    def to_unknown_state(self) -> U8 | None:
        """The states of a path that ends on no known attractor, from the last to the first."""
        found, variables = self._collector.found, self._variables
        for cycles in found[self._avoided :]:
            self._count(len(cycles.states) * variables)
            for first in range(0, len(cycles.states), _STATES_PER_CALL):
                bits = unpack(cycles.states[first : first + _STATES_PER_CALL], variables)
                self._solver.add(_blocking_clauses(bits))
        self._avoided = len(found)
        model = self._solver.solve()
        return None if model is None else model[:, :variables]

    def _count(self, literals: int) -> None:
        self._literals += literals
        if self._literals > _MOST_LITERALS:
            raise SearchLimitError("literals")


def _blocking_clauses(states: U8) -> I32:
    """The rarest values come first, as the solver then soon meets a literal that holds."""
    literals = 2 * np.arange(states.shape[1], dtype=np.int32) + states
    order = np.bincount(literals.ravel())[literals].argsort(axis=1, kind="stable")
    return np.take_along_axis(literals, order, axis=1)


def _as_rows(clauses: list[list[int]]) -> I32:
    sizes, literals = (np.fromiter(each, np.int32) for each in (map(len, clauses), chain(*clauses)))
    rows = np.full((len(sizes), sizes.max(initial=1)), NONE, np.int32)
    rows[np.arange(rows.shape[1]) < sizes[:, None]] = 2 * abs(literals) - 1 - (literals > 0)
    return rows
