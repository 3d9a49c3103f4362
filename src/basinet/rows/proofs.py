"""Find rows of a system, or prove that there are none. Nothing here rests on a sample."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from basinet.rows.counting import OutOfReachError, RowCount
from basinet.rows.integer_program import solve_program
from basinet.rows.mcmc import local_search
from basinet.rows.support_counting import SupportCount
from basinet.rows.system import RowSystem
from basinet.runtime.arrays import U8, Flags
from basinet.runtime.deadline import OutOfWorkError, check_cancelled

_MOST_PAIR_TERMS = 50_000_000
_QUICK_COUNT = 100_000
_SEARCH_MOVES, _ROWS_KEPT, _ROWS_DRAWN = 200_000, 4, 16
_WORK_PER_QUESTION, _WORK_PER_STEP, _WORK_PER_CELL = 0.003, 3e-5, 1e-8
_STEPS_PER_NODE = 50


class PossibleValues(NamedTuple):
    """By entry and value: some row has it; or that is still open."""

    found: Flags
    undecided: Flags

    @property
    def not_ruled_out(self) -> Flags:
        return self.found | self.undecided


class InfeasibleSubset(NamedTuple):
    """Inequalities that no row satisfies. If `minimal`, leaving out any one lets a row through."""

    inequalities: list[int]
    minimal: bool


class RowProver:
    """Answers questions about closely related systems, reusing every row that it has met.

    It gives up after about so much `work`, as estimated from the steps taken: a clock
    would make results vary from machine to machine.
    """

    def __init__(self, rows: U8, work: float) -> None:
        self.rows, self._work = rows, work
        self._random = np.random.default_rng(0)

    @classmethod
    def fresh(cls, like: RowSystem, work: float) -> RowProver:
        """A prover that knows no row yet, for systems with as many entries as `like`."""
        return cls(np.empty((0, len(like.allowed)), np.uint8), work)

    def spend(self, work: float) -> None:
        """Take this from the allowance, and give up if that is used."""
        check_cancelled()
        self._work -= work
        if self._work <= 0:
            raise OutOfWorkError

    def find(self, system: RowSystem, draws: int = _ROWS_DRAWN) -> U8:
        """Some rows that fit, or none if there are none. Counted rows give so many `draws`."""
        if not SupportCount.suits(system):
            return self.rows[system.fits(self.rows)] if self.has_row(system) else self.rows[:0]
        counted = self._count(system)
        return counted.draw(draws, self._random) if counted.total else self.rows[:0]

    def _count(self, system: RowSystem) -> SupportCount:
        self.spend(SupportCount.work(system))
        return SupportCount(system)

    def knows_one(self, system: RowSystem) -> bool:
        """Whether a row that was met before fits."""
        return bool(system.fits(self.rows).any())

    def has_row(self, system: RowSystem) -> bool:
        """Whether any row fits. Unless they were counted, one is among `rows` afterwards."""
        quick = self._try(system)
        if quick is not None:
            return quick
        per_step = _WORK_PER_STEP + _WORK_PER_CELL * system.inputs.size
        rows, steps = solve_program(system, int(self._work / per_step / _STEPS_PER_NODE) + 1)
        self._work -= steps * per_step
        if rows is None:
            raise OutOfWorkError
        self.rows = np.vstack([self.rows, rows])
        return bool(len(rows))

    def _try(self, system: RowSystem) -> bool | None:
        """Whether there is a row, by quick means alone, or None if they fail."""
        if SupportCount.suits(system):
            return bool(self._count(system).total)
        if self.knows_one(system):
            return True
        if not system.allowed.any(axis=1).all() or short_conflict(system) is not None:
            return False
        self.spend(_WORK_PER_QUESTION)
        found = local_search(system, _SEARCH_MOVES)
        self.rows = np.vstack([self.rows, found[:: len(found) // _ROWS_KEPT + 1]])
        return True if len(found) else None

    def conflict(self, system: RowSystem, given: int = 0) -> InfeasibleSubset:
        """For a system with no row, a minimal set of its inequalities that has none either.

        The first `given` inequalities are taken for granted, and not listed.
        Proofs are dear, so inequalities are dropped whenever no row turns up quickly, and only
        the set that is left is proved. If it has a row after all, that corrects the next try.
        """
        candidates = short_conflict(system) or list(range(len(system.needs)))
        candidates = [inequality for inequality in candidates if inequality >= given]

        def keeping(kept: list[int]) -> RowSystem:
            return system.keeping([*range(given), *kept])

        with suppress(OutOfWorkError):
            while self.has_row(keeping(guess := self._trimmed(keeping, candidates))):
                pass
            return InfeasibleSubset(guess, minimal=True)
        return InfeasibleSubset(candidates, minimal=False)

    def _trimmed(self, keeping: Callable[[list[int]], RowSystem], kept: list[int]) -> list[int]:
        """Each inequality that stays has a row that it alone excludes."""
        size = len(kept)
        while True:  # Dropping long runs first saves most of the questions.
            for run in [kept[start : start + size] for start in range(0, len(kept), size or 1)]:
                fewer = [inequality for inequality in kept if inequality not in run]
                kept = kept if self._try(keeping(fewer)) else fewer
            if size <= 1:
                return kept
            size = (size + 3) // 4

    def possible(self, system: RowSystem, among: Flags | None = None) -> PossibleValues:
        """Which values the entries can take. Those outside `among` are known to be impossible."""
        found = system.values_in(self.rows[system.fits(self.rows)])
        doubted = system.allowed & ~found & (True if among is None else among)
        if doubted.any():
            with suppress(OutOfReachError):
                counts = RowCount(system, _QUICK_COUNT).counts
                return PossibleValues(counts > 0, np.zeros_like(found))
        for entry, value in np.argwhere(doubted):
            with suppress(OutOfWorkError):
                if not found[entry, value] and self.has_row(system.only(entry, value)):
                    found = system.values_in(self.rows[system.fits(self.rows)])
                doubted[entry, value] = False
        return PossibleValues(found, doubted & ~found)


def short_conflict(system: RowSystem) -> list[int] | None:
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
