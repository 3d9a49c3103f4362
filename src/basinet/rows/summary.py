"""All that can be known about a system's rows: counted if possible, and otherwise sampled."""

from dataclasses import dataclass

import numpy as np

from basinet.rows.counting import count_within_reach
from basinet.rows.mcmc import wander_rows
from basinet.rows.proofs import PossibleValues, RowProver, short_conflict
from basinet.rows.system import RowSystem
from basinet.runtime.arrays import U8
from basinet.runtime.deadline import OutOfWorkError
from basinet.statistics import Frequencies, from_chains, shares_of

_WITNESSES = 256
_CHAIN_WORK, _FEWEST_SWEEPS, _MOST_SWEEPS = 20_000_000, 100, 4000


@dataclass(frozen=True)
class RowSummary:
    """`count` is None if it is not known. There are no `frequencies` unless a row was found."""

    count: int | None
    frequencies: Frequencies | None
    possible: PossibleValues
    draws: U8
    prover: RowProver


def survey(
    system: RowSystem, draws: int, seconds: float, random: np.random.Generator
) -> RowSummary:
    """Also draws rows: `draws` if asked, which are independent where the count is exact.

    `seconds` limits the solver, here and in later questions to the survey's prover.
    """
    none = np.empty((0, len(system.allowed)), np.uint8)
    nothing = PossibleValues(*np.zeros((2, *system.allowed.shape), np.bool_))
    empty = RowSummary(0, None, nothing, none, RowProver(none, seconds))
    if short_conflict(system) is not None:
        return empty
    if counted := count_within_reach(system):
        if not counted.total:
            return empty
        # Witnesses steer the solver, so they must not depend on the seed.
        prover = RowProver(counted.draw(_WITNESSES, np.random.default_rng(0)), seconds)
        shares = Frequencies((counted.counts / counted.total).astype(np.float64))
        possible = PossibleValues(counted.counts > 0, nothing.undecided)
        return RowSummary(counted.total, shares, possible, counted.draw(draws, random), prover)
    try:
        return _sample(system, draws, seconds, random) or empty
    except OutOfWorkError:
        return RowSummary(
            None, None, PossibleValues(nothing.found, system.allowed), none, empty.prover
        )


def _sample(
    system: RowSystem, draws: int, seconds: float, random: np.random.Generator
) -> RowSummary | None:
    cells = len(system.allowed) * (len(system.needs) + 50)
    sweeps = max(min(_CHAIN_WORK // cells, _MOST_SWEEPS), _FEWEST_SWEEPS, draws)
    chains, values = wander_rows(system, sweeps, random), len(system.values)
    visited = np.concatenate(chains)
    prover = RowProver(_covering(visited, values), seconds)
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
    few: U8 = rows[
        np.unique([*np.concatenate(firsts), *range(0, len(rows), len(rows) // _WITNESSES + 1)])
    ]
    return few
