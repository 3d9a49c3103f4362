"""The sampled census: a complete search under each of many uniformly drawn schedules."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np

from basinet.dynamics.attractor_search import SearchResult, extended, find_attractors, search_core
from basinet.dynamics.circuit.core import core_for_attractors
from basinet.dynamics.circuit.packed_cycles import PackedCycles
from basinet.dynamics.circuit.simulator import CircuitSimulator
from basinet.dynamics.circuit.step_circuit import StepCircuit
from basinet.dynamics.limits import SearchLimits
from basinet.model.network import Network
from basinet.model.state_space import StateSpace
from basinet.model.update_scheme import Schedule, read_schedule
from basinet.runtime.arrays import I64, U32, Flags
from basinet.runtime.deadline import OutOfTimeError, OutOfWorkError, check_cancelled, work_limit
from basinet.runtime.executor import in_order
from basinet.runtime.progress import Progress, tracked
from basinet.runtime.run import Run, current_run
from basinet.runtime.task_codec import stored_as
from basinet.schedules.census.asynchronous_fate import Settling, settling
from basinet.schedules.census.cycle_signatures import (
    SAME_GENES,
    SAME_ORDER,
    in_order_labels,
    labellers,
    settings,
)
from basinet.schedules.census.sampled.input_classes import InputClass, input_classes
from basinet.schedules.census.sampled.result import (
    NearParallelSchedule,
    SampledCensus,
    SampledSurvival,
)
from basinet.schedules.counting import schedule_count_if_small
from basinet.schedules.random_schedules import draw_schedule
from basinet.statistics import Share, wilson

_SAMPLES, _SAMPLES_IF_LARGE, _LARGE = 1000, 200, 40
_LIMITS = SearchLimits(attractors=5000, states=500_000, conflicts=10_000, cycle_length=1 << 14)
_PARALLEL_LIMITS = _LIMITS._replace(attractors=100_000, conflicts=200_000)
_LIMITS_IF_HOPELESS = _LIMITS._replace(attractors=500)
_GENES_PER_TASK = 400
MOST_WORK_DRAWN, MOST_WORK_MOVED = 60, 25
_WORK_PER_GATE, _WORK_PER_CYCLE, _WORK_PER_CORE, _WORK_PER_CORE_GATE = 8e-6, 2e-6, 5e-4, 6e-7
_MOST_CORES = 4096  # searched under one schedule, for the inputs of the parallel cycles

_Present = dict[str, set[int]]
"""At each strength, the labels of the cycles found under a schedule."""


@stored_as("Outcome")
class ScheduleCycles(NamedTuple):
    """One schedule's limit cycles. Three fields list the parallel cycles that survive so.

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


class _ScheduleComparer:
    """Solves schedules, and compares each with the parallel one."""

    def __init__(self, network: Network, markers: Sequence[str], parallel: SearchResult) -> None:
        self._network = network
        self._cycles = cycles = parallel.cycles.limit_cycles()
        self._following = cycles.take(
            np.arange(cycles.number), cycles.bounds[:-1] + np.int64(1)
        ).states
        space = StateSpace(network)
        self._inputs, self._labels = space.inputs, labellers(space, markers)
        self._own = {name: self._labels[name](cycles).tolist() for name in self._strengths}
        self._wanted = {SAME_GENES: self._own[SAME_GENES]}
        if markers:
            self._wanted[SAME_ORDER] = in_order_labels(cycles, space.inputs).tolist()

    @property
    def _strengths(self) -> list[str]:
        return [name for name in (SAME_GENES, SAME_ORDER) if name in self._labels]

    def parallel(self, *, complete: bool) -> ScheduleCycles:
        present = {name: set(labels) for name, labels in self._own.items()}
        return _outcome(
            complete, self._cycles, np.arange(self._cycles.number), _alike(present, self._wanted)
        )

    def solve(self, schedule: Schedule) -> ScheduleCycles:
        step = StepCircuit.of(self._network, schedule)
        found = _search(step, _LIMITS)
        outcome = self._compare(step, found)
        built = _WORK_PER_GATE * len(step.gates) + _WORK_PER_CYCLE * self._cycles.number
        return outcome._replace(work=outcome.work + found.work + built + _WORK_PER_CORE)

    def _compare(self, step: StepCircuit, found: SearchResult) -> ScheduleCycles:
        machine = CircuitSimulator(step)
        cycles, kept = found.cycles.limit_cycles(), np.zeros(0, np.int64)
        present: _Present = {name: set() for name in self._strengths}
        self._record(present, cycles)
        if self._cycles.number:  # Stepping them tells, whether or not the search was complete.
            right = (machine.advance(self._cycles.states) == self._following).all(axis=1)
            kept = np.flatnonzero(np.logical_and.reduceat(right, self._cycles.bounds[:-1]))
        if not found.cut_by or not self._cycles.number:
            return _outcome(not found.cut_by, cycles, kept, _alike(present, self._wanted))
        for name, labels in self._own.items():
            present[name].update(labels[cycle] for cycle in kept.tolist())
        self._record(present, reached := self._follow(machine))
        more, searched, work = self._search_own_inputs(step, present)
        cycles = _union(step, [cycles, self._cycles.take(kept), reached, more])
        outcome = _outcome(False, cycles, kept, self._alike_in_class(present), searched)
        return outcome._replace(work=work)

    def _record(self, present: _Present, cycles: PackedCycles) -> None:
        for name, labels in present.items():
            labels.update(self._labels[name](cycles).tolist())

    def _alike_in_class(self, present: _Present) -> dict[str, Flags]:
        own, by_class = _alike(present, self._wanted), _alike(present, self._wanted_by_class)
        return {name: own[name] | by_class[name] for name in present}

    @cached_property
    def _classes(self) -> list[InputClass]:
        step = StepCircuit.of(self._network, read_schedule(self._network, "parallel"))
        return input_classes(step, self._inputs, self._cycles.firsts())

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

    def _follow(self, machine: CircuitSimulator) -> PackedCycles:
        """The limit cycles that the parallel ones run into, which spare most searches."""
        ends, closed = machine.settle(self._starts, _LIMITS.cycle_length)
        return machine.trace(np.unique(ends[closed], axis=0), _LIMITS.states).limit_cycles()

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

    def solve_drawn(self, seed: int, numbers: range) -> list[ScheduleCycles]:
        return [self.solve(draw_schedule(self._network.free, seed, number)) for number in numbers]

    def solve_moved(self, gene: str) -> list[ScheduleCycles]:
        return [
            self.solve(read_schedule(self._network, blocks))
            for blocks in ([gene, "*"], ["*", gene])
        ]


