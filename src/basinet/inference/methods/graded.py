"""The graded method: how well a signed row explains a gene's levels, with no binarising.

The next level is linear in the gene's own last level and in its regulators', each with a
coefficient of the row's sign. Whatever else acts on the gene is noise, plus a slow
drift whose strength is estimated for each series. The settings were chosen on simulations.
"""

from functools import cache, partial

import numpy as np

from basinet.inference.methods.gene_findings import GeneFindings
from basinet.inference.methods.graded_kernels import Regression, RegressionScratch, fit_extended
from basinet.inference.methods.sparse_prior import (
    LEARNING_ROUNDS,
    baseline,
    mixed_posteriors,
    row_prior,
    weigh,
)
from basinet.inference.prior_knowledge import NONE
from basinet.inference.problem import Problem
from basinet.json_values import Json
from basinet.rows.posterior import RowPosterior, RowPrior
from basinet.runtime.arrays import F64, I64
from basinet.runtime.progress import tracked
from basinet.runtime.run import current_run

EFFECT_SPREAD = 0.35  # In units of the gene's unexplained variation.
_DRIFT_STRENGTHS = np.array([0.05, 0.2, 1, 5])
_USUAL_DRIFT = 0.3
_DRIFT_STEPS = 5
_LONGEST_STRETCH = 200
_DRIFT_ROUNDS = 3
_NEIGHBOUR_WEIGHT = 0.2
_TINY = 1e-9


class GradedData:
    """The standardised levels and the basis of the drift, which all targets share."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        # Noise grows with abundance, which a square root evens out. Logarithms need none.
        levels = np.sqrt(problem.levels) if problem.levels.min() >= 0 else problem.levels
        levels = levels / np.maximum(np.abs(levels).max(axis=0), np.finfo(float).tiny)
        used = levels[np.union1d(problem.starts, problem.ends)]
        varying = np.ptp(used, axis=0) > 0
        spread = np.where(varying, used.std(axis=0), 1)
        self.levels = (levels - used.mean(axis=0)) * varying / spread
        series = problem.transitions[:, 0]
        place = np.arange(len(series)) - np.searchsorted(series, series)
        self._stretches = np.flatnonzero(place % _LONGEST_STRETCH == 0)
        self.lengths = np.diff(self._stretches, append=len(series))
        self.slowness = np.concatenate([_drift_basis(length)[0] for length in self.lengths])
        smoothed = self._smoothed()
        self._before, self._after = (
            self.rotated(smoothed[at]) for at in (problem.starts, problem.ends)
        )

    def _smoothed(self) -> F64:
        """Mixing in the neighbouring samples lessens a regulator's noise, and allows for lag."""
        levels, starts, ends = self.levels, self.problem.starts, self.problem.ends
        steps = _NEIGHBOUR_WEIGHT * (levels[ends] - levels[starts])
        smoothed: F64 = levels.copy()
        np.add.at(smoothed, starts, steps)
        np.subtract.at(smoothed, ends, steps)
        return smoothed

    def rotated(self, by_transition: F64) -> F64:
        """In the basis in which both noise and drift are independent from row to row."""
        parts = np.split(by_transition, self._stretches[1:])
        return np.concatenate([_drift_basis(len(part))[1].T @ part for part in parts])

    def regulators_of(self, target: int) -> F64:
        return np.where(
            self.problem.blocks < self.problem.blocks[target], self._after, self._before
        )

    def weights(self, response: F64, own: F64) -> F64:
        """Scale each row by its precision, under the drift that its stretch of time shows."""
        variances = 1 + _DRIFT_STRENGTHS[:, None] * self.slowness
        weights: F64 = (1 + _USUAL_DRIFT * self.slowness) ** -0.5
        for _ in range(_DRIFT_ROUNDS):
            residuals = _beyond(own * weights[:, None], response * weights)
            scaled = (residuals / weights) ** 2 / max(float(np.mean(residuals**2)), _TINY)
            logs = -0.5 * np.add.reduceat(
                np.log(variances) + scaled / variances, self._stretches, 1
            )
            chances = np.exp(logs - logs.max(axis=0))
            chances = np.repeat(chances / chances.sum(axis=0), self.lengths, axis=1)
            weights = np.sqrt((chances / variances).sum(axis=0))
        return weights


@cache
def _drift_basis(length: int) -> tuple[F64, F64]:
    steps = np.arange(length)
    return np.linalg.eigh(np.exp(-abs(steps[:, None] - steps) / _DRIFT_STEPS))


def _beyond(known: F64, values: F64) -> F64:
    """What is left of `values` after regressing them on the columns of `known`."""
    # einsum keeps clear of BLAS, whose own threads would fight with ours.
    fitted = np.einsum("kt,t...->k...", np.linalg.pinv(known, rcond=_TINY), values)
    left: F64 = values - np.einsum("tk,k...->t...", known, fitted)
    return left


def _unit(values: F64, least: float) -> F64:
    scaled: F64 = values / np.maximum(np.sqrt(np.mean(values**2, axis=0)), least)
    return scaled


