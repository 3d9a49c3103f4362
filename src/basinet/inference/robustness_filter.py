"""Dynamics as evidence: only those consistent networks count that have robust dynamics."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from math import ceil

import numpy as np

from basinet.dynamics.exhaustive.many_networks import MOST_GENES, NetworkBatchSolver
from basinet.errors import InputError, TooLargeError, check_at_least
from basinet.inference.methods.exact import system_for
from basinet.inference.methods.gene_findings import GeneFindings
from basinet.inference.prior_knowledge import VALUES
from basinet.inference.problem import Problem
from basinet.json_values import Json
from basinet.rows.row_source import RowSource
from basinet.runtime.arrays import I8
from basinet.runtime.run import current_run
from basinet.statistics import Frequencies, Share, largest_errors
from basinet.wiring.sampling.attractor_filter import AttractorFilter
from basinet.wiring.sampling.network_sampler import NetworkSample, NetworkSampler

DEFAULT_NETWORKS = 2000


@dataclass(frozen=True)
class Selection:
    """The outcome of choosing networks by their dynamics.

    Of `wanted` networks, `found` have so few attractors and so many states in each basin.
    """

    max_attractors: int | None
    min_basin: int | None
    wanted: int
    found: int
    tried: int
    accepted: int
    guarantee: str

    def to_dict(self) -> Json:
        acceptance = Share.of(self.accepted, self.tried)._asdict() if self.tried else None
        return {**vars(self), "acceptance": acceptance}


class DynamicsFilter:
    """Draws consistent networks, and keeps those with few attractors or large basins.

    What it has drawn stays if time runs out.
    """

    def __init__(
        self,
        problem: Problem,
        max_attractors: int | None,
        min_basin: float | None,
        size: int | None,
    ) -> None:
        """`min_basin` is a share of all states if it is at most 1, and otherwise a number."""
        if len(problem.genes) > MOST_GENES:
            raise TooLargeError(
                f"the dynamics of {len(problem.genes)} genes are beyond the limit of {MOST_GENES}. "
                "Choose some with --genes"
            )
        states = 1 << len(problem.genes)
        check_at_least("max_attractors", max_attractors, 1)
        if min_basin is not None and not 0 < min_basin <= states:
            raise InputError(
                f"min_basin must be a share above 0, or a number of states up to {states:,}, "
                f"not {min_basin:g}"
            )
        if min_basin and problem.missing[_last_samples(problem)].any():
            raise InputError("min_basin needs each series' last state, in which a level is missing")
        self._problem, self._most, self._size = problem, max_attractors, size or DEFAULT_NETWORKS
        self._least = ceil(min_basin * (states if min_basin <= 1 else 1)) if min_basin else None
        self._sample, self._counted = NetworkSample(), True

    def run(self) -> None:
        """Draw until there are enough networks."""
        problem = self._problem

        def source(target: int) -> RowSource:
            known = problem.known_to(target)
            return RowSource(system_for(known, target, known.levels))

        by_gene = sorted(current_run().each(source, range(problem.size)))
        sources = [one for _, one in by_gene]
        self._counted = all(one.total is not None for one in sources)
        sampler = NetworkSampler(sources, self._attractor_filter())
        self._sample = sampler.sample
        sampler.run(self._size)

    def _attractor_filter(self) -> AttractorFilter:
        problem = self._problem
        places = np.arange(len(problem.genes))[::-1]
        blocks = [(1 << places[problem.blocks == at]).sum() for at in np.unique(problem.blocks)]
        watched = problem.levels[_last_samples(problem)].astype(np.int64) @ (1 << places)
        others = np.zeros(1 << len(places), np.uint32)
        solver = NetworkBatchSolver(places.tolist(), others, blocks, watched=watched.tolist())
        most = self._most or solver.size
        return AttractorFilter(solver, partial(_strict, problem), most, most, self._least or 0)

    def applied(self, findings: Mapping[int, GeneFindings]) -> dict[int, GeneFindings]:
        """The findings with frequencies over the networks drawn. What was proven still stands."""
        if not (parts := self._sample.first(self._size)):
            return {gene: replace(found, frequencies=None) for gene, found in findings.items()}
        hits = [(part[..., None] == VALUES).sum(axis=1) for part in parts]
        shares, low, high = self._sample.shares(hits, self._size)
        errors = largest_errors(shares, low, high)
        rows = (np.concatenate(parts, axis=1) - VALUES[0]).astype(np.uint8)
        rhats = self._sample.rhats(self._size)
        return {
            gene: replace(
                found,
                frequencies=Frequencies(shares[gene], errors[gene], rhats[gene] if rhats else None),
                draws=rows[gene],
            )
            for gene, found in findings.items()
        }

    def selection(self) -> Selection:
        """What was asked for, and how many networks were tried and found."""
        sample = self._sample
        found = sum(part.shape[1] for part in sample.first(self._size))
        guarantee = "uniform" if self._counted and not sample.by_chains else "chain"
        return Selection(
            self._most, self._least, self._size, found, sample.tried, sample.accepted, guarantee
        )


def _last_samples(problem: Problem) -> list[int]:
    return list(dict(problem.transitions[:, [0, 2]].tolist()).values())


def _strict(problem: Problem, rows: I8) -> I8:
    """Add the threshold of 0. A tie that keeps the value is one more on the gene's own weight."""
    strict = np.pad(rows, ((0, 0), (0, 0), (0, 1)))
    keeping = np.flatnonzero(~problem.degrading)
    strict[keeping, :, keeping] += 1
    return strict
