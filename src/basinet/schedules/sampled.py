"""The sampled census: a complete search under each of many uniformly drawn schedules."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import count, repeat, takewhile
from typing import NamedTuple

import numpy as np

from basinet.dynamics.explorer import Limits
from basinet.dynamics.machine import Machine
from basinet.dynamics.packed import Cycles
from basinet.dynamics.search import Found, find_attractors
from basinet.dynamics.space import StateSpace
from basinet.dynamics.step import Step
from basinet.model.network import Network
from basinet.model.schedule import Schedule, read_schedule
from basinet.runtime.arrays import I64
from basinet.runtime.farm import Farm
from basinet.runtime.progress import Progress, tracked
from basinet.runtime.shares import Share, wilson
from basinet.runtime.workers import OutOfTimeError, Workers
from basinet.schedules.counting import schedule_count
from basinet.schedules.likeness import SAME_GENES, SAME_ORDER, in_order_labels, labellers
from basinet.schedules.sampled_result import Apart, SampledCensus, SampledSurvival
from basinet.schedules.uniform import draw_schedule

_SAMPLES, _SAMPLES_IF_LARGE, _LARGE = 1000, 200, 40
_LIMITS = Limits(attractors=5000, states=500_000, conflicts=10_000, cycle_length=1 << 14)
_PARALLEL_LIMITS = _LIMITS._replace(attractors=100_000, conflicts=200_000)
_LIMITS_IF_HOPELESS = _LIMITS._replace(attractors=500)
_GENES_PER_TASK = 400


class Outcome(NamedTuple):
    """One schedule's limit cycles. The last three list the parallel cycles that survive so."""

    complete: bool
    cycle_count: int
    lengths: list[int]
    identical: I64
    same_genes: I64
    same_order: I64


class _Searcher:
    """Solves schedules, and compares each with the parallel one."""

    def __init__(
        self, network: Network, markers: Sequence[str], parallel: Found, workers: Workers
    ) -> None:
        self._network, self._workers = network, workers.alone()
        self._cycles = cycles = parallel.cycles.limit_cycles()
        self._following = cycles.take(
            np.arange(cycles.number), cycles.bounds[:-1] + np.int64(1)
        ).states
        space = StateSpace(network)
        self._labels = labellers(space, markers)
        self._wanted = {SAME_GENES: self._labels[SAME_GENES](cycles)}
        if markers:
            self._wanted[SAME_ORDER] = in_order_labels(cycles, space.inputs)

    def solve(self, schedule: Schedule) -> Outcome:
        step = Step.of(self._network, schedule)
        return self.compare(step, _search(step, _LIMITS, self._workers))

    def compare(self, step: Step, found: Found) -> Outcome:
        cycles = found.cycles.limit_cycles()
        kept = np.zeros(0, np.int64)
        if self._cycles.number:  # Stepping them tells, whether or not the search was complete.
            right = (Machine(step).advance(self._cycles.states) == self._following).all(axis=1)
            kept = np.flatnonzero(np.logical_and.reduceat(right, self._cycles.bounds[:-1]))
        if found.cut_by and len(kept):
            both = Cycles.joined([cycles, self._cycles.take(kept)], step.variables)
            cycles = both.take(np.unique(both.firsts(), axis=0, return_index=True)[1])
        alike = {name: self._alike(name, cycles) for name in self._wanted}
        lengths = sorted(set(cycles.lengths().tolist()))
        return Outcome(
            not found.cut_by,
            cycles.number,
            lengths,
            kept,
            alike[SAME_GENES],
            alike.get(SAME_ORDER, kept[:0]),
        )

    def _alike(self, name: str, cycles: Cycles) -> I64:
        present = set(self._labels[name](cycles).tolist())
        return np.flatnonzero([label in present for label in self._wanted[name].tolist()])

    def solve_drawn(self, seed: int, numbers: range) -> list[Outcome]:
        return [self.solve(draw_schedule(self._network.free, seed, number)) for number in numbers]

    def solve_moved(self, gene: str) -> list[Outcome]:
        return [
            self.solve(read_schedule(self._network, blocks))
            for blocks in ([gene, "*"], ["*", gene])
        ]


def _search(step: Step, limits: Limits, workers: Workers) -> Found:
    if 1 << len(step.held) > limits.attractors:
        limits = _LIMITS_IF_HOPELESS
    found = find_attractors(step, limits, workers)
    if found.cut_by == "time":
        raise OutOfTimeError
    return found


def usual_samples(network: Network) -> int:
    return _SAMPLES if len(network.free) <= _LARGE else _SAMPLES_IF_LARGE


