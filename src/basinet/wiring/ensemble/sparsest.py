"""A network with the fewest edges, and a bound that no network is below."""

from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np

from basinet.rows.row_source import RowSource
from basinet.runtime.arrays import I8, I64
from basinet.runtime.deadline import OutOfWorkError
from basinet.wiring.ensemble.network_solver import UnavoidableAttractors
from basinet.wiring.ensemble.search_space import SearchSpace
from basinet.wiring.sampling.attractor_filter import AttractorFilter

_ROW_SECONDS, _THINNING_SECONDS, _SOLVER_SECONDS = 10, 3, 15
_IDLE_SWEEPS = 100
_THINNING = 20


def _sizes(rows: I8) -> I64:
    return np.asarray(np.count_nonzero(rows[..., :-1], axis=-1))


class SparsestSearch:
    """`rows` is the best network so far, and no network has fewer edges than `lower_bound`."""

    def __init__(self, search: SearchSpace, networks: I8) -> None:
        self._search = search
        self.rows = networks[:, _sizes(networks).sum(axis=0).argmin()]
        self._fewest = [0] * len(networks)
        self.lower_bound = 0

    @property
    def edges(self) -> int:
        return int(_sizes(self.rows).sum())

    @property
    def proven(self) -> bool:
        return self.edges == self.lower_bound

    def improve(self) -> None:
        model = self._search.model_itself()
        if model is not None and _sizes(model).sum() < self.edges:
            self.rows = model
        leanest = np.stack([self._leanest_row(gene) for gene in range(len(self.rows))])
        if (judge := self._search.judge) is None:
            self.rows = leanest
            return
        self._thin(judge)
        solver = self._search.solver(judge, _SOLVER_SECONDS)
        with suppress(OutOfWorkError):
            while not self.proven:
                solver.limit_edges(self._fewest, self.edges - 1)
                if isinstance(found := solver.solve(self.rows), UnavoidableAttractors):
                    self.lower_bound = self.edges
                else:
                    self.rows = found

    def _leanest_row(self, gene: int) -> I8:
        """Raise the bound to what the transitions alone need of this gene."""
        system = self._search.family.systems[gene]
        prover = self._search.prover(_ROW_SECONDS / len(self.rows))
        with suppress(OutOfWorkError):
            for size in range(_sizes(self.rows[gene])):
                if len(found := prover.find(replace(system, cap=size))):
                    return system.numbers(found[0])
                self._fewest[gene] += 1
                self.lower_bound += 1
        return self.rows[gene, :]

    def _thin(self, judge: AttractorFilter) -> None:
        """Redraw each row with fewer regulators if possible, and otherwise with no more."""
        search = self._search

        @cache
        def source(gene: int, size: int) -> RowSource:
            return search.source(replace(search.family.systems[gene], cap=size))

        walk, idle = search.walk(judge, _THINNING), 0
        with suppress(OutOfWorkError):
            while not self.proven and idle < _IDLE_SWEEPS and walk.seconds < _THINNING_SECONDS:
                before = self.edges
                for gene, size in enumerate(_sizes(self.rows).tolist()):
                    for cap in range(size, max(size - 2, self._fewest[gene] - 1), -1):
                        if source(gene, cap).total != 0:
                            self.rows = walk.redraw(self.rows, gene, source(gene, cap))
                idle = 0 if self.edges < before else idle + 1
