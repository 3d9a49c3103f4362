"""Draw uniformly among the networks that pass: by rejection or, if that starves, by chains."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from math import ceil

import numpy as np

from basinet.rows.chains import from_chains
from basinet.rows.source import RowSource
from basinet.runtime.jit import F64, I8, I64
from basinet.runtime.progress import Progress
from basinet.runtime.shares import CHAINS, chain_shares, wilson
from basinet.runtime.workers import Workers
from basinet.wiring.judge import Judge
from basinet.wiring.walk import Walk

# Seconds are of one core, and estimated from the work done: no result depends on a clock.
_PILOT_SECONDS, _REJECTION_SECONDS, _DESCENT_SECONDS, _CHAIN_SECONDS = 2, 20, 2, 15
_SECONDS_PER_TASK, _WORTHWHILE_SECONDS_PER_NETWORK = 0.25, 0.01
_FIRST_BATCH, _LARGEST_BATCH, _STATES_PER_FIRST_BATCH = 1024, 1 << 17, 1 << 26
_FEWEST_SWEEPS, _MOST_SWEEPS, _BURN_IN = 2, 10, 10
_DRAWING, _DESCENDING, _WALKING = range(3)


@dataclass
class Sample:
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


class Sampler:
    """`sample` stays usable if time runs out. With no `judge`, every network passes."""

    def __init__(
        self,
        sources: Sequence[RowSource],
        judge: Judge | None,
        seed: int,
        workers: Workers,
        *,
        progress: bool,
    ) -> None:
        self._sources, self._judge, self._seed, self._workers = sources, judge, seed, workers
        self._progress, self._seconds = progress, 0.0
        self.sample = Sample()

    def try_a_few(self, size: int) -> bool:
        """Begin drawing, and say whether any network passed."""
        with Progress("Drawing networks", shown=self._progress) as shown:
            self._reject(size, shown)
        return self.sample.accepted > 0

    def run(self, size: int, rescue: Callable[[], I8 | None] = lambda: None) -> None:
        """Draw at least `size` networks, unless none is found, even by `rescue`."""
        with Progress("Drawing networks", size, shown=self._progress) as shown:
            shown.advance(self.sample.accepted)
            while self.sample.accepted < size and not self._starving(size):
                self._reject(size, shown)
        if self._judge is not None and self.sample.accepted < size:
            self._run_chains(self._judge, size, rescue)

    def _random(self, purpose: int, number: int) -> np.random.Generator:
        return np.random.default_rng([self._seed, purpose, number])

    def _starving(self, size: int) -> bool:
        if self._judge is None or self._seconds < _PILOT_SECONDS:
            return False
        each = self._seconds / (self.sample.accepted + 0.1)
        return each > max(_REJECTION_SECONDS / size, _WORTHWHILE_SECONDS_PER_NETWORK)

    def _reject(self, size: int, shown: Progress) -> None:
        sample = self.sample
        batches = enumerate(self._batch_sizes(size), start=len(sample.parts))
        costs = {}
        for (number, tried), (rows, costs[number]) in self._workers.each(self._try, batches):
            sample.parts[number] = rows
            sample.tried, sample.accepted = sample.tried + tried, sample.accepted + rows.shape[1]
            shown.advance(rows.shape[1])
        self._seconds += sum(sorted(costs.values()))

    def _batch_sizes(self, size: int) -> list[int]:
        """About as many networks as are still needed, but few enough to notice starvation."""
        sample = self.sample
        if self._judge is None:
            wanted, largest = size, _LARGEST_BATCH
        elif not sample.tried:
            return [min(_FIRST_BATCH, _STATES_PER_FIRST_BATCH // self._judge.solver.size)] * 2
        else:
            each = self._seconds / sample.tried
            wanted = ceil(
                1.02 * (size - sample.accepted + 5) * sample.tried / (sample.accepted + 1)
            )
            wanted = min(
                wanted, ceil(max(_PILOT_SECONDS, self._seconds) / each), 200 * sample.tried
            )
            largest = min(ceil(_SECONDS_PER_TASK / each), _LARGEST_BATCH)
        batches = 2 * ceil(wanted / largest / 2)
        return [ceil(wanted / batches)] * batches

    def _try(self, batch: tuple[int, int]) -> tuple[I8, float]:
        number, size = batch
        random = self._random(_DRAWING, number)
        rows = np.empty((len(self._sources), size, self._sources[0].entries), np.int8)
        for gene, source in enumerate(self._sources):
            rows[gene] = source.draw(size, random)
        if self._judge is None:
            return rows, 0
        passing, seconds = self._judge.check(rows)
        return rows.take(passing, axis=1), seconds + sum(one.seconds(size) for one in self._sources)

    def _run_chains(self, judge: Judge, size: int, rescue: Callable[[], I8 | None]) -> None:
        def walk(purpose: int, chain: int) -> Walk:
            random = self._random(purpose, chain)
            return Walk(self._sources, judge, random, self._workers.check_time)

        def descend(chain: int) -> I8 | None:
            one = walk(_DESCENDING, chain)
            return one.descend(one.anywhere(), _DESCENT_SECONDS)

        starts = [rows for part in self.sample.first(CHAINS) for rows in part.swapaxes(0, 1)]
        with Progress("Searching for networks to start from", shown=self._progress):
            found = dict(self._workers.each(descend, range(len(starts), CHAINS)))
            starts += [rows for _, rows in sorted(found.items()) if rows is not None]
            if not starts and (rescued := self._workers.call(rescue)) is not None:
                starts = [rescued]
        if not starts:
            return
        self.sample.parts, self.sample.by_chains = {}, True
        with Progress("Walking between networks", size, shown=self._progress) as shown:

            def run(chain: int) -> None:
                length = len(range(chain, size, CHAINS))
                visits = _visits(walk(_WALKING, chain), starts[chain % len(starts)], length)
                kept = np.empty((len(starts[0]), length, starts[0].shape[1]), np.int8)
                for done, rows in enumerate(visits):
                    kept[:, done] = rows
                    self.sample.parts[chain] = kept[:, : done + 1]
                    shown.advance()

            list(self._workers.map(run, range(min(CHAINS, size))))


def _visits(walk: Walk, rows: I8, length: int) -> Iterator[I8]:
    """Networks that lie as many sweeps apart as time allows, after `_BURN_IN` such gaps."""
    rows = walk.sweep(walk.sweep(rows))
    affordable = _CHAIN_SECONDS / CHAINS / (length + _BURN_IN) / (walk.seconds / 2)
    for visit in range(-_BURN_IN, length):
        for _ in range(min(max(int(affordable), _FEWEST_SWEEPS), _MOST_SWEEPS)):
            rows = walk.sweep(rows)
        if visit >= 0:
            yield rows
