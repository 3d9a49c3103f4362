"""Bit counting for kernels in any file."""

import numpy as np

from basinet.runtime.jit import helper


@helper
def ones(word: np.uint64) -> int:
    """LLVM knows this idiom, and emits the processor's own bit count."""
    word -= word >> np.uint64(1) & np.uint64(0x5555555555555555)
    pairs = np.uint64(0x3333333333333333)
    word = (word & pairs) + (word >> np.uint64(2) & pairs)
    word = word + (word >> np.uint64(4)) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return int(np.int64(word * np.uint64(0x0101010101010101) >> np.uint64(56)))


@helper
def nth_one(word: np.uint64, skipped: int) -> int:
    """The place of the lowest 1, once so many are skipped."""
    for _ in range(skipped):
        word &= word - np.uint64(1)
    return ones(~word & word - np.uint64(1))
