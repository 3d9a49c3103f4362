"""How large a census is, estimated in milliseconds and from the model alone."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from basinet.runtime.arrays import U64, Flags
from basinet.schedules.interaction_graph import InteractionGraph

MOST_GENES_ESTIMATED = 64
_TYPICAL_CLASSES = 6


class ClassCountEstimate(NamedTuple):
    """Numbers of core classes and of all classes, and a few typical core classes as pieces."""

    core: float
    all: float
    typical: list[list[int]]


def estimate_classes(graph: InteractionGraph, probes: int) -> ClassCountEstimate:
    """Knuth's estimate: label the arcs at random, doubling wherever both labels are possible.

    Any labelling with no contradiction so far can be completed, so the estimate is unbiased.
    """
    random = np.random.default_rng(0)
    genes = np.array([1 << place for place in range(graph.size)], np.uint64)
    not_before = np.repeat(genes[:, None], probes, axis=1)  # by gene and probe
    after = np.zeros_like(not_before)
    weights = np.ones(probes)

    def label_arcs(sources: int) -> float:
        for regulator, target in graph.arcs_from(sources):
            coin = random.random(probes) < 0.5
            weights[_label(not_before, after, regulator, target, coin)] *= 2
        return float(weights.mean())

    core = label_arcs(graph.moving)
    drawn = random.choice(probes, _TYPICAL_CLASSES, p=weights / weights.sum())
    typical = [_pieces(graph, not_before[:, probe].tolist()) for probe in drawn]
    return ClassCountEstimate(core, label_arcs(graph.held), typical)


def _pieces(graph: InteractionGraph, not_before: list[int]) -> list[int]:
    """Genes that the same genes follow are one piece, and the more follow, the earlier it is."""
    pieces: Counter[int] = Counter()
    for gene in graph.ranked:
        pieces[not_before[gene.bit_length() - 1]] += gene & graph.moving
    earliest_first = sorted(pieces, key=int.bit_count, reverse=True)
    return [pieces[following] for following in earliest_first if pieces[following]]


def _label(not_before: U64, after: U64, regulator: int, target: int, coin: Flags) -> Flags:
    """Label one arc in every probe, close the orders under it, and tell where that was a choice."""
    j, i = regulator.bit_length() - 1, target.bit_length() - 1
    can_lead = not_before[i] & np.uint64(regulator) == 0
    can_follow = after[j] & np.uint64(target) == 0
    leads = can_lead & (coin | ~can_follow)
    earlier = np.where(leads, np.uint64(regulator), np.uint64(target))
    reach = np.where(leads, not_before[i], not_before[j])
    strict_reach = np.where(leads, not_before[i], after[j])
    reaches_earlier = not_before & earlier != 0
    after |= (after & earlier != 0) * reach | reaches_earlier * strict_reach
    not_before |= reaches_earlier * reach
    either: Flags = can_lead & can_follow
    return either
