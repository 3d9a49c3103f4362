"""Compare the limit cycles of one schedule with those of the parallel schedule."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from basinet.dynamics.attractor_search import SearchResult, extended, find_attractors, search_core
from basinet.dynamics.circuit.core import Core, core_for_attractors
from basinet.dynamics.circuit.cycle_arrays import PackedCycles
from basinet.dynamics.circuit.simulator import CircuitSimulator
from basinet.dynamics.circuit.step_circuit import StepCircuit
from basinet.dynamics.limits import SearchLimits
from basinet.model.network import Network
from basinet.model.state_space import StateSpace, pack
from basinet.model.update_scheme import Schedule, read_schedule
from basinet.runtime.arrays import I64, U32, Flags
from basinet.runtime.deadline import OutOfTimeError, check_cancelled
from basinet.runtime.run import current_run
from basinet.runtime.task_codec import stored_as
from basinet.schedules.census.cycle_signatures import (
    LENGTH,
    SAME_GENES,
    SAME_ORDER,
    in_order_labels,
    labellers,
    settings,
)
from basinet.schedules.census.sampled.equivalent_inputs import InputClass, input_classes
from basinet.schedules.random_schedules import draw_schedule

_MOST_WORK = 0.5
_LIMITS = SearchLimits(attractors=5000, states=500_000, work=_MOST_WORK, cycle_length=1 << 14)
PARALLEL_LIMITS = _LIMITS._replace(attractors=100_000, work=4)
SHORT_LIST = 500
"""So many attractors serve where a list cannot be complete."""

BRIEF_LIMITS = SearchLimits(attractors=SHORT_LIST, states=20_000, work=0.01, cycle_length=1 << 10)
_TRIALS = 3
_WORK_PER_GATE, _WORK_PER_STATE, _WORK_PER_CORE, _WORK_PER_CORE_GATE = 8e-6, 1e-6, 5e-4, 6e-7
_MOST_CORES = 4096  # searched under one schedule, for the inputs of the parallel cycles

_Present = dict[str, set[int]]
"""At each strength, the labels of the cycles found under a schedule."""


@stored_as("Outcome")
class ScheduleCycles(NamedTuple):
    """One schedule's limit cycles, and the parallel cycles that survive at each strength.

    If the search was not `complete`, that is still the whole truth about the parallel cycles that
    are `searched`, since all attractors under their own inputs were found.
    """

    complete: bool
    cycle_count: int
    lengths: list[int]
    identical: I64
    same_genes: I64
    same_order: I64
    searched: I64 = np.zeros(0, np.int64)
    work: float = 0

    def undecided(self, survivors: I64, cycles: int) -> Flags:
        """Which of the parallel `cycles` may survive, though they are not among `survivors`."""
        flags = np.full(cycles, not self.complete)
        flags[survivors] = flags[self.searched] = False
        return flags


class ScheduleComparer:
    """Solves schedules, and compares each with the limit `cycles` of the parallel one.

    It spends fewer searches if it knows that those are `all_cycles`.
    """

    def __init__(
        self, network: Network, markers: Sequence[str], cycles: PackedCycles, all_cycles: bool
    ) -> None:
        self._network, self._cycles, self._all_cycles = network, cycles, all_cycles
        self._following = cycles.following()
        self._space = space = StateSpace(network)
        self._inputs, self._labels = space.inputs, labellers(space, markers)
        del self._labels[LENGTH]
        self._own = {name: label(cycles).tolist() for name, label in self._labels.items()}
        self._wanted = {SAME_GENES: self._own[SAME_GENES]}
        if markers:
            self._wanted[SAME_ORDER] = in_order_labels(cycles, space.inputs).tolist()

    def limits_for(self, schedules: Iterable[Schedule]) -> SearchLimits:
        """The limits for schedules like these: brief, if full ones fail the first few."""
        steps = (StepCircuit.of(self._network, one) for one in islice(schedules, _TRIALS))
        return BRIEF_LIMITS if all(search(step, _LIMITS).cut_by for step in steps) else _LIMITS

    def solve(self, schedule: Schedule, limits: SearchLimits) -> ScheduleCycles:
        """Search for the schedule's limit cycles, and tell which parallel ones survive."""
        step = StepCircuit.of(self._network, schedule)
        return self._compare(step, search(step, limits))

    def _compare(self, step: StepCircuit, found: SearchResult) -> ScheduleCycles:
        simulator = CircuitSimulator(step)
        cycles, kept = found.cycles.limit_cycles(), np.zeros(0, np.int64)
        present: _Present = {name: set() for name in self._labels}
        self._record(present, cycles)
        if self._cycles.number:  # Stepping them tells, whether or not the search was complete.
            right = (simulator.advance(self._cycles.states) == self._following).all(axis=1)
            kept = np.flatnonzero(np.logical_and.reduceat(right, self._cycles.bounds[:-1]))
        if found.cut_by and self._cycles.number:
            for name, labels in self._own.items():
                present[name].update(labels[cycle] for cycle in kept.tolist())
            self._record(present, reached := self._follow(simulator))
            more, searched, work = self._search_own_inputs(step, present)
            cycles = _union(step, [cycles, self._cycles.take(kept), reached, more])
            alike = self._alike_in_class(present)
        else:
            alike, searched, work = _alike(present, self._wanted), [], 0.0
        states = len(self._cycles.states) + len(found.cycles.states)
        built = _WORK_PER_GATE * len(step.gates) + _WORK_PER_STATE * states
        return ScheduleCycles(
            complete=not found.cut_by,
            cycle_count=cycles.number,
            lengths=sorted(set(cycles.lengths().tolist())),
            identical=kept,
            same_genes=np.flatnonzero(alike[SAME_GENES]),
            same_order=np.flatnonzero(alike.get(SAME_ORDER, ())),
            searched=np.array(searched, np.int64),
            work=work + found.work + built + _WORK_PER_CORE,
        )

    def _record(self, present: _Present, cycles: PackedCycles) -> None:
        for name, labels in present.items():
            labels.update(self._labels[name](cycles).tolist())

    def _alike_in_class(self, present: _Present) -> dict[str, Flags]:
        own, by_class = _alike(present, self._wanted), _alike(present, self._wanted_by_class)
        return {name: own[name] | by_class[name] for name in present}

    @cached_property
    def _parallel(self) -> StepCircuit:
        return StepCircuit.of(self._network, read_schedule(self._network, "parallel"))

    @cached_property
    def _core(self) -> Core:
        return core_for_attractors(self._parallel)

    @cached_property
    def _classes(self) -> list[InputClass]:
        return input_classes(self._parallel, self._inputs, self._cycles.firsts())

    @cached_property
    def _wanted_by_class(self) -> dict[str, list[int]]:
        """The labels that the parallel cycles would have under the first inputs of their class."""
        wanted = {name: list(labels) for name, labels in self._wanted.items()}
        inputs = settings(self._cycles, self._inputs).tolist()
        for members, _ in self._classes:
            for cycle in members:
                wanted[SAME_GENES][cycle] ^= inputs[cycle] ^ inputs[members[0]]
                if SAME_ORDER in wanted:
                    wanted[SAME_ORDER][cycle] = wanted[SAME_ORDER][members[0]]
        return wanted

    @cached_property
    def _starts(self) -> U32:
        """The states of the parallel cycles under the first inputs of each class."""
        inputs = settings(self._cycles, self._inputs).tolist()
        firsts = {inputs[one.members[0]] for one in self._classes}
        return self._cycles.take(np.flatnonzero([one in firsts for one in inputs])).states

    def _follow(self, simulator: CircuitSimulator) -> PackedCycles:
        """The limit cycles that the parallel ones run into, which spare most searches."""
        ends, closed = simulator.settle(self._starts, _LIMITS.cycle_length)
        return simulator.trace(np.unique(ends[closed], axis=0), _LIMITS.states).limit_cycles()

    def _search_own_inputs(
        self, step: StepCircuit, present: _Present
    ) -> tuple[PackedCycles, list[int], float]:
        """The limit cycles under the inputs of the parallel ones that have no like yet.

        They are recorded in `present`. Also returns the parallel cycles whose search was complete,
        and the work done.
        """
        matched = np.logical_and.reduce(list(self._alike_in_class(present).values()))
        by_core: dict[StepCircuit, SearchResult] = {}
        parts, searched, work = [], [], 0.0
        for members, constants in self._classes if self._inputs else ():
            if matched[members].all():
                continue
            check_cancelled()
            core = core_for_attractors(step, constants)
            work += _WORK_PER_CORE + _WORK_PER_CORE_GATE * len(step.gates)
            if core.step not in by_core:
                by_core[core.step] = _in_time(search_core(core.step, _LIMITS))
            found = by_core[core.step]
            if (found := found._replace(cycles=found.cycles.limit_cycles())).cycles.number:
                parts.append(extended(step, core, found).cycles)
            if not found.cut_by:
                searched += members
            if found.cut_by or len(by_core) == _MOST_CORES:
                break  # After one hard search, the others are likely to take as long in vain.
        self._record(present, cycles := PackedCycles.joined(parts, step.variables))
        return cycles, searched, work + sum(found.work for found in by_core.values())

    def solve_drawn(self, limits: SearchLimits, numbers: range) -> list[ScheduleCycles]:
        """Solve the random schedules with these numbers."""
        genes, seed = self._network.free, current_run().seed
        return [self.solve(draw_schedule(genes, seed, number), limits) for number in numbers]

    def solve_moved(self, limits: SearchLimits, gene: str) -> list[ScheduleCycles]:
        """Solve the parallel schedule with this gene moved first, and then last.

        Both repeat the same two blocks, and so have the same cycles, seen at different moments.
        """
        first, last = (
            StepCircuit.of(self._network, read_schedule(self._network, blocks))
            for blocks in ([gene, "*"], ["*", gene])
        )
        places = list(self._space.positions(gene))
        if self._all_cycles and set(places).isdisjoint(self._core.kept):  # Only followers differ.
            states = CircuitSimulator(first).advance(self._cycles.states, self._core.depth + 1)
            found = SearchResult("sat", self._cycles._replace(states=states).canonical()[0])
        else:
            found = search(first, limits)
        cycles = found.cycles.limit_cycles()
        mask = pack(np.isin([range(first.variables)], places))
        states = cycles.states & ~mask | cycles.following() & mask
        turned = found._replace(cycles=cycles._replace(states=states).canonical()[0], work=0)
        return [self._compare(first, found), self._compare(last, turned)]