class GradedLikelihood:
    """The marginal likelihood of a normal model with conjugate priors."""

    def __init__(self, data: GradedData, target: int) -> None:
        problem, levels = data.problem, data.levels[:, target]
        count = len(problem.starts)
        # A term of its own explains a step away, which is the same as leaving it out.
        dropped = np.arange(count)[:, None] == np.flatnonzero(problem.lacks(target))
        own = [levels[problem.ends], levels[problem.starts], np.ones(count)]
        columns = data.rotated(np.column_stack([*own, dropped]))
        freedom = count - 2 - dropped.shape[1]
        weights = data.weights(columns[:, 0], columns[:, 1:])[:, None]
        columns *= weights
        response = _beyond(columns[:, 1:], columns[:, 0])
        informative = freedom > 0 and np.mean(response**2) > _TINY
        # The floor stops a near copy of the target from being blown up into a regulator.
        regulators = (
            _unit(_beyond(columns[:, 1:], data.regulators_of(target) * weights), 0.05) * informative
        )
        response, genes = _unit(response, _TINY), regulators.shape[1]
        self.regression = Regression(
            regulators=np.ascontiguousarray(regulators),
            squares=(regulators**2).sum(axis=0),
            covariances=np.einsum("t,tg->g", response, regulators),
            residual=float(count),
            freedom=float(max(freedom, 1)),
            stiffness=EFFECT_SPREAD**-2,
            products=np.empty((genes, genes)),
            has_products=np.zeros(genes, np.bool_),
        )
        self.work_per_row, self.work_per_term = 1e-7 + 2e-9 * genes, 1e-8
        self.work_per_entry = 2e-10 * count * genes

    def extended(self, rows: I64, first: int) -> F64:
        genes, places = len(self.regression.squares), rows.shape[1]
        effects, variances = np.empty((2, places))
        overlaps = np.empty((places, genes))
        fit = RegressionScratch(
            np.empty(places, np.int64), effects, variances, overlaps, *np.empty((3, genes))
        )
        logs = np.empty((len(rows), 2 * (genes - first) + 1))
        residuals = np.empty((len(rows), genes - first + 1))
        fit_extended(self.regression, rows, first, fit, residuals, logs)
        np.log(logs, out=logs)
        np.log(residuals, out=residuals)
        residuals *= self.regression.freedom / 2
        logs[:, 0::2] -= residuals
        logs[:, 1::2] -= residuals[:, :-1]
        return logs


class GradedMethod:
    """Inference from levels. It learns hubs: a regulator of many genes is likelier for one more."""

    CAP, EXPECTED_REGULATORS = 3, 1.5
    _CAP_WHILE_LEARNING, _HUB_DOUBT = 2, 1.0

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._data = [GradedData(part) for part in problem.parts()]
        # The gene's own last level is always a term, so a self-connection cannot be seen.
        self._odds = (1 - np.eye(problem.size)) * self.EXPECTED_REGULATORS / max(problem.size, 4)
        self.learned = np.ones_like(self._odds)  # by target: each regulator's appeal

    def learn(self) -> None:
        for round_ in range(1, LEARNING_ROUNDS + 1):
            found = current_run().each(partial(self._presence, round_), range(self._problem.size))
            present = np.zeros_like(self._odds)
            label = f"Finding hubs, round {round_} of {LEARNING_ROUNDS}"
            for target, shares in tracked(found, label, self._problem.size):
                present[target] = shares
            elsewhere = present.sum(axis=0) - present  # No edge may vouch for itself.
            usual = present.sum() / self._problem.size
            self.learned = (self._HUB_DOUBT + elsewhere) / (self._HUB_DOUBT + usual)

    def estimates(self) -> Json:
        return {}

    def _prior(self, target: int) -> RowPrior:
        odds = self._odds[target] * self.learned[target]
        prior = row_prior(self._problem, target, odds, self.CAP)
        others = np.arange(self._problem.size) != target
        cap = prior.cap - int(prior.required[target])
        return RowPrior(prior.odds, prior.required & others, cap)

    def _weigh(self, target: int, prior: RowPrior, round_: int) -> list[RowPosterior]:
        likelihoods = (GradedLikelihood(data, target) for data in self._data)
        return weigh(likelihoods, prior, self._problem.seed, target, round_)

    def _presence(self, round_: int, target: int) -> F64:
        prior = self._prior(target)
        cap = min(prior.cap, self._CAP_WHILE_LEARNING + int(prior.required.sum()))
        weighed = self._weigh(target, prior._replace(cap=cap), round_)
        return 1 - mixed_posteriors(weighed).shares[:, NONE]

    def baseline(self, target: int) -> F64:
        chances = baseline(self._prior(target))
        chances[target] = not self._problem.allowed[target, target, NONE]
        return chances

    def solve(self, target: int) -> GeneFindings:
        weighed = self._weigh(target, self._prior(target), 0)
        frequencies = mixed_posteriors(weighed)
        own = self._problem.allowed[target, target]
        if not own[NONE]:  # Required, and the data cannot choose between its signs.
            frequencies.shares[target] = own / own.sum()
        return GeneFindings(self.baseline(target), frequencies)
