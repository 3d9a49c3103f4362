"""Kernels that weigh a core class: the schedules in it, and the classes that it stands for."""

from typing import NamedTuple

import numpy as np

from basinet.runtime.arrays import I64, U32, U64
from basinet.runtime.jit import helper, kernel


class PrefixSets(NamedTuple):
    """The sets of pieces that a schedule of the current class can start with.

    A piece is named by its place in the class, and the sets that lack piece d come first,
    so that a class keeps those of the prefix that it shares with the class before.
    """

    sets: U32
    forced: U32  # the pieces of the set that cannot be in its last block
    counts: I64  # by place: how many sets use earlier pieces only
    pieces: I64  # by place: its genes
    below: I64  # by place: the pieces that cannot come after it, itself included
    moments: U64  # by lane and set; zero for sets that are not listed


@kernel
def count_schedules(
    fine: U32,
    group: int,
    regulators_of: U32,
    targets_of: U32,
    modulus: int,
    starts: PrefixSets,
    moments: U64,
) -> int:
    """The moments (see `counting`) of each class's schedules of the genes in `group`.

    With no lanes, return instead how many terms a lane would sum.
    """
    work = known = 0
    starts.counts[0] = 1
    for row in range(len(fine)):
        place = 0
        for genes in fine[row]:
            if not genes & group:
                continue
            if place == known or genes != starts.pieces[place]:
                _forget(starts, starts.counts[place], starts.counts[known])
                work += _add_piece(starts, place, genes, regulators_of, targets_of, modulus)
                known = place + 1
            place += 1
        for lane in range(len(starts.moments)):
            moments[row, lane] = starts.moments[lane, (1 << place) - 1]
    return work


@helper
def _forget(starts: PrefixSets, first: int, last: int) -> None:
    for lane in range(len(starts.moments)):
        for index in range(first, last):
            starts.moments[lane, starts.sets[index]] = 0


@helper
def _add_piece(
    starts: PrefixSets, place: int, genes: int, regulators_of: U32, targets_of: U32, modulus: int
) -> int:
    """List and count the starting sets that hold the new piece."""
    below = strictly_below = 0
    regulators, targets = regulators_of[genes], targets_of[genes]
    for earlier in range(place):
        strictly_below |= starts.below[earlier] if starts.pieces[earlier] & regulators else 0
        below |= starts.below[earlier] if starts.pieces[earlier] & targets else 0
    below |= strictly_below
    starts.pieces[place], starts.below[place] = genes, below | 1 << place

    first = starts.counts[place]
    last = np.uint32(first)
    for index in range(first):
        starts.sets[last] = starts.sets[index] | 1 << place
        starts.forced[last] = starts.forced[index] | strictly_below
        last = np.uint32(last + (starts.sets[index] & below == below))
    starts.counts[place + 1] = last

    work = 0
    for index in range(first, last):
        whole = starts.sets[index]
        optional = np.uint32(whole & ~starts.forced[index])
        _sum_last_blocks(starts.moments, whole, optional, modulus)
        if len(starts.moments) == 0:
            work += _subsets(int(optional))
    return work


@helper
def _sum_last_blocks(moments: U64, whole: np.uint32, optional: np.uint32, modulus: int) -> None:
    """A set's schedules are those of a smaller starting set, plus one block."""
    lane_before = np.uint64(0)
    for lane in range(len(moments)):
        total, block = np.uint64(0), optional
        while block:
            total += moments[lane, np.uint32(whole ^ block)]
            block = np.uint32((block - 1) & optional)
        moment = total + lane_before  # C(k + 1, j) = C(k, j) + C(k, j - 1)
        moments[lane, whole] = moment % np.uint64(modulus) if modulus else moment
        lane_before = total


@helper
def _subsets(genes: int) -> int:
    count = 1
    while genes:
        count, genes = 2 * count, genes & (genes - 1)
    return count


@kernel
def count_input_labels(
    fine: U32, neighbours_of: U32, watched: I64, targets: I64, later: I64, cuts: I64, labels: U64
) -> None:
    """For each core class, the ways to label the arcs from the inputs with these `targets`.

    `watched` lists the genes among all those targets. `later` and `cuts` are scratch.
    """
    everyone = 0
    for gene in watched:
        everyone |= gene
    for row in range(len(fine)):
        changed = row == 0
        for index in range(len(watched)):
            reach = _not_before(fine[row], watched[index], neighbours_of) & everyone
            changed |= reach != later[0, index]
            later[0, index] = reach
        labels[row] = _count_cuts(watched, targets, later, cuts) if changed else labels[row - 1]


@helper
def _not_before(pieces: U32, gene: int, neighbours_of: U32) -> int:
    """The genes that the class puts with or after this one."""
    reach, touched = 0, gene
    for genes in pieces:
        follows = genes if genes & touched else 0
        reach |= follows
        touched |= neighbours_of[follows]
    return reach


@helper
def _count_cuts(watched: I64, targets: I64, later: I64, cuts: I64) -> np.uint64:
    """Each input cuts its targets in two: those after it come strictly after the others."""
    count, depth = 0, 0
    cuts[0] = targets[0]
    while depth >= 0:
        after = cuts[depth]
        if after < 0:
            depth -= 1
            continue
        cuts[depth] = (after - 1) & targets[depth] if after else -1
        others, pushed = targets[depth] ^ after, 0
        for index in range(len(watched)):
            pushed |= later[depth, index] if watched[index] & after else 0
        if pushed & others:
            continue
        if depth == len(targets) - 1:
            count += 1
            continue
        for index in range(len(watched)):
            reach = later[depth, index]
            later[depth + 1, index] = reach | pushed if reach & others else reach
        depth += 1
        cuts[depth] = targets[depth]
    return np.uint64(count)
