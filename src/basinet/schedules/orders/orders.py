"""Which schedules keep each limit cycle, and which orderings decide that."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Literal, NamedTuple

from basinet.api import public
from basinet.dynamics.attractor_search import find_attractors, limits_for
from basinet.dynamics.circuit.step_circuit import StepCircuit
from basinet.errors import check_at_least
from basinet.json_values import Json
from basinet.model.attractor import Cycle
from basinet.model.network import Network
from basinet.model.settings import Cuts, Settings, clamp
from basinet.model.state_space import StateSpace
from basinet.model.update_scheme import Schedule, ScheduleLike, read_schedule
from basinet.result import ModelResult, states_cell
from basinet.runtime.deadline import OutOfWorkError, check_cancelled, work_limit
from basinet.runtime.progress import tracked
from basinet.runtime.run import Run
from basinet.schedules.counting import MOST_GENES_COUNTED, interleave_once, schedule_count_if_small
from basinet.schedules.cycles_among_fixed_points import limit_cycles_of
from basinet.schedules.interaction_graph import GeneSets, components
from basinet.schedules.orders.constraints import (
    OrderConstraint,
    Orderings,
    order_constraint,
    steps_seen_by,
)
from basinet.schedules.orders.order_counting import GroupCounter, UncountableError
from basinet.schedules.orders.sat_orderings import decide_orders
from basinet.solvers.sat import SatSolver

Placing = Literal["before", "same", "after"]
_ALWAYS_LISTED = 32
MOST_WORK, _WORK_PER_CONSTRAINT, _WORK_PER_PAIR = 45, 3e-5, 1e-3
PLACINGS: tuple[Placing, ...] = ("before", "same", "after")


class ArcOrdering(NamedTuple):
    """Where the regulator may update, relative to its target, and still keep the cycle."""

    regulator: str
    target: str
    allowed: tuple[Placing, ...]


_Answer = tuple[int | None, tuple[ArcOrdering, ...]]


@dataclass(frozen=True)
class KeptCycle(Cycle):
    """A limit cycle, with the number of `schedules` that keep it, or None if that is uncounted.

    A schedule keeps a cycle if it has the same states in the same order.
    """

    schedules: int | None
    pairs: tuple[ArcOrdering, ...]

    def to_dict(self) -> Json:
        pairs = [{**pair._asdict(), "allowed": list(pair.allowed)} for pair in self.pairs]
        return {**super().to_dict(), "schedules": self.schedules, "pairs": pairs}


@dataclass(frozen=True, kw_only=True, repr=False)
class Orders(ModelResult):
    """The limit cycles of one schedule, each with the schedules that keep it."""

    command = "orders"
    json_fields = ("schedule_count", "cut_by")
    long_json_fields = ("cycles",)
    schedule: Schedule
    schedule_count: int | None
    cycles: tuple[KeptCycle, ...]
    cut_by: str | None

    def table_rows(self) -> Iterator[Sequence[object]]:
        yield "cycle", "schedules", "regulator", "target", *PLACINGS, "states"
        for number, cycle in enumerate(self.cycles, start=1):
            states = states_cell(cycle.states)
            for regulator, target, allowed in cycle.pairs or [(None, None, ())]:
                flags = (placing in allowed if target else None for placing in PLACINGS)
                yield number, cycle.schedules, regulator, target, *flags, states


@public
def orders(
    network: Network,
    *,
    schedule: ScheduleLike = "parallel",
    fix: Settings | None = None,
    cut: Cuts | None = None,
    inputs: int | None = None,
    limit: int | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
    progress: bool = False,
) -> Orders:
    """Count the schedules that keep each limit cycle under `schedule`, or the first `limit`.

    Returns
    -------
    Orders
        For each cycle, that count and the orders of regulator and target that it allows.

    Examples
    --------
    >>> from basinet import load
    >>> orders(load("mammalian")).cycles[0].schedules
    1076
    """
    network = clamp(network, fix, inputs, cut)
    check_at_least("limit", limit, 1)
    order = read_schedule(network, schedule)
    space = StateSpace(network)
    cut_by: str | None = None
    kept: list[KeptCycle] = []
    with Run(jobs=jobs, timeout=timeout, progress=progress) as run:
        step = StepCircuit.of(network, order)
        found = find_attractors(
            step, limits_for(step, None, counting=step.variables <= _ALWAYS_LISTED)
        )
        cycles = space.texts(limit_cycles_of(step, found))
        wanted = cycles[:limit]
        kept.extend(tracked(map(_CycleAnalyser(network).keep, wanted), "Cycles", len(wanted)))
        cut_by = "attractors" if len(kept) < len(cycles) else found.cut_by
    cut_by = run.cut_by or cut_by
    return Orders(
        network=network,
        certainty="partial" if cut_by else "exact",
        cut_by=cut_by,
        options={"schedule": str(order), "limit": limit},
        schedule=order,
        schedule_count=schedule_count_if_small(len(network.free)),
        cycles=tuple(kept),
    )


class _CycleAnalyser:
    """Finds the schedules that keep cycles.

    Cycles of one network often have the same constraints, so solutions are remembered.
    """

    def __init__(self, network: Network) -> None:
        self._network, self._sets = network, GeneSets(network)
        self._work_left = work_limit(MOST_WORK)
        others = {g: network.effective_regulators(g).keys() - {g} for g in network.free}
        self._regulators = {g: tuple(sorted(others[g], key=network.place)) for g in others}
        self._constraint = cache(partial(order_constraint, network))
        self._solve, self._answer = cache(self._solve_group), cache(self._count_and_pairs)

    def keep(self, states: tuple[str, ...]) -> KeptCycle:
        check_cancelled()
        if self._work_left < 0:
            raise OutOfWorkError
        network = self._network
        self._work_left -= _WORK_PER_CONSTRAINT * len(network.free)
        every = (
            self._constraint(gene, names, steps_seen_by(network, gene, states))
            for gene, names in self._regulators.items()
            if names
        )
        return KeptCycle(states, *self._answer(tuple(one for one in every if one.regulators)))

    def _count_and_pairs(self, constraints: Sequence[OrderConstraint]) -> _Answer:
        sets = self._sets
        self._work_left -= _WORK_PER_CONSTRAINT * sets.size  # Interleaving costs about as much.
        masks = components({sets.bit[one.gene]: sets.mask(one.regulators) for one in constraints})
        groups = {
            genes: self._solve(genes, tuple(one for one in constraints if one.gene in genes))
            for genes in map(sets.genes_in, masks)
        }
        moments = [group.moments for group in groups.values() if group.moments is not None]
        count = None
        if len(moments) == len(groups) and sets.size <= MOST_GENES_COUNTED:
            lone = sets.size - sum(map(len, groups))
            count = interleave_once(moments, lone, sets.size)
        group_of = {gene: group for genes, group in groups.items() for gene in genes}
        pairs = tuple(
            ArcOrdering(name, gene, _placings(name, gene, group_of.get(name), group_of.get(gene)))
            for gene, names in self._regulators.items()
            for name in names
        )
        return count, pairs

    def _solve_group(self, genes: Sequence[str], own: Sequence[OrderConstraint]) -> Orderings:
        try:
            counter = GroupCounter(genes, own, self._sets.size)
            self._work_left -= counter.work
            return counter.solve()
        except UncountableError:
            pairs = [(a, b) for b in genes for a in self._regulators[b] if a in genes]
            with SatSolver(most_work=max(self._work_left, 0)) as solver:
                orderings = decide_orders(solver, own, pairs)
                self._work_left -= solver.work + _WORK_PER_PAIR * len(pairs)
            return orderings


def _placings(
    a: str, b: str, group: Orderings | None, other: Orderings | None
) -> tuple[Placing, ...]:
    if group is None or group is not other:  # Independent groups slide past each other freely.
        return PLACINGS
    possible = ((a, b) in group.before, (a, b) in group.together, (b, a) in group.before)
    return tuple(placing for placing, allowed in zip(PLACINGS, possible, strict=True) if allowed)
