"""Exact counts of schedules, however large, from counts for independent groups of genes.

A group's *placements* are, for each k, the allowed ways to put its genes on k numbered levels,
some perhaps empty. Placements multiply across groups, and inclusion and exclusion then leave
those with no empty level, which are the schedules.

All of this is done in machine words, modulo 2**64 (written as modulus 0) and, for 19 genes or
more, modulo further numbers. The Chinese remainder theorem gives back the exact count.
"""

from collections.abc import Sequence
from functools import cache
from math import comb, gcd, prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from basinet.runtime.jit import U64

Integers = NDArray[Any]
"""`uint64` where the values are known to fit, and otherwise Python's integers."""

_WORD = 1 << 64
_LARGEST_MODULUS = (1 << 28) - 1  # A word then holds a sum of 256 products.


@cache
def schedule_count(genes: int) -> int:
    """The number of ordered partitions of so many genes."""
    by_blocks = [1]
    for _ in range(genes):  # A new gene joins one of k blocks, or opens one in k places.
        pairs = zip([*by_blocks, 0], [0, *by_blocks], strict=True)
        by_blocks = [k * (joined + opened) for k, (joined, opened) in enumerate(pairs)]
    return sum(by_blocks)


@cache
def moduli(genes: int) -> tuple[int, ...]:
    """Coprime moduli whose product exceeds any count of schedules of so many genes."""
    chosen, product, candidate = [0], _WORD, _LARGEST_MODULUS
    while product <= schedule_count(genes):
        if gcd(candidate, product) == 1:
            chosen.append(candidate)
            product *= candidate
        candidate -= 1
    return tuple(chosen)


def lanes_needed(size: int, genes: int) -> int:
    """How many moments describe a group of `size` among `genes`.

    Moment j is the sum, over the group's schedules, of C(number of blocks, j). Interleaving a
    schedule with m other genes is a polynomial of degree m in its number of blocks, so higher
    moments cannot matter. A connected network thus needs a single one.
    """
    return min(size, genes - size) + 1


def placements_from(moments: U64, genes: int, modulus: int) -> U64:
    """Placements that, once interleaved with the other genes, count what these moments do."""
    return _reduced(moments @ _placements_by_moment(moments.shape[1], genes, modulus), modulus)


def interleave(
    groups: Sequence[Sequence[U64]], lone_genes: int, genes: int, cases: int
) -> Integers:
    """For each case, the schedules of all `genes`: those of the groups, and unconstrained ones.

    A group has an array of placements, by case and number of levels, for each of `moduli`.
    """
    counts, known = np.zeros(cases, np.uint64), 1
    for index, modulus in enumerate(moduli(genes)):
        product = np.ones((cases, genes + 1), np.uint64)
        for group in groups:
            product = _reduced(product * group[index], modulus)
        residues = product @ _level_weights(genes, lone_genes, modulus)
        if modulus:
            gap = residues.astype(object) - counts.astype(object)
            residues = gap * pow(known, -1, modulus) % modulus * known
        counts, known = counts + residues, known * (modulus or _WORD)
    return counts


def _reduced(values: U64, modulus: int) -> U64:
    return values % np.uint64(modulus) if modulus else values


@cache
def _placements_by_moment(lanes: int, genes: int, modulus: int) -> U64:
    def entry(j: int, k: int) -> int:
        return sum(_sign(j - i) * comb(j, i) * comb(k, i) for i in range(j + 1))

    rows = [[entry(j, k) % (modulus or _WORD) for k in range(genes + 1)] for j in range(lanes)]
    return np.array(rows, np.uint64)


@cache
def _level_weights(genes: int, lone_genes: int, modulus: int) -> U64:
    def weight(k: int) -> int:
        return prod([k] * lone_genes) * sum(_sign(j - k) * comb(j, k) for j in range(k, genes + 1))

    return np.array([weight(k) % (modulus or _WORD) for k in range(genes + 1)], np.uint64)


def _sign(power: int) -> int:
    return -1 if power % 2 else 1
