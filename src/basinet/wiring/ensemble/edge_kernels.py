"""The kernel that counts what each edge does across many networks."""

import numpy as np

from basinet.runtime.arrays import I8, I64
from basinet.runtime.jit import helper, kernel


@kernel
def count_edges(rows: I8, strict: I8, sizes: I64, places: I64, counts: I64) -> None:
    """For one gene's rows, count by regulator how many inhibit, activate, and have any effect.

    `strict` has the same rows with ties off. `sizes` and `places` are scratch.
    """
    for network in range(len(rows)):
        used, total, threshold = 0, 0, int(strict[network, -1])
        for regulator in range(rows.shape[1] - 1):
            counts[0, regulator] += rows[network, regulator] < 0
            counts[1, regulator] += rows[network, regulator] > 0
            weight = int(strict[network, regulator])
            sizes[used], places[used] = abs(weight), regulator
            used, total = used + (weight != 0), total + abs(weight)
            threshold -= min(weight, 0)  # An inhibitor is an activator of the opposite value.
        # Negating all inputs and the result gives another threshold. The lower one fits a word.
        threshold = min(threshold, total - 1 - threshold)
        for edge in range(used if threshold >= 0 else 0):
            counts[2, places[edge]] += _can_tip(sizes, used, edge, threshold)


@helper
def _can_tip(sizes: I64, used: int, edge: int, threshold: int) -> bool:
    """Whether the others can add up to the threshold or less, and with this edge to more."""
    # A bit for each distance that a sum can fall short.
    gaps = np.uint64(1) << np.uint64(threshold)
    for other in range(used):
        gaps |= gaps >> np.uint64(sizes[other]) if other != edge and sizes[other] < 64 else gaps
    return sizes[edge] >= 64 or bool(gaps << np.uint64(64 - sizes[edge]))