def _search(step: StepCircuit, limits: SearchLimits) -> SearchResult:
    if 1 << len(step.held) > limits.attractors:
        limits = _LIMITS_IF_HOPELESS
    return _in_time(find_attractors(step, limits))


def _alike(present: _Present, wanted: dict[str, list[int]]) -> dict[str, Flags]:
    """At each strength, which parallel cycles have their like."""
    return {
        name: np.array([label in labels for label in wanted[name]], np.bool_)
        for name, labels in present.items()
    }


def _outcome(
    complete: bool,
    cycles: PackedCycles,
    kept: I64,
    alike: dict[str, Flags],
    searched: Sequence[int] = (),
) -> ScheduleCycles:
    lengths = sorted(set(cycles.lengths().tolist()))
    genes, order = (np.flatnonzero(alike.get(name, ())) for name in (SAME_GENES, SAME_ORDER))
    return ScheduleCycles(
        complete, cycles.number, lengths, kept, genes, order, np.array(searched, np.int64)
    )


def _union(step: StepCircuit, parts: Sequence[PackedCycles]) -> PackedCycles:
    """Each cycle once. All start from their least states."""
    every = PackedCycles.joined(parts, step.variables)
    return every.take(np.unique(every.firsts(), axis=0, return_index=True)[1])


def _in_time(found: SearchResult) -> SearchResult:
    if found.cut_by == "time":
        raise OutOfTimeError
    return found


def usual_samples(network: Network) -> int:
    return _SAMPLES if len(network.free) <= _LARGE else _SAMPLES_IF_LARGE


