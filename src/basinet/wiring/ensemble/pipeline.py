"""The stages of an ensemble, arranged so that each keeps what it has if time runs out."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from basinet.model.attractor import Cycle
from basinet.runtime.arrays import I8
from basinet.runtime.deadline import OutOfWorkError
from basinet.runtime.progress import Progress
from basinet.runtime.run import Run, current_run
from basinet.statistics import Share
from basinet.wiring.ensemble.bees import BeeOptions, BeeRun, BeeRuns, BeesAlgorithm
from basinet.wiring.ensemble.bounds import Bounds
from basinet.wiring.ensemble.edges import Edge, edge_counts
from basinet.wiring.ensemble.extra_attractors import ExtraAttractors
from basinet.wiring.ensemble.family_rows import GeneConflict, SearchSpace
from basinet.wiring.ensemble.mandatory_edges import MandatoryEdgeSearch
from basinet.wiring.ensemble.model_membership import Membership, compare_rules
from basinet.wiring.ensemble.network_family import NetworkFamily
from basinet.wiring.ensemble.network_solver import NetworkSolver, UnavoidableAttractors
from basinet.wiring.ensemble.result import Ensemble
from basinet.wiring.ensemble.sparsest import SparsestSearch
from basinet.wiring.sampling.attractor_filter import AttractorFilter
from basinet.wiring.sampling.network_sampler import NetworkSample, NetworkSampler

_QUICK_WORK, _START_WORK, _EXISTENCE_WORK = 0.5, 6, 10
_STARTING = 42  # its stream of random numbers
_COUNTING_EFFORT, _EFFORT_FOR_BEES = 0.1, 0.002  # The bees need counts only to see a gene fail.


def _decide(
    search: SearchSpace, attractor_filter: AttractorFilter, work: float
) -> I8 | UnavoidableAttractors:
    """A network, or a proof that there is none. Raises `OutOfWorkError` if there is neither."""
    if cycle := ExtraAttractors(search, attractor_filter, _EXISTENCE_WORK).unavoidable():
        return UnavoidableAttractors((cycle,))
    return NetworkSolver(search.family, attractor_filter, work).solve(search.random_network())


def _start(search: SearchSpace, attractor_filter: AttractorFilter, chain: int) -> I8 | None:
    """A chain's first network. Each has its own, so that R-hat shows it if they do not mix."""
    rows = search.random_network(_STARTING, chain)
    return ExtraAttractors(search, attractor_filter, _START_WORK).removed(rows, chain)


