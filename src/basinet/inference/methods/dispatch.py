"""The three methods behind one face: `learn` what all genes share, then `solve` each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from basinet.inference.methods.exact import ExactGene, uniform_baseline
from basinet.inference.methods.gene_findings import GeneFindings, mixed
from basinet.inference.methods.graded import GradedData, GradedLikelihood
from basinet.inference.methods.noisy import Noise, NoisyLikelihood
from basinet.inference.methods.sparse_prior import (
    LEARNING_ROUNDS,
    Costed,
    baseline,
    row_prior,
    weigh,
)
from basinet.inference.prior_knowledge import NONE
from basinet.inference.problem import Problem
from basinet.json_values import Json
from basinet.rows.posterior import RowPosterior, RowPrior
from basinet.runtime.arrays import F64
from basinet.runtime.deadline import check_cancelled
from basinet.runtime.progress import tracked
from basinet.runtime.run import current_run
from basinet.statistics import Frequencies


@dataclass(frozen=True)
class InferenceJob:
    """`parts` are solved apart and mixed. They differ only in their transitions."""

    parts: Sequence[Problem]
    seed: int

    @property
    def size(self) -> int:
        return len(self.parts[0].genes)

    def weigh(
        self, likelihoods: Iterable[Costed], prior: RowPrior, target: int, round_: int
    ) -> list[RowPosterior]:
        """One target's rows in each part. Round 0 is the final one, and the others are learning."""
        seed = [self.seed, target, round_]
        return [weigh(one, prior, seed, learning=round_ > 0) for one in likelihoods]


def _mix(parts: Iterable[RowPosterior]) -> Frequencies:
    return mixed([part.frequencies for part in parts])


class ExactMethod:
    """The solver's `seconds`, as estimated from its steps, are shared between the targets."""

    FIRST_SECONDS, FURTHER_SECONDS, _FEWEST_SECONDS = 20, 60, 0.2
    learned = None

    def __init__(
        self, job: InferenceJob, draws: int, targets: int, seconds: float = FIRST_SECONDS
    ) -> None:
        self._job, self._draws = job, draws
        self._seconds = max(seconds / max(targets, 1), self._FEWEST_SECONDS)

    def learn(self) -> None:
        """Rows are independent, and nothing is estimated."""

    def estimates(self) -> Json:
        return {}

    def baseline(self, target: int) -> F64:
        return uniform_baseline(self._job.parts[0], target)

    def gene(self, target: int) -> ExactGene:
        job = self._job
        return ExactGene(job.parts, target, self._draws, job.seed, self._seconds)

    def solve(self, target: int) -> GeneFindings:
        return self.gene(target).findings()

    def for_the_hard(self, targets: int) -> "ExactMethod | None":
        """A second try for the genes that wore the solver out, if they are few enough to gain."""
        again = ExactMethod(self._job, self._draws, targets, self.FURTHER_SECONDS)
        return again if targets and again._seconds > 2 * self._seconds else None


class GradedMethod:
    """Learns which genes are hubs: a regulator of many genes is likelier to regulate one more."""

    CAP, EXPECTED_REGULATORS = 3, 1.5
    _CAP_WHILE_LEARNING, _HUB_DOUBT = 2, 1.0

    def __init__(self, job: InferenceJob) -> None:
        self._job = job
        self._data = [GradedData(part) for part in job.parts]
        # The gene's own last level is always a term, so a self-connection cannot be seen.
        self._odds = (1 - np.eye(job.size)) * self.EXPECTED_REGULATORS / max(job.size, 4)
        self.learned = np.ones_like(self._odds)  # by target: each regulator's appeal

    def learn(self) -> None:
        job = self._job
        for round_ in range(1, LEARNING_ROUNDS + 1):
            found = current_run().each(partial(self._presence, round_), range(job.size))
            present = np.zeros_like(self._odds)
            label = f"Finding hubs, round {round_} of {LEARNING_ROUNDS}"
            for target, shares in tracked(found, label, job.size):
                present[target] = shares
            elsewhere = present.sum(axis=0) - present  # No edge may vouch for itself.
            self.learned = (self._HUB_DOUBT + elsewhere) / (
                self._HUB_DOUBT + present.sum() / job.size
            )

    def estimates(self) -> Json:
        return {}

    def _prior(self, target: int) -> RowPrior:
        odds = self._odds[target] * self.learned[target]
        prior = row_prior(self._job.parts[0], target, odds, self.CAP)
        others = np.arange(self._job.size) != target
        cap = prior.cap - int(prior.required[target])
        return RowPrior(prior.odds, prior.required & others, cap)

    def _weigh(self, target: int, prior: RowPrior, round_: int) -> list[RowPosterior]:
        likelihoods = (GradedLikelihood(data, target) for data in self._data)
        return self._job.weigh(likelihoods, prior, target, round_)

    def _presence(self, round_: int, target: int) -> F64:
        prior = self._prior(target)
        cap = min(prior.cap, self._CAP_WHILE_LEARNING + int(prior.required.sum()))
        weighed = self._weigh(target, prior._replace(cap=cap), round_)
        return 1 - _mix(weighed).shares[:, NONE]

    def baseline(self, target: int) -> F64:
        chances = baseline(self._prior(target))
        chances[target] = not self._job.parts[0].allowed[target, target, NONE]
        return chances

    def solve(self, target: int) -> GeneFindings:
        weighed = self._weigh(target, self._prior(target), 0)
        frequencies = _mix(weighed)
        own = self._job.parts[0].allowed[target, target]
        if not own[NONE]:  # Required, and the data cannot choose between its signs.
            frequencies.shares[target] = own / own.sum()
        return GeneFindings(self.baseline(target), frequencies)


