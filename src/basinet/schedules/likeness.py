"""Labels that two cycles share when they are alike in some respect."""

from collections.abc import Callable, Sequence

import numpy as np

from basinet.dynamics.packed import Cycles
from basinet.runtime.jit import I64, Flags

Labeller = Callable[[Cycles], I64]

LENGTH, SAME_GENES, SAME_ORDER = "length", "same_genes", "same_order"
IN_ORDER = 1 << 32
"""Added to the setting of the inputs, to label a cycle whose markers switch on in order."""


def labellers(inputs: int, markers: Sequence[int]) -> dict[str, Labeller]:
    """Cycles under different settings of the `inputs` never stand in for one another."""

    def oscillating(cycles: Cycles) -> I64:
        always, ever = always_and_ever_on(cycles)
        return (always ^ ever) << 32 | always & inputs

    def ordered(cycles: Cycles) -> I64:
        return np.where(switch_on_in_order(cycles, markers), IN_ORDER, 0) | settings(cycles, inputs)

    found: dict[str, Labeller] = {LENGTH: Cycles.lengths, SAME_GENES: oscillating}
    return found | {SAME_ORDER: ordered} if markers else found


def settings(cycles: Cycles, inputs: int) -> I64:
    """The value of the inputs on each cycle."""
    return cycles.states[cycles.bounds[:-1]].astype(np.int64) & inputs


def always_and_ever_on(cycles: Cycles) -> tuple[I64, I64]:
    """For each cycle, the genes that are on in all of its states, and in any."""
    states, starts = cycles.states.astype(np.int64), cycles.bounds[:-1]
    return np.bitwise_and.reduceat(states, starts), np.bitwise_or.reduceat(states, starts)


def switch_on_in_order(cycles: Cycles, markers: Sequence[int]) -> Flags:
    """Whether, all the way round each cycle, the markers switch on one at a time and in turn."""
    owners = np.repeat(np.arange(cycles.number), cycles.lengths())
    states = cycles.states.astype(np.int64)
    rising = states[_next_in_turn(owners)] & ~states & sum(markers)
    owners, rising = owners[rising != 0], rising[rising != 0]
    expected = np.zeros_like(rising)
    for marker, following in zip(markers, [*markers[1:], markers[0]], strict=True):
        expected[rising == marker] = following
    in_order = np.zeros(cycles.number, np.bool_)
    in_order[owners] = True
    in_order[owners[rising[_next_in_turn(owners)] != expected]] = False
    return in_order


def _next_in_turn(owners: I64) -> I64:
    """The position after each one, going round within its run of equal, sorted owners."""
    following = np.arange(1, len(owners) + 1)
    is_last = np.diff(owners, append=-1) != 0
    following[is_last] = np.searchsorted(owners, owners[is_last])
    return following
