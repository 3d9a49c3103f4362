"""The census's three units, and how kernels add them up without overflow."""

from typing import NamedTuple

import numpy as np

from basinet.runtime.arrays import I64, Flags
from basinet.schedules.counting import Integers, greatest_moments, moment_weights
from basinet.schedules.interaction_graph import InteractionGraph


class Counts(NamedTuple):
    """One quantity, as schedules, as update-digraph classes and as distinct one-step maps.

    A census of the core counts only schedules.
    """

    schedules: int = 0
    classes: int | None = 0
    dynamics: int | None = 0


class Limbs:
    """Splits counts into digits so short that a shard's sum of digit * basin fits in 63 bits.

    Schedules are those of so many `genes`, of which the graph may have only some. They are summed
    as the moments of the graph's own, which are small, and weighed at the end.
    """

    def __init__(self, graph: InteractionGraph, genes: int, states: int, most_rows: int) -> None:
        self._width = 63 - (states - 1).bit_length() - most_rows.bit_length()
        moment_bits = [most.bit_length() for most in greatest_moments(graph.size, genes)]
        class_bits = min(moment_bits[0], 64, len(graph.arcs_from(graph.held)) + 1)
        self._lanes = [
            (column, shift)
            for column, bits in enumerate((*moment_bits, class_bits, 1))
            for shift in range(0, bits, self._width)
        ]
        self._weights = np.array(moment_weights(graph.size, genes), object)

    def split(self, moments: Integers, classes: Integers, is_new_map: Flags) -> I64:
        """The digits, by lane and class."""
        columns = (*moments.T, classes, is_new_map.astype(np.uint64))
        digits = np.empty((len(self._lanes), len(moments)), np.int64)
        for lane, (column, shift) in enumerate(self._lanes):
            digits[lane] = columns[column] >> shift & (1 << self._width) - 1
        return digits

    def join(self, sums: Integers) -> list[Counts]:
        """The counts that rows of summed digits stand for."""
        columns = np.zeros((len(self._weights) + 2, len(sums)), object)
        for lane, (column, shift) in enumerate(self._lanes if len(sums) else ()):
            columns[column] += sums[:, lane] << shift
        return list(map(Counts, self._weights @ columns[:-2], *columns[-2:], strict=True))
