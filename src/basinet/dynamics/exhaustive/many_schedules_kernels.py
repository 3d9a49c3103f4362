"""The kernel that finds the attractors and basins of a run of similar schedules.

Schedules that begin alike share the *image* of those blocks: the few distinct states that are left,
each with a weight, the number of states that reach it. These are the *nodes*. The rest of a
schedule, and then its beginning, take each node to a successor, and that small map has the same
cycles. One such step leaves few nodes with any weight, and only those are followed further.
"""

from typing import NamedTuple

import numpy as np

from basinet.dynamics.exhaustive.basin_kernels import (
    UNROLL,
    CycleBuffers,
    FunctionalGraph,
    collect,
    drain,
)
from basinet.runtime.arrays import U32, U64
from basinet.runtime.bits import ones
from basinet.runtime.jit import helper, kernel

FEWEST_TO_POOL = 4
"""Pooling equal states pays where so many schedules fork, or where the states are very many."""

MOST_BLOCKS_UNPOOLED, _MANY_STATES = 3, 2048


class PrefixImages(NamedTuple):
    """Row d can hold the image after d blocks of the current schedule. Row 0 has every state.

    The fixed points are the first nodes of each. To find the node that any state reaches, look it
    up in turn in those rows of `tables` that the image's route has a bit for.
    """

    states: U32
    weights: U32
    low_tags: U64  # sums of random numbers, over the states that reach the node
    high_tags: U64
    sizes: U32
    tables: U32
    table_sizes: U32
    routes: U32


class FlipTable(NamedTuple):
    """A network as tables over states, or over sets of genes."""

    flips: U32  # the genes that a parallel step would change
    needed: U32  # the genes whose value matters while this set is still to be updated
    keys: U64  # pairs of random numbers, which turn tags into a fingerprint


class ScheduleBatch(NamedTuple):
    """Schedules, as rows of blocks that end in 0, and what is found for each.

    `fine` and `coarse` give the same maps. Neighbouring rows of `fine` share long prefixes,
    and `coarse` has few blocks.
    """

    fine: U32
    coarse: U32
    shared: U32  # scratch, which starts as zeros and has `FEWEST_TO_POOL` to spare
    forks: U32  # scratch
    firsts: U32  # schedule s has limit cycles firsts[s] up to firsts[s + 1]
    point_basins: U32  # by fixed point and schedule
    fingerprints: U64


class Scratch(NamedTuple):
    """Working memory, by node. The two rows of weights are all zero between schedules."""

    ends: U32  # the state in which the schedule leaves it
    successors: U32
    leaps: U32
    first_weights: U32  # after one step
    last_weights: U32
    reached: U32  # the nodes that have weight after one step
    position: U32  # by state
    blocks: U32


@kernel
def solve_schedules(
    step: FlipTable,
    batch: ScheduleBatch,
    first: int,
    images: PrefixImages,
    scratch: Scratch,
    graph: FunctionalGraph,
    found: CycleBuffers,
) -> int:
    """Solve schedules from `first` on, until `found` might overflow. Return where it stopped."""
    _find_forks(batch.fine, first, batch.shared, batch.forks)
    stored = 1  # A bit for each row of `images` that holds for the current schedule.
    points = len(batch.point_basins)
    for row in range(first, len(batch.fine)):
        stored &= (2 << batch.shared[row]) - 1
        blocks, depth, pending = batch.fine[row], _highest(stored), 0
        for block in blocks[depth:]:
            pending |= block
        level, left = depth, pending
        while left and (batch.forks[row] >> level > 1 or images.sizes[depth] > _MANY_STATES):
            left, level = left ^ blocks[level], level + 1
            is_due = level - depth == MOST_BLOCKS_UNPOOLED and images.sizes[depth] > _MANY_STATES
            if batch.forks[row] >> level & 1 or is_due:
                _advance(step, blocks[depth:level], left, images, depth, scratch)
                _pool(images, depth, level, scratch)
                _extend_route(batch.fine, row, images, depth, level, scratch.successors)
                stored, depth, pending = stored | 1 << level, level, left

        count = int(np.int64(batch.firsts[row]))
        if found.bounds[count] + images.sizes[depth] > len(found.states):
            return row
        _finish(step, batch.coarse[row], pending, images, depth, scratch, batch.fingerprints[row])
        size = _leap(scratch, _link(images, depth, scratch), graph)
        if size > points:
            _link_graph(scratch, graph, size)
            drain(graph, size)
            for point in range(points):
                graph.waiting[point] = 0
            count = collect(graph, size, found, count)
        batch.firsts[row + 1] = count
        for point in range(points):
            batch.point_basins[point, row] = graph.weights[point]
    return len(batch.fine)


