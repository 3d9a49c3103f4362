"""Find rows of a system, or prove that there are none. Nothing here rests on a sample."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import highspy
import numpy as np

from basinet.rows.count import OutOfReachError, RowCount
from basinet.rows.system import System
from basinet.runtime.jit import U8, Flags

_MOST_PAIR_TERMS = 50_000_000
_QUICK_COUNT = 100_000
_MOST_FAILURES = 2
_SEARCH = 2_000_000  # Nodes times matrix cells. A limit in seconds would vary between machines.
_FEWEST_NODES = 20


class UndecidedError(Exception):
    """The solver reached its limit with neither a row nor a proof."""


class Possible(NamedTuple):
    """By entry and value: some row has it; or that is still open."""

    found: Flags
    undecided: Flags


class Prover:
    """Answers questions about closely related systems, reusing every row that it has met."""

    def __init__(self, rows: U8, pause: Callable[[], None]) -> None:
        self.rows, self._pause, self._failures = rows, pause, 0

    def find(self, system: System) -> U8 | None:
        """A row that fits, or None if there is none."""
        fitting = self.rows[system.fits(self.rows)]
        if len(fitting):
            return np.array(fitting[0])
        if not system.allowed.any(axis=1).all() or short_conflict(system) is not None:
            return None
        self._pause()
        if self._failures >= _MOST_FAILURES:  # The next question would be as hard.
            raise UndecidedError
        try:
            row = _solve(system)
        except UndecidedError:
            self._failures += 1
            raise
        if row is not None:
            self.rows = np.vstack([self.rows, row])
        return row

    def conflict(self, system: System) -> list[int]:
        """For a system with no row, inequalities that have none either, but would without any one.

        An inequality stays if the solver cannot settle whether it is needed.
        """
        if self.find(system.keeping([])) is None:
            return []
        kept = short_conflict(system) or list(range(len(system.needs)))
        size = len(kept)
        while size > 1:  # Dropping long runs first saves most of the questions.
            size = (size + 3) // 4
            for run in [kept[start : start + size] for start in range(0, len(kept), size)]:
                fewer = [inequality for inequality in kept if inequality not in run]
                with suppress(UndecidedError):
                    kept = fewer if self.find(system.keeping(fewer)) is None else kept
        return kept

    def possible(self, system: System, among: Flags | None = None) -> Possible:
        """Which values the entries can take. Those outside `among` are known to be impossible."""
        found = system.values_in(self.rows[system.fits(self.rows)])
        doubted = system.allowed & ~found & (True if among is None else among)
        if doubted.any():
            with suppress(OutOfReachError):
                return Possible(RowCount(system, _QUICK_COUNT).counts > 0, np.zeros_like(found))
        for entry, value in np.argwhere(doubted):
            with suppress(UndecidedError):
                row = None if found[entry, value] else self.find(system.only(entry, value))
                doubted[entry, value] = False
                found |= False if row is None else system.values_in(row[None])
        return Possible(found, doubted & ~found)


def short_conflict(system: System) -> list[int] | None:
    """One inequality, or else two added up, that the best value of every entry cannot meet."""
    if not system.allowed.any(axis=1).all():
        return None
    values = np.broadcast_to(system.values, system.allowed.shape)
    low = values.min(axis=1, where=system.allowed, initial=values.max()).astype(np.int16)
    high = values.max(axis=1, where=system.allowed, initial=values.min()).astype(np.int16)
    inputs, needs = system.inputs.astype(np.int16), system.needs
    if len(alone := np.flatnonzero(np.maximum(inputs * low, inputs * high).sum(axis=1) < needs)):
        return [int(alone[0])]
    if inputs.size * len(needs) > _MOST_PAIR_TERMS:
        return None
    sums = inputs[:, None] + inputs
    pairs = np.argwhere(np.maximum(sums * low, sums * high).sum(axis=2) < needs[:, None] + needs)
    # Transitions close in time make the explanation that is easiest to follow.
    return sorted(pairs[np.abs(np.diff(pairs)).argmin()].tolist()) if len(pairs) else None


def _solve(system: System) -> U8 | None:
    """An integer program with one 0/1 variable for each allowed value of each entry."""
    gains, deficits = system.gains()
    entries, values = np.nonzero(system.allowed)
    one_each = np.ones(len(system.allowed))
    matrix = np.vstack([gains[entries, values].T, entries == np.arange(len(one_each))[:, None]])
    rows, columns = np.nonzero(matrix)
    solver, count = _solver(max(_FEWEST_NODES, _SEARCH // matrix.size)), len(entries)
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
    if solver.getModelStatus() == highspy.HighsModelStatus.kInfeasible:
        return None
    if solver.getModelStatus() == highspy.HighsModelStatus.kOptimal:
        row = values[np.array(solver.getSolution().col_value) > 0.5].astype(np.uint8)
        if len(row) == len(one_each) and system.fits(row[None])[0]:  # In integers this time.
            return row
    raise UndecidedError


def _solver(nodes: int) -> highspy.Highs:
    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("threads", 1)
    solver.setOptionValue("presolve", "off")  # It costs more than these small programs do.
    solver.setOptionValue("mip_max_nodes", nodes)
    return solver
