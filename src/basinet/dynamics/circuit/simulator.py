"""A step made ready to run on many states. A state is a row of 32-bit words, lowest first."""

import numpy as np

from basinet.dynamics.circuit import simulator_kernels as kernels
from basinet.dynamics.circuit.cycle_arrays import PackedCycles
from basinet.dynamics.circuit.simulator_kernels import BLOCK, GateArrays
from basinet.dynamics.circuit.step_circuit import StepCircuit, cancellable
from basinet.model.state_space import words_for
from basinet.runtime.arrays import U32, U64, Flags
from basinet.runtime.deadline import check_cancelled

_NARROW = 16
_FIRST_LAP = 16
_GATE_STATES_PER_CALL = 1 << 34
_ALIGNMENT = 64


class CircuitSimulator:
    """A step circuit compiled to run on many states at once. Threads may share one."""

    def __init__(self, step: StepCircuit) -> None:
        self.variables, self.words = step.variables, words_for(step.variables)
        self._program, self._wires = _compile(step)
        self.held, self._ladders = len(step.held), step.ladders
        self.cost = len(step.gates) + 2 * step.variables + 1
        """The operations of one step."""

    def _scratch(self, states: int = BLOCK) -> tuple[GateArrays, U32, U32]:
        width = _NARROW if states <= 32 * _NARROW else kernels.WIDTH
        planes = 32 * max(self.words, words_for(len(self._program.outputs)))
        return self._program, _planes(self._wires + 1, width), _planes(planes, width)

    def advance(self, states: U32, steps: int = 1) -> U32:
        """The states so many steps later."""
        out = np.empty((len(states), words_for(len(self._program.outputs))), np.uint32)
        kernels.evaluate(*self._scratch(len(states)), steps, np.ascontiguousarray(states), out)
        return out

    def tabulate(self, first: int, table: U32) -> None:
        """Fill the table with the successors of the states from `first` on."""
        kernels.tabulate(*self._scratch(), first, table)

    def count_arrivals(self, steps: int, first: int, last: int, slots: U64) -> int:
        """Count where states are after `steps`, in a hash table. Return the first not counted."""
        return kernels.count_arrivals(*self._scratch(), steps, first, last, slots)

    def random_states(self, number: int, random: np.random.Generator) -> U32:
        """Possible states, drawn uniformly."""
        states = random.integers(1 << 32, size=(number, self.words), dtype=np.uint32)
        states[:, -1] &= (1 << self.variables - 32 * (self.words - 1)) - 1
        for ladder in self._ladders:
            levels = random.integers(len(ladder) + 1, size=number)
            for rung, at in enumerate(ladder):
                word, bit = states[:, at // 32], np.uint32(1 << at % 32)
                word[:] = np.where(levels > rung, word | bit, word & ~bit)
        return states

    def settle(self, starts: U32, most_steps: int) -> tuple[U32, Flags]:
        """The least state of each start's attractor, and whether that was reached.

        It is reached if neither the way there nor the cycle is longer than `most_steps`.
        """
        states, closed = starts.copy(), np.zeros(len(starts), np.bool_)
        steps = _FIRST_LAP
        while len(pending := np.flatnonzero(~closed)):
            run = BLOCK * max(1, _GATE_STATES_PER_CALL // (BLOCK * steps * self.cost))
            for first in range(0, len(pending), run):
                check_cancelled()
                lanes = pending[first : first + run]
                states[lanes], closed[lanes] = self._lap(states[lanes], steps)
            if steps >= most_steps:
                break
            steps *= 4
        return states, closed

    def _lap(self, states: U32, steps: int) -> tuple[U32, Flags]:
        program, wires, planes = self._scratch(len(states))
        shape = planes.shape
        lap = kernels.CycleDetectionPlanes(_planes(*shape), _planes(*shape), *_planes(3, shape[1]))
        closed = np.empty(len(states), np.bool_)
        kernels.settle(program, wires, planes, lap, steps, states, closed)
        return states, closed

    def trace(self, firsts: U32, most_states: int) -> PackedCycles:
        """The cycles through these states, without the longest if they would hold too many."""
        owners, states = [np.arange(len(firsts))], [firsts]
        while len(owners[-1]) and (most_states := most_states - len(owners[-1])) >= 0:
            check_cancelled()
            following = self.advance(states[-1])
            going = (following != firsts[owners[-1]]).any(axis=1)
            owners.append(owners[-1][going])
            states.append(following[going])
        owner = np.concatenate(owners)
        bounds = np.cumsum([0, *np.bincount(owner)]).astype(np.uint32)
        cycles = PackedCycles(np.concatenate(states)[owner.argsort(kind="stable")], bounds)
        return cycles.take(np.setdiff1d(owners[0], owners[-1])) if len(owners[-1]) else cycles


def _planes(count: int, width: int) -> U32:
    """Zeros that start on a cache line, which doubles the speed of vector instructions."""
    spare = np.zeros(count * width + _ALIGNMENT, np.uint32)
    skipped = -spare.__array_interface__["data"][0] % _ALIGNMENT // spare.itemsize
    return spare[skipped : skipped + count * width].reshape(count, width)


def _compile(step: StepCircuit) -> tuple[GateArrays, int]:
    """Give each gate a wire whose last value is no longer needed. Also return their number."""
    wires = 1 + step.variables
    last_use = {}
    for gate, (_, a, b) in enumerate(cancellable(step.gates)):
        last_use[a >> 1] = last_use[b >> 1] = gate
    last_use |= {literal >> 1: -1 for literal in step.outputs}
    wire_of = list(range(wires))
    gates: list[int] = []
    free: list[int] = []
    for gate, (kind, a, b) in enumerate(cancellable(step.gates)):
        wire_of.append(free.pop() if free else wires)
        wires += wire_of[-1] == wires
        gates += kind, 2 * wire_of[a >> 1] + (a & 1), 2 * wire_of[b >> 1] + (b & 1), wire_of[-1]
        free += [wire_of[node] for node in (a >> 1, b >> 1) if last_use[node] == gate]
    outputs = [2 * wire_of[literal >> 1] + (literal & 1) for literal in step.outputs]
    arrays = np.array(gates, np.int32).reshape(-1, 4), np.array(outputs, np.int32)
    return GateArrays(*arrays, step.variables), wires
