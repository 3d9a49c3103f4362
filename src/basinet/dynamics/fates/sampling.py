"""Many random runs: their course over time, and how they end."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from basinet.dynamics.fates.chain import MarkovChain, joined, new_runs
from basinet.dynamics.fates.run_kernels import AT_REST, Runs
from basinet.dynamics.fates.settling import Minimality, Settling, Tally
from basinet.dynamics.fates.starts import StartDistribution
from basinet.runtime.arrays import F64, I64
from basinet.runtime.budget import Budget
from basinet.runtime.executor import in_order
from basinet.runtime.progress import Progress
from basinet.runtime.run import current_run

_PILOT_RUNS, _PILOT_STEPS, _STEPS_IF_UNKNOWN = 256, 16, 4096
_MOST_STEPS_FOR_FILE, _MOST_STEPS_FOR_PILOT = 1 << 20, 1 << 16
_INTERVALS, _MOST_INTERVALS = 100, 1000
_MOST_BITS_HELD, _MOST_HELD, _MOST_IN_A_TASK = 1 << 25, 1 << 18, 1 << 15
_STARTS, _MIXING, _PILOT = range(3)


class Grid(NamedTuple):
    """The `times` of a course. By a run's clock, they are `spacing` apart and end at `stop`."""

    times: F64
    spacing: float
    stop: float

    @classmethod
    def up_to(cls, chain: MarkovChain, end: float) -> Grid:
        """At the file's ticks if they suit, or else in a hundred equal parts."""
        rates = chain.rules.network.stored.rates
        if chain.arrays.is_discrete:
            stop = max(1, math.ceil(round(min(end / chain.time_unit, 2.0**52), 9)))
            spacing = math.ceil(stop / _MOST_INTERVALS)
            times = np.arange(math.ceil(stop / spacing) + 1) * (spacing * chain.time_unit)
            return cls(_tidy(times.clip(max=end)), float(spacing), float(stop))
        tick = rates.settings.get("time_tick", 0) if rates else 0
        parts = round(end / tick, 9) if tick > 0 else 0
        if not (_INTERVALS / 2 <= parts <= _MOST_INTERVALS and parts % 1 == 0):
            parts = _INTERVALS
        return cls(_tidy(np.linspace(0, end, int(parts) + 1)), end / parts, end)


def _tidy(times: F64) -> F64:
    """With 0.3 in place of 0.30000000000000004."""
    return np.array([float(f"{time:.12g}") for time in times.tolist()])


class Counts(NamedTuple):
    """How runs end, and at each of the `times` how many have each bit and then condition on."""

    bits: tuple[str, ...]
    tally: Tally
    times: F64
    course: I64

    @classmethod
    def empty(cls) -> Counts:
        return cls((), Tally.empty(0), np.zeros(0), np.zeros((0, 0), np.int64))


