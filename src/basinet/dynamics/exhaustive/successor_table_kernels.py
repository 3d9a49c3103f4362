"""The kernel that finds the attractors and basins of a table of successors, in place."""

import numpy as np

from basinet.dynamics.exhaustive.basin_kernels import CycleBuffers
from basinet.runtime.arrays import U32
from basinet.runtime.jit import helper, kernel

MOST_BITS = 31
_LABELLED, _ON_PATH = np.uint32(1 << MOST_BITS), np.uint32(0xFFFFFFFF)


@kernel
def walk_table(table: U32, found: CycleBuffers, longest: int) -> int:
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
