"""Estimated shares with their 95% intervals, and the convergence of Markov chains."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from basinet.runtime.arrays import F64, I64, U8

CHAINS = 8
_STUDENT = 2.365  # The 95% quantile for the mean of eight chains.
_NORMAL = 1.96
_LEAST_VARIANCE = 0.01  # Disagreement about a value that is almost never taken does not count.

CONVERGED = 1.1
"""Chains agree if their potential scale reduction, Gelman and Rubin's R-hat, is below this."""


class Share(NamedTuple):
    share: float
    low: float
    high: float

    @classmethod
    def of(cls, hits: int, trials: int) -> "Share":
        return cls(*map(float, wilson(hits, trials)))


def wilson(hits: ArrayLike, trials: ArrayLike) -> tuple[F64, F64, F64]:
    """The shares of independent trials, and the ends of Wilson's intervals."""
    shares, pull = np.divide(hits, trials), np.divide(_NORMAL**2, trials)
    middle = (shares + pull / 2) / (1 + pull)
    half_width = np.sqrt(pull * shares * (1 - shares) + pull**2 / 4) / (1 + pull)
    low, high = middle - half_width, middle + half_width
    return shares, np.where(shares > 0, low, 0), np.where(shares < 1, high, 1)


def chain_shares(hits: I64, lengths: Sequence[int]) -> tuple[F64, F64, F64]:
    """Like `wilson`, from each chain's hits. The more the chains differ, the less they count."""
    total, chains = sum(lengths), len(lengths)
    shares = hits.sum(axis=0) / total
    apart = (hits.T / lengths).T.var(axis=0) / max(chains - 1, 1) * (_STUDENT / _NORMAL) ** 2
    spread = shares * (1 - shares)
    # Where no chain ever moved, or there is just one, each counts as a single trial.
    worth = np.divide(spread, apart, out=np.full_like(spread, total), where=apart > 0)
    trials = np.where((spread > 0) & (chains > 1), np.clip(worth, chains, total), chains)
    return shares, *wilson(shares * trials, trials)[1:]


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
    errors = _STUDENT * np.sqrt(between.max(axis=1) / len(shares)) + 1 / (steps * len(shares))
    return Frequencies(shares.mean(axis=0), errors, float(np.sqrt(1 + (between / within).max())))
