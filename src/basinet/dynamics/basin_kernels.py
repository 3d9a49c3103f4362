"""Kernels that find attractors and basins, for one schedule or for a run of similar ones.

Both work on the image of one step. In a biological network it is a small part of the state
space, and it holds every attractor. Each state of the image has a weight, the number of
states that step to it, and a basin is the sum of the weights that drain into its cycle.
"""

from typing import NamedTuple

import numpy as np

from basinet.runtime.jit import U32, U64, helper, kernel

UNMERGED_BLOCKS = 1
"""So many last blocks are applied without merging equal states, which would not pay."""


class Graph(NamedTuple):
    """States with one successor each. Buffers have room for one node more than is used."""

    states: U32
    successors: U32  # as positions in `states`
    weights: U32
    waiting: U32  # scratch, all zero between calls
    queue: U32  # scratch


class Found(NamedTuple):
    """Attractor a has `states[bounds[a] : bounds[a + 1]]`, starting from the smallest."""

    states: U32
    bounds: U32
    basins: U32


class Images(NamedTuple):
    """Row d lists the distinct states reached after d blocks of the current schedule.

    With each goes the number of starting states that reach it, and the sum of their tags.
    Row 0 is the whole state space.
    """

    states: U32
    weights: U32
    low_tags: U64
    high_tags: U64
    sizes: U32
    position: U32  # scratch, by state


class Step(NamedTuple):
    """A network as tables over states, or over sets of genes."""

    flips: U32  # the genes that a parallel step would change
    needed: U32  # the genes whose value matters while this set is still to be updated
    low_keys: U64  # random numbers that turn tags into a fingerprint
    high_keys: U64


@kernel
def drain(graph: Graph, size: int) -> int:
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
def collect(graph: Graph, size: int, found: Found, count: int) -> int:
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
        basin, on_cycle = 0, smallest
        while waiting[on_cycle]:
            waiting[on_cycle] = 0
            basin += weights[on_cycle]
            found.states[end] = states[on_cycle]
            end = np.uint32(end + 1)
            on_cycle = successors[on_cycle]
        found.basins[count] = basin
        count += 1
        found.bounds[count] = end
    return count


@kernel
def solve_schedules(
    step: Step,
    fine: U32,
    coarse: U32,
    first: int,
    images: Images,
    graph: Graph,
    found: Found,
    firsts: U32,
    fingerprints: U64,
) -> int:
    """Solve schedules from `first` on, until `found` might overflow. Return where it stopped.

    A schedule is a row of blocks that ends in 0. `fine` and `coarse` give the same maps:
    neighbouring rows of `fine` share long prefixes, whose images are kept, and `coarse` has
    few blocks. Schedule s gets attractors `firsts[s]` up to `firsts[s + 1]`.
    """
    merged = 0
    for row in range(first, len(fine)):
        blocks = fine[row]
        depth, pending = 0, 0
        while depth < merged and blocks[depth] == fine[row - 1, depth]:
            depth += 1
        length = depth
        while blocks[length]:
            pending |= blocks[length]
            length += 1
        merged = max(depth, length - UNMERGED_BLOCKS)
        for level in range(depth, merged):
            pending ^= blocks[level]
            _merge(step.flips, blocks[level], ~pending | step.needed[pending], images, level)

        size = np.int64(images.sizes[merged])
        count = np.int64(firsts[row])
        if found.bounds[count] + size > len(found.states):
            return row
        _apply(step.flips, blocks[merged:], images.states[merged], graph.states[:size])
        _fingerprint(step, images, merged, graph.states[:size], fingerprints[row])
        _link(step.flips, coarse[row], images.weights[merged], images.position, graph, size)
        drain(graph, size)
        firsts[row + 1] = collect(graph, size, found, count)
    return len(fine)


@helper
def _merge(flips: U32, block: int, kept: int, images: Images, level: int) -> None:
    """Update one block in row `level`, and pool equal results in the next row.

    Values outside `kept` will be overwritten unread, so clearing them pools states early.
    """
    states, weights, low, high = images[:4]
    position, parents = images.position, states[level, : images.sizes[level]]
    children = states[level + 1]
    for index in range(len(parents)):
        weights[level + 1, index] = 0
        low[level + 1, index] = 0
        high[level + 1, index] = 0
        state = parents[index]
        state = np.uint32((state ^ flips[state] & block) & kept)
        children[index] = state
        position[state] = index
    for index in range(len(parents)):
        pool = position[children[index]]
        weights[level + 1, pool] += weights[level, index]
        low[level + 1, pool] += low[level, index]
        high[level + 1, pool] += high[level, index]
    size = np.uint32(0)
    for index in range(len(parents)):
        weight = weights[level + 1, index]
        children[size] = children[index]
        weights[level + 1, size] = weight
        low[level + 1, size] = low[level + 1, index]
        high[level + 1, size] = high[level + 1, index]
        size = np.uint32(size + (weight != 0))
    images.sizes[level + 1] = size


@helper
def _apply(flips: U32, blocks: U32, before: U32, after: U32) -> None:
    for index in range(len(after)):
        after[index] = before[index]
    for block in blocks:
        if not block:
            break
        for index in range(len(after)):
            after[index] ^= flips[after[index]] & block


@helper
def _fingerprint(step: Step, images: Images, level: int, image: U32, fingerprint: U64) -> None:
    """The sum over all states of tag(state) * key(successor), twice over in 64 bits."""
    low = high = np.uint64(0)
    for index in range(len(image)):
        low += images.low_tags[level, index] * step.low_keys[image[index]]
        high += images.high_tags[level, index] * step.high_keys[image[index]]
    fingerprint[0], fingerprint[1] = low, high


@helper
def _link(flips: U32, blocks: U32, weights: U32, position: U32, graph: Graph, size: int) -> None:
    """Point each state of the image at its successor. Of equal states, the last stands for all."""
    _apply(flips, blocks, graph.states, graph.successors[:size])
    for node in range(size):
        position[graph.states[node]] = node
        graph.weights[node] = weights[node]
    for node in range(size):
        graph.successors[node] = position[graph.successors[node]]
