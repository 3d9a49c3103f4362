"""Kernels that tabulate one step, 64 states to a machine word."""

import numpy as np

from basinet.runtime.jit import I64, U32, U64, helper, kernel

WORDS = 32
"""Words per wire in one pass: enough to fill vector registers, few enough to stay in cache."""

_LOW_BITS = np.array(
    [sum(1 << s for s in range(64) if s >> bit & 1) for bit in range(6)], np.uint64
)


@kernel
def tabulate(gates: I64, outputs: I64, first: int, wires: U64, table: U32) -> None:
    """Fill `table` with the successors of states `first` onward. See `Circuit` for literals."""
    bits = len(outputs)
    for offset in range(0, len(table), 64 * WORDS):
        for bit in range(bits):
            for word in range(WORDS):
                state = first + offset + 64 * word
                wires[1 + bit, word] = _LOW_BITS[bit] if bit < 6 else _spread(state >> bit)
        for gate in range(len(gates)):
            kind, a, b = gates[gate, 0], gates[gate, 1], gates[gate, 2]
            left, right, out = wires[a >> 1], wires[b >> 1], wires[1 + bits + gate]
            for word in range(len(out)):
                x, y = left[word] ^ _spread(a), right[word] ^ _spread(b)
                out[word] = x ^ y if kind else x & y
        for word in range(2 * WORDS):
            _transpose(wires, outputs, word, table[offset + 32 * word : offset + 32 * word + 32])


@helper
def _spread(number: int) -> np.uint64:
    """The lowest bit, copied into all 64."""
    return np.uint64(-(number & 1))


@helper
def _transpose(wires: U64, outputs: I64, half_word: int, states: U32) -> None:
    """Turn 32 values of each gene into 32 states."""
    for lane in range(len(states)):
        states[lane] = 0
    for bit in range(len(outputs)):
        word = wires[outputs[bit] >> 1, half_word >> 1] ^ _spread(outputs[bit])
        values, place = np.uint32(word >> np.uint64(32 * (half_word & 1))), np.uint32(1 << bit)
        for lane in range(len(states)):
            states[lane] |= place if values & np.uint32(1 << lane) else np.uint32(0)


@kernel
def count_arrivals(successors: U32, arrivals: U32) -> None:
    """Add one to `arrivals` for each successor."""
    for state in successors:
        arrivals[state] += 1
