"""The set of distinct dynamics met so far."""

import threading
from collections.abc import Callable, Sequence

import numpy as np

from basinet.runtime.arrays import U8, U64, Flags
from basinet.runtime.memory import require_memory
from basinet.schedules.census.exact.totals_kernels import insert_new

_HEADROOM = 1.5
_FULLEST = 0.85
_SLOT_BYTES = 16


class DistributedFingerprints:
    """All the maps met so far, in parts that may lie in different processes.

    Classes with one map have the same attractors, so it does not matter which claims it.
    """

    def __init__(self, parts: Sequence[Callable[..., Callable[[], Flags]]]) -> None:
        """See `Run.share`. Each part is a `FingerprintSet`."""
        self._parts = parts

    def claim(self, task: int | None, fingerprints: U64) -> Flags:
        """Flag the fingerprints that this task is the first to meet."""
        if len(self._parts) == 1:
            return self._parts[0]("add", task, fingerprints)()
        homes = (fingerprints[:, 1] >> np.uint64(32)).astype(np.uint32) % len(self._parts)
        shares = [np.flatnonzero(homes == home) for home in range(len(self._parts))]
        pairs = zip(self._parts, shares, strict=True)
        asked = [(rows, part("add", task, fingerprints.take(rows, axis=0))) for part, rows in pairs]
        is_new = np.empty(len(fingerprints), np.bool_)
        for rows, answer in asked:
            is_new[rows] = answer()
        return is_new


class FingerprintSet:
    """128-bit fingerprints, shared between threads."""

    def __init__(self, expected: float) -> None:
        self._table = _empty_table(expected)
        self._count = 0
        self._answers: dict[int | None, U8] = {}
        self._lock = threading.Lock()

    def add(self, task: int | None, fingerprints: U64) -> Flags:
        """Flag the first appearance of each. A task that is run again gets the same answer."""
        with self._lock:
            if task is None or task not in self._answers:
                self._answers[task] = np.packbits(self._insert(fingerprints.copy()))
            return np.unpackbits(self._answers[task], count=len(fingerprints)).view(np.bool_)

    def _insert(self, fingerprints: U64) -> Flags:
        if (most := self._count + len(fingerprints)) > _FULLEST * len(self._table):
            larger = _empty_table(most)
            insert_new(larger, self._table, np.empty(len(self._table), np.bool_))
            self._table = larger
        is_new = np.empty(len(fingerprints), np.bool_)
        insert_new(self._table, fingerprints, is_new)
        self._count += int(np.count_nonzero(is_new))
        return is_new


def bytes_for(maps: float) -> float:
    """The memory needed to tell so many one-step maps apart."""
    return _SLOT_BYTES * _HEADROOM * maps


def _empty_table(maps: float) -> U64:
    require_memory(bytes_for(maps), f"telling {maps:,.0f} dynamics apart")
    return np.zeros((int(_HEADROOM * maps) + 1, 2), np.uint64)