@helper
def _highest(bits: int) -> int:
    for shift in (1, 2, 4, 8, 16):
        bits |= bits >> shift
    return ones(np.uint64(bits)) - 1


@helper
def _shared_blocks(schedules: U32, row: int, other: int) -> int:
    """How many first blocks two rows have in common."""
    shared, blocks, others = np.uint32(0), schedules[row], schedules[other]
    while blocks[shared] and blocks[shared] == others[shared]:
        shared = np.uint32(shared + 1)
    return int(np.int64(shared))


@helper
def _find_forks(schedules: U32, first: int, shared: U32, forks: U32) -> None:
    """For each row, a bit for every depth at which it parts from enough later rows."""
    later = 0
    for row in range(len(schedules) - 1, first - 1, -1):
        common = shared[row + 1]
        for ahead in range(2, FEWEST_TO_POOL):
            common = min(common, shared[row + ahead])
        forks[row] = later & (2 << common) - 1
        shared[row] = _shared_blocks(schedules, row, row - 1) if row > first else 0
        later = later & (1 << shared[row]) - 1 | 1 << shared[row]


@helper
def _update(flips: U32, blocks: U32, states: U32, ends: U32) -> None:
    for block in blocks:
        for node in range(len(ends)):
            ends[node] = states[node] ^ flips[states[node]] & block
        states = ends


@helper
def _look_up(table: U32, before: U32, after: U32) -> None:
    for index in range(len(after)):
        after[index] = table[before[index]]


@helper
def _advance(
    step: FlipTable, blocks: U32, pending: int, images: PrefixImages, old: int, scratch: Scratch
) -> None:
    """Take the nodes of row `old` through `blocks`, and note the first to end in each state."""
    ends = scratch.ends[: images.sizes[old]]
    _update(step.flips, blocks[:-1], images.states[old], ends)
    before = ends if len(blocks) > 1 else images.states[old]
    # Some old values will be overwritten unread. Clearing them lets states pool early.
    block, mattering = blocks[-1], ~pending | step.needed[pending]
    for back in range(len(ends)):
        node = np.uint64(len(ends) - 1 - back)
        state = np.uint32((before[node] ^ step.flips[before[node]] & block) & mattering)
        ends[node], scratch.position[state] = state, node


@helper
def _pool(images: PrefixImages, old: int, new: int, scratch: Scratch) -> None:
    """Make row `new` of the distinct ends of row `old`, and link each old node to its new one."""
    ends, position, states = scratch.ends[: images.sizes[old]], scratch.position, images.states[new]
    size = np.uint64(0)
    for node in range(len(ends)):  # Appending without a branch: the outcome is unpredictable.
        states[size] = state = ends[node]
        size += np.uint64(position[state] == node)
    for node in range(np.int64(size)):
        position[states[node]] = node
    # Weightless repeats round the list up, so that unrolled loops over it have no remainder.
    for spare in range(UNROLL):
        states[size + np.uint64(spare)] = states[0]
    images.sizes[new] = min(int(np.int64(size)) + UNROLL - 1 & -UNROLL, len(ends))
    weights, low, high = images.weights[new], images.low_tags[new], images.high_tags[new]
    for node in range(images.sizes[new]):
        weights[node] = low[node] = high[node] = 0
    for node in range(len(ends)):
        pool = scratch.successors[node] = position[ends[node]]
        weights[pool] += images.weights[old, node]
        low[pool] += images.low_tags[old, node]
        high[pool] += images.high_tags[old, node]


