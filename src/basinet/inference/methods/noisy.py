"""The noisy method: how well a signed row explains 0/1 data in which any measured bit may be wrong.

The target's true values are hidden, and are summed over as a chain, so one wrong bit of the
target is paid for once although it is in two transitions. A regulator's true value is summed
over in the one transition that it drives, given only its measurement.
"""

from collections.abc import Sequence
from copy import copy
from functools import lru_cache, partial
from math import lgamma, log
from typing import NamedTuple

import numpy as np

from basinet.inference.methods.gene_findings import GeneFindings
from basinet.inference.methods.lane_kernels import aligned_zeros
from basinet.inference.methods.noisy_kernels import LANES, ForwardScratch, Observed, fit_extended
from basinet.inference.methods.soft_evidence import TRUSTS, trust_chances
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
from basinet.runtime.arrays import F64, I64, U8
from basinet.runtime.deadline import check_cancelled
from basinet.runtime.progress import tracked
from basinet.runtime.run import current_run

DRIVEN_ODDS = 0.05
"""The odds that a gene is driven from outside. Forcing a row on it would inflate the noise."""

TEMPERING = 0.8
"""The power of the final likelihood. It takes a regulator's true values as independent, which
overstates the evidence."""

_LENIENT_MISFIT, _LENIENT_BASAL = 0.05, 0.3
_WIDEST_NEED = 5  # The rule, the gene, its basal input, the candidate and the idle lane: 1 each.


class Noise(NamedTuple):
    """Chances: that a bit is mismeasured; that a step breaks the rule; of a basal input."""

    flip: float
    misfit: float
    basal: float


class NoisyLikelihood:
    """The likelihood of one target's rows, given its measured bits.

    A basal input of -1 or 1 lets a gene need two activators, or come on by default.
    """

    def __init__(
        self, problem: Problem, target: int, noise: Noise, cap: int, power: float = 1
    ) -> None:
        problem = problem.known_to(target)
        self._problem, self._target, self._cap = problem, target, cap
        self._regulators = np.ascontiguousarray(problem.read_by(target, problem.levels), np.uint8)
        steps, genes = self._regulators.shape
        self._block = min(max(genes.bit_length() - 3, 1), 8)  # Few patterns for each candidate.
        self._patterns = _patterns(self._regulators, self._block)
        self._restarts = np.diff(problem.transitions[:, 0], prepend=-1) != 0
        self._restarts[1:] |= problem.starts[1:] != problem.ends[:-1]
        self._driven = log(DRIVEN_ODDS) + _as_markov_chain(problem, target)
        self._noise, self._observed = noise, self._observe(noise)._replace(power=float(power))
        self._scratch = ForwardScratch(
            np.empty(steps, np.int64),
            aligned_zeros((1 << self._block, 4, LANES), np.float64),
            aligned_zeros((2, genes * LANES), np.float64),
            aligned_zeros((genes * LANES,), np.float64),
        )
        self.work_per_row, self.work_per_term = 1.5e-7 * steps, 3e-8 + 6e-10 * steps

    def extended(self, rows: I64, first: int) -> F64:
        return self._fit(self._observed, rows, first)

    def guide(self) -> NoisyLikelihood:
        """Lenient to a row that lacks some of its terms, which the real one sees as no row."""
        guide = copy(self)
        misfit = max(self._noise.misfit, _LENIENT_MISFIT)
        lenient = self._observe(Noise(self._noise.flip, misfit, _LENIENT_BASAL))
        guide._observed = lenient._replace(driven=-np.inf)
        return guide

    def alone(self, rows: I64, noise: Noise) -> F64:
        """The log likelihood of the rows as they are, under other noise."""
        return self._fit(self._observe(noise), rows, len(self._problem.genes))[:, 0]

    def _observe(self, noise: Noise) -> Observed:
        problem, target, flip = self._problem, self._target, float(noise.flip)
        starts, ends = problem.starts, problem.ends
        agreement = np.where(problem.levels[:, target, None] == np.arange(2), 1 - flip, flip)
        before = np.where(self._restarts[:, None], agreement[starts], 1)[:, :, None]
        # A steady end is no second measurement: it only says that the true value stays.
        after = np.where((starts == ends)[:, None, None], np.eye(2), agreement[ends][:, None, :])
        return Observed(
            regulators=self._regulators,
            block=self._block,
            patterns=self._patterns,
            restarts=self._restarts,
            target=target,
            degrading=int(problem.degrading[target]),
            evidence=np.ascontiguousarray(before * after),
            reaches=_reaches(flip, noise.misfit, self._cap),
            flip=flip,
            basal=noise.basal,
            driven=self._driven,
            power=1.0,
        )

    def _fit(self, observed: Observed, rows: I64, first: int) -> F64:
        fits = np.empty((len(rows), 2 * (self._problem.size - first) + 1))
        fit_extended(observed, rows, first, self._scratch, fits)
        return fits


def _patterns(bits: U8, block: int) -> U8:
    places = (np.arange(len(bits)) % block).astype(np.uint8)
    starts = np.arange(0, len(bits), block)
    return np.asarray(np.bitwise_or.reduceat(bits << places[:, None], starts), np.uint8)


def _as_markov_chain(problem: Problem, target: int) -> float:
    """The log likelihood of the measured bits if only the last matters, to an unknown degree."""
    bits = problem.levels[:, target].astype(np.int64)
    moving = problem.starts != problem.ends
    steps = np.bincount((2 * bits[problem.starts] + bits[problem.ends])[moving], minlength=4)
    return sum(lgamma(a + 1) + lgamma(b + 1) - lgamma(a + b + 2) for a, b in steps.reshape(2, 2))


