"""The states of a network's free genes, numbered, and one step as a table over them."""

from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise

import numpy as np

from basinet.dynamics.packed import Cycles
from basinet.dynamics.table_kernels import WORDS, tabulate
from basinet.model.logic import Circuit
from basinet.model.network import Network
from basinet.model.schedule import Schedule
from basinet.runtime.jit import I64, U32
from basinet.runtime.progress import Progress
from basinet.runtime.workers import Workers

_GATE_STATES_PER_TASK = 1 << 29


class StateSpace:
    """The first free gene is the highest bit, so numbers sort as the states' strings do."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.size = 1 << len(network.free)
        self.bit = {gene: self.size >> place for place, gene in enumerate(network.free, start=1)}

    @cached_property
    def inputs(self) -> int:
        """The inputs that are not clamped."""
        return self.mask(gene for gene in self.network.inputs if gene in self.bit)

    def mask(self, genes: Iterable[str]) -> int:
        return sum(self.bit[gene] for gene in genes)

    def number(self, state: str) -> int:
        values = zip(self.network.genes, state, strict=True)
        return sum(self.bit.get(gene, 0) for gene, value in values if value == "1")

    def genes_in(self, mask: int) -> tuple[str, ...]:
        return tuple(gene for gene, bit in self.bit.items() if mask & bit)

    def texts(self, cycles: Cycles) -> list[tuple[str, ...]]:
        """Each cycle's states as text over all genes, the clamped ones included."""
        width, fixed = len(self.network.genes), self.network.fixed
        digits = np.empty((len(cycles.states), width), np.uint8)
        for column, gene in enumerate(self.network.genes):
            digits[:, column] = (
                fixed[gene] if gene in fixed else cycles.states & self.bit[gene] != 0
            )
        text = (digits + ord("0")).tobytes().decode()
        states = tuple(text[start : start + width] for start in range(0, len(text), width))
        return [states[start:end] for start, end in pairwise(cycles.bounds.tolist())]

    def step_table(self, schedule: Schedule, workers: Workers, progress: Progress | None) -> U32:
        """The successor of every state. Progress advances by the number of states done."""
        gates, outputs = self._circuit(schedule)
        chunk = 64 * WORDS
        table = np.empty(max(self.size, chunk), np.uint32)
        stride = chunk * max(1, _GATE_STATES_PER_TASK // chunk // (len(gates) + 500))

        def fill(first: int) -> int:
            wires = np.zeros((1 + len(outputs) + len(gates), WORDS), np.uint64)
            tabulate(gates, outputs, first, wires, table[first : first + stride])
            return min(stride, self.size - first)

        for done in workers.map(fill, range(0, self.size, stride)):
            if progress:
                progress.advance(done)
        return table[: self.size]

    def _circuit(self, schedule: Schedule) -> tuple[I64, I64]:
        """The step's gates, and the literal of each bit of the next state, lowest first."""
        lowest_first = self.network.free[::-1]
        circuit = Circuit(len(lowest_first))
        values = dict(zip(lowest_first, circuit.variables, strict=True))
        values |= {g: circuit.true if on else circuit.false for g, on in self.network.fixed.items()}
        for block in schedule.blocks:
            self.network.update(circuit, values, block)
        gates = np.array(list(circuit.gates), np.int64).reshape(-1, 3)
        return gates, np.array([values[gene] for gene in lowest_first], np.int64)
