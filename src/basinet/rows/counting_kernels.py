"""Kernels that count rows.

A *state* is what the inequalities still lack after some entries are chosen: one byte each,
eight to a word. It stops at 0, so that rows which have done enough share a state.
"""

from typing import NamedTuple

import numpy as np

from basinet.runtime.arrays import I32, I64, U8, U32, U64, Flags
from basinet.runtime.bits import nth_one, ones
from basinet.runtime.jit import helper, kernel

LARGEST_DEFICIT = 127
_GUARDS = np.uint64(0x8080808080808080)  # The bit above each deficit catches its borrow.
_BYTES = np.uint64(0x0101010101010101)
_MIX = np.uint64(0x9E3779B97F4A7C15)


class RemainingEntries(NamedTuple):
    """What the entries still to be chosen can gain. Row r of a table pairs r with each other."""

    reach: U64  # at most, in each inequality
    joint_reach: U64  # at most, in two together
    lead: U64  # at most, in r beyond what they gain in the other


@helper
def _less(a: np.uint64, b: np.uint64) -> np.uint64:
    """Byte by byte, a - b or else 0."""
    difference = (a | _GUARDS) - b
    kept = difference & _GUARDS
    return difference & kept - (kept >> np.uint64(7))


@kernel
def expand(states: U64, gains: U64, reach: U64, following: U64, children: I32) -> int:
    """Take each state through each row of `gains`. A hopeless result is child -1.

    Return the number of states written to `following`.
    """
    count = 0
    for parent in range(len(states)):
        for value in range(len(gains)):
            excess = np.uint64(0)
            for word in range(len(reach)):
                following[count, word] = _less(states[parent, word], gains[value, word])
                excess |= _less(following[count, word], reach[word])
            children[parent, value] = -1 if excess else count
            count += not excess
    return count


@kernel
def tighten(states: U64, rest: RemainingEntries, block: U64, hopeful: Flags) -> None:
    """Raise each deficit to what meeting another will gain anyway, and flag what has hope left.

    States that differ only in deficits which others imply thus become equal. Neighbouring
    time points give such similar inequalities that this leaves many times fewer states.
    `block` is scratch: a row for each word and two more, across which the loops vectorise.
    """
    words, repeated, spare = states.shape[1], block[-2], block[-1]
    for first in range(0, len(states), len(spare)):
        part, flags = states[first : first + len(spare)], hopeful[first:]
        for state in range(len(part)):
            spare[state] = _GUARDS
            for word in range(words):
                block[word, state] = part[state, word]
        for other in range(len(rest.lead)):
            _repeat(block, other, repeated)
            for word in range(words):
                deficits, lead = block[word], rest.lead[other, word]
                for state in range(len(part)):
                    implied = _less(repeated[state], lead)
                    deficits[state] = implied + _less(deficits[state], implied)
        for other in range(len(rest.lead)):
            _repeat(block, other, repeated)
            for word in range(words):
                deficits, reach = block[word], rest.joint_reach[other, word] | _GUARDS
                for state in range(len(part)):
                    spare[state] &= reach - deficits[state] - repeated[state]
        for state in range(len(part)):
            flags[state] = spare[state] == _GUARDS
            for word in range(words):
                part[state, word] = block[word, state]


@helper
def _repeat(block: U64, inequality: int, repeated: U64) -> None:
    """One deficit of each state, in every byte."""
    deficits, shift = block[inequality >> 3], np.uint64(8 * (inequality & 7))
    for state in range(len(repeated)):
        repeated[state] = (deficits[state] >> shift & np.uint64(255)) * _BYTES


@kernel
def merge(states: U64, hopeful: Flags, table: U32, slots: U64, renamed: I32) -> int:
    """Move the distinct hopeful states to the front, note each one's new place, and count them.

    `table` is zeroed scratch, a power of two in size, and `slots` is scratch for a batch.
    """
    count, wrap, batch = 0, np.uint64(len(table) - 1), len(slots) - 1
    for state in range(len(states)):
        if state % batch == 0:
            _look_ahead(states, state, table, slots)
        if not hopeful[state]:
            continue
        for word in range(states.shape[1]):
            states[count, word] = states[state, word]
        slot = slots[state % batch]
        while table[slot] and not _same(states, table[slot] - 1, count):
            slot = slot + np.uint64(1) & wrap
        if not table[slot]:
            count += 1
            table[slot] = count
        renamed[state] = table[slot] - 1
    return count


@helper
def _look_ahead(states: U64, first: int, table: U32, slots: U64) -> None:
    """Hash a batch, and read what it will need. With no branch, the cache misses overlap."""
    size, read = min(len(slots) - 1, len(states) - first), np.uint64(0)
    for place in range(size):
        digest = np.uint64(0)
        for word in range(states.shape[1]):
            digest = (digest ^ digest >> np.uint64(29) ^ states[first + place, word]) * _MIX
        slots[place] = digest >> np.uint64(33) & np.uint64(len(table) - 1)
    for place in range(size):
        read ^= states[max(table[slots[place]] - 1, 0), 0]
    slots[-1] = read  # Stored only so that the compiler keeps the reads.


@helper
def _same(states: U64, a: int, b: int) -> bool:
    different = np.uint64(0)
    for word in range(states.shape[1]):
        different |= states[a, word] ^ states[b, word]
    return not different


@helper
def _completions(deficits: U8, enough: U64, fitting: U64) -> None:
    """`enough[i, d]` has a bit for each ending that gains d or more in inequality i."""
    for word in range(len(fitting)):
        fitting[word] = enough[0, deficits[0], word]
    for inequality in range(1, len(enough)):
        if deficits[inequality]:
            endings = enough[inequality, deficits[inequality]]
            for word in range(len(fitting)):
                fitting[word] &= endings[word]


@kernel
def count_endings(states: U8, enough: U64, kinds: U64, fitting: U64, counts: U32) -> None:
    """For each state, how many endings of each kind complete it. Kind 0 is all endings."""
    for state in range(len(states)):
        _completions(states[state], enough, fitting)
        for kind in range(len(kinds)):
            total, endings = 0, kinds[kind]
            for word in range(len(fitting)):
                total += ones(fitting[word] & endings[word])
            counts[state, kind] = total
            if kind == 0 and not total:
                break


@kernel
def pick_endings(states: U8, enough: U64, fitting: U64, ranks: I64) -> None:
    """Replace each rank, among the endings that complete its state, by that ending."""
    for state in range(len(states)):
        _completions(states[state], enough, fitting)
        rank, word = ranks[state], 0
        while rank >= ones(fitting[word]):
            rank -= ones(fitting[word])
            word += 1
        ranks[state] = 64 * word + nth_one(fitting[word], rank)
