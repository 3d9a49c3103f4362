"""Count and draw rows that have many values but few entries other than 0, and a threshold.

A row's *support* is those entries. On a support of five, all inequalities boil down to 32 tests,
and the half million ways to fill it fall into classes that pass the same ones. A support thus
costs a few operations on bit sets, however many inequalities and entries there are.
"""

import threading
from functools import cache
from itertools import chain, combinations
from math import comb

import numpy as np
from numpy.typing import NDArray

from basinet.rows.support_counting_kernels import SLOT_BITS, Patterns, Tests, count_rows, pick_rows
from basinet.rows.system import RowSystem
from basinet.runtime.arrays import I64, U8, U64, Flags

_MOST_PATTERNS, _MOST_SUPPORTS, _MOST_TESTS = 6_000_000, 1_000_000, 64
_WORK_PER_COUNT, _WORK_PER_SUPPORT = 4e-4, 5e-7
_GOLDEN_RATIO = (1 + 5**0.5) / 2
_BUILDING = threading.Lock()


class SupportCount:
    """An exact count: `total` rows fit, and `by_size[k]` of them have k entries other than 0."""

    def __init__(self, system: RowSystem) -> None:
        """The system must `suit`."""
        self._system = system = system.keeping(_scattered(len(system.needs)))
        entries, weights = _open_entries(system), _weights(system)
        passes, levels = _as_tests(system)
        distinct, level_numbers = np.unique(levels, return_inverse=True)
        kinds = (tuple(part.tolist()) for part in (system.values, weights, system.allowed[-1]))
        kind = (*kinds, tuple(distinct.tolist()))
        bits = (system.inputs[:, :-1] != 0).view(np.uint8)
        self._sizes: list[tuple[Patterns, Tests, I64, I64]] = []
        self.by_size: list[int] = []
        for size in range(_cap(system) + 1):
            with _BUILDING:
                patterns, supports = _patterns(size, *kind), entries[_subsets(len(entries), size)]
            tests = Tests(bits, level_numbers << size, passes.view(np.uint8))
            counts = np.empty(len(supports), np.int64)
            count_rows(patterns, tests, supports, np.empty_like(patterns.classes), counts)
            ends = np.concatenate([[sum(self.by_size)], counts[counts > 0]]).cumsum()
            self._sizes.append((patterns, tests, supports[counts > 0], ends))
            self.by_size.append(int(ends[-1] - ends[0]))
        self.total = sum(self.by_size)

    @staticmethod
    def suits(system: RowSystem) -> bool:
        """Whether the last entry is a threshold on sums of 0/1 inputs, and the sizes are in reach.

        The other entries must be alike, but for some that can only be 0.
        """
        if system.uncapped != 1:
            return False
        inputs, signs = system.inputs[:, :-1], -system.inputs[:, -1:]
        weights, cap = _weights(system), _cap(system)
        entries, zero = _open_entries(system), system.values == 0
        return bool(
            int(weights.sum()) ** cap * int(system.allowed[-1].sum()) <= _MOST_PATTERNS
            and comb(len(entries), cap) <= _MOST_SUPPORTS
            and len(np.unique(_as_tests(system)[1])) << cap <= _MOST_TESTS
            and (np.abs(signs) == 1).all()
            and ((inputs == 0) | (inputs == signs)).all()
            and system.allowed[:-1, zero].all()
            and (system.allowed[entries] == weights | zero).all()
        )

    @staticmethod
    def work(system: RowSystem) -> float:
        """The work of a count."""
        supports = comb(len(system.allowed) - 1, _cap(system))
        return _WORK_PER_COUNT + _WORK_PER_SUPPORT * supports * (1 + len(system.needs) / 100)

    def draw(self, number: int, random: np.random.Generator) -> U8:
        """Rows drawn uniformly and independently. There must be at least one to draw."""
        zero = np.abs(self._system.values).argmin()
        rows = np.full((number, len(self._system.allowed)), zero, np.uint8)
        for first in range(0, number, 1 << SLOT_BITS):
            part = rows[first : first + (1 << SLOT_BITS)]
            keys = random.integers(self.total, size=len(part)) << SLOT_BITS | np.arange(len(part))
            keys.sort()  # One sweep over the supports then serves them all.
            cuts = keys.searchsorted(np.cumsum(self.by_size[:-1], dtype=np.int64) << SLOT_BITS)
            for size, its_keys in enumerate(np.split(keys, cuts)):
                patterns, tests, supports, ends = self._sizes[size]
                fitting = np.empty_like(patterns.classes)
                pick_rows(patterns, tests, supports, fitting, ends, its_keys, part)
        return rows


