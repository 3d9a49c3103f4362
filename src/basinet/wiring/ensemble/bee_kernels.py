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
    """The transitions that a network must make. Arrays go by gene first, and by transition last."""

    inputs: I32  # twice each regulator's value
    ties: I32  # the gene's value at a tie
    values: I32
    thresholds: I8  # of new scouts
    sizes: F64  # the chance that a scout's row has at most so many regulators


class Colony(NamedTuple):
    """The population of networks, their errors, and scratch space."""

    sites: I8  # by site, gene and entry; the last two sites are scratch
    errors: I64
    order: I64
    sums: I32


class FlightLog(NamedTuple):
    """The progress of a run. `networks` are those of its last iteration that make no error."""

    networks: I8
    best: I64  # the fewest wrong bits after each iteration


@kernel
def fly(
    bees: BeeParameters,
    wanted: TargetTransitions,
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
            if iteration and rank < bees.ne + bees.nb:
                recruits = bees.nre if rank < bees.ne else bees.nrb
                logged = _search_patch(bees, wanted, colony, site, recruits, log, logged)
            else:
                _scout(bees, wanted, colony.sites[site])
                colony.errors[site] = _wrong_bits(wanted, colony.sites[site], colony.sums, 1 << 62)
                logged = _log_if_exact(colony.sites[site], colony.errors[site], log, logged)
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
    bees: BeeParameters,
    wanted: TargetTransitions,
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
        _vary_weights(bees, recruit)
        _vary_thresholds(bees, recruit)
        errors = _wrong_bits(wanted, recruit, colony.sums, colony.errors[site])
        if errors <= colony.errors[site]:
            _copy(recruit, best)
            colony.errors[site] = errors
            logged = _log_if_exact(recruit, errors, log, logged)
    _copy(best, colony.sites[site])
    return logged


@helper
def _log_if_exact(network: I8, errors: int, log: FlightLog, logged: int) -> int:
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
def _vary_weights(bees: BeeParameters, network: I8) -> None:
    """Algorithm 4.2."""
    genes, regulators = network.shape[0], network.shape[1] - 1
    for _ in range(bees.ngh):
        gene, regulator = _index(genes), _index(regulators)
        weight = network[gene, regulator] + (1 if _rand() > 0.5 else -1)
        network[gene, regulator] = max(-bees.max_weight, min(weight, bees.max_weight))
        for _ in range(3):
            network[_index(genes), _index(regulators)] = 0


@helper
def _vary_thresholds(bees: BeeParameters, network: I8) -> None:
    """Algorithm 4.3."""
    for gene in range(len(network)):
        halves = network[gene, -1]
        rises = (_rand() >= 0.5) & (halves < bees.max_halves)
        network[gene, -1] = halves + (1 if rises else -1 if halves > -bees.max_halves else 0)


@helper
def _scout(bees: BeeParameters, wanted: TargetTransitions, network: I8) -> None:
    regulators = network.shape[1] - 1
    for gene in range(len(network)):
        luck, left = _rand(), 0
        while luck > wanted.sizes[left]:
            left += 1
        for regulator in range(regulators):
            chosen = _rand() * (regulators - regulator) < left
            weight = int(_rand() * 2 * bees.max_weight) - bees.max_weight
            network[gene, regulator] = (weight + (weight >= 0)) * chosen
            left -= chosen
        network[gene, -1] = wanted.thresholds[gene]


@helper
def _wrong_bits(wanted: TargetTransitions, network: I8, sums: I32, enough: int) -> int:
    """The wrong bits in all transitions, counted only until there are more than `enough`."""
    errors = 0
    for gene in range(len(network)):
        for step in range(len(sums)):
            sums[step] = wanted.ties[gene, step] - network[gene, -1]
        for regulator in range(network.shape[1] - 1):
            weight = network[gene, regulator]
            if weight:
                for step in range(len(sums)):
                    sums[step] += weight * wanted.inputs[gene, regulator, step]
        for step in range(len(sums)):
            errors += (sums[step] > 0) != wanted.values[gene, step]
        if errors > enough:
            break
    return errors
