"""The stages of an ensemble, arranged so that each keeps what it has if time runs out."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial

import numpy as np

from basinet.runtime.arrays import I8
from basinet.runtime.deadline import OutOfWorkError
from basinet.runtime.progress import Progress
from basinet.runtime.run import Certainty, current_run
from basinet.statistics import Share
from basinet.wiring.ensemble.bees import BeeOptions, BeesAlgorithm
from basinet.wiring.ensemble.bounds import Bounds
from basinet.wiring.ensemble.edges import Edge, tally, written_signs
from basinet.wiring.ensemble.mandatory_edges import MandatoryEdgeSearch
from basinet.wiring.ensemble.model_membership import Membership, compare_rules
from basinet.wiring.ensemble.network_family import NetworkFamily
from basinet.wiring.ensemble.network_solver import UnavoidableAttractors
from basinet.wiring.ensemble.result import Ensemble, SparsestNetwork
from basinet.wiring.ensemble.search_space import GeneConflict, SearchSpace
from basinet.wiring.ensemble.sparsest import SparsestSearch
from basinet.wiring.sampling.network_sampler import NetworkSample, NetworkSampler

_QUICK_SECONDS, _EXISTENCE_SECONDS = 0.5, 10


class EnsemblePipeline:
    """`asked` are the bounds of a random row, which give the baseline."""

    def __init__(self, family: NetworkFamily, asked: Bounds) -> None:
        self.family, self._asked = family, asked
        self._counts: list[int | None] = [None] * len(family.rewired)
        self.membership = Membership()
        self._obstacles: dict[str, GeneConflict] = {}
        self._unavoidable: UnavoidableAttractors | None = None
        self._sample = NetworkSample()
        self._networks: I8 | None = None
        self._example: I8 | None = None
        self._bees: BeesAlgorithm | None = None
        self._necessity: MandatoryEdgeSearch | None = None
        self._sparsest: SparsestSearch | None = None

    def run(
        self, size: int, seed: int, bees: BeeOptions | None, *, allow_extra: bool, sparsest: bool
    ) -> None:
        with Progress("Counting rows"):
            search = SearchSpace(self.family, seed, allow_extra=allow_extra, count=not bees)
            self._counts = [source.total for source in search.sources]
            self._obstacles = search.obstacles()
        if self.family.model.rules:
            self.membership = compare_rules(search, has_targets=self.membership.has_targets)
        if self._obstacles:
            return
        if bees:
            self._fly(search, size, bees)
        else:
            self._draw(search, size)
        if self._unavoidable is not None:
            return
        networks = self._networks = self._joined(self._sample.first(size))
        if not networks.size and self._example is not None:
            networks = self._example[:, None]
        self._necessity = MandatoryEdgeSearch(networks, self._necessity)
        with Progress("Proving which edges are needed"):
            self._necessity.settle(search)
        if sparsest and networks.size:
            self._sparsest = SparsestSearch(search, networks)
            with Progress("Searching for the sparsest network"):
                current_run().call(self._sparsest.improve)

    def _fly(self, search: SearchSpace, size: int, options: BeeOptions) -> None:
        self._bees = BeesAlgorithm(
            search, options, self._asked.size_shares(len(self.family.regulators))
        )
        self._sample = self._bees.sample
        self._bees.run(size)
        if not self._sample.parts:
            current_run().call(partial(self._any_network, search))

    def _draw(self, search: SearchSpace, size: int) -> None:
        sampler = NetworkSampler(search.sources, search.judge, search.seed)
        self._sample = sampler.sample
        if sampler.try_a_few(size):  # The quick proofs come first, in case time runs out.
            self._necessity = MandatoryEdgeSearch(self._joined(self._sample.first(size)))
            self._necessity.settle_by_rows(search)
        else:
            current_run().call(partial(self._any_network, search, _QUICK_SECONDS))
        if self._unavoidable is None:
            sampler.run(size, rescue=partial(self._any_network, search))

    def _any_network(self, search: SearchSpace, seconds: float = _EXISTENCE_SECONDS) -> I8 | None:
        """Find an example, or prove that there is none, if that can be done in time."""
        if self._example is None:
            self._example = search.model_itself() if search.judge else search.anywhere()
        if self._example is None and search.judge is not None:
            with suppress(OutOfWorkError):
                found = search.solver(search.judge, seconds).solve(search.anywhere())
                if isinstance(found, UnavoidableAttractors):
                    self._unavoidable = found
                else:
                    self._example = found
        return self._example

    def _joined(self, parts: list[I8]) -> I8:
        none = np.empty((len(self.family.rewired), 0, len(self.family.regulators) + 1), np.int8)
        return np.concatenate(parts, axis=1) if parts else none

    def result(
        self, size: int, options: Mapping[str, object], seed: int, *, finished: bool
    ) -> Ensemble:
        parts = self._sample.first(size)
        networks = self._joined(parts) if self._networks is None else self._networks
        best = self._sparsest
        impossible = bool(self._obstacles) or self._unavoidable is not None
        whole = finished and networks.shape[1] == size
        certainty: Certainty = "exact" if impossible else "sampled" if whole else "partial"
        necessity = self._necessity
        if necessity is None or self._networks is None:
            necessity = MandatoryEdgeSearch(networks, necessity)
        counterexamples = {
            rows.tobytes(): rows for _, rows in sorted(necessity.counterexamples.items())
        }
        edges = self._edges(size, necessity, {key: at for at, key in enumerate(counterexamples)})
        return Ensemble(
            certainty=certainty,
            options=options,
            seed=seed,
            family=self.family,
            exists=False
            if impossible
            else bool(networks.size or self._example is not None) or None,
            found=networks,
            row_counts=None
            if options["method"] == "bees"
            else dict(zip(self.family.rewired, self._counts, strict=True)),
            edges=() if impossible else tuple(edges),
            membership=self.membership if self.family.model.rules else None,
            lacking=tuple(counterexamples.values()),
            tried=self._sample.tried,
            accepted=self._sample.accepted,
            by_chains=self._sample.by_chains,
            rhat=max(filter(None, self._sample.rhats(size)), default=None),
            runs=tuple(self._bees.runs) if self._bees else (),
            sparsest=SparsestNetwork(best.rows, best.edges, best.lower_bound) if best else None,
            obstacles=self._obstacles,
            unavoidable=self._unavoidable and self._unavoidable.cycles,
            timed_out=not finished,
        )

    def _edges(
        self, size: int, necessity: MandatoryEdgeSearch, numbers: dict[bytes, int]
    ) -> Iterator[Edge]:
        family = self.family
        baseline = self._asked.baseline(len(family.regulators))
        table = None  # by gene, regulator and kind: a share and the ends of its interval
        if tallies := [tally(family, part) for part in self._sample.first(size)]:
            shares = np.array(self._sample.shares(tallies, size))
            table = np.moveaxis(shares, (0, 1), (3, 2)).tolist()
        for gene, (target, signs) in enumerate(
            zip(family.rewired, written_signs(family), strict=True)
        ):
            for entry, regulator in enumerate(family.regulators):
                present, inhibit, activate, effective = (
                    [Share(*share) for share in table[gene][entry]] if table else [None] * 4
                )
                lacking = necessity.counterexamples.get((gene, entry))
                yield Edge(
                    regulator,
                    target,
                    present,
                    inhibit,
                    activate,
                    effective,
                    baseline,
                    signs.get(regulator),
                    necessity.proofs.get((gene, entry)),
                    None if lacking is None else numbers[lacking.tobytes()],
                    necessity.by_fixed_points.get((gene, entry)) if lacking is None else False,
                )
