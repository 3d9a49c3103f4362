"""Draw uniformly among the networks that pass: by rejection or, if that starves, by chains."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle
from math import ceil, fsum
from typing import NamedTuple

import numpy as np

from basinet.rows.row_source import RowSource
from basinet.runtime.arrays import F64, I8, I64
from basinet.runtime.progress import Progress
from basinet.runtime.run import current_run
from basinet.statistics import CHAINS, chain_shares, from_chains, wilson
from basinet.wiring.sampling.attractor_filter import AttractorFilter
from basinet.wiring.sampling.mcmc import NetworkChain

# Seconds are of one core, and estimated from the work done: no result depends on a clock.
_PILOT_SECONDS, _REJECTION_SECONDS, _DESCENT_SECONDS, _CHAIN_SECONDS = 2, 20, 2, 15
_SECONDS_PER_TASK, _WORTHWHILE_SECONDS_PER_NETWORK = 0.25, 0.01
_FIRST_BATCH, _LARGEST_BATCH, _STATES_PER_FIRST_BATCH = 1024, 1 << 17, 1 << 26
_FEWEST_SWEEPS, _MOST_SWEEPS, _BURN_IN, _LEGS = 2, 10, 10, 4
_DRAWING, _DESCENDING, _WALKING = range(3)


@dataclass
class NetworkSample:
    """What has been drawn so far. `accepted` of the networks `tried` by rejection passed."""

    parts: dict[int, I8] = field(default_factory=dict)  # by batch, or by chain
    tried: int = 0
    accepted: int = 0
    by_chains: bool = False

    def first(self, size: int) -> list[I8]:
        """At most so many networks, in the parts that they came in."""
        taken = []
        for _, part in sorted(self.parts.copy().items()):
            taken.append(part[:, :size])
            size -= taken[-1].shape[1]
        return [part for part in taken if part.size]

    def shares(self, hits: Sequence[I64], size: int) -> tuple[F64, F64, F64]:
        """Shares and the ends of their intervals, from counts in each of the `first` parts."""
        lengths = [part.shape[1] for part in self.first(size)]
        if self.by_chains:
            return chain_shares(np.array(hits), lengths)
        return wilson(np.sum(hits, axis=0), sum(lengths))

    def rhats(self, size: int) -> list[float | None]:
        """Each gene's convergence check, on the signs in its row, if there were several chains."""
        if not self.by_chains or len(parts := self.first(size)) < 2:
            return []
        shares = [(np.sign(part)[..., None] == (-1, 0, 1)).mean(axis=1) for part in parts]
        steps = min(part.shape[1] for part in parts)
        return [from_chains(of_gene, steps).rhat for of_gene in np.stack(shares, axis=1)]


class _SamplingTasks(NamedTuple):
    """The sampler's units of work. Each depends on its number and on the seed alone."""

    sources: Sequence[RowSource]
    judge: AttractorFilter | None
    seed: int

    def _random(self, *purpose: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, *purpose])

    def reject(self, batch: tuple[int, int]) -> tuple[I8, float]:
        """The networks that pass, of a batch with this number and size, and the seconds taken."""
        random, size = self._random(_DRAWING, batch[0]), batch[1]
        rows = np.empty((len(self.sources), size, self.sources[0].entries), np.int8)
        for gene, source in enumerate(self.sources):
            rows[gene] = source.draw(size, random)
        if self.judge is None:
            return rows, 0
        passing, seconds = self.judge.check(rows)
        return rows.take(passing, axis=1), seconds + sum(one.seconds(size) for one in self.sources)

    def descend(self, judge: AttractorFilter, chain: int) -> I8 | None:
        walk = NetworkChain(self.sources, judge, self._random(_DESCENDING, chain))
        return walk.descend(walk.anywhere(), _DESCENT_SECONDS)

    def burn_in(self, judge: AttractorFilter, length: int, start: tuple[int, I8]) -> tuple[I8, int]:
        """Where a chain gets to, and how many sweeps apart its `length` visits can afford to be."""
        walk = NetworkChain(self.sources, judge, self._random(_WALKING, start[0]))
        rows = walk.sweep(start[1])  # This one also fills the walk's pools.
        before = walk.seconds
        rows = walk.sweep(rows)
        affordable = _CHAIN_SECONDS / CHAINS / (length + _BURN_IN) / (walk.seconds - before)
        gap = min(max(int(affordable), _FEWEST_SWEEPS), _MOST_SWEEPS)
        return walk.sweep(rows, _BURN_IN * gap), gap

    def visit(self, judge: AttractorFilter, first: int, leg: tuple[int, I8, int, int]) -> I8:
        """So many visits of a chain, from its `first` on."""
        chain, rows, gap, visits = leg
        walk = NetworkChain(self.sources, judge, self._random(_WALKING, chain, first + 1))
        return np.stack([rows := walk.sweep(rows, gap) for _ in range(visits)], axis=1)