class SampledPipeline:
    """`reason` says why the census is not exact, unless samples were asked for."""

    def __init__(
        self,
        network: Network,
        markers: tuple[str, ...],
        samples: int | None,
        reason: str | None,
        run: Run,
    ) -> None:
        self._network, self._markers, self._run = network, markers, run
        self._asked, self._reason = samples, reason
        self._wanted = samples or usual_samples(network)
        self._cycles = PackedCycles.joined([], len(network.free))
        self._parallel: ScheduleCycles | None = None
        self._fixed_points: int | None = None
        self._settling: list[Settling] = []
        self._drawn: list[list[ScheduleCycles]] = []
        self._moved: list[list[ScheduleCycles]] = []
        inputs = network.inputs  # Their place changes nothing.
        movable = [gene for gene in network.free if gene not in inputs]
        self._movable = movable if len(network.free) > 1 else []

    def count(self) -> None:
        network = self._network
        step = StepCircuit.of(network, read_schedule(network, "parallel"))
        search = partial(_search, limits=_PARALLEL_LIMITS)
        with Progress("The parallel schedule"):
            ((_, parallel),) = current_run().distribute("parallel", search, [step])
        searcher = _ScheduleComparer(network, self._markers, parallel)
        self._cycles = parallel.cycles.limit_cycles()
        self._parallel = searcher.parallel(complete=not parallel.cut_by)
        if not parallel.cut_by:
            self._fixed_points = parallel.cycles.number - self._cycles.number
        self._settling = list(settling(network, StateSpace(network).texts(self._cycles)))
        size = max(_GENES_PER_TASK // max(len(network.free), 1), 1)
        runs = [range(self._wanted)[first : first + size] for first in range(0, self._wanted, size)]
        draw, most = partial(searcher.solve_drawn, self._run.seed), work_limit(MOST_WORK_DRAWN)
        drawn = self._solved(f"drawn-{size}", draw, runs, np.inf if self._asked else most)
        self._drawn.extend(tracked(drawn, "Random schedules", len(runs)))
        genes = self._movable
        moved = self._solved("moved", searcher.solve_moved, genes, work_limit(MOST_WORK_MOVED))
        self._moved.extend(tracked(moved, "Moving one gene", len(genes)))
        if len(self._drawn) < len(runs) or len(self._moved) < len(genes):
            raise OutOfWorkError

    def _solved(
        self,
        stage: str,
        solve: Callable[[Any], list[ScheduleCycles]],
        tasks: Sequence[Any],
        work: float,
    ) -> Iterator[list[ScheduleCycles]]:
        """In order, since those that finish first may be the easy ones, and up to so much work."""
        results = current_run().distribute(stage, solve, tasks, restore=_is_current)
        for outcomes in in_order(results):
            yield outcomes
            if (work := work - sum(outcome.work for outcome in outcomes)) < 0:
                return

    def result(self) -> SampledCensus:
        sample = list(chain.from_iterable(self._drawn))
        open_counts = frozenset(one.cycle_count for one in sample if not one.complete)
        return SampledCensus(
            network=self._network,
            certainty=self._run.certainty("sampled"),
            options={"markers": list(self._markers), "samples": self._asked},
            seed=self._run.seed,
            markers=self._markers,
            reason=self._reason,
            schedule_count=schedule_count_if_small(len(self._network.free)),
            cut_by=self._run.cut_by,
            samples=len(sample),
            incomplete=sum(not outcome.complete for outcome in sample),
            open_counts=open_counts,
            by_cycle_count=dict(_by_cycle_count(sample, open_counts)),
            by_cycle_length=dict(_by_cycle_length(sample)),
            fixed_point_count=self._fixed_points,
            survival=tuple(self._survival(sample)) if sample else (),
            parallel=self._parallel and self._apart(None, None, self._parallel),
            one_gene_moved=tuple(
                self._apart(gene, place, outcome)
                for gene, outcomes in zip(self._movable, self._moved, strict=False)
                for place, outcome in zip(("first", "last"), outcomes, strict=True)
            ),
        )

    def _survival(self, sample: list[ScheduleCycles]) -> Iterator[SampledSurvival]:
        number = self._cycles.number

        def shares(kept: Sequence[I64], *, searched_for: bool = True) -> Iterator[Share]:
            hits, is_bound = np.zeros(number, np.int64), np.zeros(number, np.bool_)
            for outcome, cycles in zip(sample, kept, strict=True):
                hits[cycles] += 1
                if searched_for:
                    is_bound |= outcome.undecided(cycles, number)
            share, low, high = wilson(hits, len(sample))
            return map(Share, share.tolist(), low.tolist(), np.where(is_bound, 1, high).tolist())

        return map(
            SampledSurvival,
            StateSpace(self._network).texts(self._cycles),
            shares([outcome.identical for outcome in sample], searched_for=False),
            shares([outcome.same_genes for outcome in sample]),
            shares([outcome.same_order for outcome in sample]) if self._markers else repeat(None),
            self._settling,
        )

    def _apart(
        self, gene: str | None, place: str | None, outcome: ScheduleCycles
    ) -> NearParallelSchedule:
        return NearParallelSchedule(
            gene,
            place,
            outcome.cycle_count,
            tuple(outcome.lengths),
            len(outcome.identical),
            len(outcome.same_genes),
            not outcome.complete,
            int(outcome.undecided(outcome.same_genes, self._cycles.number).sum()),
        )


def _is_current(stored: Sequence[ScheduleCycles]) -> bool:
    """Release 0.2.0 stored no work, and did not follow up an incomplete search."""
    return all(outcome.complete or outcome.work for outcome in stored)


def _by_cycle_count(
    sample: Sequence[ScheduleCycles], open_counts: frozenset[int]
) -> Iterator[tuple[int, Share]]:
    """An incomplete search may have any greater count, so 0 is too common and others too rare."""
    for cycles, hits in sorted(Counter(outcome.cycle_count for outcome in sample).items()):
        share = Share.of(hits, len(sample))
        if cycles == 0 and 0 in open_counts:
            share = share._replace(low=0.0)
        elif any(fewer <= cycles for fewer in open_counts):
            share = share._replace(high=1.0)
        yield cycles, share


def _by_cycle_length(sample: Sequence[ScheduleCycles]) -> Iterator[tuple[int, Share]]:
    incomplete = [set(outcome.lengths) for outcome in sample if not outcome.complete]
    for length, hits in sorted(Counter(n for outcome in sample for n in outcome.lengths).items()):
        share = Share.of(hits, len(sample))
        if any(length not in lengths for lengths in incomplete):
            share = share._replace(high=1.0)
        yield length, share
