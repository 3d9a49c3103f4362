"""How many schedules, and how many classes, each core class stands for."""

from functools import partial

import numpy as np

from basinet.runtime.jit import U32, U64
from basinet.schedules.counting import Integers, exact_moments, interleave
from basinet.schedules.graph import Interactions, bits_of, components
from basinet.schedules.weight_kernels import Starts, count_input_labels, count_schedules


def schedules_in(graph: Interactions, fine: U32) -> Integers:
    """The number of schedules of all free genes in each core class."""
    groups = components(graph.regulators)
    moments = [
        exact_moments(partial(_moments, graph, fine, group), group.bit_count(), graph.size)
        for group in groups
    ]
    return interleave(moments, graph.size - sum(groups).bit_count(), graph.size, len(fine))


def counting_work(graph: Interactions, fine: U32) -> int:
    """The terms that `schedules_in` would add up, found without adding them."""
    return sum(_count(graph, fine, group, 0, 0)[1] for group in components(graph.regulators))


def _moments(graph: Interactions, fine: U32, group: int, lanes: int, modulus: int) -> U64:
    return _count(graph, fine, group, lanes, modulus)[0]


def _count(graph: Interactions, fine: U32, group: int, lanes: int, modulus: int) -> tuple[U64, int]:
    size = group.bit_count()
    sets, forced = np.zeros((2, (1 << size) + 1), np.uint32)
    counts, pieces, below = np.zeros((3, size + 1), np.int64)
    starts = Starts(sets, forced, counts, pieces, below, np.zeros((lanes, 1 << size), np.uint64))
    starts.moments[:1, 0] = 1  # The empty set has one schedule, with no blocks.
    moments = np.empty((len(fine), lanes), np.uint64)
    regulators, targets = graph.regulators_of, graph.targets_of
    return moments, count_schedules(fine, group, regulators, targets, modulus, starts, moments)


def classes_in(graph: Interactions, fine: U32) -> U64:
    """The number of classes that differ from each core class only on arcs from held genes."""
    fanouts = [graph.targets[gene] for gene in bits_of(graph.held)]
    # An input with one target can go on either side of it, whatever else is decided.
    factor = 1 << sum(targets.bit_count() == 1 for targets in fanouts)
    tangled = [targets for targets in fanouts if targets.bit_count() > 1]
    labels = np.ones(len(fine), np.uint64)
    if tangled:
        targets = np.array(tangled, np.int64)
        watched = np.array(list(bits_of(int(np.bitwise_or.reduce(targets)))), np.int64)
        later = np.zeros((len(targets), len(watched)), np.int64)
        cuts = np.zeros_like(targets)
        count_input_labels(fine, graph.neighbours_of, watched, targets, later, cuts, labels)
    return labels * np.uint64(factor)
