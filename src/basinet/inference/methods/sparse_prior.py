"""A sparsity prior on rows, and the weighing of one gene under it."""

from collections.abc import Iterable
from typing import Protocol

import numpy as np

from basinet.errors import InputError
from basinet.inference.methods.gene_findings import mixed
from basinet.inference.methods.soft_evidence import trusted
from basinet.inference.prior_knowledge import NONE
from basinet.inference.problem import Problem, chance_of_edge, signs_allowed
from basinet.rows.posterior import Likelihood, RowPosterior, RowPrior, weigh_all, weigh_by_chains
from basinet.runtime.arrays import F64
from basinet.statistics import CHAINS, Frequencies

MOST_REGULATORS = 20
LEARNING_ROUNDS = 3

# Work is estimated, and not timed, so that every machine chooses the same way.
_WORK_PER_GENE, _WORK_IN_ALL, _WORK_PER_CALL = 0.06, 60, 6e-5
_FEWEST_SWEEPS, _MOST_SWEEPS = 20, 400
_LEARNING_SHARE = 4


class CostedLikelihood(Likelihood, Protocol):
    """A likelihood that estimates its own work."""

    work_per_row: float
    work_per_term: float
    work_per_entry: float  # the first time that it is in a row


def cap_of(problem: Problem, target: int, default: int) -> int:
    """The most regulators. Unless the user gave a cap, required ones come on top of the default."""
    required = int((~problem.allowed[target, :, NONE]).sum())
    cap = min(default + required if problem.cap is None else problem.cap, problem.size)
    if (required if problem.cap is None else cap) > MOST_REGULATORS:
        raise InputError(
            f"{problem.genes[target]} may have {cap} regulators, and this method allows "
            f"{MOST_REGULATORS}. Lower --max-regulators, or require fewer"
        )
    return cap


def row_prior(problem: Problem, target: int, odds: F64, default_cap: int, trust: float) -> RowPrior:
    """A target's prior, in which each regulator's `odds` are shared between its possible signs."""
    signs, required = signs_allowed(problem.allowed[target])
    shared = signs * (odds / np.maximum(signs.sum(axis=1), 1))[:, None]
    shared *= trusted(np.ones(signs.shape, np.float32), problem.support, trust, target)
    return RowPrior(shared, required, cap_of(problem, target, default_cap))


def baseline(prior: RowPrior) -> F64:
    """Each regulator's chance of an edge under the prior alone."""
    return chance_of_edge(prior.odds.sum(axis=1), prior.required, prior.cap)


def mixed_posteriors(parts: Iterable[RowPosterior]) -> Frequencies:
    """The frequencies in an equal mix of the parts."""
    return mixed([part.frequencies for part in parts])


def weigh(
    likelihoods: Iterable[CostedLikelihood], prior: RowPrior, seed: int, target: int, round_: int
) -> list[RowPosterior]:
    """One target's rows in each part. Round 0 is the final one, and the others are for learning."""
    return [
        _weigh(one, prior, [seed, target, round_], target, learning=round_ > 0)
        for one in likelihoods
    ]


def _weigh(
    likelihood: CostedLikelihood, prior: RowPrior, seed: list[int], target: int, *, learning: bool
) -> RowPosterior:
    """Weigh every row if that is quick, and otherwise run chains for about twice as long."""
    per_row, all_terms = likelihood.work_per_row, likelihood.work_per_term * prior.odds.size
    spare = _WORK_PER_GENE - likelihood.work_per_entry * len(prior.odds)
    if prior.stems() <= max(1, spare / (per_row + all_terms / max(prior.room, 1))):
        return weigh_all(likelihood, prior)
    per_sweep = prior.cap * (_WORK_PER_CALL + CHAINS * (per_row + all_terms))
    work = min(2 * _WORK_PER_GENE, _WORK_IN_ALL / len(prior.odds))
    sweeps = min(max(int(work / per_sweep), _FEWEST_SWEEPS), _MOST_SWEEPS)
    sweeps = max(sweeps // _LEARNING_SHARE, _FEWEST_SWEEPS // 2) if learning else sweeps
    return weigh_by_chains(likelihood, prior, sweeps, np.random.default_rng(seed), pivot=target)
