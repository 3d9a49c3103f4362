"""The attractors of many mutants of one network, under one schedule."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import groupby
from operator import attrgetter, or_
from typing import NamedTuple

from basinet.dynamics.attractor_search import (
    LIMITS,
    SearchResult,
    can_count,
    count_basins,
    extended,
    search_core,
)
from basinet.dynamics.attractors_result import CycleWithBasin, as_attractors
from basinet.dynamics.basin_sampling import hits_of, sample_ends
from basinet.dynamics.circuit.core import Core, core_for_attractors, core_for_basins, lasting_values
from basinet.dynamics.circuit.cycle_arrays import PackedCycles
from basinet.dynamics.circuit.simulator import CircuitSimulator
from basinet.dynamics.circuit.step_circuit import StepCircuit
from basinet.dynamics.limits import SearchLimits
from basinet.model.arc_cuts import with_cuts
from basinet.model.attractor import Cycle
from basinet.model.condition import Holds
from basinet.model.intervention import Intervention
from basinet.model.network import Network
from basinet.model.state_space import StateSpace
from basinet.model.update_scheme import Schedule
from basinet.mutants.mutation import Mutation
from basinet.mutants.readouts import Readouts
from basinet.mutants.result import Fate
from basinet.mutants.solution import SHORT_LIST, Solution
from basinet.runtime.arrays import I64
from basinet.runtime.deadline import OutOfTimeError, check_cancelled
from basinet.runtime.task_codec import stored_as

MOST_STATES = 20_000_000
_COUNTED_ANYWAY, _COUNTED_FOR_READOUTS = 1 << 25, 1 << 34  # states of all mutants together
_SAMPLES, _SAMPLES_PER_SETTING = 4096, 64
_SHORT_CYCLE = 1 << 12
_MUTANTS_PER_TASK, _STATES_PER_TASK = 32, 1 << 28


class CyclePlan(NamedTuple):
    """How each mutant is solved. Basins are counted, or else estimated from any `samples`."""

    schedule: Schedule
    limits: SearchLimits
    counting: bool = False
    samples: int = 0
    start: str | None = None


def plan_for(
    network: Network, schedule: Schedule, readouts: Readouts, mutants: int, samples: int | None
) -> CyclePlan:
    """Plan to count basins if that is cheap or, where read-outs need them, affordable."""
    step = StepCircuit.of(network, schedule)
    core, states = core_for_basins(step), MOST_STATES // (mutants + 1)
    limits = SearchLimits(min(states, LIMITS.attractors), states)
    most = _COUNTED_FOR_READOUTS if readouts.genes and not samples else _COUNTED_ANYWAY
    if can_count(core) and mutants << core.step.variables <= most:
        return CyclePlan(schedule, limits, counting=True)
    needed = max(_SAMPLES, _SAMPLES_PER_SETTING * step.settings) if readouts.phenotypes else 0
    return CyclePlan(schedule, limits, samples=samples or needed)


@stored_as("Solved")
class MutantAttractors(NamedTuple):
    """One mutant's attractors, over the `released` network's genes. The start ends in `fate`."""

    found: SearchResult
    hits: I64 | None
    fate: PackedCycles | None

    @property
    def cut_by(self) -> str | None:
        return self.found.cut_by

    @property
    def work(self) -> float:
        return self.found.work


class CycleSolver:
    """Finds the cycles of a network's mutants. Those that cut no arc share one circuit."""

    def __init__(
        self, network: Network, released: Network, readouts: Readouts, plan: CyclePlan
    ) -> None:
        self._network, self._readouts, self.plan = network, readouts, plan
        self._space, self._circuits = StateSpace(released), dict[float, _SwitchedCircuit]()
        self.per_task, self.samples = _MUTANTS_PER_TASK, plan.samples
        if plan.counting:
            self.per_task = min(self.per_task, max(_STATES_PER_TASK // StateSpace(network).size, 4))

    def under(self, schedule: Schedule) -> CycleSolver:
        """The solver for another schedule, which finds no basins."""
        plan = self.plan._replace(schedule=schedule, counting=False, samples=0)
        return CycleSolver(self._network, self._space.network, self._readouts, plan)

    def with_short_lists(self) -> CycleSolver:
        """The solver that soon gives up on many attractors, or long ones."""
        limits = self.plan.limits._replace(attractors=SHORT_LIST, cycle_length=_SHORT_CYCLE)
        plan = self.plan._replace(limits=limits)
        return CycleSolver(self._network, self._space.network, self._readouts, plan)

    def solve_all(self, mutations: Sequence[Mutation], work: float) -> list[MutantAttractors]:
        """The attractors of each mutant, in order, with so much work for each proof."""
        released, solved = self._space.network, []
        plan = self.plan._replace(limits=self.plan.limits._replace(work=work))
        for cuts, group in groupby(mutations, attrgetter("cuts")):
            if cuts or (circuit := self._circuits.get(work)) is None:
                circuit = _SwitchedCircuit(self._network, with_cuts(released, cuts), plan)
            if not cuts:
                self._circuits[work] = circuit
            solved += circuit.solve_all([one.fix for one in group])
        return solved

    def solution(self, solved: MutantAttractors) -> Solution:
        """What was solved, in terms of genes."""
        found, hits, fate = solved
        unsettled = 0 if hits is None else self.samples - int(hits.sum())
        cycles = as_attractors(self._space, found, hits, self.samples, unsettled)
        if self._readouts.phenotypes:
            cycles = tuple(CycleWithBasin(a.states, a.basin, a.share, self._on(a)) for a in cycles)
        sizes = found.basins if hits is None else hits
        return Solution(
            cycles,
            found.cut_by,
            None if sizes is None else sizes.tolist(),
            are_counted=found.basins is not None,
            unsettled=unsettled,
            fate=self._fate(fate) if fate is not None and fate.number else None,
        )

    def _on(self, cycle: Cycle) -> dict[str, Holds]:
        return {name: one.holds_on(cycle) for name, one in self._readouts.phenotypes.items()}

    def _fate(self, end: PackedCycles) -> Fate:
        cycle = Cycle(*self._space.texts(end))
        scores = {name: one.mean_on(cycle) for name, one in self._readouts.scores.items()}
        return Fate(cycle.states, self._on(cycle), scores)


class _SwitchedCircuit:
    """One circuit for any clamps: each turns on a gene's switch, and sets its value.

    The constants that follow are found for all at once. Many mutants then come down to the same
    core, which is searched only once. The circuit is that of the `released` wild type.
    """

    def __init__(self, network: Network, released: Network, plan: CyclePlan) -> None:
        self._space, self._plan = StateSpace(released), plan
        self._lifted = {g: one for g, one in network.clamps.items() if g not in released.clamps}
        self._step = StepCircuit.of(released, plan.schedule, switches=True)
        self._simulator, self._size = CircuitSimulator(self._step), len(self._space.lowest_first)
        self._reads = self._step.reads()
        self._by_surroundings: dict[tuple[tuple[int, ...], int], tuple[Core, SearchResult]] = {}
        self._by_core: dict[StepCircuit, SearchResult] = {}

    def solve_all(self, mutants: Sequence[Intervention]) -> list[MutantAttractors]:
        """The attractors of each mutant, in order."""
        settings = list(map(self._setting, mutants))
        if self._plan.counting:
            found = map(self._count, settings)
        else:
            found = map(self._search, self._lasting(settings))
        return list(map(self._follow, settings, found, strict=True))

    def _setting(self, clamps: Intervention) -> dict[int, int]:
        """The values of all switches, and of the bits that the clamps settle."""
        setting = dict.fromkeys(range(self._size, 2 * self._size), 0)
        for name, value in self._space.network.as_bits({**self._lifted, **clamps}).items():
            at = self._space.position[name]
            setting[at], setting[self._size + at] = value, 1
        return setting

    def _lasting(self, settings: Sequence[dict[int, int]]) -> Iterator[dict[int, int]]:
        """For each setting, all the variables that end up constant."""
        sure = [[0] * self._step.variables for _ in range(2)]
        for case, setting in enumerate(settings):
            for at, value in setting.items():
                sure[value][at] |= 1 << case
        on, off = lasting_values(self._step, sure[1], sure[0])
        known = list(map(or_, on, off, strict=True))
        for case in range(len(settings)):
            yield {at: on[at] >> case & 1 for at, cases in enumerate(known) if cases >> case & 1}

    def _count(self, setting: dict[int, int]) -> SearchResult:
        core = core_for_basins(self._step.restricted(range(self._size), setting))
        found = count_basins(core.step, self._plan.limits)
        return extended(self._step, core._replace(constants=setting), found, self._simulator)

    def _search(self, constants: dict[int, int]) -> SearchResult:
        changing = tuple(at for at in range(self._size) if at not in constants)
        read = reduce(or_, map(self._reads.__getitem__, changing), 0)
        surroundings = changing, sum(1 << at for at, on in constants.items() if on) & read
        if surroundings not in self._by_surroundings:
            core = core_for_attractors(self._step, constants)
            self._by_surroundings[surroundings] = core, self._search_core(core.step)
        core, found = self._by_surroundings[surroundings]
        core = core._replace(constants=core.constants | constants)
        return extended(self._step, core, found, self._simulator)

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
        simulator = CircuitSimulator(self._step.restricted(range(self._size), setting))
        hits = fate = None
        if plan.samples and not found.cut_by:  # A cut list gives no shares.
            ends = sample_ends(simulator, plan.samples, plan.limits.cycle_length)
            hits = hits_of(found.cycles, ends)
        if plan.start is not None:
            start = self._space.row(plan.start)
            end, closed = simulator.settle(start, plan.limits.cycle_length)
            fate = simulator.trace(end[closed], plan.limits.states)
        return MutantAttractors(found, hits, fate)
