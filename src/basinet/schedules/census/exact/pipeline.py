"""The exact census: solve every class of schedules once, and add up what each stands for."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from basinet.dynamics.attractor_search import LIMITS, find_attractors
from basinet.dynamics.circuit.cycle_arrays import PackedCycles
from basinet.dynamics.circuit.step_circuit import StepCircuit
from basinet.errors import BasinetError
from basinet.model.network import Network
from basinet.model.state_space import StateSpace
from basinet.model.update_scheme import read_schedule
from basinet.runtime.arrays import U64
from basinet.runtime.deadline import OutOfTimeError, check_cancelled
from basinet.runtime.executor import WorkerLostError
from basinet.runtime.memory import collector_paused
from basinet.runtime.progress import Progress
from basinet.runtime.run import Run, current_run
from basinet.runtime.task_codec import stored_as
from basinet.schedules.census.asynchronous_fate import Fates
from basinet.schedules.census.cycle_signatures import labellers
from basinet.schedules.census.exact import cost_plan
from basinet.schedules.census.exact.class_enumeration import (
    ClassEnumerator,
    Shard,
    fewest_blocks,
    most_rows,
)
from basinet.schedules.census.exact.class_sizes import classes_in, schedules_in
from basinet.schedules.census.exact.class_solver import ClassSolver
from basinet.schedules.census.exact.fingerprints import DistributedFingerprints, FingerprintSet
from basinet.schedules.census.exact.result import Census
from basinet.schedules.census.exact.result_builder import CensusBuilder
from basinet.schedules.census.exact.shard_summary import ShardSummary, example_keys, summarise
from basinet.schedules.census.exact.totals import CensusTotals
from basinet.schedules.census.exact.units import Limbs
from basinet.schedules.interaction_graph import InteractionGraph

_ATTEMPTS, _LONG_WORK = 4, 60
_SECONDS_PER_ATTRACTOR, _SECONDS_PER_PARALLEL_ATTRACTOR = 2e-5, 5e-5


@stored_as("Harvest")
class ShardResults(NamedTuple):
    """What one task found. `claimed` are the maps that it was first to meet, if they are wanted."""

    summaries: list[ShardSummary]
    claimed: U64


class _ShardSolver:
    """Solves shards of classes. Its large tables are built when first used, in each process."""

    def __init__(self, network: Network, markers: Sequence[str], all_genes: int) -> None:
        self.space, self._markers, self.all_genes = StateSpace(network), markers, all_genes
        self.graph = InteractionGraph(network)
        self.labels = labellers(self.space, markers)
        rows = most_rows(cost_plan.LARGEST_SHARD)
        self.limbs = Limbs(self.graph, all_genes, network.state_count, rows)

    def __reduce__(self) -> tuple[Any, ...]:
        return _ShardSolver, (self.space.network, self._markers, self.all_genes)

    @cached_property
    def classes(self) -> ClassEnumerator:
        return ClassEnumerator(self.graph)

    @cached_property
    def dynamics(self) -> ClassSolver:
        return ClassSolver(self.space, self.graph, current_run().seed)

    def solve(
        self,
        fingerprints: DistributedFingerprints | None,
        with_claims: bool,
        shards: Sequence[Shard],
    ) -> ShardResults:
        """Solve and summarise the classes of some shards. Dynamics need `fingerprints`."""
        graph, parts = self.graph, []
        for shard in shards:
            check_cancelled()
            if len(fine := self.classes.rows(shard)):
                coarse, blocks = fewest_blocks(graph, fine)
                keys = example_keys(shard.number, blocks)
                parts.append((fine, coarse, keys, self.dynamics.solve(fine, coarse)))
        maps = np.concatenate([np.empty((0, 2), np.uint64), *(p[-1].fingerprints for p in parts)])
        is_new = np.zeros(len(maps), np.bool_)
        if fingerprints:
            is_new = fingerprints.claim(shards[0].number, maps)
        summaries, first = [], 0
        for fine, coarse, keys, solved in parts:
            its_new = is_new[first : first + len(fine)]
            first += len(fine)
            moments = schedules_in(graph, fine, self.all_genes)
            weights = self.limbs.split(moments, classes_in(graph, fine), its_new)
            summaries.append(summarise(solved, weights, coarse, keys, self.labels))
        return ShardResults(summaries, maps[is_new] if with_claims else maps[:0])


class ExactPipeline:
    """The stages of an exact census. If the network is the core of a `whole`, it counts for that.

    It raises `TooLargeError`, when made or later, if the model is beyond one.
    """

    def __init__(
        self,
        network: Network,
        markers: tuple[str, ...],
        run: Run,
        budget: cost_plan.CensusBudget,
        whole: Network | None = None,
    ) -> None:
        self._markers, self._run, self._is_core = markers, run, whole is not None
        all_genes = len((whole or network).free)
        self._plan = cost_plan.CostPlan(StateSpace(network), all_genes, budget)
        self._solver = _ShardSolver(network, markers, all_genes)
        self._totals = CensusTotals(self._solver.limbs)
        self._parallel = PackedCycles.from_keys([])

    @cached_property
    def split(self) -> cost_plan.Sharding:
        """The size of the shards, from a few trial schedules."""
        return self._run.call(lambda: self._plan.split(self._solver.dynamics, self._run.jobs))

    def parallel_cycles(self) -> list[tuple[str, ...]]:
        """The limit cycles of parallel updating, once `count` has found them."""
        return self._solver.space.texts(self._parallel.limit_cycles())

    def count(self) -> None:
        """Solve every class, and start again if a worker is lost."""
        solver = self._solver
        network = solver.space.network
        step = StepCircuit.of(network, read_schedule(network, "parallel"))
        found = find_attractors(step, LIMITS._replace(attractors=LIMITS.states))
        if found.cut_by:
            raise OutOfTimeError  # So few genes meet no other limit.
        self._reserve_time_to_list(found.cycles.number)
        self._parallel = PackedCycles(found.cycles.states[:, 0], found.cycles.bounds)
        split = self.split
        self._run.call(lambda: solver.classes)
        for _ in range(_ATTEMPTS):
            try:
                return self._gather(split)
            except WorkerLostError:  # Its part of the maps is gone, but for what a checkpoint has.
                self._totals = CensusTotals(solver.limbs)
        raise BasinetError(
            f"{_ATTEMPTS} workers were lost. With --checkpoint, the same command resumes"
        )

    def _gather(self, split: cost_plan.Sharding) -> None:
        run, expected = self._run, self._plan.classes.core
        stage, fingerprints = f"core-{self._solver.space.network.digest[:16]}", None
        if not self._is_core:
            parts = run.share(lambda parts: FingerprintSet(expected / parts))
            stage, fingerprints = "classes", DistributedFingerprints(parts)

        def restore(stored: ShardResults) -> bool:
            if fingerprints:
                fingerprints.claim(None, stored.claimed)
            return True

        results = self._run.distribute(
            f"{stage}-{split.shard_size}x{split.shards_per_task}",
            partial(self._solver.solve, fingerprints, run.checkpoint is not None),
            self._tasks(split),
            restore=restore,
        )
        label = "Census (--core may be quicker)" if split.work > _LONG_WORK else "Census"
        with Progress("Census of the core" if self._is_core else label, expected) as shown:
            for _, result in results:
                for summary in result.summaries:
                    self._totals.add(summary)
                    shown.advance(summary.rows)
                self._reserve_time_to_list(self._parallel.number)

    def _reserve_time_to_list(self, parallel: int) -> None:
        """Stop early enough to build the result, with so many attractors of parallel updating."""
        listed = _SECONDS_PER_ATTRACTOR * len(self._totals.attractors.rows)
        listed *= 3 if self._is_core else 1  # Its attractors are listed again, for the whole.
        self._run.deadline.reserved = listed + _SECONDS_PER_PARALLEL_ATTRACTOR * parallel
        check_cancelled()

    def _tasks(self, split: cost_plan.Sharding) -> Iterator[list[Shard]]:
        shards = self._solver.classes.shards(split.shard_size)
        while task := list(islice(shards, split.shards_per_task)):
            yield task

    def result(self, fates: Fates) -> Census:
        """What is known, even if `count` was cut short."""
        solver = self._solver
        with collector_paused():
            builder = CensusBuilder(solver.space, solver.graph, self._totals, fates)
            return builder.census(
                self._parallel, solver.labels, self._markers, self._run.seed, solver.all_genes
            )
