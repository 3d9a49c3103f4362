"""Random walks over a system's rows: to sample them uniformly, or just to find some."""

import numpy as np

from basinet.rows.mcmc_kernels import metropolis_sweeps
from basinet.rows.system import RowSystem
from basinet.runtime.arrays import I64, U8
from basinet.runtime.deadline import check_cancelled
from basinet.statistics import CHAINS

_ROUNDS = 24
_WANTED_FITS = 0.3
_SEARCH_PENALTIES = (0.7, 1.0, 1.5, 2.0)


class _RowChain:
    """A chain that starts at a random row, and carries on from call to call."""

    def __init__(
        self, system: RowSystem, gains: I64, deficits: I64, random: np.random.Generator
    ) -> None:
        self._allowed, self._gains, self._random = system.allowed, gains.astype(np.int16), random
        scores = random.random(system.allowed.shape) + system.allowed
        self._row = scores.argmax(axis=1).astype(np.uint8)
        gained = gains[np.arange(len(gains)), self._row].sum(axis=0)
        self._lacking = (deficits - gained).astype(np.int32)

    def run(self, sweeps: int, penalty: float) -> U8:
        """The visits that fit."""
        visited, fitted = np.empty((sweeps, len(self._row)), np.uint8), np.empty(sweeps, np.bool_)
        chances, uniforms = np.exp(-penalty * np.arange(128)), self._random.random(visited.shape)
        metropolis_sweeps(
            self._gains, self._allowed, chances, self._row, self._lacking, uniforms, visited, fitted
        )
        return visited[fitted]


def sample_by_chains(system: RowSystem, sweeps: int, random: np.random.Generator) -> list[U8]:
    """For each of several independent chains, the rows that fit among so many visits.

    The penalty for not fitting is first tuned until a fair share of visits fit. A chain may come
    back with none.
    """
    gains, deficits = system.gains()
    walks = [_RowChain(system, gains, deficits, random) for _ in range(CHAINS)]
    penalty, length = 0.4, max(2, sweeps // (2 * _ROUNDS))
    for _ in range(_ROUNDS):
        check_cancelled()
        fits = sum(len(walk.run(length, penalty)) for walk in walks)
        penalty = min(penalty * (1.25 if fits < _WANTED_FITS * CHAINS * length else 0.9), 5)
    return [walk.run(sweeps, penalty) for walk in walks]


def local_search(system: RowSystem, moves: int) -> U8:
    """Some rows that fit, if a short walk finds any. Finding none proves nothing."""
    walk = _RowChain(system, *system.gains(), np.random.default_rng(0))
    sweeps = max(1, moves // (len(system.allowed) * _ROUNDS))
    for penalty in _SEARCH_PENALTIES * (_ROUNDS // len(_SEARCH_PENALTIES)):
        if len(rows := walk.run(sweeps, penalty)):
            break
    return rows
