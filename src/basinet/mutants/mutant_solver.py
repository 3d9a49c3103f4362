"""The attractors of many mutants of one network, under one schedule."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from basinet.dynamics.attractor_search import SearchResult, counted, extended, search_core
from basinet.dynamics.basin_sampling import hits_of, sample_ends
from basinet.dynamics.circuit.core import Core, core_for_attractors, core_for_basins, lasting_values
from basinet.dynamics.circuit.packed_cycles import PackedCycles
from basinet.dynamics.circuit.simulator import CircuitSimulator
from basinet.dynamics.circuit.step_circuit import StepCircuit
from basinet.dynamics.exhaustive.one_schedule import visit_all
from basinet.dynamics.limits import SearchLimits
from basinet.model.network import Network
from basinet.model.state_space import StateSpace
from basinet.model.update_scheme import Schedule
from basinet.runtime.arrays import I64
from basinet.runtime.deadline import OutOfTimeError, check_cancelled
from basinet.runtime.task_codec import stored_as

Clamps = Mapping[str, int]


class ScreenPlan(NamedTuple):
    """Basins are counted if `counting`, or else estimated from any `samples`."""

    limits: SearchLimits
    counting: bool = False
    samples: int = 0
    seed: int = 0
    start: str | None = None


@stored_as("Solved")
class MutantAttractors(NamedTuple):
    """States are over the wild type's free genes. `fate` is where the start ends."""

    found: SearchResult
    hits: I64 | None
    fate: PackedCycles | None


def unsettled(solved: MutantAttractors, samples: int) -> int:
    """The random states whose way to an attractor was too long to follow."""
    return 0 if solved.hits is None else samples - int(solved.hits.sum())


class MutantSolver:
    """One circuit serves all mutants: a clamp turns on a gene's switch, and sets its value.

    The constants that follow are found for all at once. Many mutants then come down to the same
    core, which is searched only once.
    """

    def __init__(self, network: Network, schedule: Schedule, plan: ScreenPlan) -> None:
        self._space, self._plan = StateSpace(network), plan
        self._step = StepCircuit.of(network, schedule, switches=True)
        self._machine, self._size = CircuitSimulator(self._step), len(network.free)
        self._reads = self._step.reads()
        self._by_surroundings: dict[tuple[tuple[int, ...], int], tuple[Core, SearchResult]] = {}
        self._by_core: dict[StepCircuit, SearchResult] = {}

    def solve_all(self, mutants: Sequence[Clamps]) -> list[MutantAttractors]:
        settings = list(map(self._setting, mutants))
        if self._plan.counting:
            found = map(self._count, settings)
        else:
            found = map(self._search, self._lasting(settings))
        return list(map(self._follow, settings, found))

    def _setting(self, clamps: Clamps) -> dict[int, int]:
        """The values of all switches, and of the clamped genes."""
        setting = dict.fromkeys(range(self._size, 2 * self._size), 0)
        for gene, value in clamps.items():
            at = self._space.bit[gene].bit_length() - 1
            setting[at], setting[self._size + at] = value, 1
        return setting

    def _lasting(self, settings: Sequence[dict[int, int]]) -> Iterator[dict[int, int]]:
        """For each setting, all the variables that end up constant."""
        sure = [[0] * self._step.variables for _ in range(2)]
        for case, setting in enumerate(settings):
            for at, value in setting.items():
                sure[value][at] |= 1 << case
        on, off = lasting_values(self._step, sure[1], sure[0])
        known = list(map(or_, on, off))
        for case in range(len(settings)):
            yield {at: on[at] >> case & 1 for at, cases in enumerate(known) if cases >> case & 1}

    def _count(self, setting: dict[int, int]) -> SearchResult:
        core = core_for_basins(self._step.restricted(range(self._size), setting))
        cycles, basins = visit_all(CircuitSimulator(core.step))
        found = counted(cycles, basins, self._plan.limits)
        return extended(self._step, core._replace(constants=setting), found, self._machine)

    def _search(self, constants: dict[int, int]) -> SearchResult:
        changing = tuple(at for at in range(self._size) if at not in constants)
        read = reduce(or_, map(self._reads.__getitem__, changing), 0)
        surroundings = changing, sum(1 << at for at, on in constants.items() if on) & read
        if surroundings not in self._by_surroundings:
            core = core_for_attractors(self._step, constants)
            self._by_surroundings[surroundings] = core, self._search_core(core.step)
        core, found = self._by_surroundings[surroundings]
        core = core._replace(constants=core.constants | constants)
        return extended(self._step, core, found, self._machine)

    def _search_core(self, step: StepCircuit) -> SearchResult:
        if (found := self._by_core.get(step)) is None:
            found = search_core(step, self._plan.limits)
            if found.cut_by == "time":
                raise OutOfTimeError
            self._by_core[step] = found
        return found

    def _follow(self, setting: dict[int, int], found: SearchResult) -> MutantAttractors:
        plan = self._plan
        check_cancelled()
        if not plan.samples and plan.start is None:
            return MutantAttractors(found, None, None)
        machine = CircuitSimulator(self._step.restricted(range(self._size), setting))
        hits = fate = None
        if plan.samples and not found.cut_by:  # A cut list gives no shares.
            random = np.random.default_rng(plan.seed)
            ends = sample_ends(machine, plan.samples, random, plan.limits.cycle_length)
            hits = hits_of(found.cycles, ends)
        if plan.start is not None:
            start = self._space.row(plan.start)
            end, closed = machine.settle(start, plan.limits.cycle_length)
            fate = machine.trace(end[closed], plan.limits.states)
        return MutantAttractors(found, hits, fate)
