"""Find attractors by following states, within limits."""

import numpy as np

from basinet.dynamics.circuit.cycle_arrays import PackedCycles
from basinet.dynamics.circuit.simulator import CircuitSimulator
from basinet.dynamics.circuit.simulator_kernels import BLOCK
from basinet.dynamics.circuit.step_circuit import StepCircuit
from basinet.dynamics.limits import SearchLimitError, SearchLimits
from basinet.model.state_space import pack
from basinet.runtime.arrays import U32
from basinet.runtime.budget import Budget
from basinet.runtime.deadline import work_limit

MOST_WORK = 45
_QUICK_STEPS = 1 << 10
_NEIGHBOURS_PER_ROUND = 16 * BLOCK


class AttractorCollector:
    """The attractors found by following states. `found` stays usable after any error."""

    def __init__(self, step: StepCircuit, limits: SearchLimits) -> None:
        self.step, self.limits = step, limits
        self.simulator = CircuitSimulator(step)
        self.found: list[PackedCycles] = []
        self._known: set[bytes] = set()
        self.budget = Budget(work_limit(MOST_WORK) if limits.work is None else limits.work)
        self._states = 0
        self._random = np.random.default_rng(0)
        self._mix = self._random.integers(1 << 63, size=self.simulator.words, dtype=np.uint64)

    @property
    def count(self) -> int:
        return len(self._known)

    def explore_widely(self) -> None:
        """Follow some random states."""
        self.explore(self.simulator.random_states(512, self._random), _QUICK_STEPS)

    def follow(self, starts: U32, most_steps: int) -> bool:
        """Follow just the starts. Did every one arrive?"""
        ends, closed = self.simulator.settle(starts, most_steps)
        self._add(ends[closed])
        return bool(closed.all())

    def explore(self, starts: U32, most_steps: int) -> bool:
        """Follow the starts, and then the neighbours of new attractors. Did every start arrive?"""
        ends, closed = self.simulator.settle(starts, most_steps)
        waiting = self._add(ends[closed])
        flips = pack(np.eye(self.simulator.variables, dtype=np.uint8))
        share = _NEIGHBOURS_PER_ROUND // len(flips) + 1
        while len(waiting):
            neighbours = (waiting[:share, None] ^ flips).reshape(-1, flips.shape[1])
            ends, arrived = self.simulator.settle(neighbours, _QUICK_STEPS)
            waiting = np.concatenate([waiting[share:], self._add(ends[arrived])])
        return bool(closed.all())

    def _add(self, ends: U32) -> U32:
        """Record the attractors with these least states, and return those that are new."""
        # Were two to share a hash, the one that is dropped here would be met again on its own.
        ends = ends[np.unique(ends @ self._mix, return_index=True)[1]]
        new = ends[[bytes(state) not in self._known for state in ends]]
        if not len(new):
            return new
        listed = new[: self.limits.attractors - self.count]
        cycles = self.simulator.trace(listed, self.limits.states - self._states)
        self.found.append(cycles)
        self._known.update(map(bytes, cycles.firsts()))
        self._states += len(cycles.states)
        if cycles.number < len(new):
            raise SearchLimitError("states" if cycles.number < len(listed) else "attractors")
        return new
