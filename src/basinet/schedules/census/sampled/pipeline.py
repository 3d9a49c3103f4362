"""The sampled census: a complete search under each of many uniformly drawn schedules."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, repeat
from typing import Any

import numpy as np

from basinet.dynamics.circuit.cycle_arrays import PackedCycles
from basinet.dynamics.circuit.step_circuit import StepCircuit
from basinet.dynamics.limits import SearchLimits
from basinet.model.network import Network
from basinet.model.state_space import StateSpace
from basinet.model.update_scheme import Schedule, read_schedule
from basinet.runtime.arrays import I64
from basinet.runtime.deadline import OutOfWorkError, work_limit
from basinet.runtime.executor import in_order
from basinet.runtime.progress import Progress, tracked
from basinet.runtime.run import Run
from basinet.schedules.census.asynchronous_fate import Fates
from basinet.schedules.census.cycle_signatures import oscillating_genes
from basinet.schedules.census.sampled.result import (
    UNKNOWN,
    NearParallelSchedule,
    SampledCensus,
    SampledSurvival,
)
from basinet.schedules.census.sampled.versus_parallel import (
    BRIEF_LIMITS,
    PARALLEL_LIMITS,
    SHORT_LIST,
    ScheduleComparer,
    ScheduleCycles,
    search,
    usual_limits,
)
from basinet.schedules.counting import schedule_count_if_small
from basinet.schedules.cycles_among_fixed_points import limit_cycles_of
from basinet.schedules.random_schedules import draw_schedule
from basinet.statistics import Share, wilson

_SAMPLES, _SAMPLES_IF_LARGE, _FEWEST_SAMPLES, _LARGE = 1000, 200, 50, 40
_GENES_PER_TASK, _CYCLES_IF_CUT = 400, 100
MOST_WORK_DRAWN, MOST_WORK_MOVED = 60, 25


def _usual_samples(network: Network) -> int:
    """The number of schedules that are drawn unless the user says otherwise."""
    usual = _SAMPLES if len(network.free) <= _LARGE else _SAMPLES_IF_LARGE
    return int(min(usual, max(work_limit(usual), _FEWEST_SAMPLES)))  # Fewer only in a report.


class SampledPipeline:
    """The stages of a sampled census.

    `reason` says why the census is not exact, unless samples were asked for.
    """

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
        self._wanted = samples or _usual_samples(network)
        self._cycles = PackedCycles.joined([], len(StateSpace(network).lowest_first))
        self._parallel: NearParallelSchedule | None = None
        self._fixed_points: int | None = None
        self._drawn: list[list[ScheduleCycles]] = []
        self._moved: list[list[ScheduleCycles]] = []
        self._movable: list[str] = []
        self._usual_limits: SearchLimits | None = None
        self._parallel_work, self._stage_suffix = 0.0, ""

    def count(self, *, brief: bool = False) -> None:
        """Solve the parallel schedule, the random ones, and those that move one gene.

        If `brief`, a large network's genes are not moved.
        """
        network, comparer = self._network, self.draw()
        inputs = set(network.inputs)  # Their place changes nothing.
        if len(network.free) > 1 and not (brief and len(network.free) > _LARGE):
            self._movable = [gene for gene in network.free if gene not in inputs]
        genes, most_work = self._movable, work_limit(MOST_WORK_MOVED)
        limits = BRIEF_LIMITS  # A move is about as hard as the parallel schedule.
        if self._parallel_work * len(genes) < most_work / 2:
            limits = self._limits(comparer, (read_schedule(network, [one, "*"]) for one in genes))
        moved = self._solved("moved", partial(comparer.solve_moved, limits), genes, most_work)
        self._moved.extend(tracked(moved, "Moving one gene", len(genes)))
        if self.samples < self._wanted or len(self._moved) < len(genes):
            raise OutOfWorkError

    @property
    def samples(self) -> int:
        """The number of random schedules solved so far."""
        return sum(map(len, self._drawn))

    def draw(self) -> ScheduleComparer:
        """Solve the parallel schedule and the random ones. Return what compares with the first."""
        network, seed = self._network, self._run.seed
        comparer = ScheduleComparer(network, self._markers, *self._solve_parallel())
        size = max(_GENES_PER_TASK // max(len(network.free), 1), 1)
        numbers = range(self._wanted)
        batches = [numbers[first : first + size] for first in numbers[::size]]
        most_work = np.inf if self._asked else work_limit(MOST_WORK_DRAWN)
        limits = self._limits(comparer, (draw_schedule(network.free, seed, at) for at in numbers))
        solve = partial(comparer.solve_drawn, limits)
        drawn = self._solved(f"drawn-{size}", solve, batches, most_work)
        self._drawn.extend(tracked(drawn, "Random schedules", len(batches)))
        return comparer

    def _solve_parallel(self) -> tuple[PackedCycles, bool]:
        """The limit cycles to look for, and whether they are all. Of very many, a few serve."""
        step = StepCircuit.of(self._network, read_schedule(self._network, "parallel"))
        most = int(min(PARALLEL_LIMITS.attractors, work_limit(PARALLEL_LIMITS.attractors)))
        complete_search = partial(search, limits=PARALLEL_LIMITS._replace(attractors=most))
        with Progress("The parallel schedule"):
            ((_, found),) = self._run.distribute("parallel", complete_search, [step])
            cycles = limit_cycles_of(step, found)
        number, lengths = cycles.number, tuple(sorted(set(cycles.lengths().tolist())))
        if found.cut_by and number > SHORT_LIST:
            cycles = cycles.take(np.linspace(0, number - 1, _CYCLES_IF_CUT, dtype=np.int64))
            self._stage_suffix = "-short"  # Stored results name cycles by their place in the list.
        self._cycles, self._parallel_work = cycles, found.work
        self._usual_limits = usual_limits(found)
        self._parallel = NearParallelSchedule(
            None, None, number, lengths, cycles.number, cycles.number, bool(found.cut_by), 0
        )
        if not found.cut_by:
            self._fixed_points = found.cycles.number - number
        return cycles, not found.cut_by

    def _limits(self, comparer: ScheduleComparer, schedules: Iterable[Schedule]) -> SearchLimits:
        return self._usual_limits or self._run.call(partial(comparer.limits_for, schedules))

    def _solved(
        self,
        stage: str,
        solve: Callable[[Any], list[ScheduleCycles]],
        tasks: Sequence[Any],
        work: float,
    ) -> Iterator[list[ScheduleCycles]]:
        """The results of tasks, up to so much work.

        They come in order, since those that finish first may be the easy ones.
        """
        results = self._run.distribute(
            stage + self._stage_suffix, solve, tasks, restore=_is_current
        )
        for outcomes in in_order(results):
            yield outcomes
            if (work := work - sum(outcome.work for outcome in outcomes)) < 0:
                return

    def result(self, fates: Fates) -> SampledCensus:
        """What is known, even if `count` was cut short."""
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
            survival=tuple(self._survival(fates)),
            parallel=self._parallel,
            one_gene_moved=tuple(
                self._moved_schedule(gene, place, outcome)
                for gene, outcomes in zip(self._movable, self._moved, strict=False)
                for place, outcome in zip(("first", "last"), outcomes, strict=True)
            ),
        )

    def _survival(self, fates: Fates) -> Iterator[SampledSurvival]:
        if rows := list(self.shares()):
            genes = oscillating_genes(StateSpace(self._network), self._cycles)
            for row, fate, moving in zip(rows, fates([row[0] for row in rows]), genes, strict=True):
                yield SampledSurvival(*row, fate, moving)

    def shares(self) -> Iterator[tuple[tuple[str, ...], Share, Share, Share | None]]:
        """Each parallel cycle's states, and the share of the sample that keeps it, by strength."""
        number, sample = self._cycles.number, list(chain.from_iterable(self._drawn))
        if not sample:
            return iter(())

        def shares(kept: Sequence[I64], *, searched_for: bool = True) -> Iterator[Share]:
            hits, is_bound = np.zeros(number, np.int64), np.zeros(number, np.bool_)
            for outcome, cycles in zip(sample, kept, strict=True):
                hits[cycles] += 1
                if searched_for:
                    is_bound |= outcome.undecided(cycles, number)
            share, low, high = wilson(hits, len(sample))
            return map(
                _share,
                share.tolist(),
                low.tolist(),
                np.where(is_bound, 1, high).tolist(),
                strict=True,
            )

        return zip(
            StateSpace(self._network).texts(self._cycles),
            shares([outcome.identical for outcome in sample], searched_for=False),
            shares([outcome.same_genes for outcome in sample]),
            shares([outcome.same_order for outcome in sample]) if self._markers else repeat(None),
            strict=False,
        )

    def _moved_schedule(
        self, gene: str, place: str, outcome: ScheduleCycles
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
    """Whether stored results can be used.

    Release 0.2.0 stored no work, and did not follow up an incomplete search.
    """
    return all(outcome.complete or outcome.work for outcome in stored)


def _share(share: float, low: float, high: float) -> Share:
    return UNKNOWN if (low, high) == (0, 1) else Share(share, low, high)


def _by_cycle_count(
    sample: Sequence[ScheduleCycles], open_counts: frozenset[int]
) -> Iterator[tuple[int, Share]]:
    """The share of schedules with each number of limit cycles.

    An incomplete search may have any greater count, so 0 is too common and others too rare.
    """
    for cycles, hits in sorted(Counter(outcome.cycle_count for outcome in sample).items()):
        share = Share.of(hits, len(sample))
        if cycles == 0 and 0 in open_counts:
            share = share._replace(low=0.0)
        elif any(fewer <= cycles for fewer in open_counts):
            share = share._replace(high=1.0)
        yield cycles, _share(*share)


def _by_cycle_length(sample: Sequence[ScheduleCycles]) -> Iterator[tuple[int, Share]]:
    incomplete = [set(outcome.lengths) for outcome in sample if not outcome.complete]
    for length, hits in sorted(Counter(n for outcome in sample for n in outcome.lengths).items()):
        share = Share.of(hits, len(sample))
        if any(length not in lengths for lengths in incomplete):
            share = share._replace(high=1.0)
        yield length, share
