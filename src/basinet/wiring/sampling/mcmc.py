"""Move between networks by redrawing one gene's row at a time."""

from collections.abc import Sequence

import numpy as np

from basinet.rows.row_source import RowSource
from basinet.runtime.arrays import I8
from basinet.runtime.deadline import check_cancelled
from basinet.wiring.sampling.attractor_filter import AttractorFilter

_POOL = 4096
_PROPOSALS = 32
_STATES_PER_DESCENT_STEP = 1 << 16
_SECONDS_PER_STEP = 5e-5
_STRICTNESS = 16


class NetworkChain:
    """`seconds` adds up the estimated time of its steps."""

    def __init__(
        self, sources: Sequence[RowSource], judge: AttractorFilter, random: np.random.Generator
    ) -> None:
        self._sources, self._judge, self._random = sources, judge, random
        self._pools: dict[RowSource, I8] = {}
        self.seconds = 0.0

    def anywhere(self) -> I8:
        """A network that makes the transitions, and need not pass."""
        return np.concatenate([self._draw(source, 1) for source in self._sources])

    def sweep(self, rows: I8, times: int = 1) -> I8:
        for gene, source in list(enumerate(self._sources)) * times:
            rows = self.redraw(rows, gene, source)
        return rows

    def redraw(self, rows: I8, gene: int, source: RowSource) -> I8:
        """Another passing network, or the same.

        The chance of each does not depend on the gene's present row, so passing networks stay
        equally likely.
        """
        variants = self._variants(rows, gene, source, _PROPOSALS)
        passing, seconds = self._judge.check(variants, first_only=True)
        self.seconds += seconds
        return variants[:, passing[0]] if len(passing) else rows

    def descend(self, rows: I8, seconds: float) -> I8 | None:
        """A passing network, by steps that favour fewer faults, or None after so many seconds."""
        limit, (faults,) = self.seconds + seconds, self._judge.faults(rows[:, None])[0]
        proposals = min(max(_STATES_PER_DESCENT_STEP // self._judge.solver.size, 2), _PROPOSALS)
        while faults and self.seconds < limit:
            gene = int(self._random.integers(len(rows)))
            variants = self._variants(rows, gene, self._sources[gene], proposals)
            theirs, spent = self._judge.faults(variants, most=2 * faults)
            self.seconds += spent
            costs = np.append(theirs, faults)
            luck = self._random.gumbel(size=len(costs))
            best = int(
                (_STRICTNESS * np.log1p(costs) - luck).argmin() if costs.all() else costs.argmin()
            )
            if best < proposals:
                rows, faults = variants[:, best], theirs[best]
        return None if faults else rows

    def _variants(self, rows: I8, gene: int, source: RowSource, number: int) -> I8:
        check_cancelled()
        self.seconds += _SECONDS_PER_STEP
        variants = np.repeat(rows[:, None], number, axis=1)
        variants[gene] = self._draw(source, number)
        return variants

    def _draw(self, source: RowSource, number: int) -> I8:
        if len(pool := self._pools.get(source, np.empty(0, np.int8))) < number:
            pool = source.draw(_POOL, self._random)
            self.seconds += source.seconds(_POOL)
        self._pools[source] = pool[number:]
        return pool[:number]
