"""The exact census: solve every class of schedules once, and add up what each stands for."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import cached_property, partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from basinet.dynamics.attractor_search import LIMITS, find_attractors
from basinet.dynamics.circuit.step_circuit import StepCircuit
from basinet.dynamics.exhaustive.many_schedules import ScheduleSolver
from basinet.dynamics.states.packed_cycles import PackedCycles
from basinet.dynamics.states.state_space import StateSpace
from basinet.errors import BasinetError
from basinet.model.network import Network
from basinet.model.update_scheme import read_schedule
from basinet.runtime.arrays import U64
from basinet.runtime.farm import Farm, WorkerLostError
from basinet.runtime.memory import collector_paused
from basinet.runtime.progress import Progress
from basinet.runtime.workers import OutOfTimeError, Workers
from basinet.schedules.census.cycle_signatures import Labeller, labellers
from basinet.schedules.census.exact import cost_plan
from basinet.schedules.census.exact.class_enumeration import (
    ClassEnumerator,
    Shard,
    fewest_blocks,
    most_rows,
)
from basinet.schedules.census.exact.class_sizes import classes_in, schedules_in
from basinet.schedules.census.exact.fingerprints import DistributedFingerprints, FingerprintSet
from basinet.schedules.census.exact.result import Census
from basinet.schedules.census.exact.result_builder import CensusBuilder
from basinet.schedules.census.exact.shard_summary import ShardSummary, SumsByLabel, summarise
from basinet.schedules.census.exact.totals import CensusTotals
from basinet.schedules.census.exact.totals_kernels import AttractorSums
from basinet.schedules.census.exact.units import Limbs
from basinet.schedules.interaction_graph import InteractionGraph

_ATTEMPTS = 4
_SECONDS_PER_ATTRACTOR, _SECONDS_PER_PARALLEL_ATTRACTOR = 2e-5, 5e-5


class ShardResults(NamedTuple):
    """What one task found. `claimed` are the maps that it was first to meet, if they are wanted."""

    summaries: list[ShardSummary]
    claimed: U64


class _ShardSolver:
    """All that solving a shard needs. Another process is sent the question, and builds its own."""

    def __init__(
        self, network: Network, markers: Sequence[str], seed: int, workers: Workers
    ) -> None:
        self._arguments = network, markers, seed, workers
        self.space, self._markers, self._seed, self.workers = (
            StateSpace(network),
            markers,
            seed,
            workers,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return _ShardSolver, self._arguments

    @cached_property
    def graph(self) -> InteractionGraph:
        return InteractionGraph(self.space)

    @cached_property
    def labels(self) -> dict[str, Labeller]:
        return labellers(self.space, self._markers)

    @cached_property
    def limbs(self) -> Limbs:
        return Limbs(self.graph, most_rows(cost_plan.LARGEST_SHARD))

    @cached_property
    def classes(self) -> ClassEnumerator:
        return ClassEnumerator(self.graph)

    @cached_property
    def solver(self) -> ScheduleSolver:
        parallel = read_schedule(self.space.network, "parallel")
        table = self.space.step_table(parallel, self.workers.alone())
        return ScheduleSolver(table, self.graph.read_by, self._seed)

    def harvest(
        self, seen: DistributedFingerprints, with_claims: bool, shards: Sequence[Shard]
    ) -> ShardResults:
        graph, parts = self.graph, []
        for shard in shards:
            self.workers.check_time()
            if len(fine := self.classes.rows(deepcopy(shard))):
                coarse = fewest_blocks(graph, fine)
                parts.append((shard.number, fine, coarse, self.solver.solve(fine, coarse)))
        maps = np.concatenate([np.empty((0, 2), np.uint64), *(p[-1].fingerprints for p in parts)])
        is_new, summaries, first = seen.claim(shards[0].number, maps), [], 0
        for number, fine, coarse, solved in parts:
            its_new, first = is_new[first : first + len(fine)], first + len(fine)
            weights = self.limbs.split(schedules_in(graph, fine), classes_in(graph, fine), its_new)
            summaries.append(summarise(number, solved, weights, coarse, self.labels))
        return ShardResults(summaries, maps[is_new] if with_claims else maps[:0])


class ExactPipeline:
    """Raises `TooLargeError`, now or later, if the model is beyond an exact census."""

    def __init__(
        self, network: Network, markers: tuple[str, ...], seed: int, farm: Farm, budget: cost_plan.Budget
    ) -> None:
        self._markers, self._seed, self._farm = markers, seed, farm
        self._tools = _ShardSolver(network, markers, seed, farm)
        self._budget = budget
        self._size = cost_plan.size_up(self._tools.space, lambda: self._tools.graph, self._budget)
        self._tally = CensusTotals(self._tools.limbs)
        self._parallel = PackedCycles.from_keys([])

    def split(self) -> cost_plan.Split:
        tools, jobs = self._tools, self._farm.jobs
        return cost_plan.split(tools.space, tools.graph, self._size, tools.solver, jobs, self._budget)

    def count(self, *, progress: bool) -> None:
        tools, farm = self._tools, self._farm
        network = tools.space.network
        found = find_attractors(
            StepCircuit.of(network, read_schedule(network, "parallel")),
            LIMITS._replace(attractors=LIMITS.states),
            farm,
        )
        if found.cut_by:
            raise OutOfTimeError  # So few genes meet no other limit.
        self._reserve_time_to_list(found.cycles.number)
        self._parallel = PackedCycles(found.cycles.states[:, 0], found.cycles.bounds)
        split = farm.call(self.split)
        farm.call(lambda: tools.classes)
        for _ in range(_ATTEMPTS):
            try:
                return self._gather(split, progress=progress)
            except WorkerLostError:  # Its part of the maps is gone, but for what a checkpoint has.
                self._tally = CensusTotals(tools.limbs)
        raise BasinetError(
            f"{_ATTEMPTS} workers were lost. With --checkpoint, the same command resumes"
        )

    def _gather(self, split: cost_plan.Split, *, progress: bool) -> None:
        farm, expected = self._farm, self._size.core
        seen = DistributedFingerprints(farm.share(lambda parts: FingerprintSet(expected / parts)))
        harvests = farm.spread(
            f"classes-{split.shard_size}x{split.shards_per_task}",
            partial(self._tools.harvest, seen, farm.keeps_results),
            self._tasks(split),
            kinds=(ShardResults, ShardSummary, PackedCycles, AttractorSums, SumsByLabel),
            on_restored=lambda harvest: seen.claim(None, harvest.claimed),
        )
        with Progress("Census", expected, shown=progress) as shown:
            for _, harvest in harvests:
                for summary in harvest.summaries:
                    self._tally.add(summary)
                    shown.advance(summary.rows)
                self._reserve_time_to_list(self._parallel.number)

    def _reserve_time_to_list(self, parallel: int) -> None:
        """Stop early enough to build the result, with so many attractors of parallel updating."""
        listed = _SECONDS_PER_ATTRACTOR * len(self._tally.attractors.rows)
        self._farm.deadline.reserved = listed + _SECONDS_PER_PARALLEL_ATTRACTOR * parallel
        self._farm.check_time()

    def _tasks(self, split: cost_plan.Split) -> Iterator[list[Shard]]:
        shards = self._tools.classes.shards(split.shard_size)
        while task := list(islice(shards, split.shards_per_task)):
            yield task

    def result(self, *, progress: bool) -> Census:
        """What is known, even if `count` was cut short."""
        tools = self._tools
        with collector_paused():
            findings = CensusBuilder(tools.space, tools.graph.held, self._tally, progress=progress)
            return findings.census(self._parallel, tools.labels, self._markers, self._seed)