def usual_limits(parallel: SearchResult) -> SearchLimits | None:
    """The limits for other schedules, unless even the parallel one was beyond them."""
    cycles = parallel.cycles
    is_long = cycles.number > _LIMITS.attractors or len(cycles.states) > _LIMITS.states
    return None if parallel.cut_by or is_long or parallel.work > _MOST_WORK else _LIMITS


def search(step: StepCircuit, limits: SearchLimits) -> SearchResult:
    """Find the attractors, with a short list if the inputs alone would overfill a long one."""
    if step.settings > limits.attractors:
        limits = limits._replace(attractors=min(limits.attractors, SHORT_LIST))
    return _in_time(find_attractors(step, limits))


def _alike(present: _Present, wanted: dict[str, list[int]]) -> dict[str, Flags]:
    """At each strength, which parallel cycles have their like."""
    return {
        name: np.array([label in labels for label in wanted[name]], np.bool_)
        for name, labels in present.items()
    }


def _union(step: StepCircuit, parts: Sequence[PackedCycles]) -> PackedCycles:
    """Each cycle once. All start from their least states."""
    every = PackedCycles.joined(parts, step.variables)
    return every.take(np.unique(every.firsts(), axis=0, return_index=True)[1])


def _in_time(found: SearchResult) -> SearchResult:
    if found.cut_by == "time":
        raise OutOfTimeError
    return found
