"""Kernels that list update-digraph classes without visiting schedules.

A class forces the genes of a cycle of "not before" arcs into one block. Such a *piece* is
strongly connected, and the class is a sequence of pieces, up to swapping neighbours that no
arc joins. The first of those equivalent sequences, in the order of the piece list, stands for it.
"""

from typing import NamedTuple

import numpy as np

from basinet.runtime.arrays import I64, U32, Flags
from basinet.runtime.jit import helper, kernel


class Pieces(NamedTuple):
    """Every piece, sorted by the rank of its first gene."""

    genes: U32
    outranking: U32  # the genes ranked before all of the piece's own
    neighbours_of: U32  # by set of genes


class SearchStack(NamedTuple):
    """The stack of a depth-first walk; row d holds the state after d pieces."""

    candidates: U32  # the pieces that fit among the remaining genes
    sizes: I64
    tried: I64  # how many of the candidates were used
    chosen: I64
    remaining: I64
    asleep: I64  # genes that may not come next, as they could move before a later-ranked piece


@helper
def _spread(start: int, within: int, successors_of: U32) -> int:
    """The genes of `within` that can be reached from `start` without leaving it."""
    reached, before = start, -1
    while reached != before:
        reached, before = reached | successors_of[reached] & within, reached
    return reached


@kernel
def mark_pieces(moving: int, regulators_of: U32, targets_of: U32, is_piece: Flags) -> None:
    """Flag the strongly connected sets of moving genes."""
    genes = moving
    while genes:
        one = genes & -genes
        if _spread(one, genes, targets_of) == genes:
            is_piece[genes] = _spread(one, genes, regulators_of) == genes
        genes = (genes - 1) & moving


@kernel
def walk(
    pieces: Pieces, path: SearchStack, depth: int, stems: int, tail: int, rows: U32
) -> tuple[int, int]:
    """Walk on from `depth` past so many stems: prefixes that first leave `tail` genes or fewer.

    The classes below them go to `rows`; with no rows, the walk does not go below the stems.
    Return the depth reached, -1 at the end, and the number of rows written.
    """
    written = 0
    while depth >= 0:
        above_stems = depth == 0 or _more_than(path.remaining[depth], tail)
        if above_stems and stems == 0:
            break
        if not _choose_next(pieces, path, depth):
            depth -= 1
            continue
        left = path.remaining[depth + 1]
        if above_stems and not _more_than(left, tail):
            stems -= 1
            if len(rows) == 0:
                continue
        if left:
            depth += 1
            _narrow(pieces, path, depth)
            continue
        for level in range(rows.shape[1]):
            rows[written, level] = pieces.genes[path.chosen[level]] if level <= depth else 0
        written += 1
    return depth, written


@helper
def _more_than(genes: int, count: int) -> bool:
    for _ in range(count):
        genes &= genes - 1
    return genes != 0


@helper
def _choose_next(pieces: Pieces, path: SearchStack, depth: int) -> bool:
    """Take the next piece that keeps the sequence first in its class, and can be completed."""
    for tried in range(path.tried[depth], path.sizes[depth]):
        piece = int(path.candidates[depth, tried])
        genes = pieces.genes[piece]
        if not genes & ~path.asleep[depth]:
            continue
        neighbours = pieces.neighbours_of[genes]
        left = path.remaining[depth] & ~genes
        asleep = (path.asleep[depth] | pieces.outranking[piece]) & left & ~neighbours
        # Only placing a neighbour wakes a gene, so each must be joined to one that is awake.
        if asleep and _spread(left & ~asleep, left, pieces.neighbours_of) != left:
            continue
        if genes & (genes - 1) and _could_move_up(pieces, path, depth, piece):
            continue
        path.tried[depth], path.chosen[depth] = tried + 1, piece
        path.remaining[depth + 1], path.asleep[depth + 1] = left, asleep
        return True
    return False


@helper
def _could_move_up(pieces: Pieces, path: SearchStack, depth: int, piece: int) -> bool:
    """Whether swaps could take the piece in front of one that is later in the list."""
    neighbours = pieces.neighbours_of[pieces.genes[piece]]
    for level in range(depth - 1, -1, -1):
        if pieces.genes[path.chosen[level]] & neighbours:
            return False
        if path.chosen[level] > piece:
            return True
    return False


@helper
def _narrow(pieces: Pieces, path: SearchStack, depth: int) -> None:
    size, placed = np.uint32(0), ~path.remaining[depth]
    for piece in path.candidates[depth - 1, : path.sizes[depth - 1]]:
        path.candidates[depth, size] = piece
        size = np.uint32(size + (pieces.genes[piece] & placed == 0))
    path.sizes[depth], path.tried[depth] = size, 0


@kernel
def coarsen(fine: U32, regulators_of: U32, targets_of: U32, coarse: U32, lengths: I64) -> None:
    """Move every piece to the earliest block that keeps the class, and count the blocks."""
    for row in range(len(fine)):
        pieces, blocks, before = fine[row], coarse[row], max(row - 1, 0)
        shared = placed = np.uint32(0)
        while row and pieces[shared] and pieces[shared] == fine[before, shared]:
            shared, placed = np.uint32(shared + 1), np.uint32(placed | pieces[shared])
        length = np.uint64(0)
        for block in range(len(blocks)):
            blocks[block] = kept = coarse[before, block] & placed
            length += np.uint64(kept != 0)
        while pieces[shared]:
            genes, earliest = pieces[shared], length
            regulators, targets = regulators_of[genes], targets_of[genes]
            while earliest and not blocks[earliest - np.uint64(1)] & regulators:
                earliest -= np.uint64(1)
                if blocks[earliest] & targets:
                    break
            blocks[earliest] |= genes
            length, shared = max(length, earliest + np.uint64(1)), np.uint32(shared + 1)
        lengths[row] = length
