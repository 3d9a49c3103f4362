"""All that can be known about a system's rows: counted if possible, and otherwise sampled."""

from dataclasses import dataclass, replace

import numpy as np

from basinet.rows.counting import count_within_reach
from basinet.rows.mcmc import sample_by_chains
from basinet.rows.proofs import PossibleValues, RowProver, short_conflict
from basinet.rows.system import RowSystem
from basinet.runtime.arrays import U8
from basinet.runtime.deadline import OutOfWorkError
from basinet.statistics import Frequencies, from_chains, shares_of

_WITNESSES = 256
_CHAIN_WORK, _FEWEST_SWEEPS, _MOST_SWEEPS = 20_000_000, 100, 4000


@dataclass(frozen=True)
class RowSummary:
    """The number of a system's rows, their values' frequencies, and some draws.

    `count` is None if it is not known. There are no `frequencies` unless a row was found.
    """

    count: int | None
    frequencies: Frequencies | None
    possible: PossibleValues
    draws: U8
    prover: RowProver


def survey(system: RowSystem, draws: int, work: float, random: np.random.Generator) -> RowSummary:
    """Summarise the rows, with so many `draws`, which are independent where the count is exact.

    `work` limits the solver, here and in later questions to the survey's prover.
    """
    none = np.empty((0, len(system.allowed)), np.uint8)
    nothing = PossibleValues(*np.zeros((2, *system.allowed.shape), np.bool_))
    empty = RowSummary(0, None, nothing, none, RowProver(none, work))
    if short_conflict(system) is not None:
        return empty
    if counted := count_within_reach(system):
        if not counted.total:
            return empty
        # Witnesses steer the solver, so they must not depend on the seed.
        prover = RowProver(counted.draw(_WITNESSES, np.random.default_rng(0)), work)
        shares = Frequencies((counted.counts / counted.total).astype(np.float64))
        possible = PossibleValues(counted.counts > 0, nothing.undecided)
        return RowSummary(counted.total, shares, possible, counted.draw(draws, random), prover)
    try:
        return _sample(system, draws, work, random) or empty
    except OutOfWorkError:
        return replace(empty, count=None, possible=nothing._replace(undecided=system.allowed))


def _sample(
    system: RowSystem, draws: int, work: float, random: np.random.Generator
) -> RowSummary | None:
    cells = len(system.allowed) * (len(system.needs) + 50)
    sweeps = max(min(_CHAIN_WORK // cells, _MOST_SWEEPS), _FEWEST_SWEEPS, draws)
    chains, values = sample_by_chains(system, sweeps, random), len(system.values)
    visited = np.concatenate(chains)
    prover = RowProver(_covering(visited, values), work)
    if not prover.has_row(system):
        return None
    possible = prover.possible(system)
    if shortest := min(map(len, chains)):
        frequencies = from_chains(np.array([shares_of(rows, values) for rows in chains]), shortest)
    else:  # Some chain never fitted, so the rows at hand say nothing reliable about frequency.
        visited = np.vstack([visited, prover.rows])
        frequencies = Frequencies(shares_of(visited, values), np.ones(len(system.allowed)), np.inf)
    spaced = np.linspace(0, len(visited) - 1, draws).astype(np.int64)
    return RowSummary(None, frequencies, possible, visited[random.permutation(spaced)], prover)


def _covering(rows: U8, values: int) -> U8:
    """A few rows, among them one for every value that any row has."""
    if not len(rows):
        return rows
    firsts = [(rows == value).argmax(axis=0) for value in range(values)]
    spaced = range(0, len(rows), len(rows) // _WITNESSES + 1)
    return rows.take(np.unique([*np.concatenate(firsts), *spaced]), axis=0)
