"""Solve with PySAT in short spells: time limits and Ctrl-C wait for each to end."""

from collections.abc import Callable, Sequence

import pysolvers
from pysat.solvers import Solver

from basinet.errors import TooLargeError

MOST_CONFLICTS_PER_RULE = 300_000


def solve(
    solver: Solver,
    assumptions: Sequence[int],
    pause: Callable[[], None],
    *,
    frees_threads: bool = False,
) -> bool:
    """`pause` is called before each spell. Glucose `frees_threads` if asked; CaDiCaL cannot."""
    solved = None
    while solved is None:
        pause()
        solver.conf_budget(1000)
        try:
            solved = solver.solve_limited(assumptions, expect_interrupt=frees_threads)
        except pysolvers.error:  # On the main thread, PySAT takes Ctrl-C for itself.
            raise KeyboardInterrupt from None
    return bool(solved)


def solve_or_refuse(solver: Solver, assumptions: Sequence[int], question: str) -> bool:
    """For questions about a rule, which come up where no time limit is at hand."""

    def check() -> None:
        if solver.accum_stats()["conflicts"] > MOST_CONFLICTS_PER_RULE:
            raise TooLargeError(f"it is too hard to tell {question}. Use fewer or rounder weights")

    return solve(solver, assumptions, check)
