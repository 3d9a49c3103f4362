"""One step of a network under a schedule, as a circuit, and the part of it that matters."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import or_
from typing import NamedTuple

from basinet.model.logic import Circuit
from basinet.model.network import Network
from basinet.model.schedule import Schedule
from basinet.runtime.deadline import check_cancelled


@dataclass(frozen=True)
class Step:
    """Variable i is bit i of a state. Gates and literals are those of a `Circuit`."""

    variables: int
    gates: tuple[tuple[int, int, int], ...]
    outputs: tuple[int, ...]

    @classmethod
    def of(cls, network: Network, schedule: Schedule, *, switches: bool = False) -> "Step":
        """Over the free genes, the first being the highest bit.

        With `switches`, as many variables again follow. Each, if on, holds its gene's value.
        """
        lowest_first = network.free[::-1]
        circuit = Circuit(len(lowest_first) * (1 + switches))
        values = dict(zip(lowest_first, circuit.variables, strict=False))
        switch_of = dict(zip(lowest_first, circuit.variables[len(values) :], strict=False))
        values |= {g: circuit.true if on else circuit.false for g, on in network.fixed.items()}
        for block in schedule.blocks:
            before = {gene: values[gene] for gene in block if gene in switch_of}
            network.update(circuit, values, block)
            for gene, old in before.items():
                held = circuit.and_(switch_of[gene], old)
                values[gene] = circuit.or_(held, circuit.and_(switch_of[gene] ^ 1, values[gene]))
        outputs = tuple(values[gene] for gene in lowest_first)
        return cls(len(circuit.variables), tuple(circuit.gates), outputs)

    @property
    def held(self) -> list[int]:
        """The variables that never change."""
        return [at for at, literal in enumerate(self.outputs) if literal == 2 * (at + 1)]

    def constants(self) -> dict[int, int]:
        """The variables that take one value whatever the state."""
        return {at: literal for at, literal in enumerate(self.outputs) if literal <= Circuit.true}

    def restricted(self, kept: Sequence[int], constants: Mapping[int, int]) -> "Step":
        """The step of the `kept` variables, in this order. They read no others but `constants`."""
        circuit = Circuit(len(kept))
        known = {**dict(zip(kept, circuit.variables, strict=True)), **constants}
        literals = [circuit.false, *(known.get(at, circuit.false) for at in range(self.variables))]
        for (kind, a, b), used in zip(self.gates, self._used(kept), strict=True):
            operation = circuit.xor if kind else circuit.and_
            literals.append(used and operation(literals[a >> 1] ^ a & 1, literals[b >> 1] ^ b & 1))
        outputs = (literals[self.outputs[at] >> 1] ^ self.outputs[at] & 1 for at in kept)
        return Step(len(kept), tuple(circuit.gates), tuple(outputs))

    def certain(self, on: list[int], off: list[int]) -> tuple[list[int], list[int]]:
        """Given where each variable is surely on, and surely off, the same for the next values.

        Each bit of the numbers is a case of its own.
        """
        sure = [0, -1, *chain.from_iterable(zip(on, off, strict=True))]  # by literal
        for kind, a, b in self.gates:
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
        for node in range(len(used) - 1, first - 1, -1):
            if used[node]:
                _, a, b = self.gates[node - first]
                used[a >> 1] = used[b >> 1] = True
        return used[first:]

    def reads(self) -> list[int]:
        """For each variable, those that its next value is computed from, as a bit mask."""
        masks = [0, *(1 << at for at in range(self.variables))]
        for _, a, b in self.gates:
            masks.append(masks[a >> 1] | masks[b >> 1])
        return [masks[literal >> 1] for literal in self.outputs]


class Core(NamedTuple):
    """A smaller step with the same attractors, in the variables `kept` of the whole.

    The others are `constants`, or only follow, within `depth` steps.
    """

    step: Step
    kept: tuple[int, ...]
    constants: dict[int, int]
    depth: int


def core_for_basins(step: Step) -> Core:
    """Leave out the variables that feed no loop. Each of them doubles every basin."""
    readers = Counter(literal >> 1 for _, *operands in step.gates for literal in operands)
    readers.update(literal >> 1 for literal in step.outputs)
    unread = [node for node in range(1, 1 + step.variables + len(step.gates)) if not readers[node]]
    depth = 0
    while followers := _unread_variables(step, unread, readers):
        unread, depth = _released([step.outputs[at] for at in followers], readers), depth + 1
    kept = [at for at in range(step.variables) if readers[1 + at]]
    # With inputs in the highest bits, a run of states has few successors.
    kept.sort(key=set(step.held).__contains__)
    return Core(step.restricted(kept, {}), tuple(kept), {}, depth)


def _unread_variables(step: Step, unread: list[int], readers: Counter[int]) -> list[int]:
    """Remove the `unread` gates, and any that only they read. Return the variables left unread."""
    first, variables = 1 + step.variables, []
    while unread:
        if (node := unread.pop()) >= first:
            unread += _released(step.gates[node - first][1:], readers)
        elif node:
            variables.append(node - 1)
    return variables


def _released(literals: Iterable[int], readers: Counter[int]) -> list[int]:
    """Take a reader from each literal's node, and return the nodes that have none left."""
    unread = []
    for literal in literals:
        readers[literal >> 1] -= 1
        if not readers[literal >> 1]:
            unread.append(literal >> 1)
    return unread


def lasting_values(step: Step, on: list[int], off: list[int]) -> tuple[list[int], list[int]]:
    """Where each variable ends up surely on, and off, given some that never change.

    See `Step.certain`.
    """
    while True:
        check_cancelled()
        more = (
            [*map(or_, now, then), *now[len(then) :]]
            for now, then in zip((on, off), step.certain(on, off), strict=True)
        )
        if (found := tuple(more)) == (on, off):
            return on, off
        on, off = found


def core_for_attractors(step: Step, constants: Mapping[int, int] | None = None) -> Core:
    """Also leave out the variables that end up constant, which does change the basins.

    Any `constants` given are taken to be all that `lasting_values` finds.
    """
    if constants is None:
        on, off = lasting_values(step, [0] * step.variables, [0] * step.variables)
        constants = {at: on[at] & 1 for at in range(step.variables) if on[at] | off[at]}
    constants, found = dict(constants), dict(constants)
    names = list(range(len(step.outputs)))
    while found:  # Folding the circuit can show more, such as `a | !a`.
        kept = [at for at in range(len(names)) if at not in found]
        step, names = step.restricted(kept, found), [names[at] for at in kept]
        found = step.constants()
        constants |= {names[at]: value for at, value in found.items()}
    core = core_for_basins(step)
    return Core(core.step, tuple(names[at] for at in core.kept), constants, core.depth)
