"""What the noisy and graded methods share: a sparsity prior, and the weighing of one gene."""

from typing import Protocol

import numpy as np

from basinet.errors import InputError
from basinet.inference.problem import Problem, chance_of_edge, signs_allowed
from basinet.rows.posterior import Likelihood, RowPosterior, RowPrior, weigh_all, weigh_by_chains
from basinet.runtime.arrays import F64
from basinet.statistics import CHAINS

MOST_REGULATORS = 20
LEARNING_ROUNDS = 3

# Estimated seconds. Being no clock's, they choose the same way on every machine.
_SECONDS_PER_GENE, _SECONDS_IN_ALL, _SECONDS_PER_CALL = 0.06, 60, 6e-5
_FEWEST_SWEEPS, _MOST_SWEEPS = 16, 400
_LEARNING_SHARE = 4


class Costed(Likelihood, Protocol):
    seconds_per_row: float
    seconds_per_term: float
    seconds_per_entry: float  # the first time that it is in a row


def row_prior(problem: Problem, target: int, odds: F64, default_cap: int) -> RowPrior:
    """Each regulator's `odds` are shared between the signs that it may have.

    Unless the user gave a cap, required regulators come on top of the default one.
    """
    signs, required = signs_allowed(problem.allowed[target])
    cap = default_cap + int(required.sum()) if problem.cap is None else problem.cap
    if (cap := min(cap, len(odds))) > MOST_REGULATORS:
        raise InputError(
            f"{problem.genes[target]} may have {cap} regulators, and this method allows "
            f"{MOST_REGULATORS}. Lower --max-regulators"
        )
    return RowPrior(signs * (odds / np.maximum(signs.sum(axis=1), 1))[:, None], required, cap)


def baseline(prior: RowPrior) -> F64:
    return chance_of_edge(prior.odds.sum(axis=1), prior.required, prior.cap)


def weigh(likelihood: Costed, prior: RowPrior, seed: list[int], *, learning: bool) -> RowPosterior:
    """Weigh every row if that is quick, and otherwise run chains for about twice as long."""
    per_row, all_terms = likelihood.seconds_per_row, likelihood.seconds_per_term * prior.odds.size
    spare = _SECONDS_PER_GENE - likelihood.seconds_per_entry * len(prior.odds)
    if prior.stems() <= max(1, spare / (per_row + all_terms / max(prior.room, 1))):
        return weigh_all(likelihood, prior)
    per_sweep = prior.cap * (_SECONDS_PER_CALL + CHAINS * (per_row + all_terms))
    seconds = min(2 * _SECONDS_PER_GENE, _SECONDS_IN_ALL / len(prior.odds))
    sweeps = min(max(int(seconds / per_sweep), _FEWEST_SWEEPS), _MOST_SWEEPS)
    sweeps = max(sweeps // _LEARNING_SHARE, _FEWEST_SWEEPS // 2) if learning else sweeps
    return weigh_by_chains(likelihood, prior, sweeps, np.random.default_rng(seed))