class Sample:
    """Random runs of a chain, which can be cut short at any time."""

    def __init__(self, chain: MarkovChain, start: StartDistribution, seed: int) -> None:
        self.chain, self.start, self.seed = chain, start, seed
        self.tally = Tally.empty(chain.width)
        self.times, self._changes = np.zeros(0), np.zeros((0, chain.width), np.int64)
        self._held: list[Runs] = []
        self._settling: Settling | None = None
        self._minimal, self.spent = Minimality(), 0.0

    def counts(self) -> Counts:
        """What there is so far. After a deadline, the runs in hand count as they are."""
        self._count_runs_in_hand()
        return Counts(self.chain.rules.bits, self.tally, self.times, self._changes.cumsum(axis=0))

    def run_until(self, runs: int, grid: Grid) -> None:
        """Follow each run to the end of the grid, and count its state then."""
        for batch, changes in self._batches(runs, grid):
            at_rest = int(np.count_nonzero(batch.steps_left == AT_REST))
            self.tally.fixed_point += at_rest
            self.tally.unsettled += len(batch.clocks) - at_rest
            self.tally.on += changes.sum(axis=0)

    def run_to_attractors(self, runs: int, work: float, grid: Grid | None) -> None:
        """Follow each run into an attractor, with its course along any grid."""
        held = 0
        for batch, _ in self._batches(runs, grid):
            self._held.append(batch)
            held += len(batch.clocks)
            if held >= self._most_held or self.tally.runs + held == runs:
                self._settling = Settling(self.chain, joined(self._held), work, self._minimal)
                self._held, held = [], 0
                self._settling.place(4 * len(self.chain.rules.bits) + _PILOT_STEPS)
                self._settling.mix(self._random(_MIXING, self.tally.runs))
                self._count_runs_in_hand()

    def _count_runs_in_hand(self) -> None:
        if self._held:
            self._settling = Settling(self.chain, joined(self._held), 0, self._minimal)
        if self._settling is not None:
            self._settling.add_to(self.tally)
            self.spent += self._settling.spent
        self._held, self._settling = [], None

    def default_grid(self) -> Grid:
        """Up to the file's `max_time`, or else to about when a few trial runs have settled."""
        chain, rates = self.chain, self.chain.rules.network.stored.rates
        step = chain.time_unit / chain.most_steps_per_time
        if rates and rates.max_time and 0 < rates.max_time <= step * _MOST_STEPS_FOR_FILE:
            return Grid.up_to(chain, rates.max_time)
        pilot = Settling(chain, self._started(_PILOT_RUNS, _PILOT, 0), 1 / 16, self._minimal)
        pilot.place(_PILOT_STEPS)
        arrivals = pilot.runs.clocks[pilot.is_placed] * chain.time_unit
        end = float(np.quantile(arrivals, 0.99)) if len(arrivals) else step * _STEPS_IF_UNKNOWN
        if (pilot.runs.steps_left != AT_REST).any():  # Oscillations cost steps all the way.
            end = min(end, step * _MOST_STEPS_FOR_PILOT)
        return Grid.up_to(chain, _round_up(end or chain.time_unit))

    @property
    def _most_held(self) -> int:
        return max(1, min(_MOST_HELD, _MOST_BITS_HELD // (self.chain.width + 1)))

    def _random(self, purpose: int, first_run: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, purpose, first_run])

    def _started(self, count: int, purpose: int, first_run: int) -> Runs:
        random = self._random(purpose, first_run)
        return new_runs(self.start.draw(self.chain, count, random), random)

    def _batches(self, runs: int, grid: Grid | None) -> Iterator[tuple[Runs, I64]]:
        """In order, so that a deadline cannot favour the runs that are quick to follow."""
        most = min(_MOST_IN_A_TASK, self._most_held)
        if grid is None:
            for first in range(0, runs, most):
                yield self._started(min(most, runs - first), _STARTS, first), self._changes
            return
        self.times = grid.times
        self._changes = np.zeros((len(grid.times), self.chain.width), np.int64)

        def task(span: range) -> tuple[Runs, I64]:
            batch, moments = self._started(len(span), _STARTS, span.start), len(grid.times)
            changes = self.chain.advance(
                batch, until=grid.stop, spacing=grid.spacing, moments=moments
            )
            return batch, changes

        tasks = current_run().each(lambda pair: task(pair[1]), enumerate(_spans(runs, most)))
        with Progress(f"Following {runs:,} random runs", runs) as progress:
            for batch, changes in in_order((pair[0], done) for pair, done in tasks):
                self._changes += changes
                yield batch, changes
                progress.advance(len(batch.clocks))


def end_fates(
    chain: MarkovChain,
    start: StartDistribution,
    runs: int,
    seed: int,
    work: float = 1.0,
    budget: Budget | None = None,
) -> Tally:
    """How so many runs end, with no time course. Mutants of one seed share their starts.

    A unit of `work` is about a second of steps, and only runs that do not settle use it up. Any
    `budget` is told what was done.
    """
    sample = Sample(chain, start, seed)
    sample.run_to_attractors(runs, work, None)
    if budget:
        budget.record(sample.spent)
    return sample.tally


def _spans(runs: int, most: int) -> Iterator[range]:
    """The runs of each task. The first are few, so that a short deadline still gets some."""
    first, size, most = 0, 64, min(most, max(1024, runs // 8))
    while first < runs:
        size = min(size, most, runs - first)
        yield range(first, first + size)
        first, size = first + size, 8 * size


def _round_up(time: float) -> float:
    """The next round number, such as 15, 20 or 30."""
    power = 10.0 ** math.floor(math.log10(time))
    return next(power * lead for lead in (1, 1.5, 2, 3, 4, 5, 6, 8, 10, 15) if power * lead >= time)
