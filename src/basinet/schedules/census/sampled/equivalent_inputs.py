"""Settings of the inputs that leave the other genes with the same rules."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from basinet.dynamics.circuit.core import lasting_values
from basinet.dynamics.circuit.step_circuit import StepCircuit
from basinet.model.state_space import unpack
from basinet.runtime.arrays import U8, U32, Flags
from basinet.runtime.deadline import check_cancelled


class InputClass(NamedTuple):
    """The states, by number, whose inputs leave the same genes free and with the same rules.

    Under any schedule, the attractors of their settings differ only in genes that never change, so
    one search serves all. `constants` are those genes' values under the first member's inputs.
    """

    members: list[int]
    constants: dict[int, int]


def input_classes(parallel: StepCircuit, inputs: int, states: U32) -> list[InputClass]:
    """The classes of these states of attractors, the largest first. `inputs` is a bit mask."""
    bits, reads = unpack(states, parallel.variables), parallel.reads()
    by_values_read: dict[tuple[tuple[int, ...], int], InputClass] = {}
    by_rules: dict[tuple[tuple[int, ...], StepCircuit], InputClass] = {}
    for number, constant in enumerate(_constant(parallel, inputs, bits)):
        changing, read = tuple(np.flatnonzero(~constant).tolist()), 0
        for at in changing:
            read |= reads[at]
        key = changing, _as_integer(bits[number] & constant) & read
        if key not in by_values_read:
            check_cancelled()
            constants = {at: int(bits[number, at]) for at in np.flatnonzero(constant).tolist()}
            rules = changing, parallel.restricted(changing, constants)
            by_values_read[key] = by_rules.setdefault(rules, InputClass([], constants))
        by_values_read[key].members.append(number)
    return sorted(by_rules.values(), key=lambda one: -len(one.members))


def _constant(parallel: StepCircuit, inputs: int, bits: U8) -> Iterator[Flags]:
    """For each state, which variables its inputs alone make constant."""
    everywhere = (1 << len(bits)) - 1
    on, off = (
        [_as_integer(column) if inputs >> at & 1 else 0 for at, column in enumerate(values.T)]
        for values in (bits, 1 - bits)
    )
    known = (
        ((sure_on | sure_off) & everywhere).to_bytes(len(bits) // 8 + 1, "little")
        for sure_on, sure_off in zip(*lasting_values(parallel, on, off), strict=True)
    )
    packed = np.array([np.frombuffer(row, np.uint8) for row in known])
    return iter(np.unpackbits(packed, axis=1, count=len(bits), bitorder="little").T.astype(bool))


def _as_integer(bits: U8) -> int:
    return int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")
