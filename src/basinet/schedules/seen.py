"""The set of distinct dynamics met so far."""

import threading

import numpy as np

from basinet.runtime.jit import U64, Flags
from basinet.runtime.memory import require_memory
from basinet.schedules.tally_kernels import insert_new

_HEADROOM = 1.5
_FULLEST = 0.85
_SLOT_BYTES = 16


class SeenMaps:
    """128-bit fingerprints, shared between threads.

    Classes with one map have the same attractors, so it does not matter which comes first.
    """

    def __init__(self, expected: float) -> None:
        self._table = _empty_table(expected)
        self._count = 0
        self._lock = threading.Lock()

    def add(self, fingerprints: U64) -> Flags:
        """Store the fingerprints, and flag the first appearance of each."""
        is_new = np.empty(len(fingerprints), np.bool_)
        with self._lock:
            if (most := self._count + len(fingerprints)) > _FULLEST * len(self._table):
                larger = _empty_table(most)
                insert_new(larger, self._table, np.empty(len(self._table), np.bool_))
                self._table = larger
            insert_new(self._table, fingerprints, is_new)
            self._count += int(np.count_nonzero(is_new))
        return is_new


def bytes_for(maps: float) -> float:
    return _SLOT_BYTES * _HEADROOM * maps


def _empty_table(maps: float) -> U64:
    require_memory(bytes_for(maps), f"telling {maps:,.0f} dynamics apart")
    return np.zeros((int(_HEADROOM * maps) + 1, 2), np.uint64)
