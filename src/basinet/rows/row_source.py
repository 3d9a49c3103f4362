"""A supply of a system's rows, by the best means that reaches them."""

import numpy as np

from basinet.rows.counting import RowCount, count_within_reach
from basinet.rows.mcmc import sample_by_chains
from basinet.rows.proofs import RowProver
from basinet.rows.support_counting import SupportCount
from basinet.rows.system import RowSystem
from basinet.runtime.arrays import I8
from basinet.statistics import CHAINS

_SOLVER_WORK = 5
_FEWEST_SWEEPS = 200
_WORK_PER_SUPPORTED, _WORK_PER_VALUE = 3e-8, 1e-8


class RowSource:
    """Draws a system's rows, of which there are `total`.

    That is None if they could not be counted, and draws are then only about uniform.
    Raises `OutOfWorkError` if it cannot even tell whether there is a row.
    """

    def __init__(self, system: RowSystem, effort: float = 1) -> None:
        """`effort` scales the states that a count may keep."""
        self.system = system
        self.entries = len(system.allowed)
        self._counted: SupportCount | RowCount | None = None
        if SupportCount.suits(system):
            self._counted = SupportCount(system)
        elif system.allowed.any(axis=1).all():
            self._counted = count_within_reach(system, effort)
        self.total = None if self._counted is None else self._counted.total
        if self.total is None:
            self._known = RowProver.fresh(system, _SOLVER_WORK).find(system)
            self.total = None if len(self._known) else 0

    def work(self, number: int) -> float:
        """The work of drawing so many."""
        if isinstance(self._counted, SupportCount):
            return SupportCount.work(self.system) + _WORK_PER_SUPPORTED * number
        cells: int = self.system.allowed.size
        if self._counted is not None:
            return _WORK_PER_VALUE * number * cells
        visits = max(number, CHAINS * _FEWEST_SWEEPS)
        return _WORK_PER_VALUE * visits * cells * (2 + len(self.system.needs) / 16)

    def draw(self, number: int, random: np.random.Generator) -> I8:
        """The rows' values. There must be at least one row."""
        if self._counted is not None:
            return self.system.numbers(self._counted.draw(number, random))
        chains = sample_by_chains(self.system, max(number // CHAINS, _FEWEST_SWEEPS), random)
        visited = np.concatenate(chains)
        return self.system.numbers(random.choice(visited if len(visited) else self._known, number))
