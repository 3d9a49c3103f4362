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
    shard: int,
    solved: ScheduleAttractors,
    weights: I64,
    schedules: U32,
    labellers: Mapping[str, Labeller],
) -> ShardSummary:
    """Sum `weights`, a row a class, by attractor, by number of limit cycles and by their labels."""
    identities, distinct = _identify(solved.cycles)
    sums = _empty_sums(distinct.number, weights.shape[1])
    keys = _example_keys(shard, schedules)
    sum_attractors(solved.firsts, identities, solved.basins, weights, keys, sums)

    lengths = distinct.lengths()
    records = np.flatnonzero(solved.cycles.lengths() > 1)
    cycles = identities[records]
    every_row = np.arange(len(weights))
    rows = np.repeat(every_row, np.diff(solved.firsts))[records]
    cycle_counts = np.bincount(rows, minlength=len(weights))
    groups = {CYCLE_COUNT: _sum_groups(cycle_counts, every_row, every_row, weights)}
    for name, labeller in labellers.items():
        groups[name] = _sum_groups(labeller(distinct), cycles, rows, weights)
    pairs = np.unique_counts(cycle_counts[rows] << 32 | lengths[cycles]).values
    return ShardSummary(
        rows=len(weights),
        attractors=distinct,
        sums=sums,
        examples=schedules[sums.example & (1 << _ROW_BITS) - 1],
        groups=groups,
        cycle_counts_and_lengths={divmod(pair, 1 << 32) for pair in pairs.tolist()},
    )


def _identify(found: PackedCycles) -> tuple[U32, PackedCycles]:
    """Which distinct attractor each record is, and those attractors."""
    records = found.number
    identities, samples = np.empty((2, records), np.uint32)
    table = np.zeros(2 << records.bit_length(), np.uint32)
    return identities, found.take(samples[: identify(*found, table, identities, samples)])


def _example_keys(shard: int, schedules: U32) -> I64:
    """Keys that put the fewest blocks first, and otherwise follow the walk over classes."""
    blocks: I64 = schedules.argmin(axis=1)
    return (blocks << _SHARD_BITS | shard) << _ROW_BITS | np.arange(len(schedules))


def _empty_sums(attractors: int, lanes: int) -> AttractorSums:
    occurrences, basins = np.zeros((2, attractors, lanes), np.int64)
    least, example = np.full((2, attractors), np.iinfo(np.int64).max)
    return AttractorSums(occurrences, basins, least, np.zeros_like(least), example)


def _sum_groups(labels: I64, members: I64 | U32, rows: I64, weights: I64) -> SumsByLabel:
    """Class `rows[k]` has the label `labels[members[k]]`."""
    distinct = np.unique_counts(labels).values
    groups = np.searchsorted(distinct, labels)[members]
    sums = np.zeros((len(distinct), weights.shape[1]), np.int64)
    sum_groups(rows, groups, weights, np.full(len(distinct), -1), sums)
    return SumsByLabel(distinct.tolist(), sums)
