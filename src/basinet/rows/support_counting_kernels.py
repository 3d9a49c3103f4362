"""Kernels that count and draw sparse rows, one support at a time."""

from typing import NamedTuple

import numpy as np

from basinet.runtime.arrays import I64, U8, U64
from basinet.runtime.bits import nth_one, ones
from basinet.runtime.jit import helper, kernel

SLOT_BITS = 18


class Patterns(NamedTuple):
    """Every way to fill a support of one size, and the threshold, in classes that test alike.

    A class is a bit of a word. All classes of a word have the same number of `members`, which
    stand in `values`, class after class, from the word's place in `firsts`.
    """

    values: U8
    firsts: I64
    members: I64
    classes: U64  # the bits that are classes
    passing: U64  # by test, the classes that pass it


class Tests(NamedTuple):
    """Inequality i is the test numbered `offsets[i]` plus its `bits` on the support."""

    bits: U8
    offsets: I64
    passes: U8  # whether it is met by passing, or by failing


@helper
def _fit(patterns: Patterns, tests: Tests, support: I64, fitting: U64) -> bool:
    """Fill in the classes that fit, unless two inequalities contradict each other outright."""
    passed = failed = np.uint64(0)
    for inequality in range(len(tests.bits)):
        test = tests.offsets[inequality]
        for place in range(len(support)):
            test += tests.bits[inequality, support[place]] << place
        passed |= np.uint64(tests.passes[inequality]) << np.uint64(test)
        failed |= np.uint64(1 - tests.passes[inequality]) << np.uint64(test)
        if passed & failed:
            return False
    for word in range(len(fitting)):
        fitting[word] = patterns.classes[word]
    asked = passed | failed
    while asked:
        test = nth_one(asked, 0)
        passing, inverted = patterns.passing[test], -(failed >> np.uint64(test) & np.uint64(1))
        for word in range(len(fitting)):
            fitting[word] &= passing[word] ^ inverted
        asked &= asked - np.uint64(1)
    return True


@kernel
def count_rows(patterns: Patterns, tests: Tests, supports: I64, fitting: U64, counts: I64) -> None:
    for support in range(len(supports)):
        total = 0
        if _fit(patterns, tests, supports[support], fitting):
            for word in range(len(fitting)):
                total += ones(fitting[word]) * patterns.members[word]
        counts[support] = total


@kernel
def pick_rows(
    patterns: Patterns, tests: Tests, supports: I64, fitting: U64, ends: I64, keys: I64, rows: U8
) -> None:
    """A key is a row's rank, above the slot of `rows` to write it in. Sorted keys are used up.

    The rows of support s have the ranks from `ends[s]` up to `ends[s + 1]`.
    """
    at = 0
    for support in range(len(supports)):
        if at == len(keys) or keys[at] >> SLOT_BITS >= ends[support + 1]:
            continue
        _fit(patterns, tests, supports[support], fitting)
        end = _find_patterns(patterns, fitting, ends[support], keys, at)
        # In a loop of its own, with no branch to mispredict, the cache misses overlap.
        for key in keys[at:end]:
            values, row = patterns.values[key >> SLOT_BITS], rows[key & (1 << SLOT_BITS) - 1]
            for place in range(supports.shape[1]):
                row[np.uint64(supports[support, place])] = values[place]
            row[-1] = values[-1]
        at = end


@helper
def _find_patterns(patterns: Patterns, fitting: U64, passed: int, keys: I64, at: int) -> int:
    """Replace the ranks that fall in this support by patterns, and return where they end."""
    word = 0
    while at < len(keys):
        rank = (keys[at] >> SLOT_BITS) - passed
        while rank >= ones(fitting[word]) * patterns.members[word]:
            size = ones(fitting[word]) * patterns.members[word]
            rank, passed, word = rank - size, passed + size, word + 1
            if word == len(fitting):
                return at
        members = patterns.members[word]
        nth = int(np.uint32(rank) // np.uint32(members))
        pattern = patterns.firsts[word] + (nth_one(fitting[word], nth) - nth) * members + rank
        keys[at] = pattern << SLOT_BITS | keys[at] & (1 << SLOT_BITS) - 1
        at += 1
    return at
