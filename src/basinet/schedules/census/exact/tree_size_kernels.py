"""A kernel that counts the schedules of a class whose genes mostly hang in trees.

Cascades and readouts leave so many genes unordered that listing the sets a schedule can start
with is slow. But a tree can be summed leaf by leaf, into a weight on each level of its root.
Genes are numbered so that the roots and cycles, the *trunk*, come first, and each other gene
comes after its parent.
"""

from typing import NamedTuple

import numpy as np

from basinet.runtime.arrays import I64, U32, U64, Flags
from basinet.runtime.jit import helper, kernel

_EARLIER, _LEVEL, _LATER = 1, 2, 4


class Trees(NamedTuple):
    """A group of genes as a trunk with trees. The trunk comes first, and parents early."""

    genes: I64  # as masks
    regulators: I64  # as sets of numbers
    parents: I64
    trunk: int


class TreeScratch(NamedTuple):
    """Working memory for counting one class."""

    places: I64  # by gene: the position of its piece in the class
    weights: U64  # by gene and level: the ways to place what hangs from it
    can_start: Flags  # by set of trunk genes
    ways: U64  # by set of trunk genes
    moves: I64  # pairs: a set that can start a schedule, and a block that can follow it


@kernel
def count_placements(fine: U32, trees: Trees, modulus: int, scratch: TreeScratch, out: U64) -> None:
    """The placements (see `counting`) of each class's genes in `trees`."""
    for row in range(len(fine)):
        for gene in range(len(trees.genes)):
            place = 0
            while not fine[row, place] & trees.genes[gene]:
                place += 1
            scratch.places[gene] = place
        moves = _list_moves(trees, scratch)
        for levels in range(out.shape[1]):
            _fold_trees(trees, scratch, levels, modulus)
            out[row, levels] = _place_trunk(trees.trunk, scratch, moves, levels, modulus)


@helper
def _times(a: np.uint64, b: np.uint64, modulus: int) -> np.uint64:
    return a * b % np.uint64(modulus) if modulus else a * b


@helper
def _allowed(trees: Trees, places: I64, a: int, b: int) -> int:
    """Where the class lets gene a be, relative to gene b."""
    allowed = _EARLIER | _LEVEL | _LATER
    if trees.regulators[b] >> a & 1:
        allowed &= _EARLIER if places[a] < places[b] else _LEVEL | _LATER
    if trees.regulators[a] >> b & 1:
        allowed &= _LATER if places[b] < places[a] else _EARLIER | _LEVEL
    return allowed


@helper
def _fold_trees(trees: Trees, scratch: TreeScratch, levels: int, modulus: int) -> None:
    weights, zero = scratch.weights, np.uint64(0)
    for gene in range(len(weights)):
        for level in range(levels):
            weights[gene, level] = 1
    for gene in range(len(weights) - 1, trees.trunk - 1, -1):
        parent = trees.parents[gene]
        allowed = _allowed(trees, scratch.places, gene, parent)
        earlier = later = zero
        for level in range(levels):
            later += weights[gene, level]
        for level in range(levels):
            here = weights[gene, level]
            later -= here
            ways = earlier if allowed & _EARLIER else zero
            ways += (here if allowed & _LEVEL else zero) + (later if allowed & _LATER else zero)
            weights[parent, level] = _times(weights[parent, level], ways, modulus)
            earlier += here


@helper
def _list_moves(trees: Trees, scratch: TreeScratch) -> int:
    """List them from the largest set down, so that `_place_trunk` can update in place."""
    count = 0
    for done in range((1 << trees.trunk) - 1, -1, -1):
        ready, can_start = ((1 << trees.trunk) - 1) ^ done, True
        for a in range(trees.trunk):
            for b in range(trees.trunk):
                if not done >> b & 1:
                    allowed = _allowed(trees, scratch.places, a, b)
                    can_start &= not done >> a & 1 or allowed & _EARLIER != 0
                    ready &= ~(1 << a) if allowed == _LATER else -1
        scratch.can_start[done] = can_start
        block = ready if can_start else 0
        while block:
            scratch.moves[count, 0], scratch.moves[count, 1] = done, block
            count += scratch.can_start[done | block]
            block = (block - 1) & ready
    return count


@helper
def _place_trunk(
    trunk: int, scratch: TreeScratch, moves: int, levels: int, modulus: int
) -> np.uint64:
    ways = scratch.ways
    for done in range(len(ways)):
        ways[done] = done == 0
    for level in range(levels):
        for move in range(moves):
            done, block = scratch.moves[move, 0], scratch.moves[move, 1]
            product = _times(ways[done], np.uint64(1), modulus)
            for gene in range(trunk):
                if block >> gene & 1:
                    product = _times(product, scratch.weights[gene, level], modulus)
            ways[done | block] += product
    return _times(ways[-1], np.uint64(1), modulus)
