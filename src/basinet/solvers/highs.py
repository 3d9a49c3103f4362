"""Linear and integer programs, solved by HiGHS."""

import highspy
import numpy as np
from numpy.typing import ArrayLike

from basinet.runtime.arrays import F64
from basinet.runtime.deadline import OutOfWorkError
from basinet.runtime.executor import off_main_thread


class LinearProgram:
    """A program that minimises `costs` over variables from 0 to `largest`, and can grow.

    HiGHS works in floating point, so callers check any solution in integers. That there is
    none, or none smaller, is taken on trust, for small whole coefficients.
    """

    def __init__(self, costs: ArrayLike, largest: float = np.inf) -> None:
        costs = np.asarray(costs, np.float64)
        self._columns = np.arange(len(costs), dtype=np.int32)
        self._solver = highspy.Highs()  # type: ignore[no-untyped-call]
        self._solver.setOptionValue("output_flag", False)
        self._solver.setOptionValue("threads", 1)
        self._solver.setOptionValue("presolve", "off")  # It costs more than small programs do.
        self._solver.setOptionValue("mip_rel_gap", 0.0)
        self._solver.addVars(len(costs), np.zeros(len(costs)), np.full(len(costs), largest))
        self._solver.changeColsCost(len(costs), self._columns, costs)

    def make_whole(self, nodes: int) -> None:
        """Allow only integers, and give up on a run after so many nodes of branching."""
        count = len(self._columns)
        self._solver.changeColsIntegrality(count, self._columns, np.ones(count, np.uint8))
        self._solver.setOptionValue("mip_max_nodes", nodes)

    def require(self, matrix: ArrayLike, least: ArrayLike, most: ArrayLike = np.inf) -> None:
        """Keep each row of `matrix`, times the variables, between its bounds."""
        matrix = np.asarray(matrix, np.float64)
        rows, columns = np.nonzero(matrix)
        self._solver.addRows(
            len(matrix),
            np.full(len(matrix), least, np.float64),
            np.full(len(matrix), most, np.float64),
            len(rows),
            np.searchsorted(rows, np.arange(len(matrix))).astype(np.int32),
            columns.astype(np.int32),
            matrix[rows, columns],
        )

    def solve(self) -> F64 | None:
        """The best values, or None if there are none."""
        # HiGHS fixes its settings for each thread that calls it, and the main one is the user's.
        off_main_thread(self._solver.run)
        status = self._solver.getModelStatus()
        if status == highspy.HighsModelStatus.kInfeasible:
            return None
        if status != highspy.HighsModelStatus.kOptimal:
            raise OutOfWorkError
        return np.array(self._solver.getSolution().col_value)

    @property
    def steps(self) -> int:
        """The simplex steps of the last run."""
        return max(self._solver.getInfo().simplex_iteration_count, 0)
