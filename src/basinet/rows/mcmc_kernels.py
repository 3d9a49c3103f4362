"""A Markov chain over a system's rows."""

import numpy as np
from numpy.typing import NDArray

from basinet.runtime.arrays import F64, I32, U8, Flags
from basinet.runtime.jit import kernel


@kernel
def metropolis_sweeps(
    gains: NDArray[np.int16],
    allowed: Flags,
    chances: F64,
    row: U8,
    lacking: I32,
    luck: F64,
    visited: U8,
    fitted: Flags,
) -> None:
    """Metropolis sweeps, each of which ends by recording `row` and whether it fits.

    `lacking` is the row's deficits less its gains. A move that adds d to the total shortfall is
    accepted with `chances[d]`. All rows that fit have the same shortfall, 0, so among the visits
    that fit, each is equally likely; the others only join up rows that no single change links.
    """
    values = gains.shape[1]
    shortfall = 0
    for lack in lacking:
        shortfall += max(lack, 0)
    for sweep in range(len(visited)):
        for entry in range(len(row)):
            draw = luck[sweep, entry] * values
            value = int(draw)
            if value != row[entry] and allowed[entry, value]:
                old, new = gains[entry, row[entry]], gains[entry, value]
                proposed = np.int32(0)
                for index in range(len(lacking)):
                    lack = np.int32(lacking[index] + old[index] - new[index])
                    proposed = np.int32(proposed + max(lack, np.int32(0)))
                if draw - value < chances[min(max(int(proposed) - shortfall, 0), len(chances) - 1)]:
                    for index in range(len(lacking)):
                        lacking[index] += old[index] - new[index]
                    row[entry], shortfall = value, int(proposed)
            visited[sweep, entry] = row[entry]
        fitted[sweep] = shortfall == 0
