"""Kernels that go round cycles, state by state."""

import numpy as np

from basinet.dynamics.basin_kernels import Found
from basinet.runtime.jit import I64, U32, helper, kernel

MOST_BITS = 31
_LABELLED, _ON_PATH = np.uint32(1 << MOST_BITS), np.uint32(0xFFFFFFFF)


@kernel
def walk_table(table: U32, found: Found) -> int:
    """Follow every state, and overwrite its successor with its attractor. Return their number.

    The free end of `found.states` holds the path, so a step that merges nothing needs no more room.
    """
    path, count, base = found.states, 0, 0
    for start in range(len(table)):
        state, end = np.uint32(start), base
        while table[state] < _LABELLED:
            path[end] = state
            end += 1
            table[state], state = _ON_PATH, table[state]
        is_new = table[state] == _ON_PATH
        attractor = count if is_new else np.int64(table[state] - _LABELLED)
        for passed in path[base:end]:
            table[passed] = _LABELLED + attractor
        found.basins[attractor] = end - base + (0 if is_new else found.basins[attractor])
        if is_new:
            entry = base
            while path[entry] != state:
                entry += 1
            for at in range(entry, end):
                path[base] = path[at]
                base += 1
            count += 1
            found.bounds[count] = base
    return count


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
