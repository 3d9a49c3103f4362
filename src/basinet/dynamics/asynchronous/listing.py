"""The list of asynchronous attractors for a user, which keeps all that is known if cut short."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple, Protocol

import numpy as np

from basinet.dynamics.asynchronous.search import (
    MOST_WORK,
    AsynchronousAttractor,
    AttractorSearch,
    as_fixed_point,
    trap_around,
)
from basinet.dynamics.diagrams.diagram_kernels import FREE
from basinet.dynamics.diagrams.rule_diagrams import RuleDiagrams
from basinet.dynamics.trap_spaces.search import trap_space_batches
from basinet.model.attractor import StateSet, pattern_between
from basinet.runtime.arrays import U8
from basinet.runtime.budget import Budget
from basinet.runtime.deadline import OutOfTimeError, OutOfWorkError, work_limit

WORK_BEFORE_TRAP_SPACES = 0.02
"""Most searches are over by then, and need no trap spaces to fall back on."""
_WORK_FOR_TRAP_SPACES = 10.0
_MOST_TRAP_SPACES = 5000  # A longer list slows down, and the search itself is then quicker.


class Listing(NamedTuple):
    """Attractors whose hulls are exact. If others may be missing, `cut_by` names the limit.

    Each row of `traps` is then a minimal trap space that holds at least one of those.
    """

    attractors: list[AsynchronousAttractor]
    traps: U8
    cut_by: str | None
    has_all_fixed_points: bool


class Search(Protocol):
    """What `AttractorSearch` shares with the search under priority classes."""

    is_complete: bool
    has_more: bool

    def run(self, budget: Budget, limit: float) -> None: ...
    def count(self, work: float | None = None) -> None: ...
    def attractors(self) -> list[AsynchronousAttractor]: ...


class _BudgetWithPause(Budget):
    """A budget that, once a little of it is spent, has something else done first."""

    def __init__(self, work: float, first: Callable[[], None]) -> None:
        super().__init__(work)
        self._first, self._until = first, WORK_BEFORE_TRAP_SPACES

    def record(self, work: float) -> None:
        super().record(work)
        self._until -= work
        if self._until < 0:
            self._until = np.inf
            self._first()


def list_attractors(
    rules: RuleDiagrams,
    start: U8 | None,
    most: int,
    search: Search | None = None,
    sizes: bool = False,
    if_many: Callable[[], None] = lambda: None,
) -> Listing:
    """Up to so many attractors. It returns when time or work runs out.

    Sizes that are not quick to count are only sought for `sizes`. `if_many` is called early, if
    the list will be long.
    """
    search, cut_by = search or AttractorSearch(rules, start, sizes=True), "work"
    trap, spaces, has_fixed_points = trap_around(rules, start), list[U8](), False

    def find_trap_spaces() -> None:
        nonlocal has_fixed_points
        for only_states in (True, False) if start is None or (start == trap).all() else ():
            with suppress(OutOfWorkError):
                work, few = _WORK_FOR_TRAP_SPACES, min(most, _MOST_TRAP_SPACES)
                for batch in trap_space_batches(rules, few, work, only_states, trap):
                    spaces.extend(batch)
                if len(spaces) >= few:
                    if_many()
                    return
                has_fixed_points |= only_states

    try:
        search.run(_BudgetWithPause(work_limit(MOST_WORK), find_trap_spaces), most)
        search.count(work_limit(MOST_WORK) if sizes else None)
    except OutOfTimeError:
        cut_by = "time"
    described = search.attractors()
    listed = [one for one in described if one.is_hull_exact and "unknown" not in one.conditions]
    if search.is_complete and len(listed) == len(described):
        return Listing(listed, np.empty((0, len(rules.bits)), np.uint8), None, True)
    known = {rules.enclosing_trap(one.hull).tobytes() for one in listed} if spaces else set()
    others = {codes: space for space in spaces if (codes := space.tobytes()) not in known}
    fixed = [as_fixed_point(rules, space) for codes, space in others.items() if FREE not in codes]
    traps = [space for codes, space in others.items() if FREE in codes]
    listed = sorted(fixed + listed, key=lambda one: one.size != 1)
    return Listing(
        listed[:most],
        np.array(traps, np.uint8).reshape(len(traps), len(rules.bits)),
        "attractors" if search.has_more or len(listed) > most else cut_by,
        has_fixed_points or search.is_complete,
    )


def state_sets(
    rules: RuleDiagrams, attractors: Sequence[AsynchronousAttractor], names: Sequence[str] = ()
) -> list[StateSet]:
    """The attractors in terms of genes, in the same order. `names` are those of the conditions."""
    nothing = np.empty((0, len(rules.bits)), np.uint8)
    hulls = rules.bounds_of(np.concatenate([nothing, *(one.hull[None] for one in attractors)]))
    listed = [one.states for one in attractors if one.states is not None]
    texts, first, made = rules.bounds_of(np.concatenate([nothing, *listed]))[0], 0, []
    for one, lowest, highest in zip(attractors, *hulls, strict=True):
        states = None
        if one.states is not None:
            states = tuple(sorted(texts[first : first + len(one.states)]))
            first += len(states)
        pattern = pattern_between(lowest, highest)
        holds = dict(zip(names, one.conditions, strict=False))
        made.append(StateSet(one.size, pattern, states, None, lowest, highest, holds))
    return made