@helper
def _extend_route(
    schedules: U32, row: int, images: PrefixImages, old: int, new: int, links: U32
) -> None:
    """Add the links to the old route, or fold them into its last table if enough rows gain."""
    table, route, size = images.tables[new], np.int64(images.routes[old]), images.table_sizes[old]
    repaid_by = row + 2 * size // images.sizes[new]
    if repaid_by < len(schedules) and _shared_blocks(schedules, row, repaid_by) >= new:
        _look_up(links, images.tables[old], table[:size])
        route ^= 1 << old
    else:
        size = images.sizes[old]
        for node in range(size):
            table[node] = links[node]
    images.routes[new], images.table_sizes[new] = route | 1 << new, size


@helper
def _finish(
    step: FlipTable,
    coarse: U32,
    pending: int,
    images: PrefixImages,
    depth: int,
    scratch: Scratch,
    fingerprint: U64,
) -> None:
    """Update the `pending` genes of each node, which gives the whole map.

    Its fingerprint is the sum over all states of tag(state) * key(successor), twice in 64 bits.
    """
    count = np.uint64(0)
    for block in coarse:
        scratch.blocks[count] = block & pending
        count += np.uint64(block & pending != 0)
    last, ends = max(int(np.int64(count)) - 1, 0), scratch.ends[: images.sizes[depth]]
    _update(step.flips, scratch.blocks[:last], images.states[depth], ends)
    before, block = ends if last else images.states[depth], scratch.blocks[last]
    low_tags, high_tags = images.low_tags[depth], images.high_tags[depth]
    low = high = np.uint64(0)
    for node in range(len(ends)):
        ends[node] = state = np.uint64(before[node] ^ step.flips[before[node]] & block)
        low += low_tags[node] * step.keys[state + state]
        high += high_tags[node] * step.keys[state + state + np.uint64(1)]
    fingerprint[0], fingerprint[1] = low, high


@helper
def _link(images: PrefixImages, depth: int, scratch: Scratch) -> int:
    """Find each node's successor, and pass its weight there. Return how many nodes are reached."""
    route, before = int(np.int64(images.routes[depth])) ^ 1 << depth, scratch.ends
    successors = scratch.successors[: images.sizes[depth]]
    while route:
        _look_up(images.tables[_highest(route & -route)], before, successors)
        route, before = route & route - 1, successors
    table, weights = images.tables[depth], images.weights[depth]
    for node in range(len(successors)):
        successor = successors[node] = table[before[node]]
        scratch.first_weights[successor] += weights[node]
    count = np.uint64(0)
    for node in range(len(successors)):
        scratch.reached[count] = node
        count += np.uint64(scratch.first_weights[node] != 0)
    return int(np.int64(count))


@helper
def _leap(scratch: Scratch, count: int, graph: FunctionalGraph) -> int:
    """Pass the weights eight steps further, which takes most of them to an attractor.

    The nodes that then have any go to the graph's queue. Return how many they are.
    """
    successors, leaps, reached = scratch.successors, scratch.leaps, scratch.reached[:count]
    for node in reached:
        leaps[node] = successors[successors[successors[successors[node]]]]
    for node in reached:
        scratch.last_weights[leaps[leaps[node]]] += scratch.first_weights[node]
    size = np.uint64(0)
    for node in reached:
        weight = scratch.last_weights[node]
        graph.queue[size], graph.weights[size] = node, weight
        scratch.first_weights[node] = scratch.last_weights[node] = 0
        size += np.uint64(weight != 0)
    return int(np.int64(size))


@helper
def _link_graph(scratch: Scratch, graph: FunctionalGraph, size: int) -> None:
    """Make a graph of the nodes in its queue, whose successors are among them."""
    numbers = scratch.leaps
    for number in range(size):
        numbers[graph.queue[number]] = number
    for number in range(size):
        node = graph.queue[number]
        graph.states[number] = scratch.ends[node]
        graph.successors[number] = numbers[scratch.successors[node]]
