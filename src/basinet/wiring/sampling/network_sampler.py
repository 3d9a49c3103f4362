"""Draw uniformly among the networks that pass: by rejection or, if that starves, by chains."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle
from math import ceil, fsum

import numpy as np

from basinet.rows.row_source import RowSource
from basinet.runtime.arrays import F64, I8, I64
from basinet.runtime.progress import Progress
from basinet.runtime.run import current_run
from basinet.statistics import CHAINS, chain_shares, rhat, wilson
from basinet.wiring.sampling.attractor_filter import AttractorFilter
from basinet.wiring.sampling.mcmc import NetworkChain

# A unit of work keeps a core busy for about a second. No result depends on a clock.
_PILOT_WORK, _REJECTION_WORK, _DESCENT_WORK, _CHAIN_WORK = 2, 20, 2, 15
_WORK_PER_TASK, _WORTHWHILE_WORK_PER_NETWORK = 0.25, 0.01
_FIRST_BATCH, _LARGEST_BATCH, _STATES_PER_FIRST_BATCH = 1024, 1 << 17, 1 << 26
_FEWEST_SWEEPS, _MOST_SWEEPS, _BURN_IN, _LEGS = 2, 10, 10, 4
_DRAWING, _DESCENDING, _WALKING = range(3)  # streams of random numbers
_NewChain = Callable[..., NetworkChain]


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

    def rhats(self, size: int) -> list[float]:
        """Each gene's R-hat, on the signs in its row, if there were several chains."""
        if not self.by_chains or len(parts := self.first(size)) < 2:
            return []
        shares = [(np.sign(part)[..., None] == (-1, 0, 1)).mean(axis=1) for part in parts]
        return [rhat(of_gene) for of_gene in np.stack(shares, axis=1)]


def _draw_batch(
    sources: Sequence[RowSource], attractor_filter: AttractorFilter | None, batch: tuple[int, int]
) -> tuple[I8, float]:
    """The networks that pass, of a batch with this number and size, and the work done."""
    number, size = batch
    random = np.random.default_rng([current_run().seed, _DRAWING, number])
    rows = np.empty((len(sources), size, sources[0].entries), np.int8)
    for gene, source in enumerate(sources):
        rows[gene] = source.draw(size, random)
    if attractor_filter is None:
        return rows, 0
    passing, work = attractor_filter.check(rows)
    return rows.take(passing, axis=1), work + sum(source.work(size) for source in sources)


def _descend(new_chain: _NewChain, number: int) -> I8 | None:
    return new_chain(_DESCENDING, number).descend(_DESCENT_WORK)


def _burn_in(new_chain: _NewChain, length: int, start: tuple[int, I8]) -> tuple[I8, int]:
    """Where a chain gets to, and how many sweeps apart its `length` visits can afford to be."""
    chain = new_chain(_WALKING, start[0])
    rows = chain.sweep(start[1])  # This one also fills the chain's pools.
    before = chain.work
    rows = chain.sweep(rows)
    affordable = _CHAIN_WORK / CHAINS / (length + _BURN_IN) / (chain.work - before)
    gap = min(max(int(affordable), _FEWEST_SWEEPS), _MOST_SWEEPS)
    return chain.sweep(rows, _BURN_IN * gap), gap


def _visit(new_chain: _NewChain, first: int, leg: tuple[int, I8, int, int]) -> I8:
    """So many visits of a chain, from its `first` on."""
    number, rows, gap, visits = leg
    chain = new_chain(_WALKING, number, first + 1)
    return np.stack([rows := chain.sweep(rows, gap) for _ in range(visits)], axis=1)


