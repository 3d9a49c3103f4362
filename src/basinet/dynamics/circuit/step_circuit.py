"""One step of a network under a schedule, as a circuit."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import TypeVar

from basinet.model.network import Network
from basinet.model.rules.algebra import Circuit
from basinet.model.state_space import StateSpace
from basinet.model.update_scheme import Schedule
from basinet.runtime.deadline import check_cancelled

_Item = TypeVar("_Item")
_GATES_PER_CHECK = 1 << 13


def cancellable(gates: Sequence[_Item]) -> Iterable[_Item]:
    """The gates in order, with a cancellation check every few thousand."""

    def batches() -> Iterator[Sequence[_Item]]:
        for first in range(0, len(gates), _GATES_PER_CHECK):
            check_cancelled()
            yield gates[first : first + _GATES_PER_CHECK]

    return gates if len(gates) <= _GATES_PER_CHECK else chain.from_iterable(batches())


@dataclass(frozen=True)
class StepCircuit:
    """A circuit that maps a state to the next.

    Variable i is bit i of a state. Gates and literals are those of a `Circuit`.
    """

    variables: int
    gates: tuple[tuple[int, int, int], ...]
    outputs: tuple[int, ...]

    @classmethod
    def of(cls, network: Network, schedule: Schedule, *, switches: bool = False) -> "StepCircuit":
        """The step of the free genes, whose bits are those of the `StateSpace`.

        It reads an impossible state as a possible one, so it never leads to an impossible one.
        With `switches`, as many variables again follow. Each, if on, holds its bit's value.
        """
        space = StateSpace(network)
        lowest_first = space.lowest_first
        circuit = Circuit(len(lowest_first) * (2 if switches else 1))
        values = dict(zip(lowest_first, circuit.variables, strict=False))
        switch_of = dict(zip(lowest_first, circuit.variables[len(values) :], strict=False))
        for lower, upper in chain.from_iterable(map(pairwise, space.ladders)):
            below, name = values[lowest_first[lower]], lowest_first[upper]
            values[name] = circuit.and_(below, values[name])
        values |= {g: circuit.true if on else circuit.false for g, on in network.fixed_bits.items()}
        before = dict(values)
        for block in schedule.substeps(network, circuit, values):
            names = chain.from_iterable(map(network.bits, block)) if switches else ()
            for name in filter(switch_of.__contains__, names):
                held = circuit.and_(switch_of[name], before[name])
                values[name] = circuit.or_(held, circuit.and_(switch_of[name] ^ 1, values[name]))
        outputs = tuple(values[gene] for gene in lowest_first)
        return cls(len(circuit.variables), tuple(circuit.gates), outputs)

    @property
    def held(self) -> list[int]:
        """The variables that never change."""
        return [at for at, literal in enumerate(self.outputs) if literal == 2 * (at + 1)]

    def constants(self) -> dict[int, int]:
        """The variables that take one value whatever the state."""
        return {at: literal for at, literal in enumerate(self.outputs) if literal <= Circuit.true}

    def restricted(self, kept: Sequence[int], constants: Mapping[int, int]) -> "StepCircuit":
        """The step of the `kept` variables, in this order. They read no others but `constants`."""
        circuit = Circuit(len(kept))
        known = {**dict(zip(kept, circuit.variables, strict=True)), **constants}
        literals = [circuit.false, *(known.get(at, circuit.false) for at in range(self.variables))]
        for (kind, a, b), used in zip(cancellable(self.gates), self._used(kept), strict=True):
            operation = circuit.xor if kind else circuit.and_
            literals.append(used and operation(literals[a >> 1] ^ a & 1, literals[b >> 1] ^ b & 1))
        outputs = (literals[self.outputs[at] >> 1] ^ self.outputs[at] & 1 for at in kept)
        return StepCircuit(len(kept), tuple(circuit.gates), tuple(outputs))

    def certain(self, on: list[int], off: list[int]) -> tuple[list[int], list[int]]:
        """Given where each variable is surely on, and surely off, the same for the next values.

        Each bit of the numbers is a case of its own.
        """
        sure = [0, -1, *chain.from_iterable(zip(on, off, strict=True))]  # by literal
        for kind, a, b in cancellable(self.gates):
            if kind:
                sure.append(sure[a] & sure[b ^ 1] | sure[a ^ 1] & sure[b])
                sure.append(sure[a] & sure[b] | sure[a ^ 1] & sure[b ^ 1])
            else:
                sure += sure[a] & sure[b], sure[a ^ 1] | sure[b ^ 1]
        return [sure[out] for out in self.outputs], [sure[out ^ 1] for out in self.outputs]

    def _used(self, variables: Sequence[int]) -> bytearray:
        """For each gate, whether the next values of these variables need it."""
        first = 1 + self.variables
        used = bytearray(first + len(self.gates))
        for at in variables:
            used[self.outputs[at] >> 1] = True
        for node in cancellable(range(len(used) - 1, first - 1, -1)):
            if used[node]:
                _, a, b = self.gates[node - first]
                used[a >> 1] = used[b >> 1] = True
        return used[first:]

    def reads(self) -> list[int]:
        """For each variable, those that its next value is computed from, as a bit mask."""
        masks = [0, *(1 << at for at in range(self.variables))]
        for _, a, b in cancellable(self.gates):
            masks.append(masks[a >> 1] | masks[b >> 1])
        return [masks[literal >> 1] for literal in self.outputs]
