"""Guesses of the next bit that use no regulator, which networks have to beat.

Predictions go by transition and gene. Where a guess has a setting, a last axis has each choice.
"""

import numpy as np

from basinet.inference.runnable.rule_kernels import MISSING, Steps
from basinet.model.experiment import Series
from basinet.runtime.arrays import F64, Flags
from basinet.runtime.deadline import check_cancelled

_SHRINKAGES = (0.5, 2, 8, 32, 1e6)
_SHARPNESSES = (0.5, 1, 1.5, 2.5)
_TRIES_PER_CYCLE, _RIDGE = 8, 0.5


def scored(steps: Steps) -> Flags:
    """Whether a bit is there to predict: free, and known before and after."""
    return np.asarray((steps.bits != MISSING).all(axis=0) & ~steps.clamped[1])


def by_chance(seen: Steps, tested: Steps) -> F64:
    """How often each gene is on."""
    known = scored(seen)
    chance = ((known & (seen.bits[1] == 1)).sum(axis=0) + 0.5) / (known.sum(axis=0) + 1)
    return np.broadcast_to(chance, tested.bits[0].shape)


def by_own_past(seen: Steps, tested: Steps) -> F64:
    """How often each gene stays on and stays off, shrunk towards all genes' rates."""
    moving, ends_on = scored(seen) & ~seen.steady[:, None], seen.bits[1] == 1
    starts = np.array([moving & (seen.bits[0] == bit) for bit in (0, 1)])
    trials, hits = starts.sum(axis=1)[..., None], (starts & ends_on).sum(axis=1)[..., None]
    usual = (hits.sum(axis=1, keepdims=True) + 0.5) / (trials.sum(axis=1, keepdims=True) + 1)
    if_off, if_on = (hits + usual * _SHRINKAGES) / (trials + _SHRINKAGES)
    chances: F64 = np.where(tested.bits[0, :, :, None] == 1, if_on, if_off)
    return chances


def by_clock(bits: Series, hidden: list[int]) -> F64:
    """The hidden samples, by a sine wave for each gene. All have the period that fits the rest.

    Genes that oscillate predict each other, even if each follows only the clock.
    """
    courses, clock = [list(run) for run in bits.runs if run[1:]], np.zeros(len(bits.levels))
    for run in courses:
        times = np.array([bits.times[sample] for sample in run], np.float64)  # None is NaN.
        clock[run] = np.arange(len(run)) if np.isnan(times).any() else times - times[0]
    seen = np.setdiff1d(np.concatenate(courses), hidden)
    levels = np.nan_to_num(np.where(bits.clamped, np.nan, bits.levels)[seen] - 0.5)
    angles = 2 * np.pi * clock / (clock.max() * _TRIES_PER_CYCLE)

    def fit(speed: int) -> tuple[float, F64]:
        check_cancelled()
        waves = np.column_stack([angles**0, np.cos(speed * angles), np.sin(speed * angles)])
        products = waves[seen].T @ levels
        weights = np.linalg.solve(waves[seen].T @ waves[seen] + _RIDGE * np.eye(3), products)
        return (weights * products).sum(), waves[hidden] @ weights

    speeds = range(1, max(map(len, courses)) * _TRIES_PER_CYCLE // 2)  # To two samples a cycle.
    _, best = max(map(fit, speeds), key=lambda found: found[0])
    return np.clip(0.5 + best[:, :, None] * _SHARPNESSES, 0, 1)
