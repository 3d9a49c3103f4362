"""Attractors and exact basins of a step of up to 32 variables, by visiting every state.

After a few steps, the states of a biological network have merged into very few. Those are counted
as they arrive, and no table is kept. A step that merges little is tabulated and walked instead.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from basinet.dynamics.circuit.cycle_arrays import PackedCycles
from basinet.dynamics.circuit.simulator import CircuitSimulator
from basinet.dynamics.circuit.simulator_kernels import BLOCK
from basinet.dynamics.exhaustive.basin_kernels import FunctionalGraph
from basinet.dynamics.exhaustive.functional_graph import cycles_of, room_for, trimmed
from basinet.dynamics.exhaustive.successor_table_kernels import MOST_BITS, walk_table
from basinet.dynamics.limits import MOST_STATES_LISTED
from basinet.errors import TooLargeError
from basinet.runtime.arrays import U32, U64
from basinet.runtime.memory import require_memory
from basinet.runtime.progress import Progress
from basinet.runtime.run import current_run

MOST_VARIABLES = 32
_ALWAYS_TABULATED = 1 << 14
_GATE_STATES_PER_TASK = 1 << 32
_TRIAL_STEPS, _MERGED_ENOUGH, _MERGED_AT_ALL = (2, 2, 4, 8, 16), 0.7, 0.98
_FEWEST_SLOTS, _MOST_SLOTS = 4 * BLOCK, 1 << 17
_SMALL_IMAGE, _STEPS_PER_POOLING = 1 << 13, 4
_LOW_WORD = np.uint64(0xFFFFFFFF)

Image = tuple[U32, U64]
"""Distinct states in order, and how many states have merged into each."""


def visit_all(simulator: CircuitSimulator) -> tuple[PackedCycles, U32 | U64]:
    """The attractors, as rows of one word and in no order, and their basins.

    One that is too long to list may have no states.
    """
    size = 1 << simulator.variables
    with Progress(f"Visiting {size:,} states", size) as shown:
        steps = _steps_to_merge(simulator) if size > _ALWAYS_TABULATED else None
        image = _image_after(simulator, steps, shown) if steps else None
        if not image:
            table = step_table(simulator, shown, spare_bytes=4)
    with Progress("Following them to their attractors"):
        if image:
            return current_run().call(partial(_follow_image, simulator, image))
        found = room_for(size)
        count = current_run().call(partial(walk_table, table, found, MOST_STATES_LISTED))
        cycles, basins = trimmed(found, count)
        return PackedCycles(cycles.states[:, None], cycles.bounds), basins


def _runs(simulator: CircuitSimulator, steps: int) -> range:
    """The first state of each task. There are at least two, unless the states are few."""
    size = 1 << simulator.variables
    affordable = _GATE_STATES_PER_TASK // (steps * simulator.cost + 500) // BLOCK * BLOCK
    return range(0, size, max(min(affordable, max(size // 2, 1 << 16)), BLOCK))


def step_table(
    simulator: CircuitSimulator, shown: Progress | None = None, spare_bytes: int = 0
) -> U32:
    """The successor of every state, if there is room for so many `spare_bytes` a state too."""
    size, runs = 1 << simulator.variables, _runs(simulator, 1)
    if simulator.variables > MOST_BITS:
        raise TooLargeError(f"these {size:,} states merge too little to be visited one by one")
    require_memory((4 + spare_bytes) * size, f"visiting {size:,} states")
    table = np.empty(max(size, BLOCK), np.uint32)
    for _ in current_run().map(lambda at: simulator.tabulate(at, table[at : at + runs.step]), runs):
        if shown:
            shown.advance(runs.step)
    return table[:size]


def _steps_to_merge(simulator: CircuitSimulator) -> int | None:
    """After how many steps a trial of distinct states has mostly merged, if it does."""
    spread = min(simulator.variables, max(simulator.variables - simulator.held, 16))
    states = (np.arange(BLOCK) * 0x9E3779B1 % (1 << spread)).astype(np.uint32)[:, None]
    taken = 0
    for steps in _TRIAL_STEPS:
        states, taken = simulator.advance(states, steps), taken + steps
        left = (1 + np.count_nonzero(np.diff(np.sort(states, axis=None)))) / BLOCK
        if left < _MERGED_ENOUGH:
            return taken
    return taken if left < _MERGED_AT_ALL else None


def _image_after(simulator: CircuitSimulator, steps: int, shown: Progress) -> Image | None:
    """Where all states are after so many steps, or None if a table would be smaller."""
    size, runs = 1 << simulator.variables, _runs(simulator, steps)

    def count(first: int) -> Image:
        return _merged(list(_arrivals(simulator, steps, first, min(first + runs.step, size))))

    parts: list[Image] = []
    for part in current_run().map(count, runs):
        parts.append(part)
        if sum(len(states) for states, _ in parts[1:]) > len(parts[0][0]) + _MOST_SLOTS:
            parts = [_merged(parts)]
            if len(parts[0][0]) > size // 16:
                return None
        shown.advance(runs.step)
    return _merged(parts)


def _arrivals(simulator: CircuitSimulator, steps: int, first: int, last: int) -> Iterator[Image]:
    room = min(max(1 << (last - first).bit_length() >> 5, _FEWEST_SLOTS), _MOST_SLOTS)
    while first < last:
        slots = np.zeros(room, np.uint64)
        first = simulator.count_arrivals(steps, first, last, slots)
        slots = np.sort(slots[slots > 0])
        yield (slots >> np.uint64(32)).astype(np.uint32), slots & _LOW_WORD


def _merged(parts: list[Image]) -> Image:
    if len(parts) == 1:
        return parts[0]
    require_memory(48 * sum(len(states) for states, _ in parts), "merging states")
    states, weights = zip(*parts, strict=True)
    return _pooled(np.concatenate(states), np.concatenate(weights))


def _pooled(states: U32, weights: U64) -> Image:
    """Add up the weights of equal states."""
    places = np.arange(len(states), dtype=np.uint64)
    keys = np.sort(states.astype(np.uint64) << np.uint64(32) | places)
    ordered = (keys >> np.uint64(32)).astype(np.uint32)
    starts = np.concatenate([[0], np.flatnonzero(ordered[1:] != ordered[:-1]) + 1])
    return ordered[starts], np.add.reduceat(weights[(keys & _LOW_WORD).view(np.int64)], starts)


def _follow_image(simulator: CircuitSimulator, image: Image) -> tuple[PackedCycles, U32 | U64]:
    """The attractors and basins, given where all states are after some number of steps."""
    states, weights = image
    before = np.inf
    while _SMALL_IMAGE < len(states) < 0.8 * before:
        before = len(states)
        later = simulator.advance(states[:, None], _STEPS_PER_POOLING)
        states, weights = _pooled(later[:, 0], weights)
    successors = states.searchsorted(simulator.advance(states[:, None])[:, 0]).astype(np.uint32)
    scratch = np.zeros((2, len(states) + 1), np.uint32)
    cycles, basins = cycles_of(FunctionalGraph(states, successors, weights, *scratch), len(states))
    return PackedCycles(cycles.states[:, None], cycles.bounds), basins