def _scattered(count: int) -> I64:
    """An order of inequalities in which those that contradict each other on a support meet soon.

    The last comes first, as it is often the one that is being asked about.
    """
    return np.argsort(np.arange(count)[::-1] * _GOLDEN_RATIO % 1)


def _open_entries(system: RowSystem) -> I64:
    return np.flatnonzero(system.allowed[:-1, system.values != 0].any(axis=1))


def _weights(system: RowSystem) -> Flags:
    weights: Flags = system.allowed[:-1].any(axis=0) & (system.values != 0)
    return weights


def _cap(system: RowSystem) -> int:
    entries = len(_open_entries(system))
    return entries if system.cap is None else min(system.cap, entries)


def _as_tests(system: RowSystem) -> tuple[Flags, I64]:
    """Each inequality as: the sum less the threshold reaches a level, or it does not."""
    passes = system.inputs[:, -1] < 0
    return passes, np.where(passes, system.needs, 1 - system.needs)


@cache
def _subsets(count: int, size: int) -> I64:
    flat = np.fromiter(chain.from_iterable(combinations(range(count), size)), np.int64)
    return flat.reshape(comb(count, size), size)


@cache
def _patterns(
    size: int,
    values: tuple[int, ...],
    weights: tuple[bool, ...],
    thresholds: tuple[bool, ...],
    levels: tuple[int, ...],
) -> Patterns:
    choices = [
        np.flatnonzero(allowed).astype(np.uint8) for allowed in [weights] * size + [thresholds]
    ]
    picks = np.stack([grid.ravel() for grid in np.meshgrid(*choices, indexing="ij")])
    outcomes = _outcomes(np.array(values, np.int16)[picks], levels)
    classes, class_of, members = np.unique(outcomes, return_inverse=True, return_counts=True)
    # Classes with equally many members share words, so that one bit count weighs a whole word.
    order = np.argsort(members, kind="stable")
    sizes, starts, lengths = np.unique(members[order], return_index=True, return_counts=True)
    words = -(-lengths // 64)
    places = np.arange(len(order)) + np.repeat(64 * (words.cumsum() - words) - starts, lengths)
    filled, tested = np.zeros(64 * words.sum(), np.int64), np.zeros(64 * words.sum(), np.uint64)
    filled[places], tested[places] = members[order], classes[order]
    passing = tested >> np.arange(len(levels) << size, dtype=np.uint64)[:, None] & np.uint64(1)
    return Patterns(
        values=picks.T.take(np.argsort(np.argsort(order)[class_of], kind="stable"), axis=0),
        firsts=(filled.cumsum() - filled)[::64].copy(),
        members=np.repeat(sizes, words),
        classes=np.packbits(filled > 0, bitorder="little").view(np.uint64),
        passing=np.packbits(passing > 0, axis=1, bitorder="little").view(np.uint64),
    )


def _outcomes(numbers: NDArray[np.int16], levels: tuple[int, ...]) -> U64:
    """For each column of weights above a threshold, a bit for each test that it passes."""
    margins = [-numbers[-1]]
    for weight in numbers[:-1]:
        margins += [margin + weight for margin in margins]
    outcomes = np.zeros((numbers.shape[1], 8), np.uint8)
    for test, passed in enumerate(margin >= level for level in levels for margin in margins):
        outcomes[:, test >> 3] |= passed.view(np.uint8) << (test & 7)
    return outcomes.view("<u8").ravel()
