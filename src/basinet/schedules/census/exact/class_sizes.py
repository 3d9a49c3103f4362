"""How many schedules, and how many classes, each core class stands for."""

import numpy as np

from basinet.runtime.arrays import U32, U64
from basinet.schedules.census.exact.class_size_kernels import (
    PrefixSets,
    count_input_labels,
    count_schedules,
)
from basinet.schedules.census.exact.tree_size_kernels import Trees, TreeScratch, count_placements
from basinet.schedules.counting import (
    Integers,
    from_residues,
    interleave,
    lanes_needed,
    moduli,
    placements_from,
)
from basinet.schedules.interaction_graph import InteractionGraph, bits_of

FEWEST_HANGING = 10
"""With so many genes in trees, summing the trees is the faster way to count a group."""

_TERMS_FOR_TREES = 30_000  # What that costs, in the terms of the other way.


def schedules_in(graph: InteractionGraph, fine: U32, genes: int) -> Integers:
    """The moments (see `counting`) of each core class's schedules, among so many `genes`.

    If the graph has them all, the one moment is the number of schedules.
    """
    if graph.groups == [(1 << graph.size) - 1] and not _trees(graph, graph.moving):
        # Nothing is left to interleave.
        lanes, its_moduli = lanes_needed(graph.size, genes), moduli(graph.size, genes)
        residues = [_moments(graph, fine, graph.moving, lanes, one)[0] for one in its_moduli]
        return from_residues(residues, its_moduli)
    groups = [
        [_placements(graph, fine, group, genes, modulus) for modulus in moduli(graph.size, genes)]
        for group in graph.groups
    ]
    lone = graph.size - sum(graph.groups).bit_count()
    return interleave(groups, lone, graph.size, genes, len(fine))


def counting_work(graph: InteractionGraph, fine: U32, genes: int) -> int:
    """The terms that `schedules_in` would add up, found without adding them."""
    lanes = lanes_needed(graph.size, genes)
    return len(moduli(graph.size, genes)) * sum(
        _TERMS_FOR_TREES if _trees(graph, group) else lanes * _moments(graph, fine, group, 0, 0)[1]
        for group in graph.groups
    )


def _placements(graph: InteractionGraph, fine: U32, group: int, genes: int, modulus: int) -> U64:
    if trees := _trees(graph, group):
        return _sum_trees(trees, fine, graph.size, modulus)
    moments, _ = _moments(graph, fine, group, lanes_needed(group.bit_count(), genes), modulus)
    return placements_from(moments, graph.size, modulus)


def _moments(
    graph: InteractionGraph, fine: U32, group: int, lanes: int, modulus: int
) -> tuple[U64, int]:
    size = group.bit_count()
    counts, pieces = np.zeros((2, size + 1), np.uint32)
    sets, least = np.zeros((1 << size) + 1, np.uint64), np.zeros(size, np.uint64)
    starts = PrefixSets(sets, counts, pieces, least, np.zeros((lanes, 1 << size), np.uint64))
    starts.moments[:1, 0] = 1  # The empty set has one schedule, with no blocks.
    moments = np.empty((len(fine), lanes), np.uint64)
    regulators, targets = graph.regulators_of, graph.targets_of
    return moments, count_schedules(fine, group, regulators, targets, modulus, starts, moments)


def _trees(graph: InteractionGraph, group: int) -> Trees | None:
    """The group as a trunk with trees, if enough of its genes hang in them."""
    trunk, parents = group, {}
    while leaf := next((g for g in bits_of(trunk) if _is_leaf(graph, g, trunk)), 0):
        trunk ^= leaf
        parents[leaf] = int(graph.neighbours_of[leaf]) & trunk
    if len(parents) < FEWEST_HANGING:
        return None
    genes = [*bits_of(trunk), *reversed(parents)]
    regulators = [sum(1 << genes.index(j) for j in bits_of(graph.regulators[i])) for i in genes]
    numbers = [genes.index(parents.get(gene, gene)) for gene in genes]
    return Trees(np.array(genes), np.array(regulators), np.array(numbers), trunk.bit_count())


def _is_leaf(graph: InteractionGraph, gene: int, among: int) -> bool:
    return (int(graph.neighbours_of[gene]) & among).bit_count() == 1


def _sum_trees(trees: Trees, fine: U32, genes: int, modulus: int) -> U64:
    scratch = TreeScratch(
        places=np.empty_like(trees.genes),
        weights=np.empty((len(trees.genes), genes), np.uint64),
        can_start=np.empty(1 << trees.trunk, np.bool_),
        ways=np.empty(1 << trees.trunk, np.uint64),
        moves=np.empty((3**trees.trunk, 2), np.int64),
    )
    placements = np.empty((len(fine), genes + 1), np.uint64)
    count_placements(fine, trees, modulus, scratch, placements)
    return placements


def classes_in(graph: InteractionGraph, fine: U32) -> U64:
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