@lru_cache(maxsize=32)
def _reaches(flip: float, misfit: float, cap: int) -> F64:
    """See `Observed`. A step against the rule, of chance `misfit`, is folded in."""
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


class NoisyMethod:
    """Inference from noisy bits. It learns the noise and the sparsity from up to 24 genes."""

    CAP, EXPECTED_REGULATORS, OWN_ODDS = 5, 2.0, 0.5
    _LEARNING_GENES = 24
    _START = Noise(flip=0.05, misfit=0.02, basal=0.1)
    _FLIPS = (0.001, 0.005, *(n / 100 for n in (*range(1, 11), 12, 14, 17, 20, 25, 30)))
    _MISFITS = (0.001, 0.005, 0.02, 0.05, 0.1, 0.2)
    _BASALS = (0.01, 0.1, 0.3, 0.6)

    def __init__(self, problem: Problem, flip: float | None) -> None:
        self._problem, self._parts = problem, problem.parts()
        self._flips = self._FLIPS if flip is None else (flip,)
        self._noise = self._START if flip is None else self._START._replace(flip=flip)
        self._odds = self.EXPECTED_REGULATORS / max(int(problem.may_regulate.sum()), 4)
        self._trust = 0.0

    def learn(self) -> None:
        targets = self._learning_targets()
        for round_ in range(1, LEARNING_ROUNDS + 1):
            found = current_run().each(partial(self._weigh, round_), targets.tolist())
            label = f"Estimating noise, round {round_} of {LEARNING_ROUNDS}"
            weighed = dict(sorted(tracked(found, label, len(targets))))
            self._odds *= self._surplus(weighed)
            self._trust = self._mean_trust(weighed)
            self._noise = current_run().call(partial(self._best_noise, weighed))

    def _learning_targets(self) -> I64:
        """Genes from all over the table, and as many again that have soft evidence."""
        groups, support = [np.arange(self._problem.size)], self._problem.support
        if support is not None:
            groups.append(np.flatnonzero(support.any(axis=(1, 2))))
        spaced = np.linspace(0, 1, self._LEARNING_GENES)
        return np.unique(
            [genes[(spaced * (len(genes) - 1)).round().astype(int)] for genes in groups]
        )

    @property
    def learned(self) -> tuple[Noise, float, float]:
        return self._noise, self._odds, self._trust

    def resume(self, learned: tuple[Noise, float, float], targets: Sequence[int]) -> None:
        self._noise, self._odds, self._trust = learned

    def estimates(self) -> Json:
        trust = {} if self._problem.support is None else {"trust": self._trust}
        return {"noise": self._noise.flip, "misfit": self._noise.misfit, **trust}

    def _mean_trust(self, weighed: dict[int, list[RowPosterior]]) -> float:
        if (support := self._problem.support) is None:
            return 0.0
        present = np.array([1 - mixed_posteriors(one).shares[:, NONE] for one in weighed.values()])
        support = support[list(weighed)]
        odds = np.array([self._prior(target).odds for target in weighed])
        odds /= np.exp(self._trust * support)
        return float(TRUSTS @ trust_chances(present, odds, support))

    def _prior(self, target: int) -> RowPrior:
        odds = np.where(np.arange(self._problem.size) == target, self.OWN_ODDS, self._odds)
        return row_prior(self._problem, target, odds, self.CAP, self._trust)

    def _weigh(self, round_: int, target: int) -> list[RowPosterior]:
        prior, power = self._prior(target), 1 if round_ else TEMPERING
        likelihoods = (
            NoisyLikelihood(part, target, self._noise, prior.cap, power) for part in self._parts
        )
        return weigh(likelihoods, prior, self._problem, target, round_)

    def _surplus(self, weighed: dict[int, list[RowPosterior]]) -> float:
        """How many times more regulators the data show than the prior expects."""
        found = expected = 5.0  # As if a few had been seen already.
        for target, parts in weighed.items():
            prior = self._prior(target)
            others = prior.optional & (np.arange(self._problem.size) != target)
            found += (1 - mixed_posteriors(parts).shares[others, NONE]).sum()
            expected += baseline(prior)[others].sum()
        return found / expected

    def _best_noise(self, weighed: dict[int, list[RowPosterior]]) -> Noise:
        """The marginal likelihood's best, one chance at a time, by reweighting typical rows."""
        cases = [
            (NoisyLikelihood(part, target, self._noise, self._prior(target).cap), one.typical)
            for target, parts in weighed.items()
            for part, one in zip(self._parts, parts, strict=True)
        ]
        present = [likelihood.alone(rows, self._noise) for likelihood, rows in cases]

        def gain(noise: Noise) -> float:
            check_cancelled()
            logs = np.array([likelihood.alone(rows, noise) for likelihood, rows in cases])
            return float(np.logaddexp.reduce(logs - present, axis=1).sum())

        best = self._noise
        grids = {"misfit": self._MISFITS, "flip": self._flips, "basal": self._BASALS}
        for name, choices in grids.items():
            best = max((best._replace(**{name: choice}) for choice in choices), key=gain)
        return best

    def baseline(self, target: int) -> F64:
        return baseline(self._prior(target))

    def solve(self, target: int) -> GeneFindings:
        return GeneFindings(self.baseline(target), mixed_posteriors(self._weigh(0, target)))
