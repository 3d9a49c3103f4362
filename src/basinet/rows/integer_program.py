"""A system as an integer program."""

from contextlib import suppress

import numpy as np

from basinet.rows.system import RowSystem
from basinet.runtime.arrays import U8
from basinet.runtime.deadline import OutOfWorkError
from basinet.solvers.highs import LinearProgram


def solve_program(system: RowSystem, nodes: int) -> tuple[U8 | None, int]:
    """One row, no rows, or None if so many `nodes` did not settle it; and the simplex steps taken.

    There is one 0/1 variable for each allowed value of each entry.
    """
    gains, deficits = system.gains()
    size = len(system.allowed)
    entries, values = np.nonzero(system.allowed)
    program = LinearProgram(np.zeros(len(entries)), largest=1)
    program.make_whole(nodes)
    program.require(gains[entries, values].T, deficits)
    program.require(entries == np.arange(size)[:, None], 1, 1)
    with suppress(OutOfWorkError):
        if (chosen := program.solve()) is None:
            return np.empty((0, size), np.uint8), program.steps
        row = values[chosen > 0.5].astype(np.uint8)
        if len(row) == size and system.fits(row[None])[0]:
            return row[None], program.steps
    return None, program.steps