class SampledRun:
    """`reason` says why the census is not exact, unless samples were asked for."""

    def __init__(
        self,
        network: Network,
        markers: tuple[str, ...],
        samples: int | None,
        reason: str | None,
        seed: int,
        farm: Farm,
    ) -> None:
        self._network, self._markers, self._seed, self._farm = network, markers, seed, farm
        self._asked, self._reason = samples, reason
        self._wanted = samples or usual_samples(network)
        self._cycles = Cycles.joined([], len(network.free))
        self._parallel: Outcome | None = None
        self._drawn: dict[int, list[Outcome]] = {}
        self._moved: dict[int, list[Outcome]] = {}
        inputs = network.inputs  # Their place changes nothing.
        movable = [gene for gene in network.free if gene not in inputs]
        self._movable = movable if len(network.free) > 1 else []

    def count(self, *, progress: bool) -> None:
        network, farm = self._network, self._farm
        step = Step.of(network, read_schedule(network, "parallel"))
        search = partial(_search, limits=_PARALLEL_LIMITS, workers=farm.alone())
        with Progress("The parallel schedule", shown=progress):
            ((_, parallel),) = farm.spread("parallel", search, [step], kinds=(Found, Cycles))
        searcher = _Searcher(network, self._markers, parallel, farm)
        self._cycles, self._parallel = (
            parallel.cycles.limit_cycles(),
            searcher.compare(step, parallel),
        )
        size = max(_GENES_PER_TASK // max(len(network.free), 1), 1)
        runs = [range(self._wanted)[first : first + size] for first in range(0, self._wanted, size)]
        drawn = farm.spread(
            f"drawn-{size}", partial(searcher.solve_drawn, self._seed), runs, kinds=[Outcome]
        )
        self._drawn.update(tracked(drawn, "Random schedules", len(runs), shown=progress))
        moved = farm.spread("moved", searcher.solve_moved, self._movable, kinds=[Outcome])
        self._moved.update(tracked(moved, "Moving one gene", len(self._movable), shown=progress))

    def _sample(self) -> list[Outcome]:
        """Only an unbroken run of draws is fair: those that finish first may be the easy ones."""
        parts = takewhile(lambda part: part is not None, map(self._drawn.get, count()))
        return [outcome for part in parts for outcome in part or ()]

    def result(self) -> SampledCensus:
        sample, moved = self._sample(), sorted(self._moved.items())

        def shares(keys: Iterable[int]) -> dict[int, Share]:
            return {key: Share.of(hits, len(sample)) for key, hits in sorted(Counter(keys).items())}

        finished = len(sample) == self._wanted and len(moved) == len(self._movable)
        return SampledCensus(
            network=self._network,
            certainty="sampled" if finished else "partial",
            options={"markers": list(self._markers), "samples": self._asked},
            seed=self._seed,
            markers=self._markers,
            reason=self._reason,
            schedule_count=schedule_count(len(self._network.free)),
            samples=len(sample),
            incomplete=sum(not outcome.complete for outcome in sample),
            open_counts=frozenset(one.cycle_count for one in sample if not one.complete),
            by_cycle_count=shares(outcome.cycle_count for outcome in sample),
            by_cycle_length=shares(length for outcome in sample for length in outcome.lengths),
            survival=tuple(self._survival(sample)) if sample else (),
            parallel=self._parallel and _apart(None, None, self._parallel),
            one_gene_moved=tuple(
                _apart(self._movable[number], place, outcome)
                for number, outcomes in moved
                for place, outcome in zip(("first", "last"), outcomes, strict=True)
            ),
        )

    def _survival(self, sample: list[Outcome]) -> Iterator[SampledSurvival]:
        def shares(kept: Iterable[I64]) -> Iterator[Share]:
            hits = np.zeros(self._cycles.number, np.int64)
            for cycles in kept:
                hits[cycles] += 1
            return map(Share, *(part.tolist() for part in wilson(hits, len(sample))))

        return map(
            SampledSurvival,
            StateSpace(self._network).texts(self._cycles),
            shares(outcome.identical for outcome in sample),
            shares(outcome.same_genes for outcome in sample),
            shares(outcome.same_order for outcome in sample) if self._markers else repeat(None),
        )


def _apart(gene: str | None, place: str | None, outcome: Outcome) -> Apart:
    kept = len(outcome.identical), len(outcome.same_genes)
    return Apart(
        gene, place, outcome.cycle_count, tuple(outcome.lengths), *kept, not outcome.complete
    )
