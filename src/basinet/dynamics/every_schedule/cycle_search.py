"""Find a cycle of some kind, under one schedule or any, or prove that there is none."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

import numpy as np

from basinet.dynamics.diagrams.diagram_kernels import FREE, OFF, ON
from basinet.dynamics.diagrams.rule_diagrams import RuleDiagrams
from basinet.dynamics.every_schedule.arc_order import ArcOrder
from basinet.dynamics.every_schedule.search import Search
from basinet.dynamics.every_schedule.simulation import Simulator, Witness
from basinet.dynamics.every_schedule.simulation_kernels import CHANGES
from basinet.dynamics.every_schedule.unrolling import Unrolling
from basinet.runtime.arrays import I32, U8, Flags
from basinet.runtime.budget import Budget
from basinet.runtime.deadline import OutOfWorkError

Kind = Literal["ever_false", "constant", "always_true", "moving"]
"""The condition is false somewhere on the cycle, never changes or is true throughout; or the cycle
is no fixed point."""
_OUTCOMES = np.arange(2 * CHANGES)
SOUGHT: dict[Kind, Flags] = {
    "ever_false": _OUTCOMES & OFF > 0,
    "constant": np.isin(_OUTCOMES & FREE, (OFF, ON)),
    "always_true": _OUTCOMES & FREE == ON,
    "moving": _OUTCOMES & CHANGES > 0,
}
DECIDED_BY: dict[str, Kind] = {
    "always": "ever_false",
    "oscillates": "constant",
    "settles": "moving",
    "possible": "always_true",
}
"""The kind of cycle that refutes each expectation, or that proves `possible`."""
_CHEAP_TABLE, _CHEAP_START = 1e-3, 0.05
_MOST_WORK_IGNORING_START = 0.5


def find_cycle(
    rules: RuleDiagrams, kind: Kind, start: U8 | None, blocks: I32 | None, budget: Budget
) -> Witness | None:
    """A witness that was replayed, or None if there is no such cycle that the start can reach."""
    space = rules.subspace() if start is None else start
    simulator = Simulator(rules, SOUGHT[kind], space, blocks, budget)
    if blocks is not None and simulator.table_work < _CHEAP_TABLE:
        return simulator.exhaust(blocks)
    if witness := simulator.sample(8 if blocks is None else 1):
        return witness
    is_anywhere = bool((space == FREE).all())
    if blocks is not None and simulator.enumeration_work < min(_CHEAP_START, budget.limit / 2):
        witness = simulator.enumerate_start(blocks)
        if witness or not simulator.gave_up:
            return witness
    if not is_anywhere and _has_none_nearby(rules, kind, space, blocks, budget):
        return None
    with Unrolling(ArcOrder(rules), blocks, budget) as unrolling:
        return next(search_for(kind, unrolling, simulator).witnesses(), None)


def search_for(kind: Kind, unrolling: Unrolling, simulator: Simulator) -> Search:
    """The search for cycles of a kind that the simulator's start can reach."""
    is_anywhere = (simulator.start == FREE).all()
    return (_SearchFromAnywhere if is_anywhere else _SearchFromStart)(unrolling, simulator, kind)


def _has_none_nearby(
    rules: RuleDiagrams, kind: Kind, start: U8, blocks: I32 | None, budget: Budget
) -> bool:
    """Whether the trap space around the start has no such cycle at all, if that is soon shown."""
    trap = rules.percolated(rules.enclosing_trap(start))
    part = budget.part(min(budget.limit / 3, _MOST_WORK_IGNORING_START))
    with suppress(OutOfWorkError):
        inner = None if blocks is None else blocks[trap == FREE]
        return find_cycle(rules.within(trap), kind, None, inner, part) is None
    return False


class _SearchFromAnywhere(Search):
    """There is no such cycle if no path looks like one."""

    def __init__(self, unrolling: Unrolling, simulator: Simulator, kind: Kind) -> None:
        super().__init__(unrolling, simulator)
        self.kind = kind

    def doubts(self) -> list[list[int]]:
        return [[looks_like(self.unrolling, self.kind)]]


def looks_like(unrolling: Unrolling, kind: Kind, rule: int = -1, states: int | None = None) -> int:
    """A literal by which a condition's last `states` could be from a cycle of this kind.

    By default, that is as many as a proof about all cycles needs.
    """
    if kind == "moving":
        return unrolling.moves()
    states = states or (1 if kind == "ever_false" else unrolling.depth)
    true = _condition(unrolling, states, rule)
    false = [-literal for literal in true]
    if kind == "ever_false":
        return unrolling.any_of([literal] for literal in false)
    return unrolling.any_of([true, false] if kind == "constant" else [true])


def _condition(unrolling: Unrolling, states: int, rule: int = -1) -> list[int]:
    return [int(frame[rule]) for frame in unrolling.frames[:states]]


class _SearchFromStart(_SearchFromAnywhere):
    """A proof by induction over the second half of the path.

    From the start, that half does not look like such a cycle; and in the trap space around the
    start, no path begins to look like one so late.
    """

    def doubts(self) -> list[list[int]]:
        unrolling, start = self.unrolling, self.simulator.start
        half = (unrolling.depth + 1) // 2
        base = [*unrolling.starts_in(start), looks_like(unrolling, self.kind, states=half)]
        if self.kind == "moving":  # A state that has stopped stays so.
            return [base]
        *late, early = _condition(unrolling, half + 1)
        if self.kind == "ever_false":
            turns = [[early, *late[1:], -late[0]]]
        else:
            turns = [[-early, *late], [early, *(-literal for literal in late)]]
        turn = unrolling.any_of(turns if self.kind == "constant" else turns[:1])
        return [base, [*unrolling.starts_in(self.simulator.rules.enclosing_trap(start)), turn]]

    def prepare(self) -> Iterator[Witness | None]:
        """Lemmas about attractors do not hold on the way to them, so this only simulates."""
        return self.simulator.sample_while_new(0.4)
