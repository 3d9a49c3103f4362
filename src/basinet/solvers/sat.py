"""The one way to call PySAT: in short slices, between which a deadline or Ctrl-C takes effect.

On the main thread, PySAT would catch Ctrl-C by jumping out of its signal handler. That leaves the
signal blocked and the solver broken, so nothing here lets it.
"""

import ctypes
import math
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, Self

from pysat.card import CardEnc
from pysat.solvers import Solver

from basinet.errors import TooLargeError
from basinet.runtime.deadline import check_cancelled
from basinet.runtime.executor import off_main_thread

MOST_CONFLICTS_PER_RULE = 300_000
_CONFLICTS_PER_SLICE = 1000
_WORK = {"conflicts": 5e-5, "propagations": 1.5e-7}

GLUCOSE_KEEPS_BUDGETS = ctypes.sizeof(ctypes.c_long) == 8
"""PySAT parses Glucose's budget as a C long into 64 bits, so on Windows half of it is garbage."""


class SatSolver:
    """An incremental SAT solver, which gives up after `most_conflicts` or `most_work` in all.

    It is Glucose, which lets other threads run. For `circuits` with sums, CaDiCaL is stronger.
    """

    def __init__(
        self,
        clauses: Iterable[list[int]] = (),
        *,
        most_conflicts: float = math.inf,
        most_work: float = math.inf,
        circuits: bool = False,
    ) -> None:
        self._is_glucose = GLUCOSE_KEEPS_BUDGETS and not circuits
        self._solver = Solver("glucose4" if self._is_glucose else "cadical195")
        self._most_conflicts, self._most_work, self._slices = most_conflicts, most_work, 0
        self.add(clauses)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._solver.delete()

    def add(self, clauses: Iterable[list[int]]) -> None:
        self._solver.append_formula(clauses)

    def require_at_most(self, literals: Sequence[int], most: int, variables: Any) -> None:
        """Allow so many true literals. Helper variables come from PySAT's pool of `variables`."""
        self.add(off_main_thread(partial(CardEnc.atmost, literals, most, vpool=variables)).clauses)

    def prefer(self, literals: Sequence[int]) -> None:
        """Try these values first."""
        self._solver.set_phases(literals)

    @property
    def conflicts(self) -> int:
        """The conflicts met so far, which measure work alike on every machine."""
        return int(self._solver.accum_stats()["conflicts"])

    @property
    def work(self) -> float:
        """The work done so far, as `runtime.deadline` counts it."""
        statistics = self._solver.accum_stats()
        return sum(statistics[name] * work for name, work in _WORK.items())

    def solve(self, assumptions: Sequence[int] = ()) -> bool | None:
        """Whether the clauses can hold with these literals, or None once a limit is met."""
        solved = None
        while solved is None:
            self._slices += 1  # Even a question that needs no conflict counts as one.
            if self.conflicts + self._slices >= self._most_conflicts or self.work > self._most_work:
                return None
            solved = self.try_briefly(assumptions, _CONFLICTS_PER_SLICE)
        return solved

    def try_briefly(self, assumptions: Sequence[int], conflicts: int) -> bool | None:
        """One slice of `solve`: None if so many conflicts do not settle it."""
        check_cancelled()
        self._solver.conf_budget(conflicts)
        solved: bool | None
        if self._is_glucose:  # Told to expect an interrupt, it leaves signals alone.
            solved = self._solver.solve_limited(assumptions, expect_interrupt=True)
        else:
            solved = off_main_thread(partial(self._solver.solve_limited, assumptions))
        return solved

    def model(self) -> list[int]:
        """After a solution: the true literal of each variable, in order."""
        return list(self._solver.get_model())

    def core(self) -> list[int]:
        """After a refutation: assumptions that cannot hold together."""
        return list(self._solver.get_core() or ())


class RuleSolver(SatSolver):
    """A solver for one `question` about a rule, which is refused if it proves too hard."""

    def __init__(self, clauses: Iterable[list[int]], question: str) -> None:
        super().__init__(clauses, most_conflicts=MOST_CONFLICTS_PER_RULE, circuits=True)
        self._question = question

    def solve(self, assumptions: Sequence[int] = ()) -> bool:
        if (solved := super().solve(assumptions)) is None:
            raise TooLargeError(
                f"it is too hard to tell {self._question}. Use fewer or rounder weights"
            )
        return solved