class NetworkSampler:
    """`sample` stays usable if time runs out. With no `judge`, every network passes."""

    def __init__(
        self, sources: Sequence[RowSource], judge: AttractorFilter | None, seed: int
    ) -> None:
        self._tasks, self._judge = _SamplingTasks(sources, judge, seed), judge
        self._seconds = 0.0
        self.sample = NetworkSample()

    def try_a_few(self, size: int) -> bool:
        """Begin drawing, and say whether any network passed."""
        with Progress("Drawing networks") as shown:
            self._reject(size, shown)
        return self.sample.accepted > 0

    def run(self, size: int, rescue: Callable[[], I8 | None] = lambda: None) -> None:
        """Draw at least `size` networks, unless none is found, even by `rescue`."""
        with Progress("Drawing networks", size) as shown:
            shown.advance(self.sample.accepted)
            while self.sample.accepted < size and not self._starving(size):
                self._reject(size, shown)
        if (
            self._judge
            and self.sample.accepted < size
            and (starts := self._starts(self._judge, rescue))
        ):
            self._run_chains(self._judge, size, starts)

    def _starving(self, size: int) -> bool:
        if self._judge is None or self._seconds < _PILOT_SECONDS:
            return False
        each = self._seconds / (self.sample.accepted + 0.1)
        return each > max(_REJECTION_SECONDS / size, _WORTHWHILE_SECONDS_PER_NETWORK)

    def _reject(self, size: int, shown: Progress) -> None:
        sample, first = self.sample, len(self.sample.parts)
        sizes, costs = self._batch_sizes(size), []
        stage, batches = f"drawn-{first}x{sizes[0]}", enumerate(sizes, start=first)
        for number, (rows, seconds) in current_run().distribute(stage, self._tasks.reject, batches):
            sample.parts[first + number] = rows
            sample.tried += sizes[number]
            sample.accepted += rows.shape[1]
            costs.append(seconds)
            shown.advance(rows.shape[1])
        self._seconds += fsum(costs)  # In whatever order they came.

    def _batch_sizes(self, size: int) -> list[int]:
        """About as many networks as are still needed, but few enough to notice starvation."""
        sample = self.sample
        if self._judge is None:
            wanted, largest = size, _LARGEST_BATCH
        elif not sample.tried:
            return [min(_FIRST_BATCH, _STATES_PER_FIRST_BATCH // self._judge.solver.size)] * 2
        else:
            each, rate = self._seconds / sample.tried, (sample.accepted + 1) / sample.tried
            needed = 1.02 * (size - sample.accepted + 5) / rate
            wanted = ceil(
                min(needed, max(_PILOT_SECONDS, self._seconds) / each, 200 * sample.tried)
            )
            largest = min(ceil(_SECONDS_PER_TASK / each), _LARGEST_BATCH)
        batches = 2 * ceil(wanted / largest / 2)
        return [ceil(wanted / batches)] * batches

    def _starts(self, judge: AttractorFilter, rescue: Callable[[], I8 | None]) -> list[I8]:
        starts = [rows for part in self.sample.first(CHAINS) for rows in part.swapaxes(0, 1)]
        with Progress("Searching for networks to start from"):
            descend = partial(self._tasks.descend, judge)
            found = sorted(current_run().distribute("starts", descend, range(len(starts), CHAINS)))
            starts += [rows for _, rows in found if rows is not None]
            if not starts and (rescued := current_run().call(rescue)) is not None:
                starts = [rescued]
        return starts

    def _run_chains(self, judge: AttractorFilter, size: int, starts: list[I8]) -> None:
        """In legs, so that a time limit or a crash costs one leg only."""
        lengths = [len(range(chain, size, CHAINS)) for chain in range(min(CHAINS, size))]
        burn_in = partial(self._tasks.burn_in, judge, lengths[0])
        with Progress("Walking between networks", size) as shown:
            chains = zip(range(len(lengths)), cycle(starts))
            heads = dict(current_run().distribute("burn-in", burn_in, chains))
            self.sample.parts, self.sample.by_chains = {}, True
            parts, stride = self.sample.parts, ceil(lengths[0] / _LEGS)
            for first in range(0, lengths[0], stride):
                going = [(at, min(stride, n - first)) for at, n in enumerate(lengths) if n > first]
                legs = [(chain, *heads[chain], visits) for chain, visits in going]
                visit = partial(self._tasks.visit, judge, first)
                for chain, rows in current_run().distribute(f"walk-{first}", visit, legs):
                    parts[chain] = np.concatenate([parts.get(chain, rows[:, :0]), rows], axis=1)
                    heads[chain] = rows[:, -1], heads[chain][1]
                    shown.advance(rows.shape[1])
