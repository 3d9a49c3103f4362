"""Reduce one shard's solved classes to a few sums."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from basinet.dynamics.circuit.cycle_arrays import PackedCycles
from basinet.dynamics.exhaustive.many_schedules import ScheduleAttractors
from basinet.runtime.arrays import I64, U32
from basinet.runtime.task_codec import stored_as
from basinet.schedules.census.cycle_signatures import Labeller
from basinet.schedules.census.exact.totals_kernels import (
    AttractorSums,
    identify,
    sum_attractors,
    sum_groups,
)

_ROW_BITS, _SHARD_BITS = 20, 36
CYCLE_COUNT = "cycle_count"


@stored_as("Groups")
class SumsByLabel(NamedTuple):
    """For each label, the summed weights of the classes that have it at least once."""

    labels: list[int]
    sums: I64


@stored_as("Summary")
class ShardSummary(NamedTuple):
    """The sums over one shard's classes, of which there are `rows`."""

    rows: int
    attractors: PackedCycles
    sums: AttractorSums
    examples: U32  # by attractor: a schedule
    groups: dict[str, SumsByLabel]
    cycle_counts_and_lengths: set[tuple[int, int]]


def summarise(
    solved: ScheduleAttractors,
    weights: I64,
    schedules: U32,
    keys: I64,
    labellers: Mapping[str, Labeller],
) -> ShardSummary:
    """Sum the classes' `weights` by attractor, by number of limit cycles and by their labels."""
    identities, cycles = _identify(solved.cycles)
    ends = np.arange(1, len(solved.points) + 1, dtype=np.uint32) + cycles.bounds[-1]
    attractors = PackedCycles(*map(np.concatenate, zip(cycles, (solved.points, ends), strict=True)))
    sums = _empty_sums(attractors.number, len(weights))
    sum_attractors(
        solved.firsts, identities, solved.basins, solved.point_basins, weights, keys, sums
    )

    every_row, cycle_counts = np.arange(len(keys)), np.diff(solved.firsts).astype(np.int64)
    rows = np.repeat(every_row, cycle_counts)
    groups = {CYCLE_COUNT: _sum_groups(cycle_counts, every_row, every_row, weights)}
    for name, labeller in labellers.items():
        groups[name] = _sum_groups(labeller(cycles), identities, rows, weights)
    pairs = np.unique_counts(cycle_counts[rows] << 32 | cycles.lengths()[identities]).values
    return ShardSummary(
        rows=len(keys),
        attractors=attractors,
        sums=sums,
        examples=schedules[sums.example & (1 << _ROW_BITS) - 1],
        groups=groups,
        cycle_counts_and_lengths={divmod(pair, 1 << 32) for pair in pairs.tolist()},
    )


def _identify(found: PackedCycles) -> tuple[U32, PackedCycles]:
    """Which distinct cycle each record is, and those cycles."""
    records = found.number
    identities, samples = np.empty((2, records), np.uint32)
    table = np.zeros(2 << records.bit_length(), np.uint32)
    return identities, found.take(samples[: identify(*found, table, identities, samples)])


def example_keys(shard: int, blocks: I64) -> I64:
    """Keys that put the classes with the fewest `blocks` first, and otherwise follow the walk."""
    return (blocks << _SHARD_BITS | shard) << _ROW_BITS | np.arange(len(blocks))


def _empty_sums(attractors: int, lanes: int) -> AttractorSums:
    occurrences, basins = np.zeros((2, attractors, lanes), np.int64)
    least, example = np.full((2, attractors), np.iinfo(np.int64).max)
    return AttractorSums(occurrences, basins, least, np.zeros_like(least), example)


def _sum_groups(labels: I64, members: I64 | U32, rows: I64, weights: I64) -> SumsByLabel:
    """Class `rows[k]` has the label `labels[members[k]]`."""
    distinct = np.unique_counts(labels).values
    groups = np.searchsorted(distinct, labels)[members]
    sums = np.zeros((len(distinct), len(weights)), np.int64)
    sum_groups(rows, groups, weights, np.full(len(distinct), -1), sums)
    return SumsByLabel(distinct.tolist(), sums)
