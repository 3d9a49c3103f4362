"""Exact counts of schedules, however large, from counts for independent groups of genes.

A kernel describes the allowed schedules of one group by *moments*: moment j is the sum, over
those schedules, of C(number of blocks, j). They are all that is needed to interleave the group
with others, and interleaving it with m other genes needs only moments 0 to m.
"""

from collections.abc import Callable, Sequence
from functools import cache
from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from basinet.runtime.jit import U64

Integers = NDArray[Any]
"""`uint64` where the values are known to fit, and otherwise Python's integers."""

_WORD = 1 << 64
_MODULI = ((1 << 37) - 1, (1 << 36) - 1, (1 << 35) - 1)  # Coprime; 2**27 residues fit a word.


@cache
def schedule_count(genes: int) -> int:
    """The number of ordered partitions of so many genes."""
    by_blocks = [1]
    for _ in range(genes):  # A new gene joins one of k blocks, or opens one in k places.
        pairs = zip([*by_blocks, 0], [0, *by_blocks], strict=True)
        by_blocks = [k * (joined + opened) for k, (joined, opened) in enumerate(pairs)]
    return sum(by_blocks)


def exact_moments(residues: Callable[[int, int], U64], size: int, genes: int) -> Integers:
    """The moments of a group of `size` among `genes`, one row for each case.

    `residues(lanes, modulus)` gives the first `lanes` moments, where modulus 0 means 2**64.
    """
    lanes = min(size, genes - size) + 1
    moments: Integers = residues(lanes, 0)
    if schedule_count(genes) < _WORD:
        return moments  # Even if these have wrapped around, the final count is right.
    moments, known = moments.astype(object), _WORD
    for modulus in _MODULI:  # The Chinese remainder theorem, one modulus at a time.
        if known > schedule_count(size) * comb(size, min(lanes - 1, size // 2)):
            break
        gap = residues(lanes, modulus).astype(object) - moments
        moments += gap * pow(known, -1, modulus) % modulus * known
        known *= modulus
    return moments


def interleave(groups: Sequence[Integers], lone_genes: int, genes: int, cases: int) -> Integers:
    """For each case, the schedules of all `genes`: the groups' and the unconstrained ones.

    Ways to place genes on k numbered levels, some perhaps empty, multiply across groups.
    Inclusion and exclusion then leave the placements with no empty level.
    """
    placements = np.broadcast_to(_level_weights(genes, lone_genes), (cases, genes + 1))
    if len(groups) == 1:  # The same sum, bracketed so that it costs one product a moment.
        return np.dot(groups[0], _placements(groups[0].shape[1], genes) @ placements[0])  # type: ignore[no-any-return]
    for moments in groups:
        placements = placements * (moments @ _placements(moments.shape[1], genes))
    return placements.sum(axis=1)  # type: ignore[no-any-return]


@cache
def _placements(lanes: int, genes: int) -> Integers:
    """What each moment adds to the number of placements on k levels."""
    rows = [
        [
            sum((-1) ** (j - i) * comb(j, i) * comb(k, i) for i in range(j + 1))
            for k in range(genes + 1)
        ]
        for j in range(lanes)
    ]
    return _integers(rows, genes)


@cache
def _level_weights(genes: int, lone_genes: int) -> Integers:
    weights = [
        k**lone_genes * sum((-1) ** (j - k) * comb(j, k) for j in range(k, genes + 1))
        for k in range(genes + 1)
    ]
    return _integers(weights, genes)


def _integers(values: Sequence[object], genes: int) -> Integers:
    exact = np.array(values, object)
    return (exact % _WORD).astype(np.uint64) if schedule_count(genes) < _WORD else exact
