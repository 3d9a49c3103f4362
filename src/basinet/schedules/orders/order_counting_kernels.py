"""Kernels over the sets of genes that have updated so far in a step.

`ready[s]` holds the genes that would take the right value if they updated just after set s.
Any of them may form the next block.
"""

import numpy as np

from basinet.runtime.arrays import U32, U64, Flags
from basinet.runtime.jit import kernel


@kernel
def count_completions(sets: U32, ready: U32, modulus: int, moments: U64, live: Flags) -> None:
    """The moments (see `counting`) of the ways to finish from each set, largest set first.

    `live` flags the sets that have a way, since a residue of zero does not rule one out.
    """
    for done in sets:
        lane_before = np.uint64(0)
        for lane in range(len(moments)):
            total, finishes, block = np.uint64(0), False, ready[done]
            while block:
                total += moments[lane, done | block]
                finishes |= live[done | block]
                block = np.uint32((block - 1) & ready[done])
            moment = total + lane_before
            moments[lane, done] = moment % np.uint64(modulus) if modulus else moment
            live[done], lane_before = finishes, total


@kernel
def mark_used(sets: U32, ready: U32, live: Flags, reached: Flags, blocks: Flags) -> None:
    """Flag the sets and the blocks on some complete schedule, smallest set first."""
    for done in sets:
        block = ready[done] if reached[done] else np.uint32(0)
        while block:
            reached[done | block] |= live[done | block]
            blocks[block] |= live[done | block]
            block = np.uint32((block - 1) & ready[done])
