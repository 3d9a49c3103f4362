"""Kernels that weigh a core class: the schedules in it, and the classes that it stands for."""

from typing import NamedTuple

import numpy as np

from basinet.runtime.arrays import I64, U32, U64
from basinet.runtime.bits import ones
from basinet.runtime.jit import helper, kernel

_HALF = np.uint64(32)


class PrefixSets(NamedTuple):
    """The sets of pieces that a schedule of the current class can start with.

    A piece is named by its place in the class, and the sets that lack piece d come first,
    so that a class keeps those of the prefix that it shares with the class before.
    """

    sets: U64  # the low half is the set, and the high its pieces that cannot be in its last block
    counts: U32  # by place: how many sets use earlier pieces only
    pieces: U32  # by place: its genes
    least: U64  # by place: the smallest set that holds it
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

    Return how many terms a lane sums, which can be found with no lanes.
    """
    work = known = 0
    starts.counts[0] = 1
    for row in range(len(fine)):
        place = 0
        for genes in fine[row]:
            if not genes & group:
                continue
            at = np.uint32(place)
            if place == known or genes != starts.pieces[at]:
                _clear(starts, starts.counts[at], starts.counts[np.uint32(known)])
                _place_piece(starts, at, genes, regulators_of[genes], targets_of[genes])
                work += _count_sets(starts, starts.counts[at], _list_sets(starts, at), modulus)
                known = place + 1
            place += 1
        for lane in range(len(starts.moments)):
            moments[row, lane] = starts.moments[lane, np.uint32((1 << place) - 1)]
    return work


@helper
def _clear(starts: PrefixSets, first: np.uint32, last: np.uint32) -> None:
    for lane in range(len(starts.moments)):
        for index in range(first, last):
            starts.moments[lane, np.uint32(starts.sets[index])] = 0


@helper
def _place_piece(
    starts: PrefixSets, place: np.uint32, genes: int, regulators: int, targets: int
) -> None:
    """A piece comes strictly after its earlier regulators, and not before its earlier targets."""
    after = not_before = zero = np.uint64(0)
    for earlier in range(place):
        piece, least = starts.pieces[earlier], starts.least[earlier]
        after |= least if piece & regulators else zero
        not_before |= least if piece & targets else zero
    starts.pieces[place] = genes
    starts.least[place] = after << _HALF | after | not_before | np.uint64(1 << place)


@helper
def _list_sets(starts: PrefixSets, place: np.uint32) -> np.uint32:
    """List the sets that hold the new piece, each after its subsets. Return where they end."""
    first, sets = starts.counts[place], starts.sets
    sets[first] = starts.least[place]
    last, others = np.uint32(first + 1), np.uint32(~sets[first] & np.uint64((1 << place) - 1))
    while others:
        piece = np.uint32(others & -others)
        least = starts.least[np.uint32(ones(np.uint64(piece - 1)))]
        for index in range(first, last):
            sets[last] = sets[index] | least
            last = np.uint32(last + (np.uint32(least & ~sets[index]) == piece))
        others = np.uint32(others ^ piece)
    starts.counts[np.uint32(place + 1)] = last
    return last


@helper
def _count_sets(starts: PrefixSets, first: np.uint32, last: np.uint32, modulus: int) -> int:
    """A set's schedules are those of a smaller starting set, plus one block."""
    work = 0
    for index in range(first, last):
        whole = np.uint32(starts.sets[index])
        optional = np.uint32(whole & ~np.uint32(starts.sets[index] >> _HALF))
        work += 1 << ones(np.uint64(optional))
        lane_before = np.uint64(0)
        for lane in range(len(starts.moments)):
            moments, total, block = starts.moments[lane], np.uint64(0), optional
            while block:
                total += moments[np.uint32(whole ^ block)]
                block = np.uint32((block - 1) & optional)
            moment = total + lane_before  # C(k + 1, j) = C(k, j) + C(k, j - 1)
            moments[whole] = moment % np.uint64(modulus) if modulus else moment
            lane_before = total
    return work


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
