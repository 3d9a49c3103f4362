"""A system as an integer program, for HiGHS."""

import highspy
import numpy as np

from basinet.rows.system import System
from basinet.runtime.jit import U8


def solve_program(system: System, nodes: int) -> tuple[U8 | None, int]:
    """One row, no rows, or None if so many `nodes` did not settle it; and the simplex steps taken.

    There is one 0/1 variable for each allowed value of each entry.
    """
    gains, deficits = system.gains()
    entries, values = np.nonzero(system.allowed)
    one_each = np.ones(len(system.allowed))
    matrix = np.vstack([gains[entries, values].T, entries == np.arange(len(one_each))[:, None]])
    rows, columns = np.nonzero(matrix)
    solver, count = _solver(nodes), len(entries)
    solver.addVars(count, np.zeros(count), np.ones(count))
    solver.changeColsIntegrality(count, np.arange(count, dtype=np.int32), np.ones(count, np.uint8))
    solver.addRows(
        len(matrix),
        np.concatenate([deficits, one_each]),
        np.concatenate([np.full(len(deficits), np.inf), one_each]),
        len(rows),
        np.searchsorted(rows, np.arange(len(matrix))).astype(np.int32),
        columns.astype(np.int32),
        matrix[rows, columns].astype(np.float64),
    )
    solver.run()
    steps = max(solver.getInfo().simplex_iteration_count, 0)
    if solver.getModelStatus() == highspy.HighsModelStatus.kInfeasible:
        return np.empty((0, len(one_each)), np.uint8), steps
    if solver.getModelStatus() == highspy.HighsModelStatus.kOptimal:
        row = values[np.array(solver.getSolution().col_value) > 0.5].astype(np.uint8)
        if len(row) == len(one_each) and system.fits(row[None])[0]:  # In integers this time.
            return row[None], steps
    return None, steps


def _solver(nodes: int) -> highspy.Highs:
    solver = highspy.Highs()  # type: ignore[no-untyped-call]
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("threads", 1)
    solver.setOptionValue("presolve", "off")  # It costs more than these small programs do.
    solver.setOptionValue("mip_max_nodes", nodes)
    return solver
