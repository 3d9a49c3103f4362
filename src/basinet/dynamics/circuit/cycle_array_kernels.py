"""Kernels that turn and copy packed cycles."""

from basinet.runtime.arrays import I64, U32
from basinet.runtime.jit import helper, kernel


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
