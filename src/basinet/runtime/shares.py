"""Estimated shares, with 95% intervals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from basinet.runtime.arrays import F64, I64

CHAINS = 8
STUDENT = 2.365  # The 95% quantile for the mean of eight chains.
_NORMAL = 1.96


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
    apart = (hits.T / lengths).T.var(axis=0) / max(chains - 1, 1) * (STUDENT / _NORMAL) ** 2
    spread = shares * (1 - shares)
    # Where no chain ever moved, or there is just one, each counts as a single trial.
    worth = np.divide(spread, apart, out=np.full_like(spread, total), where=apart > 0)
    trials = np.where((spread > 0) & (chains > 1), np.clip(worth, chains, total), chains)
    return shares, *wilson(shares * trials, trials)[1:]
