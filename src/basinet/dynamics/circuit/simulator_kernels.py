"""Kernels that run a circuit on thousands of states at once.

A *plane* holds one variable of every state of a block, a bit each. Transposing 32 planes turns
them into words of 32 variables, one for each state, and back again.
"""

from typing import NamedTuple

import numpy as np

from basinet.runtime.arrays import I32, U32, U64, Flags
from basinet.runtime.jit import helper, kernel

WIDTH = 128
"""Words in a plane: enough to repay a gate's overhead, few enough to stay in cache."""

BLOCK = 32 * WIDTH
_WIDTH_BITS = 7
_PATTERNS = np.array([0xAAAAAAAA, 0xCCCCCCCC, 0xF0F0F0F0, 0xFF00FF00, 0xFFFF0000], np.uint32)
_WORD_BITS = (-(np.arange(WIDTH) >> np.arange(_WIDTH_BITS)[:, None] & 1)).astype(np.uint32)
_MIX = np.uint64(0x9E3779B97F4A7C15)


class GateArrays(NamedTuple):
    """Literals are twice a wire, plus one if negated. Wire 0 is false, and the variables follow.

    The last wire is scratch.
    """

    gates: I32  # rows of kind, two literals, and the wire of the result
    outputs: I32
    variables: int


@helper
def _spread(number: int) -> np.uint32:
    """The lowest bit, copied into all 32."""
    return np.uint32(-(number & 1))


@helper
def _copy(source: U32, target: U32, negated: int) -> None:
    for word in range(len(target)):
        target[word] = source[word] ^ _spread(negated)


@helper
def _run(program: GateArrays, wires: U32, planes: U32, times: int) -> None:
    """Replace the planes by the outputs."""
    gates, outputs = program.gates, program.outputs
    for _ in range(times):
        for variable in range(program.variables):
            _copy(planes[variable], wires[1 + variable], 0)
        for gate in range(len(gates)):
            a, b, out = gates[gate, 1], gates[gate, 2], wires[gates[gate, 3]]
            left, right = wires[a >> 1], wires[b >> 1]
            if gates[gate, 0]:
                for word in range(len(out)):
                    out[word] = left[word] ^ right[word]
            else:
                for word in range(len(out)):
                    out[word] = (left[word] ^ _spread(a)) & (right[word] ^ _spread(b))
        for bit in range(len(outputs)):
            _copy(wires[outputs[bit] >> 1], planes[bit], outputs[bit])


@helper
def _transpose(planes: U32, wires: U32, used: int) -> None:
    """Each 32 planes in place, by swapping ever smaller squares. Those past `used` count as 0."""
    for plane in range(used, len(planes)):
        for word in range(planes.shape[1]):
            planes[plane, word] = 0
    for level in range(5):
        size, mask = np.uint32(1 << level), np.uint32(~_PATTERNS[level])
        for plane in range(len(planes)):
            if not plane & size:
                _swap_squares(planes[plane], planes[plane + size], size, mask, wires[-1])


@helper
def _swap_squares(low: U32, high: U32, size: np.uint32, mask: np.uint32, moved: U32) -> None:
    """As three loops, since one that writes two rows is not run as vectors."""
    for word in range(len(moved)):
        moved[word] = (low[word] >> (size & 31) ^ high[word]) & mask
    for word in range(len(moved)):
        high[word] ^= moved[word]
    for word in range(len(moved)):
        low[word] ^= moved[word] << (size & 31)


@helper
def _count_from(first: int, planes: U32, variables: int) -> None:
    """The planes of a block of consecutive states."""
    for bit in range(variables):
        plane = planes[bit]
        if bit < _WIDTH_BITS:
            _copy(_WORD_BITS[bit], plane, 0)
        else:
            place = bit - _WIDTH_BITS
            value = _PATTERNS[place] if place < len(_PATTERNS) else _spread(first >> bit)
            for word in range(len(plane)):
                plane[word] = value


@helper
def _exchange(states: U32, first: int, planes: U32, loading: bool) -> None:
    """Copy states into untransposed planes, or out. Spare lanes repeat what they held."""
    width = planes.shape[1]
    for part in range(states.shape[1]):
        for row in range(32):
            lanes, words = states[first + row * width :, part], planes[32 * part + row]
            for lane in range(min(width, len(lanes))):
                if loading:
                    words[lane] = lanes[lane]
                else:
                    lanes[lane] = words[lane]


