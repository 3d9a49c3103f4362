"""Frequencies with their error, from independent draws or from several Markov chains."""

from typing import NamedTuple

import numpy as np

from basinet.runtime.arrays import F64, U8
from basinet.runtime.shares import STUDENT, wilson

_LEAST_VARIANCE = 0.01  # Disagreement about a value that is almost never taken does not count.

CONVERGED = 1.1
"""Chains agree if their potential scale reduction, Gelman and Rubin's R-hat, is below this."""


class Frequencies(NamedTuple):
    """`shares[j, v]` of rows have value v in entry j, to within `errors[j]` at 95%."""

    shares: F64
    errors: F64 | None = None  # None if exact
    rhat: float | None = None  # None unless from chains


def shares_of(rows: U8, values: int) -> F64:
    return np.stack([(rows == value).mean(axis=0) for value in range(values)], axis=1)


def from_draws(rows: U8, values: int) -> Frequencies:
    """The error reaches the far end of Wilson's interval, so a share of 0 has one too."""
    shares = shares_of(rows, values)
    _, low, high = wilson(shares * len(rows), len(rows))
    return Frequencies(shares, np.maximum(high - shares, shares - low).max(axis=1))


def from_chains(shares: F64, steps: int) -> Frequencies:
    """Pool `shares`, by chain, entry and value, each a mean over so many steps.

    Unlike `chain_shares`, it gives one error for all of an entry's values, and R-hat.
    """
    between = shares.var(axis=0, ddof=1)
    within = np.maximum((shares * (1 - shares)).mean(axis=0), _LEAST_VARIANCE)
    errors = STUDENT * np.sqrt(between.max(axis=1) / len(shares)) + 1 / (steps * len(shares))
    return Frequencies(shares.mean(axis=0), errors, float(np.sqrt(1 + (between / within).max())))
