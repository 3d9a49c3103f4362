"""Kernels that find attractors and basins, for one schedule or for a run of similar ones.

Both work on the image of one step. In a biological network it is a small part of the state
space, and it holds every attractor. Each state of the image has a weight, the number of
states that step to it, and a basin is the sum of the weights that drain into its cycle.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from basinet.runtime.arrays import U32, U64
from basinet.runtime.jit import helper, kernel

UNROLL = 8
MOST_BLOCKS_UNPOOLED = 3
"""Pooling equal states pays where schedules fork, and otherwise only after so many blocks."""


class FunctionalGraph(NamedTuple):
    """States with one successor each. Buffers have room for `UNROLL` more nodes than are used."""

    states: U32
    successors: U32  # as positions in `states`
    weights: NDArray[Any]  # 32 bits, or 64 where a basin could need more
    waiting: U32  # scratch, all zero between calls
    queue: U32  # scratch


class CycleBuffers(NamedTuple):
    """Attractor a has `states[bounds[a] : bounds[a + 1]]`, starting from the smallest."""

    states: U32
    bounds: U32
    basins: U32


class PrefixImages(NamedTuple):
    """Row d can list the distinct states reached after d blocks of the current schedule.

    With each goes the number of starting states that reach it, and the sum of their tags.
    Row 0 is the whole state space.
    """

    states: U32
    weights: U32
    low_tags: U64
    high_tags: U64
    sizes: U32
    position: U32  # scratch, by state


class FlipTable(NamedTuple):
    """A network as tables over states, or over sets of genes."""

    flips: U32  # the genes that a parallel step would change
    needed: U32  # the genes whose value matters while this set is still to be updated
    low_keys: U64  # random numbers that turn tags into a fingerprint
    high_keys: U64


class ScheduleBatch(NamedTuple):
    """Schedules, as rows of blocks that end in 0, and what is found for each.

    `fine` and `coarse` give the same maps. Neighbouring rows of `fine` share long prefixes,
    whose images are kept, and `coarse` has few blocks.
    """

    fine: U32
    coarse: U32
    forks: U32  # scratch
    firsts: U32  # schedule s has attractors firsts[s] up to firsts[s + 1]
    fingerprints: U64


@kernel
def drain(graph: FunctionalGraph, size: int) -> int:
    """Pass all weight on to the cycles. Return how many nodes are on them, and mark those."""
    successors, weights, waiting, queue = graph[1:]
    for node in range(size):
        waiting[successors[node]] += 1
    end = np.uint32(0)
    for node in range(size):  # Appending without a branch: the outcome is unpredictable.
        queue[end] = node
        end = np.uint32(end + (waiting[node] == 0))
    front = np.uint32(0)
    while front < end:
        done = queue[front]
        successor = successors[done]
        weights[successor] += weights[done]
        left = waiting[successor] - 1
        waiting[successor] = left
        queue[end] = successor
        end = np.uint32(end + (left == 0))
        front = np.uint32(front + 1)
    return size - int(end)


@kernel
def collect(graph: FunctionalGraph, size: int, found: CycleBuffers, count: int) -> int:
    """Append the cycles that `drain` marked to the `count` attractors found, and recount."""
    states, successors, weights, waiting, queue = graph
    marked = np.uint32(0)
    for node in range(size):
        queue[marked] = node
        marked = np.uint32(marked + waiting[node])
    end = found.bounds[count]
    for entry in queue[:marked]:
        if not waiting[entry]:
            continue
        smallest, on_cycle = entry, successors[entry]
        while on_cycle != entry:
            smallest = on_cycle if states[on_cycle] < states[smallest] else smallest
            on_cycle = successors[on_cycle]
        basin, on_cycle = np.int64(0), smallest
        while waiting[on_cycle]:
            waiting[on_cycle] = 0
            basin += np.int64(weights[on_cycle])
            found.states[end] = states[on_cycle]
            end = np.uint32(end + 1)
            on_cycle = successors[on_cycle]
        found.basins[count] = basin
        count += 1
        found.bounds[count] = end
    return count


@kernel
def solve_schedules(
    step: FlipTable,
    batch: ScheduleBatch,
    first: int,
    images: PrefixImages,
    graph: FunctionalGraph,
    found: CycleBuffers,
) -> int:
    """Solve schedules from `first` on, until `found` might overflow. Return where it stopped."""
    _find_forks(batch.fine, batch.forks)
    stored = 1  # A bit for each row of `images` that holds for the current schedule.
    for row in range(first, len(batch.fine)):
        blocks = batch.fine[row]
        depth = _shared_blocks(batch.fine, row) if row > first else 0
        stored &= (2 << depth) - 1
        while not stored >> depth & 1:
            depth -= 1
        length, pending = depth, 0
        while blocks[length]:
            pending |= blocks[length]
            length += 1
        for level in range(depth + 1, length + 1):
            pending ^= blocks[level - 1]
            if batch.forks[row] >> level & 1 or level - depth == MOST_BLOCKS_UNPOOLED:
                _advance(step, blocks[depth:level], pending, images, depth, level)
                _pool(images, depth, level, graph.queue)
                stored, depth = stored | 1 << level, level

        size, count = int(images.sizes[depth]), int(batch.firsts[row])
        if found.bounds[count] + size > len(found.states):
            return row
        _apply(step.flips, blocks[depth:], images.states[depth], graph.states[:size])
        _fingerprint(step, images, depth, graph.states[:size], batch.fingerprints[row])
        _link(step.flips, batch.coarse[row], images.weights[depth], images.position, graph, size)
        drain(graph, size)
        batch.firsts[row + 1] = collect(graph, size, found, count)
    return len(batch.fine)


@helper
def _shared_blocks(schedules: U32, row: int) -> int:
    """How many first blocks a row has in common with the one before."""
    shared = 0
    while schedules[row, shared] and schedules[row, shared] == schedules[row - 1, shared]:
        shared += 1
    return shared


@helper
def _find_forks(schedules: U32, forks: U32) -> None:
    """For each row, a bit for every depth at which a later row branches off from it."""
    forks[len(schedules) - 1] = 0
    for row in range(len(schedules) - 1, 0, -1):
        fork = 1 << _shared_blocks(schedules, row)
        forks[row - 1] = forks[row] & (fork - 1) | fork


@helper
def _advance(
    step: FlipTable, blocks: U32, pending: int, images: PrefixImages, old: int, new: int
) -> None:
    """Take the states of row `old` through `blocks`, into row `new`."""
    states = images.states[new, : images.sizes[old]]
    _apply(step.flips, blocks, images.states[old], states)
    # Some old values will be overwritten unread. Clearing them lets states pool early.
    mattering = ~pending | step.needed[pending]
    for index in range(len(states)):
        states[index] &= mattering


@helper
def _pool(images: PrefixImages, old: int, new: int, distinct: U32) -> None:
    """Merge the equal states of row `new`, adding up the weights and tags from row `old`."""
    weights, low, high, position = (
        images.weights,
        images.low_tags,
        images.high_tags,
        images.position,
    )
    states = images.states[new, : images.sizes[old]]
    for index in range(len(states)):
        position[states[index]] = index
    size = np.uint32(0)
    for index in range(len(states)):
        distinct[size] = states[index]
        size = np.uint32(size + (position[states[index]] == index))
    # Weightless repeats round the list up, so that unrolled loops over it have no remainder.
    for index in range(size, size + UNROLL):
        distinct[index] = distinct[0]
    size = np.uint32(min(int(size) + UNROLL - 1 & -UNROLL, len(states)))
    for index in range(size):
        position[distinct[index]] = index
        weights[new, index] = low[new, index] = high[new, index] = 0
    for index in range(len(states)):
        pool = position[states[index]]
        weights[new, pool] += weights[old, index]
        low[new, pool] += low[old, index]
        high[new, pool] += high[old, index]
    for index in range(size):
        states[index] = distinct[index]
    images.sizes[new] = size


@helper
def _apply(flips: U32, blocks: U32, before: U32, after: U32) -> None:
    """Update states block by block, up to the end of `blocks` or its first 0."""
    for index in range(len(after)):
        after[index] = before[index] ^ flips[before[index]] & blocks[0]
    for block in blocks[1:]:
        if not block:
            break
        for index in range(len(after)):
            after[index] ^= flips[after[index]] & block


@helper
def _fingerprint(
    step: FlipTable, images: PrefixImages, level: int, image: U32, fingerprint: U64
) -> None:
    """The sum over all states of tag(state) * key(successor), twice over in 64 bits."""
    low = high = np.uint64(0)
    for index in range(len(image)):
        low += images.low_tags[level, index] * step.low_keys[image[index]]
        high += images.high_tags[level, index] * step.high_keys[image[index]]
    fingerprint[0], fingerprint[1] = low, high


@helper
def _link(
    flips: U32, blocks: U32, weights: U32, position: U32, graph: FunctionalGraph, size: int
) -> None:
    """Point each state of the image at its successor. Of equal states, the last stands for all."""
    _apply(flips, blocks, graph.states, graph.successors[:size])
    for node in range(size):
        position[graph.states[node]] = node
        graph.weights[node] = weights[node]
    for node in range(size):
        graph.successors[node] = position[graph.successors[node]]
