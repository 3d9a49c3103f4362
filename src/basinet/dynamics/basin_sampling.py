"""Estimate basins by following random states."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from basinet.dynamics.circuit.cycle_arrays import PackedCycles
from basinet.dynamics.circuit.simulator import CircuitSimulator
from basinet.errors import InputError
from basinet.runtime.arrays import I64
from basinet.runtime.run import current_run

MOST_SAMPLES = 100_000_000
_STATES_PER_TASK = 1 << 16


def check_samples(samples: int | None) -> None:
    """Refuse a number of random states that is out of range."""
    if samples is not None and not 1 <= samples <= MOST_SAMPLES:
        raise InputError(f"samples must be from 1 to {MOST_SAMPLES:,}, not {samples}")


def sample_ends(
    simulator: CircuitSimulator, samples: int, most_steps: int = 1 << 14
) -> Counter[bytes]:
    """How many uniform starts reach each attractor, by its least state. Some may reach none yet."""

    def follow(task: tuple[int, np.random.Generator]) -> dict[bytes, int]:
        starts = simulator.random_states(min(_STATES_PER_TASK, samples - task[0]), task[1])
        ends, closed = simulator.settle(starts, most_steps)
        return Counter(ends[closed].view(f"V{4 * simulator.words}").ravel().tolist())

    random = np.random.default_rng(current_run().seed)
    firsts = range(0, samples, _STATES_PER_TASK)
    counts: Counter[bytes] = Counter()
    for part in current_run().map(follow, zip(firsts, random.spawn(len(firsts)), strict=True)):
        counts.update(part)
    return counts


def hits_of(cycles: PackedCycles, ends: Mapping[bytes, int]) -> I64:
    """For each cycle, its count among the `sample_ends`."""
    return np.array([ends.get(bytes(first), 0) for first in cycles.firsts()], np.int64)
