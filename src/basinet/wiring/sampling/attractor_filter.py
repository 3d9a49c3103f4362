"""Tell networks whose dynamics are wanted from the rest."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from basinet.dynamics.circuit.packed_cycles import PackedCycles
from basinet.dynamics.exhaustive.many_networks import BatchAttractors, NetworkBatchSolver
from basinet.runtime.arrays import F64, I8, I64

_FAULTS_PER_BASIN = 10


class FilterResult(NamedTuple):
    passing: I64
    seconds: float  # estimated from the work done


@dataclass(frozen=True)
class AttractorFilter:
    """Wants few attractors, and a large basin for each of the solver's watched states.

    `strict` turns rows into those that the solver takes. `most_fixed` and `probes` only save time.
    """

    solver: NetworkBatchSolver
    strict: Callable[[I8], I8]
    most_attractors: int
    most_fixed: int
    least_basin: int = 0
    probes: int = 0

    def check(self, rows: I8, *, first_only: bool = False) -> FilterResult:
        """With `first_only`, just the first network that is not quickly ruled out is tried."""
        passing, seconds = [], 0.0
        for outcomes in self.solver.solve(
            self.strict(rows), probes=self.probes, most_fixed=self.most_fixed, first_only=first_only
        ):
            passing.append(outcomes.networks[self._faults(outcomes) == 0])
            seconds += outcomes.seconds
        return FilterResult(np.concatenate(passing), seconds)

    def faults(self, rows: I8, most: float = np.inf) -> tuple[F64, float]:
        """How far each network is from passing; maybe infinite if that is over `most`."""
        faults, seconds = np.full(rows.shape[1], np.inf), 0.0
        most_fixed = int(min(self.most_fixed + most, self.solver.size))
        for outcomes in self.solver.solve(self.strict(rows), most_fixed=most_fixed):
            faults[outcomes.networks] = self._faults(outcomes)
            seconds += outcomes.seconds
        return faults, seconds

    def attractors(self, rows: I8) -> tuple[PackedCycles, float]:
        """Those of one network."""
        outcomes = next(self.solver.solve(self.strict(rows[:, None])))
        return outcomes.cycles(), outcomes.seconds

    def _faults(self, outcomes: BatchAttractors) -> F64:
        faults = np.maximum(outcomes.counts() - self.most_attractors, 0).astype(np.float64)
        if self.least_basin:
            lacking = np.maximum(1 - outcomes.watched_basins() / self.least_basin, 0)
            faults += _FAULTS_PER_BASIN * lacking.sum(axis=1)
        return faults