@kernel
def evaluate(
    program: GateArrays, wires: U32, planes: U32, times: int, states: U32, out: U32
) -> None:
    """Run the program so many times on each state, which is a row of words, lowest first."""
    for first in range(0, len(states), 32 * planes.shape[1]):
        _exchange(states, first, planes, True)
        _transpose(planes, wires, len(planes))
        _run(program, wires, planes, times)
        _transpose(planes, wires, len(program.outputs))
        _exchange(out, first, planes, False)


@kernel
def tabulate(program: GateArrays, wires: U32, planes: U32, first: int, table: U32) -> None:
    """Fill `table`, which is whole blocks, with the successors of states `first` onward."""
    for offset in range(0, len(table), BLOCK):
        _count_from(first + offset, planes, program.variables)
        _run(program, wires, planes, 1)
        _transpose(planes, wires, program.variables)
        for row in range(32):
            _copy(planes[row], table[offset + row * WIDTH : offset + (row + 1) * WIDTH], 0)


@kernel
def count_arrivals(
    program: GateArrays, wires: U32, planes: U32, times: int, first: int, last: int, slots: U64
) -> int:
    """Count where states are after so many steps, until `slots` is half full. Return the next.

    A slot of this hash table, a power of two in size, is a state above its count, or else 0.
    """
    wrap, room = np.uint64(len(slots) - 1), len(slots) // 2
    for start in range(first, last, BLOCK):
        if room < 0:
            return start
        _count_from(start, planes, program.variables)
        _run(program, wires, planes, times)
        _transpose(planes, wires, program.variables)
        for row in range(32):
            for word in planes[row]:
                state = np.uint64(word)
                slot = state * _MIX >> np.uint64(40) & wrap
                while slots[slot] >> np.uint64(32) != state and slots[slot]:
                    slot = slot + np.uint64(1) & wrap
                if slots[slot]:
                    slots[slot] += np.uint64(1)
                else:
                    slots[slot], room = state << np.uint64(32) | np.uint64(1), room - 1
    return last


class CycleDetectionPlanes(NamedTuple):
    """Planes for following a block round its cycles."""

    start: U32
    least: U32
    closed: U32  # one plane, as are the next two
    differs: U32
    lower: U32


@kernel
def settle(
    program: GateArrays,
    wires: U32,
    planes: U32,
    lap: CycleDetectionPlanes,
    steps: int,
    states: U32,
    closed: Flags,
) -> None:
    """Take each state so many steps. If it comes back on the way, replace it by its cycle's least.

    Otherwise replace it by where it got to.
    """
    width, variables = planes.shape[1], program.variables
    for first in range(0, len(states), 32 * width):
        _exchange(states, first, planes, True)
        _transpose(planes, wires, len(planes))
        _run(program, wires, planes, steps)
        for bit in range(variables):
            _copy(planes[bit], lap.start[bit], 0)
            _copy(planes[bit], lap.least[bit], 0)
        _copy(wires[0], lap.closed, 0)
        for _ in range(steps):
            _run(program, wires, planes, 1)
            if _compare(planes, lap, variables, wires[0]):
                break
        for bit in range(variables):
            plane, least = planes[bit], lap.least[bit]
            for word in range(width):
                plane[word] ^= (plane[word] ^ least[word]) & lap.closed[word]
        _transpose(planes, wires, variables)
        _exchange(states, first, planes, False)
        for row in range(32):
            flags = closed[first + row * width :]
            for lane in range(min(width, len(flags))):
                flags[lane] = lap.closed[lane] >> row & 1


@helper
def _compare(planes: U32, lap: CycleDetectionPlanes, variables: int, zeros: U32) -> bool:
    """Note the lanes that are back at their start, or lower than before. Are all back?"""
    differs, lower, closed = lap.differs, lap.lower, lap.closed
    _copy(zeros, differs, 0)
    _copy(zeros, lower, 0)
    for bit in range(variables):
        plane, start, least = planes[bit], lap.start[bit], lap.least[bit]
        for word in range(len(plane)):
            differs[word] |= plane[word] ^ start[word]
            lower[word] ^= (lower[word] ^ least[word]) & (plane[word] ^ least[word])
    for bit in range(variables):
        plane, least = planes[bit], lap.least[bit]
        for word in range(len(plane)):
            least[word] ^= (least[word] ^ plane[word]) & lower[word]
    everywhere = np.uint32(0xFFFFFFFF)
    for word in range(len(closed)):
        closed[word] |= ~differs[word]
        everywhere &= closed[word]
    return bool(everywhere == 0xFFFFFFFF)