class EnsemblePipeline:
    """Counts rows, finds networks, proves edges and thins, as the `options` of `ensemble` ask.

    `asked` are the bounds of a random row, which give the baseline.
    """

    def __init__(self, family: NetworkFamily, asked: Bounds, options: Mapping[str, Any]) -> None:
        self.family, self._asked, self._options = family, asked, options
        self._size: int = options["size"]
        self._counts: dict[str, int | None] = dict.fromkeys(family.rewired)
        self._membership = Membership()
        self._conflicts: dict[str, GeneConflict] = {}
        self._unavoidable: tuple[Cycle, ...] | None = None
        self._sample = NetworkSample()
        self._found: I8 | None = None
        self._example: I8 | None = None
        self._bee_runs: list[BeeRun] = []
        self._mandatory = MandatoryEdgeSearch()
        self._sparsest: SparsestSearch | None = None

    def run(self, bees: BeeOptions | None, *, model_has_targets: bool | None) -> None:
        """Go through the stages, until one shows that there is no network."""
        family, self._membership = self.family, Membership(model_has_targets)
        with Progress("Counting rows"):
            effort = _EFFORT_FOR_BEES if bees else _COUNTING_EFFORT
            search = SearchSpace(family, effort, allow_extra=self._options["allow_extra"])
            totals = (source.total for source in search.sources)
            self._counts.update(zip(family.rewired, totals, strict=True))
            self._conflicts = search.conflicts()
        if family.model.rules:
            self._membership = compare_rules(family, has_targets=model_has_targets)
        if self._conflicts:
            return
        if bees:
            self._run_bees(search, bees)
        else:
            self._draw(search)
        if self._unavoidable is not None:
            return
        networks = self._found = self._drawn()
        if not networks.size and self._example is not None:
            networks = self._example[:, None]
        self._mandatory.start_from(networks)
        with Progress("Proving which edges are needed"):
            self._mandatory.settle(search)
        if self._options["sparsest"] and networks.size:
            self._sparsest = SparsestSearch(search, networks)
            with Progress("Searching for the sparsest network"):
                current_run().call(self._sparsest.improve)

    def _run_bees(self, search: SearchSpace, options: BeeOptions) -> None:
        bees = BeesAlgorithm(search, options, self._asked.size_shares(len(self.family.regulators)))
        self._sample, self._bee_runs = bees.sample, bees.runs
        bees.run(self._size)
        if not self._sample.parts:
            current_run().call(partial(self._any_network, search))
        if search.filter and not (self._sample.parts or self._is_decided):
            self._example = current_run().call(partial(_start, search, search.filter, 0))

    @property
    def _is_decided(self) -> bool:
        return self._example is not None or self._unavoidable is not None

    def _draw(self, search: SearchSpace) -> None:
        sampler = NetworkSampler(search.sources, search.filter)
        self._sample = sampler.sample
        if sampler.pilot(self._size):  # The quick proofs come first, in case time runs out.
            self._mandatory.start_from(self._drawn())
            self._mandatory.settle_by_rows(search)
        else:
            current_run().call(partial(self._any_network, search, _QUICK_WORK))
        if self._unavoidable is None:
            find_start = partial(_start, search, search.filter) if search.filter else None
            sampler.run(self._size, find_start, partial(self._any_network, search))

    def _any_network(self, search: SearchSpace, work: float = _EXISTENCE_WORK) -> I8 | None:
        """Find an example, or prove that there is none, if so much work can."""
        if self._example is None:
            self._example = search.model_itself() if search.filter else search.random_network()
        if self._example is None and search.filter:
            with suppress(OutOfWorkError):
                found = _decide(search, search.filter, work)
                if isinstance(found, UnavoidableAttractors):
                    self._unavoidable = found.cycles
                else:
                    self._example = found
        return self._example

    def _drawn(self) -> I8:
        return self.family.joined(self._sample.first(self._size))

    def result(self, run: Run) -> Ensemble:
        """All that the stages found, however far they got."""
        family, sample, found = self.family, self._sample, self._found
        if found is None:
            self._mandatory.start_from(found := self._drawn())
        certainty = run.certainty("sampled" if found.shape[1] == self._size else "partial")
        exists = True if found.size or self._example is not None else None
        if self._conflicts or self._unavoidable is not None:
            certainty, exists = "exact", False
        by_edge = sorted(self._mandatory.counterexamples.items())
        counterexamples = {rows.tobytes(): rows[:, None] for _, rows in by_edge}
        runs, by_bees = tuple(self._bee_runs), self._options["method"] == "bees"
        return Ensemble(
            certainty=certainty,
            options=self._options,
            seed=run.seed,
            family=family,
            exists=exists,
            found=family.networks(found),
            rows=None if by_bees else self._counts,
            edges=() if exists is False else tuple(self._edges(counterexamples)),
            model=self._membership if family.model.rules else None,
            counterexamples=family.networks(family.joined([*counterexamples.values()])),
            tried=sample.tried,
            accepted=sample.accepted,
            by_chains=sample.by_chains,
            rhat=max(sample.rhats(self._size), default=None),
            bees=BeeRuns(len(runs), len(runs) - found.shape[1], runs) if by_bees else None,
            sparsest=self._sparsest.best() if self._sparsest else None,
            conflicts=self._conflicts,
            unavoidable=self._unavoidable,
            timed_out=bool(run.cut_by),
        )

    def _edges(self, counterexamples: Iterable[bytes]) -> Iterator[Edge]:
        family, mandatory = self.family, self._mandatory
        numbers = {rows: number for number, rows in enumerate(counterexamples)}
        baseline = self._asked.baseline(len(family.regulators))
        table = None  # by gene, regulator and kind: a share and the ends of its interval
        if counts := [edge_counts(family, part) for part in self._sample.first(self._size)]:
            table = np.stack(self._sample.shares(counts, self._size), axis=-1).tolist()
        for gene, target in enumerate(family.rewired):
            rule = family.model.rules.get(target)
            signs = rule.written_signs() if rule else {}
            for entry, regulator in enumerate(family.regulators):
                shares = map(Share._make, table[gene][entry]) if table else [None] * 4
                proof, number = mandatory.proofs.get((gene, entry)), None
                by_fixed_points = mandatory.by_fixed_points.get((gene, entry))
                if (rows := mandatory.counterexamples.get((gene, entry))) is not None:
                    number, by_fixed_points = numbers[rows.tobytes()], False
                proven = (proof, number, by_fixed_points)
                yield Edge._make(
                    (regulator, target, *shares, baseline, signs.get(regulator), *proven)
                )
