"""How large a census is, estimated in milliseconds and from the model alone."""

from typing import NamedTuple

import numpy as np

from basinet.runtime.jit import U64, Flags
from basinet.schedules.graph import Interactions

MOST_GENES_ESTIMATED = 64


class ClassCounts(NamedTuple):
    core: float
    all: float


def estimate_classes(graph: Interactions, probes: int) -> ClassCounts:
    """Knuth's estimate: label the arcs at random, doubling wherever both labels are possible.

    Any labelling with no contradiction so far can be completed, so the estimate is unbiased.
    """
    random = np.random.default_rng(0)
    genes = np.array([1 << place for place in range(graph.size)], np.uint64)
    not_before = np.repeat(genes[:, None], probes, axis=1)  # by gene and probe
    after = np.zeros_like(not_before)
    choices = np.zeros(probes)
    means = []
    for sources in (graph.moving, graph.held):
        for regulator, target in graph.arcs_from(sources):
            choices += _label(not_before, after, regulator, target, random.random(probes) < 0.5)
        means.append(float(np.mean(2.0 ** np.minimum(choices, 1000))))
    return ClassCounts(*means)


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
