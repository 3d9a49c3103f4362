"""Kernels that add up solved classes. A *record* is one limit cycle of one class."""

from typing import NamedTuple

import numpy as np

from basinet.runtime.arrays import I64, U32, U64, Flags
from basinet.runtime.jit import helper, kernel
from basinet.runtime.task_codec import stored_as

_MIX = np.uint64(0x9E3779B97F4A7C15)


@stored_as("AttractorSums")
class AttractorSums(NamedTuple):
    """By attractor. The last axis of a sum follows that of the weights."""

    occurrences: I64
    basins: I64
    least: I64
    greatest: I64
    example: I64  # the least of the classes' example keys


@kernel
def insert_new(table: U64, fingerprints: U64, is_new: Flags) -> None:
    """Add to an open-addressing set, flagging what it lacked. A row of zeros is empty."""
    slots = np.uint64(len(table))
    for row in range(len(fingerprints)):  # With no branch, the slots are fetched side by side.
        is_new[row] = table[_slot(fingerprints[row, 0], slots), 0] == 0
    for row in range(len(fingerprints)):
        low, high = fingerprints[row, 0], fingerprints[row, 1]
        slot = _slot(low, slots)
        while table[slot, 0] | table[slot, 1] and (table[slot, 0] != low or table[slot, 1] != high):
            slot = slot + np.uint64(1) if slot + np.uint64(1) < slots else np.uint64(0)
        is_new[row] = table[slot, 0] != low or table[slot, 1] != high
        table[slot, 0], table[slot, 1] = low, high


@helper
def _slot(low: np.uint64, slots: np.uint64) -> np.uint64:
    return (low * _MIX >> np.uint64(33)) * slots >> np.uint64(31)


@kernel
def identify(states: U32, bounds: U32, table: U32, identities: U32, samples: U32) -> int:
    """Number the distinct attractors, and keep one record of each. Return how many there are.

    `table` is zeroed scratch, a power of two in size, and holds identities plus one.
    """
    wrap, count = np.uint64(len(table) - 1), 0
    for record in range(len(identities)):
        cycle = states[bounds[record] : bounds[record + 1]]
        digest = np.uint64(0)
        for state in cycle:
            digest = (digest + state + np.uint64(1)) * _MIX
        slot = digest >> np.uint64(32) & wrap
        while table[slot]:
            sample = samples[table[slot] - 1]
            if _equal(cycle, states[bounds[sample] : bounds[sample + 1]]):
                break
            slot = slot + np.uint64(1) & wrap
        if not table[slot]:
            samples[count] = record
            count += 1
            table[slot] = count
        identities[record] = table[slot] - 1
    return count


@helper
def _equal(a: U32, b: U32) -> bool:
    same = 0
    while same < len(a) and same < len(b) and a[same] == b[same]:
        same += 1
    return same == len(a) and same == len(b)


@kernel
def sum_attractors(
    firsts: U32,
    identities: U32,
    basins: U32,
    point_basins: U32,
    weights: I64,
    keys: I64,
    sums: AttractorSums,
) -> None:
    """Add each class's weights, and its basins, to its attractors. The fixed points come last."""
    for row in range(len(keys)):
        for record in range(firsts[row], firsts[row + 1]):
            attractor, basin = identities[record], np.int64(basins[record])
            for lane in range(len(weights)):
                sums.occurrences[attractor, lane] += weights[lane, row]
                sums.basins[attractor, lane] += weights[lane, row] * basin
            sums.least[attractor] = min(sums.least[attractor], basin)
            sums.greatest[attractor] = max(sums.greatest[attractor], basin)
            sums.example[attractor] = min(sums.example[attractor], keys[row])
    cycles = len(sums.least) - len(point_basins)
    for point in range(len(point_basins)):
        _sum_point(point_basins[point], weights, keys, sums, cycles + point)


@helper
def _sum_point(basins: U32, weights: I64, keys: I64, sums: AttractorSums, attractor: int) -> None:
    least, greatest, example = basins[0], basins[0], keys[0]
    for row in range(len(basins)):
        least, greatest = min(least, basins[row]), max(greatest, basins[row])
        example = min(example, keys[row])
    sums.least[attractor], sums.greatest[attractor] = least, greatest
    sums.example[attractor] = example
    for lane in range(len(weights)):
        occurrences = total = 0
        for row in range(len(basins)):
            occurrences += weights[lane, row]
            total += weights[lane, row] * basins[row]
        sums.occurrences[attractor, lane], sums.basins[attractor, lane] = occurrences, total


@kernel
def sum_groups(rows: I64, groups: I64, weights: I64, last_row: I64, sums: I64) -> None:
    """Add the weights of each of the sorted `rows` to its groups, once to each group."""
    for index in range(len(rows)):
        row, group = np.uint64(rows[index]), np.uint64(groups[index])
        if last_row[group] != rows[index]:
            last_row[group] = row
            for lane in range(len(weights)):
                sums[group, lane] += weights[lane, row]
