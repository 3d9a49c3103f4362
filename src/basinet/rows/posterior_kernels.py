"""Kernels that add up the weights of sparse rows. See `posterior` for terms.

`weights[r, c]` belongs to row r plus the c-th term on offer. The last column adds nothing.
"""

import numpy as np

from basinet.runtime.arrays import F32, F64, I64
from basinet.runtime.jit import helper, kernel

EMPTY = -1


@kernel
def add_prior(weights: F64, rows: I64, lasts: I64, offered: F64, log_odds: F64) -> None:
    """Add the log prior, and rule out the rows that another stem covers."""
    first_term = len(log_odds) - len(offered)
    for row in range(len(rows)):
        own = 0.0
        for term in rows[row]:
            own += log_odds[term]
        passed = (lasts[row] | 1) - first_term  # Only entries after the stem's last may follow.
        for column in range(len(offered)):
            weight = weights[row, column] + offered[column] + own
            weights[row, column] = weight if column > passed else -np.inf
        if lasts[row] != EMPTY:
            weights[row, EMPTY] = -np.inf


@kernel
def add_weights(weights: F64, totals: F64, rows: I64, sums: F64, luck: F64, typical: I64) -> None:
    """Add to each term's sum, and the rows' `totals` to the last.

    Each row of `typical` stays a draw from all that has been added.
    """
    first_term = len(sums) - weights.shape[1]
    by_term = sums[first_term:EMPTY]
    for row in range(len(rows)):
        for column in range(len(by_term)):
            by_term[column] += weights[row, column]
        for term in rows[row]:
            sums[term] += totals[row] if term != EMPTY else 0.0
    added = totals.sum()
    sums[EMPTY] += added
    for draw in range(len(typical)):
        point = luck[draw, 0] * sums[EMPTY]
        if point < added:
            row = locate(totals, point)
            column = locate(weights[row], luck[draw, 1] * totals[row])
            for place in range(rows.shape[1]):
                typical[draw, place] = rows[row, place]
            typical[draw, EMPTY] = first_term + column if column < len(by_term) else EMPTY


@helper
def locate(weights: F32 | F64, point: float) -> int:
    """Where the running sum passes `point`. Rounding never lands it on a weight of 0."""
    found = 0
    for index in range(len(weights)):
        found = index if weights[index] > 0 else found
        point -= weights[index]
        if point < 0:
            break
    return found
