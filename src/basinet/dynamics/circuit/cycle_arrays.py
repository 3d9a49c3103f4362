"""Many attractors in two arrays."""

from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from basinet.dynamics.circuit.cycle_array_kernels import find_least, gather_turned
from basinet.model.state_space import words_for
from basinet.runtime.arrays import I64, U32
from basinet.runtime.task_codec import stored_as

_STATE_BYTES = 4


@stored_as("Cycles")
class PackedCycles(NamedTuple):
    """Cycles end to end: cycle c is `states[bounds[c] : bounds[c + 1]]`.

    A state is a word, or a row of words.
    """

    states: U32
    bounds: U32

    @classmethod
    def from_keys(cls, keys: Collection[bytes]) -> PackedCycles:
        """The inverse of `keys`, for states of one word."""
        states = np.frombuffer(b"".join(keys), ">u4").astype(np.uint32)
        ends = np.cumsum([0, *map(len, keys)]) // _STATE_BYTES
        return cls(states, ends.astype(np.uint32))

    @classmethod
    def joined(cls, parts: Sequence[PackedCycles], bits: int) -> PackedCycles:
        """The cycles of all the parts, whose states have so many bits."""
        states = [np.empty((0, words_for(bits)), np.uint32), *(part.states for part in parts)]
        ends = np.concatenate([[0], *(part.lengths() for part in parts)]).cumsum()
        return cls(np.concatenate(states), ends.astype(np.uint32))

    @property
    def number(self) -> int:
        return len(self.bounds) - 1

    def lengths(self) -> I64:
        return np.diff(self.bounds).astype(np.int64)

    def firsts(self) -> U32:
        """Each cycle's first state."""
        return self.states[self.bounds[:-1]]

    def numbers(self) -> NDArray[Any]:
        """The states as integers: Python's own, if they have several words."""
        if self.states.ndim == 1 or self.states.shape[1] == 1:
            return self.states.ravel().astype(np.int64)
        return np.array([int.from_bytes(row, "little") for row in map(bytes, self.states)], object)

    def keys(self) -> list[bytes]:
        """Values that are equal when cycles are. Those of single words compare as the states do."""
        data, size = self.states.astype(">u4").tobytes(), self.states[:1].nbytes
        return [data[size * start : size * end] for start, end in pairwise(self.bounds.tolist())]

    def at(self, index: int) -> U32:
        """The states of one cycle."""
        return self.states[self.bounds[index] : self.bounds[index + 1]]

    def take(self, indices: I64 | U32, firsts: I64 | None = None) -> PackedCycles:
        """These cycles, each starting from its position in `firsts` if that is given."""
        starts, ends = (self.bounds[at].astype(np.int64) for at in (indices, indices + 1))
        bounds = np.concatenate([[0], np.cumsum(ends - starts)]).astype(np.uint32)
        out = np.empty((bounds[-1], *self.states.shape[1:]), np.uint32)
        words = self.states[:1].size
        firsts = starts if firsts is None else firsts
        offsets = words * starts, words * firsts, words * ends
        gather_turned(self.states.ravel(), *offsets, out.ravel())
        return PackedCycles(out, bounds)

    def following(self) -> U32:
        """The state after each, on limit cycles."""
        return self.take(np.arange(self.number), self.bounds[:-1] + np.int64(1)).states

    def limit_cycles(self) -> PackedCycles:
        return self.take(np.flatnonzero(self.lengths() > 1))

    def sorting(self) -> I64:
        """The indices that sort cycles of single words by length, and then by states."""
        keys = self.keys()
        by_states = np.array(sorted(range(self.number), key=keys.__getitem__), np.int64)
        return by_states[np.argsort(self.lengths()[by_states], kind="stable")]

    def canonical(self) -> tuple[PackedCycles, I64]:
        """Disjoint cycles of rows, each from its least state, and sorted. Also their old places."""
        least = np.empty(self.number, np.int64)
        find_least(self.states, self.bounds, least)
        order = np.lexsort([*self.states[least].T, self.lengths()])
        return self.take(order, least[order]), order
