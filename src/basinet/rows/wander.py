"""Sample a system's rows uniformly, where there are too many states to count them."""

from collections.abc import Callable

import numpy as np

from basinet.rows.chains import CHAINS
from basinet.rows.system import System
from basinet.rows.wander_kernels import wander
from basinet.runtime.jit import U8

_ROUNDS = 24
_WANTED_FITS = 0.3


def wander_rows(
    system: System, sweeps: int, random: np.random.Generator, pause: Callable[[], None]
) -> list[U8]:
    """For each of several independent chains, the rows that fit among so many visits.

    The chains start at random, and the penalty for not fitting is first tuned until a fair
    share of visits fit. A chain may come back with none.
    """
    gains, deficits = system.gains()
    entries = np.arange(len(gains))
    rows = (random.random((CHAINS, *system.allowed.shape)) + system.allowed).argmax(axis=2)
    rows = rows.astype(np.uint8)
    lacking = np.array([deficits - gains[entries, row].sum(axis=0) for row in rows], np.int32)
    narrow = gains.astype(np.int16)

    def run(chain: int, length: int, penalty: float) -> U8:
        pause()
        visited, fitted = np.empty((length, len(entries)), np.uint8), np.empty(length, np.bool_)
        chances, luck = np.exp(-penalty * np.arange(128)), random.random(visited.shape)
        wander(narrow, system.allowed, chances, rows[chain], lacking[chain], luck, visited, fitted)
        return visited[fitted]

    penalty, length = 0.4, max(2, sweeps // (2 * _ROUNDS))
    for _ in range(_ROUNDS):
        fits = sum(len(run(chain, length, penalty)) for chain in range(CHAINS))
        penalty = min(penalty * (1.25 if fits < _WANTED_FITS * CHAINS * length else 0.9), 5)
    return [run(chain, sweeps, penalty) for chain in range(CHAINS)]
