"""Where each gene's levels split into off and on, and whether they really do."""

from collections.abc import Callable
from functools import cache
from itertools import pairwise

import numpy as np

from basinet.errors import check_choice
from basinet.model.experiment import Series
from basinet.runtime.arrays import F64, Flags

_NULL_DRAWS, _MOST_NULL_SAMPLES = 2000, 500
_ONE_SIDED = 1.645


def _best_splits(levels: F64) -> tuple[F64, F64]:
    """By gene: the two-means cut-off, and the share of the variance that it explains."""
    ordered, count = np.sort(levels, axis=0), len(levels)
    if count < 2:
        return ordered[0], np.zeros(levels.shape[1])
    centred = ordered - ordered.mean(axis=0)
    below = np.arange(1, count)[:, None]
    sums = centred.cumsum(axis=0)[:-1]
    explained = sums**2 * count / (below * (count - below)) * (ordered[1:] > ordered[:-1])
    split, genes = explained.argmax(axis=0), np.arange(levels.shape[1])
    cutoffs = (ordered[split, genes] + ordered[split + 1, genes]) / 2
    return cutoffs, explained[split, genes] / np.maximum((centred**2).sum(axis=0), 1e-300)


METHODS: dict[str, Callable[[F64], F64]] = {
    "mean": lambda levels: levels.mean(axis=0),
    "median": lambda levels: np.median(levels, axis=0),
    "two-means": lambda levels: _best_splits(levels)[0],
}


def cutoffs(series: Series, method: str) -> F64:
    """Each gene's cut-off, from its known and unclamped levels. It is on strictly above that."""
    check_choice(method, "a way to binarise", METHODS)
    if series.is_binary:  # The mean would turn off a gene that is always on.
        return np.full(len(series.genes), 0.5)
    # A gene at a time, since the order of a sum over a matrix depends on the column.
    free = ~series.missing & ~series.clamped
    used = np.where(free.any(axis=0), free, ~series.missing)
    known = (column[rows] for column, rows in zip(series.levels.T, used.T, strict=True))
    return np.array([np.clip(METHODS[method](c[:, None])[0], c.min(), c.max()) for c in known])


def bits(levels: F64, limits: F64) -> F64:
    """The levels as 0 and 1, and NaN where missing. Rounding error never turns a gene on."""
    above = levels - limits > 1e-12 * np.fmax.reduce(np.abs(levels))
    return np.where(np.isnan(levels), np.nan, above)


def lacks_two_levels(series: Series, limits: F64) -> Flags:
    """Genes that never switch, whose second level is one outlier, or that look like noise.

    Noise splits no better than one bell curve, and switches as often as shuffled samples would.
    """
    levels, count = series.interpolated(), len(series.levels)
    on = bits(levels, limits) > 0
    lacking: Flags = np.logical_or(on.all(axis=0), ~on.any(axis=0))
    if not series.is_binary:
        best, explained = _best_splits(levels)
        high = (levels > best).sum(axis=0)
        one_bell = explained < _by_chance(min(count, _MOST_NULL_SAMPLES))
        lacking |= one_bell & ~_persists(series, on)
        lacking |= np.minimum(high, count - high) < 2
    return lacking


def _persists(series: Series, on: Flags) -> Flags:
    """Whether a gene switches less often than chance would have it once in 20 times."""
    steps = np.array([pair for run in series.runs for pair in pairwise(run)], int).reshape(-1, 2)
    share = on[np.unique(steps)].mean(axis=0) if len(steps) else np.zeros(on.shape[1])
    chance = 2 * share * (1 - share)
    switches = (on[steps[:, 0]] != on[steps[:, 1]]).sum(axis=0)
    fewer: Flags = switches < chance * (len(steps) - _ONE_SIDED * np.sqrt(len(steps)))
    return fewer


@cache
def _by_chance(samples: int) -> float:
    """The share of variance that splitting normal noise explains once in 20 times."""
    noise = np.random.default_rng(0).normal(size=(samples, _NULL_DRAWS))
    return float(np.quantile(_best_splits(noise)[1], 0.95))
