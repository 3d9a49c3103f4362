"""Many attractors in two arrays."""

from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from basinet.runtime.jit import I64, U32

_STATE_BYTES = 4


class Cycles(NamedTuple):
    """Cycle c is `states[bounds[c] : bounds[c + 1]]`, from its smallest state."""

    states: U32
    bounds: U32

    @classmethod
    def from_keys(cls, keys: Collection[bytes]) -> "Cycles":
        states = np.frombuffer(b"".join(keys), ">u4").astype(np.uint32)
        ends = np.cumsum([0, *map(len, keys)]) // _STATE_BYTES
        return cls(states, ends.astype(np.uint32))

    @property
    def number(self) -> int:
        return len(self.bounds) - 1

    def lengths(self) -> I64:
        return np.diff(self.bounds).astype(np.int64)

    def keys(self) -> list[bytes]:
        """Values that are equal when cycles are, and that compare as their states do."""
        data = self.states.astype(">u4").tobytes()
        return [data[start:end] for start, end in pairwise((self.bounds * _STATE_BYTES).tolist())]

    def at(self, index: int) -> U32:
        return self.states[self.bounds[index] : self.bounds[index + 1]]

    def take(self, indices: I64 | U32) -> "Cycles":
        starts = self.bounds[indices].astype(np.int64)
        lengths = self.bounds[indices + 1] - starts
        bounds = np.concatenate([[0], np.cumsum(lengths)])
        positions = np.repeat(starts - bounds[:-1], lengths) + np.arange(bounds[-1])
        return Cycles(self.states[positions], bounds.astype(np.uint32))

    def limit_cycles(self) -> "Cycles":
        return self.take(np.flatnonzero(self.lengths() > 1))

    def sorting(self) -> I64:
        """The indices that sort by length, and then by states."""
        keys = self.keys()
        by_states = np.array(sorted(range(self.number), key=keys.__getitem__), np.int64)
        return by_states[np.argsort(self.lengths()[by_states], kind="stable")]
