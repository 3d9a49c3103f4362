"""How well a signed row explains 0/1 data in which any measured bit may be wrong.

The target's true values are hidden, and are summed over as a chain, so one wrong bit of the
target is paid for once although it is in two transitions. A regulator's true value is summed
over in the one transition that it drives, given only its measurement.
"""

from functools import lru_cache
from math import lgamma, log
from typing import NamedTuple

import numpy as np

from basinet.inference.methods.noisy_kernels import ForwardScratch, Observed, fit_extended
from basinet.inference.problem import Problem
from basinet.runtime.arrays import F64, I64

UNRULY_ODDS = 0.05
"""That a gene follows no row, being driven from outside. Else it would inflate everyone's noise."""

_WIDEST_NEED = 4  # The rule, the gene itself, its basal input and the candidate: 1 each.


class Noise(NamedTuple):
    """Chances: that a bit is mismeasured; that a step breaks the rule; of a basal input."""

    flip: float
    misfit: float
    basal: float


class NoisyLikelihood:
    """A basal input of -1 or 1 lets a gene need two activators, or come on by default."""

    def __init__(self, problem: Problem, target: int, noise: Noise, cap: int) -> None:
        problem = problem.known_to(target)
        self._problem, self._target, self._cap = problem, target, cap
        self._regulators = np.ascontiguousarray(problem.seen_by(target, problem.levels), np.uint8)
        self._restarts = np.diff(problem.transitions[:, 0], prepend=-1) != 0
        self._restarts[1:] |= problem.starts[1:] != problem.ends[:-1]
        self._noise, self._observed = noise, self._observe(noise.flip)
        self._unruly = log(UNRULY_ODDS) + _as_markov_chain(problem, target)
        steps, genes = self._regulators.shape
        self._scratch = ForwardScratch(
            np.empty((steps, 2 * _WIDEST_NEED + 1)), np.empty((2, genes))
        )
        self.seconds_per_row, self.seconds_per_term = 1.5e-7 * steps, 3e-8 + 6e-10 * steps
        self.seconds_per_entry = 0.0

    def extended(self, rows: I64, first: int) -> F64:
        return self._fit(self._observed, self._noise, rows, first)

    def alone(self, rows: I64, noise: Noise) -> F64:
        """The log likelihood of the rows as they are, under other noise."""
        return self._fit(self._observe(noise.flip), noise, rows, len(self._problem.genes))[:, 0]

    def _observe(self, flip: float) -> Observed:
        problem, target = self._problem, self._target
        starts, ends = problem.starts, problem.ends
        agreement = np.where(problem.levels[:, target, None] == np.arange(2), 1 - flip, flip)
        before = np.where(self._restarts[:, None], agreement[starts], 1)[:, :, None]
        # A steady end is no second measurement: it only says that the true value stays.
        after = np.where((starts == ends)[:, None, None], np.eye(2), agreement[ends][:, None, :])
        evidence, needs = (
            np.ascontiguousarray(before * after),
            np.array([1, problem.degrading[target]]),
        )
        return Observed(self._regulators, evidence, self._restarts, target, needs, float(flip))

    def _fit(self, observed: Observed, noise: Noise, rows: I64, first: int) -> F64:
        logs = np.empty((3, len(rows), 2 * (len(self._problem.genes) - first) + 1))
        reaches = _reaches(noise.flip, noise.misfit, self._cap)
        fit_extended(observed, reaches, rows, first, self._scratch, logs)
        logs += np.log([noise.basal / 2, 1 - noise.basal, noise.basal / 2])[:, None, None]
        peak = np.maximum(logs.max(axis=0), self._unruly)
        total: F64 = peak + np.log(np.exp(logs - peak).sum(axis=0) + np.exp(self._unruly - peak))
        return total


def _as_markov_chain(problem: Problem, target: int) -> float:
    """The log likelihood of the measured bits if only the last matters, to an unknown degree."""
    bits = problem.levels[:, target].astype(np.int64)
    moving = problem.starts != problem.ends
    steps = np.bincount((2 * bits[problem.starts] + bits[problem.ends])[moving], minlength=4)
    return sum(lgamma(a + 1) + lgamma(b + 1) - lgamma(a + b + 2) for a, b in steps.reshape(2, 2))


@lru_cache(maxsize=32)
def _reaches(flip: float, misfit: float, cap: int) -> F64:
    """See `fit_extended`. A step against the rule, of chance `misfit`, is folded in."""
    truly_on = np.zeros((cap + 1,) * 3)  # by regulators, those measured on, and those truly on
    truly_on[0, 0, 0] = 1
    for count in range(1, cap + 1):
        for measured in range(count + 1):
            chance, fewer = (1 - flip, measured - 1) if measured else (flip, 0)
            truly_on[count, measured] = np.convolve(
                truly_on[count - 1, fewer], [1 - chance, chance]
            )[:-1]
    sums = np.arange(cap + 1) - np.arange(cap + 1)[:, None]  # by inhibitors and activators on
    enough = sums[:, :, None] >= np.arange(-_WIDEST_NEED, _WIDEST_NEED + 1)
    reaches = np.einsum("dfa,unb,abc->dufnc", truly_on, truly_on, enough, optimize=True)
    return np.ascontiguousarray(misfit + (1 - 2 * misfit) * reaches)