class NetworkSampler:
    """Draws networks from each gene's rows. With no filter, every network passes.

    Each task depends on its number and the seed alone, and `sample` stays usable if time runs out.
    """

    def __init__(
        self, sources: Sequence[RowSource], attractor_filter: AttractorFilter | None
    ) -> None:
        self._sources, self._filter = sources, attractor_filter
        self._work = 0.0
        self.sample = NetworkSample()

    def pilot(self, size: int) -> bool:
        """Begin drawing, and say whether any network passed."""
        with Progress("Drawing networks") as shown:
            self._reject(size, shown)
        return self.sample.accepted > 0

    def run(
        self,
        size: int,
        find_start: Callable[[int], I8 | None] | None = None,
        rescue: Callable[[], I8 | None] = lambda: None,
    ) -> None:
        """Draw at least `size` networks, unless none is found, even by `rescue`.

        `find_start` looks for a chain's first network, by its number. The default is a descent.
        """
        with Progress("Drawing networks", size) as shown:
            shown.advance(self.sample.accepted)
            while self.sample.accepted < size and not self._starving(size):
                self._reject(size, shown)
        if self._filter and self.sample.accepted < size:
            new_chain = partial(NetworkChain, self._sources, self._filter)
            if starts := self._starts(find_start or partial(_descend, new_chain), rescue):
                self._run_chains(new_chain, size, starts)

    def _starving(self, size: int) -> bool:
        """Whether so few networks pass that chains would be quicker."""
        if self._filter is None or self._work < _PILOT_WORK:
            return False
        each = self._work / (self.sample.accepted + 0.1)
        return each > max(_REJECTION_WORK / size, _WORTHWHILE_WORK_PER_NETWORK)

    def _reject(self, size: int, shown: Progress) -> None:
        sample, first = self.sample, len(self.sample.parts)
        sizes, costs = self._batch_sizes(size), []
        draw = partial(_draw_batch, self._sources, self._filter)
        stage, batches = f"drawn-{first}x{sizes[0]}", enumerate(sizes, start=first)
        for number, (rows, work) in current_run().distribute(stage, draw, batches):
            sample.parts[first + number] = rows
            sample.tried += sizes[number]
            sample.accepted += rows.shape[1]
            costs.append(work)
            shown.advance(rows.shape[1])
        self._work += fsum(costs)  # In whatever order they came.

    def _batch_sizes(self, size: int) -> list[int]:
        """About as many networks as are still needed, but few enough to notice starvation."""
        sample = self.sample
        if self._filter is None:
            wanted, largest = size, _LARGEST_BATCH
        elif not sample.tried:
            return [min(_FIRST_BATCH, _STATES_PER_FIRST_BATCH // self._filter.solver.size)] * 2
        else:
            each, rate = self._work / sample.tried, (sample.accepted + 1) / sample.tried
            needed = 1.02 * (size - sample.accepted + 5) / rate
            wanted = ceil(min(needed, max(_PILOT_WORK, self._work) / each, 200 * sample.tried))
            largest = min(ceil(_WORK_PER_TASK / each), _LARGEST_BATCH)
        batches = 2 * ceil(wanted / largest / 2)
        return [ceil(wanted / batches)] * batches

    def _starts(
        self, find: Callable[[int], I8 | None], rescue: Callable[[], I8 | None]
    ) -> list[I8]:
        starts = [rows for part in self.sample.first(CHAINS) for rows in part.swapaxes(0, 1)]
        with Progress("Searching for networks to start from"):
            found = sorted(current_run().distribute("starts", find, range(len(starts), CHAINS)))
            starts += [rows for _, rows in found if rows is not None]
            if not starts and (rescued := current_run().call(rescue)) is not None:
                starts = [rescued]
        return starts

    def _run_chains(self, new_chain: _NewChain, size: int, starts: list[I8]) -> None:
        """Run the chains in legs, so that a time limit or a crash costs one leg only."""
        lengths = [len(range(chain, size, CHAINS)) for chain in range(min(CHAINS, size))]
        burn_in = partial(_burn_in, new_chain, lengths[0])
        with Progress("Walking between networks", size) as shown:
            chains = zip(range(len(lengths)), cycle(starts))
            heads = dict(current_run().distribute("burn-in", burn_in, chains))
            self.sample.parts, self.sample.by_chains = {}, True
            parts, stride = self.sample.parts, ceil(lengths[0] / _LEGS)
            for first in range(0, lengths[0], stride):
                going = [(at, min(stride, n - first)) for at, n in enumerate(lengths) if n > first]
                legs = [(chain, *heads[chain], visits) for chain, visits in going]
                visit = partial(_visit, new_chain, first)
                for chain, rows in current_run().distribute(f"walk-{first}", visit, legs):
                    parts[chain] = np.concatenate([parts.get(chain, rows[:, :0]), rows], axis=1)
                    heads[chain] = rows[:, -1], heads[chain][1]
                    shown.advance(rows.shape[1])
