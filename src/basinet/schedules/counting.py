"""Exact counts of schedules, however large, from counts for independent groups of genes.

A group's *placements* are, for each k, the allowed ways to put its genes on k numbered levels,
some perhaps empty. Placements multiply across groups, and inclusion and exclusion then leave
those with no empty level, which are the schedules.

All of this is done in machine words, modulo 2**64 (written as modulus 0) and, for 19 genes or
more, modulo further numbers. The Chinese remainder theorem gives back the exact count.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from math import comb, gcd
from operator import add, mul, sub
from typing import Any

import numpy as np
from numpy.typing import NDArray

from basinet.runtime.arrays import U64

Integers = NDArray[Any]
"""`uint64` where the values are known to fit, and otherwise Python's integers."""

MOST_GENES_COUNTED = 1400
"""Beyond it, the number of schedules has over 4,000 digits, and soon takes hours to find."""

_WORD = 1 << 64
_LARGEST_MODULUS = (1 << 28) - 1  # A word then holds a sum of 256 products.


def schedule_count(genes: int) -> int:
    """The number of ordered partitions of so many genes."""
    return schedule_counts(genes)[-1]


def schedule_count_if_small(genes: int) -> int | None:
    """The number of schedules, or None past `MOST_GENES_COUNTED`."""
    return schedule_count(genes) if genes <= MOST_GENES_COUNTED else None


@cache
def schedule_counts(most: int) -> tuple[int, ...]:
    """The number of schedules of each number of genes up to the `most`."""
    return tuple(map(sum, _counts_by_blocks(most)))


def _counts_by_blocks(most: int) -> Iterator[list[int]]:
    """For each number of genes up to the `most`, the schedules with each number of blocks."""
    yield (by_blocks := [1])
    for _ in range(most):  # A new gene joins one of k blocks, or opens one in k places.
        pairs = zip([*by_blocks, 0], [0, *by_blocks], strict=True)
        yield (by_blocks := [k * (joined + opened) for k, (joined, opened) in enumerate(pairs)])


@cache
def greatest_moments(size: int, genes: int) -> tuple[int, ...]:
    """The moments (see `lanes_needed`) of all schedules of a group of `size` among `genes`."""
    *_, by_blocks = _counts_by_blocks(size)
    lanes = range(lanes_needed(size, genes))
    return tuple(sum(comb(k, j) * count for k, count in enumerate(by_blocks)) for j in lanes)


def moment_weights(size: int, genes: int) -> list[int]:
    """What each moment of a group adds to the count of schedules, if the other genes are free."""
    lanes = range(lanes_needed(size, genes))
    return [interleave_once([[int(i == j) for i in lanes]], genes - size, genes) for j in lanes]


def moduli(size: int, genes: int) -> tuple[int, ...]:
    """The moduli that suffice for any moment of a group of `size` among `genes`."""
    return moduli_above(max(greatest_moments(size, genes)))


@cache
def moduli_above(bound: int) -> tuple[int, ...]:
    """Coprime moduli whose product exceeds the bound."""
    chosen, product, candidate = [0], _WORD, _LARGEST_MODULUS
    while product <= bound:
        if gcd(candidate, product) == 1:
            chosen.append(candidate)
            product *= candidate
        candidate -= 1
    return tuple(chosen)


def from_residues(residues: Sequence[U64], its_moduli: Sequence[int]) -> Integers:
    """The numbers that leave these remainders. The first modulus is 0."""
    numbers: Integers = residues[0]
    known = _WORD
    for remainders, modulus in zip(residues[1:], its_moduli[1:], strict=True):
        gap = remainders.astype(object) - numbers.astype(object)
        numbers, known = numbers + gap * pow(known, -1, modulus) % modulus * known, known * modulus
    return numbers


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
    groups: Sequence[Sequence[U64]], lone_genes: int, size: int, genes: int, cases: int
) -> Integers:
    """For each case, the moments of `size` among `genes`: the groups, and unconstrained ones.

    A group has an array of placements, by case and number of levels, for each of `moduli`.
    """
    residues, lanes = [], lanes_needed(size, genes)
    for index, modulus in enumerate(moduli(size, genes)):
        product = np.ones((cases, size + 1), np.uint64)
        for group in groups:
            product = _reduced(product * group[index], modulus)
        residues.append(product @ _level_weights(size, lone_genes, lanes, modulus))
    return from_residues(residues, moduli(size, genes))


def interleave_once(groups: Sequence[Sequence[int]], lone_genes: int, genes: int) -> int:
    """The schedules of any number of genes in one case, from each group's exact moments."""
    weights = _exact_level_weights(genes)
    product = [weight * levels**lone_genes for levels, weight in enumerate(weights)]
    for moments, alike in Counter(map(tuple, groups)).items():
        columns = zip(*_exact_placements(len(moments), genes), strict=True)
        placements = (sum(map(mul, moments, column, strict=False)) ** alike for column in columns)
        product = list(map(mul, product, placements, strict=False))
    return sum(product)


def _reduced(values: U64, modulus: int) -> U64:
    return values % np.uint64(modulus) if modulus else values


@cache
def _exact_placements(lanes: int, genes: int) -> list[list[int]]:
    """By moment and number of levels."""

    def entry(j: int, k: int) -> int:
        return sum(int((-1) ** (j - i)) * comb(j, i) * comb(k, i) for i in range(j + 1))

    return [[entry(j, k) for k in range(genes + 1)] for j in range(lanes)]


@cache
def _placements_by_moment(lanes: int, genes: int, modulus: int) -> U64:
    rows = _exact_placements(lanes, genes)
    return np.array([[entry % (modulus or _WORD) for entry in row] for row in rows], np.uint64)


@cache
def _exact_level_weights(genes: int) -> list[int]:
    """Inclusion and exclusion: weight k is the sum, over j up to `genes`, of ±C(j, k)."""
    row, weights = [1], [0] * (genes + 1)
    for _ in range(genes + 1):
        weights[: len(row)] = map(add, weights, row, strict=False)
        row = list(map(sub, [0, *row], [*row, 0], strict=False))
    return weights


@cache
def _level_weights(genes: int, lone_genes: int, lanes: int, modulus: int) -> U64:
    """Inclusion and exclusion again, by number of levels and by moment."""

    def entry(k: int, j: int) -> int:
        blocks = range(k, genes + 1)
        signed = sum(int((-1) ** (b - k)) * comb(b, k) * comb(b, j) for b in blocks)
        return int(k**lone_genes) * signed % (modulus or _WORD)

    return np.array([[entry(k, j) for j in range(lanes)] for k in range(genes + 1)], np.uint64)
