"""The attractors of many mutants of one network, under one schedule."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from basinet.dynamics.machine import Machine
from basinet.dynamics.packed import Cycles
from basinet.dynamics.search import Found, count_basins, extended, search_core
from basinet.dynamics.shares import hits_of, sample_ends
from basinet.dynamics.space import StateSpace
from basinet.dynamics.step import Core, Step, core_for_attractors, core_for_basins
from basinet.dynamics.unrolling import Limits
from basinet.model.network import Network
from basinet.model.schedule import Schedule, read_schedule
from basinet.runtime.jit import I64
from basinet.runtime.workers import OutOfTimeError, Workers

Clamps = Mapping[str, int]


class Plan(NamedTuple):
    """Basins are counted if `counting`, or else estimated from any `samples`."""

    limits: Limits
    counting: bool = False
    samples: int = 0
    seed: int = 0
    start: str | None = None


class Solved(NamedTuple):
    """States are over the mutant's free genes. `fate` is the attractor that the start reaches."""

    found: Found
    hits: I64 | None
    fate: Cycles | None


class MutantSolver:
    """Many mutants come down to the same core, which is then searched once."""

    def __init__(self, network: Network, schedule: Schedule, plan: Plan, workers: Workers) -> None:
        self._network, self._schedule, self._plan = network, schedule, plan
        self._workers = workers.alone()
        self._cores: dict[Step, Found] = {}

    def solve_all(self, mutants: Sequence[Clamps]) -> list[Solved]:
        return [self.solve(clamps) for clamps in mutants]

    def solve(self, clamps: Clamps) -> Solved:
        plan, workers = self._plan, self._workers
        mutant = self._network.fix(clamps)
        step = Step.of(mutant, read_schedule(mutant, self._schedule))
        if plan.counting:
            found = count_basins(step, core_for_basins(step), plan.limits, workers)
        else:
            found = self._search(step, core_for_attractors(step))
        hits = fate = None
        if plan.samples:
            ends = sample_ends(
                Machine(step), plan.samples, np.random.default_rng(plan.seed), workers
            )
            hits = hits_of(found.cycles, ends)
        if plan.start is not None:
            machine, limits = Machine(step), plan.limits
            start = StateSpace(mutant).row(plan.start)
            end, closed = machine.settle(start, limits.cycle_length, workers.check_time)
            fate = machine.trace(end[closed], limits.states, workers.check_time)
        return Solved(found, hits, fate)

    def _search(self, step: Step, core: Core) -> Found:
        if (found := self._cores.get(core.step)) is None:
            found = search_core(core.step, self._plan.limits, self._workers)
            if found.cut_by == "time":
                raise OutOfTimeError
            self._cores[core.step] = found
        return extended(step, core, found)
