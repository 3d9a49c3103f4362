"""Kernels that go round cycles, state by state."""

import numpy as np

from basinet.dynamics.basin_kernels import Collected
from basinet.runtime.arrays import I64, U32
from basinet.runtime.jit import helper, kernel

MOST_BITS = 31
_LABELLED, _ON_PATH = np.uint32(1 << MOST_BITS), np.uint32(0xFFFFFFFF)


@kernel
def walk_table(table: U32, found: Collected, longest: int) -> int:
    """Follow every state, and overwrite its successor with its attractor. Return their number.

    The free end of `found.states` holds the path, so a step that merges nothing needs no more room.
    Of a very long path only the end is kept, so a cycle over the `longest` may get no states.
    """
    path, count, base = found.states, 0, 0
    for start in range(len(table)):
        state, end, shed = np.uint32(start), base, 0
        while table[state] < _LABELLED:
            path[end] = state
            end += 1
            table[state], state = _ON_PATH, table[state]
            if end - base > longest + longest // 8:  # For now, as if it led to a new attractor.
                _label(table, path[base : end - longest], count)
                _move(path, end - longest, end, base)
                shed, end = shed + end - longest - base, base + longest
        attractor = count if table[state] == _ON_PATH else int(np.int64(table[state] - _LABELLED))
        if attractor < count:
            found.basins[attractor] += shed + end - base
            for other in range(len(table) if shed else 0):
                table[other] = table[state] if table[other] == _LABELLED + count else table[other]
        _label(table, path[base:end], attractor)
        if attractor == count:
            entry, found.basins[count] = base, shed + end - base
            while entry < end and path[entry] != state:
                entry += 1
            _move(path, entry, end, base)
            base, count = base + end - entry, count + 1
            found.bounds[count] = base
    return count


@helper
def _label(table: U32, states: U32, attractor: int) -> None:
    for state in states:
        table[state] = _LABELLED + attractor


@helper
def _move(path: U32, start: int, end: int, to: int) -> None:
    source, target = path[start:end], path[to:]
    for at in range(len(source)):
        target[at] = source[at]


@kernel
def find_least(states: U32, bounds: U32, least: I64) -> None:
    """The position of each cycle's least state. States are rows of words, lowest first."""
    for cycle in range(len(least)):
        best = int(bounds[cycle])
        for at in range(best + 1, int(bounds[cycle + 1])):
            if _is_below(states, at, best):
                best = at
        least[cycle] = best


@helper
def _is_below(states: U32, a: int, b: int) -> bool:
    word = states.shape[1] - 1
    while word and states[a, word] == states[b, word]:
        word -= 1
    return bool(states[a, word] < states[b, word])


@kernel
def gather_turned(states: U32, starts: I64, firsts: I64, ends: I64, out: U32) -> None:
    """Copy each run of words from `starts` to `ends`, but going round from `firsts`."""
    written = 0
    for run in range(len(starts)):
        for part in (states[firsts[run] : ends[run]], states[starts[run] : firsts[run]]):
            target = out[written:]
            for at in range(len(part)):
                target[at] = part[at]
            written += len(part)
