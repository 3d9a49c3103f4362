"""Algorithms 4.2 to 4.4 of Ruz et al. 2014. Thresholds are counted in halves."""

from typing import NamedTuple

import numpy as np

from basinet.runtime.arrays import F64, I8, I32, I64
from basinet.runtime.jit import helper, kernel

# Numba's own generator, which each thread has to itself, is the only one that allocates nothing.
_seed, _rand = np.random.seed, np.random.random


class BeeParameters(NamedTuple):
    """The paper's parameters, under its names, and the bounds."""

    ns: int
    ne: int
    nb: int
    nre: int
    nrb: int
    ngh: int
    max_weight: int
    max_halves: int


class TargetTransitions(NamedTuple):
    """Arrays go by gene first, and by transition last."""

    seen: I32  # twice each regulator's value
    ties: I32  # the gene's value at a tie
    values: I32
    thresholds: I8  # of new scouts
    sizes: F64  # the chance that a scout's row has at most so many regulators


class Colony(NamedTuple):
    sites: I8  # by site, gene and entry; the last two sites are scratch
    errors: I64
    order: I64
    sums: I32


class FlightLog(NamedTuple):
    """`networks` are those of the last iteration that make every transition."""

    networks: I8
    best: I64  # the fewest wrong bits after each iteration


@kernel
def fly(
    hive: BeeParameters,
    task: TargetTransitions,
    colony: Colony,
    log: FlightLog,
    first: int,
    last: int,
    seed: int,
) -> tuple[int, int]:
    """Run iterations until one logs a network. Return the next iteration, and the number logged.

    Iteration 0 makes the population.
    """
    _seed(seed)
    logged = 0
    for iteration in range(first, last):
        _rank(colony.errors, colony.order)
        for rank, site in enumerate(colony.order):
            if iteration and rank < hive.ne + hive.nb:
                recruits = hive.nre if rank < hive.ne else hive.nrb
                logged = _search_patch(hive, task, colony, site, recruits, log, logged)
            else:
                _scout(hive, task, colony.sites[site])
                colony.errors[site] = _wrong_bits(task, colony.sites[site], colony.sums, 1 << 62)
                logged = _note(colony.sites[site], colony.errors[site], log, logged)
        log.best[iteration] = colony.errors[0]
        for errors in colony.errors:
            log.best[iteration] = min(log.best[iteration], errors)
        if logged:
            return iteration + 1, logged
    return last, 0


@helper
def _rank(errors: I64, order: I64) -> None:
    for end in range(1, len(order)):
        for at in range(end, 0, -1):
            if errors[order[at - 1]] <= errors[order[at]]:
                break
            order[at - 1], order[at] = order[at], order[at - 1]


@helper
def _search_patch(
    hive: BeeParameters,
    task: TargetTransitions,
    colony: Colony,
    site: int,
    recruits: int,
    log: FlightLog,
    logged: int,
) -> int:
    """The fittest recruit takes over the site, unless it is worse."""
    best, recruit = colony.sites[-2], colony.sites[-1]
    _copy(colony.sites[site], best)
    for _ in range(recruits):
        _copy(colony.sites[site], recruit)
        _vary_weights(hive, recruit)
        _vary_thresholds(hive, recruit)
        errors = _wrong_bits(task, recruit, colony.sums, colony.errors[site])
        if errors <= colony.errors[site]:
            _copy(recruit, best)
            colony.errors[site] = errors
            logged = _note(recruit, errors, log, logged)
    _copy(best, colony.sites[site])
    return logged


@helper
def _note(network: I8, errors: int, log: FlightLog, logged: int) -> int:
    if errors:
        return logged
    _copy(network, log.networks[logged])
    return logged + 1


@helper
def _copy(network: I8, copy: I8) -> None:
    for gene in range(network.shape[0]):
        for entry in range(network.shape[1]):
            copy[gene, entry] = network[gene, entry]


@helper
def _index(size: int) -> int:
    """The paper's round((n - 1) * rand), which gives the first and the last half the chance."""
    return int((size - 1) * _rand() + 0.5)


@helper
def _vary_weights(hive: BeeParameters, network: I8) -> None:
    """Algorithm 4.2."""
    genes, regulators = network.shape[0], network.shape[1] - 1
    for _ in range(hive.ngh):
        gene, regulator = _index(genes), _index(regulators)
        weight = network[gene, regulator] + (1 if _rand() > 0.5 else -1)
        network[gene, regulator] = max(-hive.max_weight, min(weight, hive.max_weight))
        for _ in range(3):
            network[_index(genes), _index(regulators)] = 0


@helper
def _vary_thresholds(hive: BeeParameters, network: I8) -> None:
    """Algorithm 4.3."""
    for gene in range(len(network)):
        halves = network[gene, -1]
        rises = (_rand() >= 0.5) & (halves < hive.max_halves)
        network[gene, -1] = halves + (1 if rises else -1 if halves > -hive.max_halves else 0)


@helper
def _scout(hive: BeeParameters, task: TargetTransitions, network: I8) -> None:
    regulators = network.shape[1] - 1
    for gene in range(len(network)):
        luck, left = _rand(), 0
        while luck > task.sizes[left]:
            left += 1
        for regulator in range(regulators):
            chosen = _rand() * (regulators - regulator) < left
            weight = int(_rand() * 2 * hive.max_weight) - hive.max_weight
            network[gene, regulator] = (weight + (weight >= 0)) * chosen
            left -= chosen
        network[gene, -1] = task.thresholds[gene]


@helper
def _wrong_bits(task: TargetTransitions, network: I8, sums: I32, enough: int) -> int:
    """It stops counting once there are more than `enough`."""
    errors = 0
    for gene in range(len(network)):
        for step in range(len(sums)):
            sums[step] = task.ties[gene, step] - network[gene, -1]
        for regulator in range(network.shape[1] - 1):
            weight = network[gene, regulator]
            if weight:
                for step in range(len(sums)):
                    sums[step] += weight * task.seen[gene, regulator, step]
        for step in range(len(sums)):
            errors += (sums[step] > 0) != task.values[gene, step]
        if errors > enough:
            break
    return errors
