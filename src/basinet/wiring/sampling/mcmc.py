"""Move between networks by redrawing one gene's row at a time."""

from collections.abc import Sequence

import numpy as np

from basinet.rows.row_source import RowSource
from basinet.runtime.arrays import I8
from basinet.runtime.deadline import check_cancelled
from basinet.runtime.run import current_run
from basinet.wiring.sampling.attractor_filter import AttractorFilter

_POOL = 4096
_PROPOSALS = 32
_STATES_PER_DESCENT_STEP = 1 << 16
_WORK_PER_STEP = 5e-5
_STRICTNESS = 16


def variants_of(network: I8, gene: int, rows: I8) -> I8:
    """Copies of the network, each with one of these rows for the gene."""
    variants = np.repeat(network[:, None], len(rows), axis=1)
    variants[gene] = rows
    return variants


class NetworkChain:
    """A Markov chain over networks, on one `stream` of the run's random numbers.

    `work` adds up that of its steps.
    """

    def __init__(
        self, sources: Sequence[RowSource], attractor_filter: AttractorFilter, *stream: int
    ) -> None:
        self._sources, self._filter = sources, attractor_filter
        self._random = np.random.default_rng([current_run().seed, *stream])
        self._pools: dict[RowSource, I8] = {}
        self.work = 0.0

    def sweep(self, rows: I8, times: int = 1) -> I8:
        """The network after each gene has been redrawn so many times."""
        for gene, source in list(enumerate(self._sources)) * times:
            rows = self.redraw(rows, gene, source)
        return rows

    def redraw(self, rows: I8, gene: int, source: RowSource) -> I8:
        """Another passing network, or the same.

        The chance of each does not depend on the gene's present row, so passing networks stay
        equally likely.
        """
        variants = self._variants(rows, gene, source, _PROPOSALS)
        passing, work = self._filter.check(variants, first_only=True)
        self.work += work
        return variants[:, passing[0]] if len(passing) else rows

    def descend(self, work: float) -> I8 | None:
        """A passing network, if so much work finds one by a noisy descent on the penalty."""
        rows = np.concatenate([self._draw(source, 1) for source in self._sources])
        limit = self.work + work
        (penalty,), _ = self._filter.penalties(rows[:, None])
        proposals = min(max(_STATES_PER_DESCENT_STEP // self._filter.solver.size, 2), _PROPOSALS)
        while penalty and self.work < limit:
            gene = int(self._random.integers(len(rows)))
            variants = self._variants(rows, gene, self._sources[gene], proposals)
            penalties, spent = self._filter.penalties(variants, most=2 * penalty)
            self.work += spent
            costs = np.append(penalties, penalty)
            noise = self._random.gumbel(size=len(costs))
            if costs.all():  # A network that passes is always taken.
                costs = _STRICTNESS * np.log1p(costs) - noise
            if (best := costs.argmin()) < proposals:
                rows, penalty = variants[:, best], penalties[best]
        return None if penalty else rows

    def _variants(self, rows: I8, gene: int, source: RowSource, number: int) -> I8:
        check_cancelled()
        self.work += _WORK_PER_STEP
        return variants_of(rows, gene, self._draw(source, number))

    def _draw(self, source: RowSource, number: int) -> I8:
        if len(pool := self._pools.get(source, np.empty(0, np.int8))) < number:
            pool = source.draw(_POOL, self._random)
            self.work += source.work(_POOL)
        self._pools[source] = pool[number:]
        return pool[:number]
