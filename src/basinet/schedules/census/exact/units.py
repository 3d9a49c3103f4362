"""The census's three units, and how kernels add them up without overflow."""

from typing import NamedTuple

import numpy as np

from basinet.runtime.arrays import I64, Flags
from basinet.schedules.counting import Integers, schedule_count
from basinet.schedules.interaction_graph import InteractionGraph


class Counts(NamedTuple):
    """One quantity, as schedules, as update-digraph classes and as distinct one-step maps."""

    schedules: int = 0
    classes: int = 0
    dynamics: int = 0


class Limbs:
    """Splits counts into digits so short that a shard's sum of digit * basin fits in 63 bits."""

    def __init__(self, graph: InteractionGraph, states: int, most_rows: int) -> None:
        self._width = 63 - (states - 1).bit_length() - most_rows.bit_length()
        schedule_bits = schedule_count(graph.size).bit_length()
        class_bits = min(schedule_bits, 64, len(graph.arcs_from(graph.held)) + 1)
        self._lanes = [
            (unit, shift)
            for unit, bits in enumerate((schedule_bits, class_bits, 1))
            for shift in range(0, bits, self._width)
        ]

    def split(self, schedules: Integers, classes: Integers, is_new_map: Flags) -> I64:
        """One row of digits for each class."""
        units = (schedules, classes, is_new_map.astype(np.uint64))
        digits = np.empty((len(schedules), len(self._lanes)), np.int64)
        for lane, (unit, shift) in enumerate(self._lanes):
            digits[:, lane] = units[unit] >> shift & (1 << self._width) - 1
        return digits

    def join(self, sums: Integers) -> list[Counts]:
        """The counts that rows of summed digits stand for."""
        units = np.zeros((len(sums), len(Counts._fields)), object)
        for lane, (unit, shift) in enumerate(self._lanes if len(sums) else ()):
            units[:, unit] += sums[:, lane] << shift
        return list(map(Counts._make, units.tolist()))