class NoisyMethod:
    """Learns the noise, and how many regulators genes have, from up to two dozen of them."""

    CAP, EXPECTED_REGULATORS, OWN_ODDS = 5, 2.0, 0.5
    _LEARNING_GENES = 24
    _START = Noise(flip=0.05, misfit=0.02, basal=0.1)
    _FLIPS = (
        0.001,
        0.005,
        *(step / 100 for step in range(1, 11)),
        0.12,
        0.14,
        0.17,
        0.2,
        0.25,
        0.3,
    )
    _MISFITS = (0.001, 0.005, 0.02, 0.05, 0.1, 0.2)
    _BASALS = (0.01, 0.1, 0.3, 0.6)

    def __init__(self, job: InferenceJob, flip: float | None) -> None:
        self._job = job
        self._flips = self._FLIPS if flip is None else (flip,)
        self._noise = self._START if flip is None else self._START._replace(flip=flip)
        self._odds = self.EXPECTED_REGULATORS / max(job.size, 4)

    def learn(self) -> None:
        job = self._job
        targets = np.unique(np.linspace(0, job.size - 1, self._LEARNING_GENES).round().astype(int))
        for round_ in range(1, LEARNING_ROUNDS + 1):
            found = current_run().each(partial(self._weigh, round_), targets.tolist())
            label = f"Estimating noise, round {round_} of {LEARNING_ROUNDS}"
            weighed = dict(sorted(tracked(found, label, len(targets))))
            self._odds *= self._surplus(weighed)
            self._noise = current_run().call(partial(self._best_noise, weighed))

    @property
    def learned(self) -> tuple[Noise, float]:
        return self._noise, self._odds

    @learned.setter
    def learned(self, settings: tuple[Noise, float]) -> None:
        self._noise, self._odds = settings

    def estimates(self) -> Json:
        return {"noise": self._noise.flip, "misfit": self._noise.misfit}

    def _prior(self, target: int) -> RowPrior:
        odds = np.where(np.arange(self._job.size) == target, self.OWN_ODDS, self._odds)
        return row_prior(self._job.parts[0], target, odds, self.CAP)

    def _weigh(self, round_: int, target: int) -> list[RowPosterior]:
        job, prior = self._job, self._prior(target)
        likelihoods = (NoisyLikelihood(part, target, self._noise, prior.cap) for part in job.parts)
        return job.weigh(likelihoods, prior, target, round_)

    def _surplus(self, weighed: dict[int, list[RowPosterior]]) -> float:
        """How many times more regulators the data show than the prior expects."""
        found = expected = 5.0  # As if a few had been seen already.
        for target, parts in weighed.items():
            prior = self._prior(target)
            others = prior.optional & (np.arange(self._job.size) != target)
            found += (1 - _mix(parts).shares[others, NONE]).sum()
            expected += baseline(prior)[others].sum()
        return found / expected

    def _best_noise(self, weighed: dict[int, list[RowPosterior]]) -> Noise:
        """The marginal likelihood's best, one chance at a time, by reweighting typical rows."""
        cases = [
            (NoisyLikelihood(part, target, self._noise, self._prior(target).cap), one.typical)
            for target, parts in weighed.items()
            for part, one in zip(self._job.parts, parts, strict=True)
        ]
        present = [likelihood.alone(rows, self._noise) for likelihood, rows in cases]

        def gain(noise: Noise) -> float:
            check_cancelled()
            logs = np.array([likelihood.alone(rows, noise) for likelihood, rows in cases])
            return float(np.logaddexp.reduce(logs - present, axis=1).sum())

        best = self._noise
        for name, choices in (
            ("misfit", self._MISFITS),
            ("flip", self._flips),
            ("basal", self._BASALS),
        ):
            best = max((best._replace(**{name: choice}) for choice in choices), key=gain)
        return best

    def baseline(self, target: int) -> F64:
        return baseline(self._prior(target))

    def solve(self, target: int) -> GeneFindings:
        return GeneFindings(self.baseline(target), _mix(self._weigh(0, target)))


CAPS = {"graded": GradedMethod.CAP, "noisy": NoisyMethod.CAP}
Method = ExactMethod | GradedMethod | NoisyMethod
"""Setting `learned` to another's stands in for `learn`."""


def solver_for(
    method: str,
    job: InferenceJob,
    targets: int = 1,
    samples: int | None = None,
    noise: float | None = None,
) -> Method:
    if method == "exact":
        return ExactMethod(job, samples or 0, targets)
    return NoisyMethod(job, noise) if method == "noisy" else GradedMethod(job)
