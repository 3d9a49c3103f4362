"""Tell networks whose dynamics are wanted from the rest."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from basinet.dynamics.circuit.cycle_arrays import PackedCycles
from basinet.dynamics.exhaustive.many_networks import BatchAttractors, NetworkBatchSolver
from basinet.runtime.arrays import F64, I8, I64

_PENALTY_PER_BASIN = 10


class FilterResult(NamedTuple):
    """The numbers of the networks that pass, and the work that it took to tell."""

    passing: I64
    work: float


@dataclass(frozen=True)
class AttractorFilter:
    """Passes networks with few attractors, and a large basin for each watched state.

    `strict` turns rows into those that the solver takes. `most_fixed` and `probes` only save time.
    """

    solver: NetworkBatchSolver
    strict: Callable[[I8], I8]
    most_attractors: int
    most_fixed: int
    least_basin: int = 0
    probes: int = 0

    def check(self, rows: I8, *, first_only: bool = False) -> FilterResult:
        """Which of the networks pass.

        With `first_only`, just the first network that is not quickly ruled out is tried.
        """
        passing, work = [], 0.0
        for outcomes in self.solver.solve(
            self.strict(rows), probes=self.probes, most_fixed=self.most_fixed, first_only=first_only
        ):
            passing.append(outcomes.networks[self._penalties(outcomes) == 0])
            work += outcomes.work
        return FilterResult(np.concatenate(passing), work)

    def penalties(self, rows: I8, most: float = np.inf) -> tuple[F64, float]:
        """How far each network is from passing; maybe infinite if that is over `most`."""
        penalties, work = np.full(rows.shape[1], np.inf), 0.0
        most_fixed = int(min(self.most_fixed + most, self.solver.size))
        for outcomes in self.solver.solve(self.strict(rows), most_fixed=most_fixed):
            penalties[outcomes.networks] = self._penalties(outcomes)
            work += outcomes.work
        return penalties, work

    def attractors(self, rows: I8) -> tuple[PackedCycles, float]:
        """The attractors of one network, and the work that it took to find them."""
        outcomes = next(self.solver.solve(self.strict(rows[:, None])))
        return outcomes.cycles(), outcomes.work

    def _penalties(self, outcomes: BatchAttractors) -> F64:
        penalties = np.maximum(outcomes.counts() - self.most_attractors, 0).astype(np.float64)
        if self.least_basin:
            lacking = np.maximum(1 - outcomes.watched_basins() / self.least_basin, 0)
            penalties += _PENALTY_PER_BASIN * lacking.sum(axis=1)
        return penalties
