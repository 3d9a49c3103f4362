"""Which edges can no network do without? A sample never says so: only a proof does."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from basinet.model.attractor import Cycle
from basinet.runtime.arrays import I8
from basinet.runtime.deadline import OutOfWorkError
from basinet.runtime.run import current_run
from basinet.wiring.ensemble.network_solver import UnavoidableAttractors
from basinet.wiring.ensemble.search_space import SearchSpace
from basinet.wiring.ensemble.targets import StatePair
from basinet.wiring.sampling.attractor_filter import AttractorFilter

_ROW_SECONDS, _SECONDS_IN_ALL, _SECONDS_PER_EDGE = 5, 20, 10
_SWAPS = 16

ForcedBy = Literal["transitions", "no_other_attractors"]


class EdgeProof(NamedTuple):
    """Without the edge, no row makes these `steps`, or one of the `extra` attractors arises."""

    forced_by: ForcedBy
    steps: tuple[StatePair, ...] = ()
    extra: tuple[Cycle, ...] = ()


Cell = tuple[int, int]
"""A rewired gene and a regulator, by number."""


class MandatoryEdgeSearch:
    """Each edge gets a proof or a counterexample, unless the solver's limit leaves it open.

    `by_fixed_points` says, of edges with no counterexample, whether the fixed points force them.
    """

    def __init__(self, networks: I8, earlier: "MandatoryEdgeSearch | None" = None) -> None:
        self._networks = networks
        self.proofs: dict[Cell, EdgeProof] = dict(earlier.proofs) if earlier else {}
        self.by_fixed_points: dict[Cell, bool] = dict(earlier.by_fixed_points) if earlier else {}
        self.counterexamples: dict[Cell, I8] = {}
        self._doubts: list[Cell] = []
        for gene, rows in enumerate(networks):
            for regulator in range(rows.shape[1] - 1):
                if len(rows) and not rows[first := _first_zero(rows[:, regulator]), regulator]:
                    self.counterexamples[gene, regulator] = networks[:, first]
                elif (gene, regulator) not in self.proofs:
                    self._doubts.append((gene, regulator))

    def settle_by_rows(self, search: SearchSpace) -> None:
        self._record(current_run().each(partial(self._by_fixed_points, search), self._doubts))
        self._record(current_run().each(partial(self._by_rows, search), self._doubts))

    def settle(self, search: SearchSpace) -> None:
        """The cheap means for all edges, and then the solver for those that are left."""
        self.settle_by_rows(search)
        if search.judge is not None and self._networks.size:
            by_solver = partial(self._by_solver, search, search.judge)
            self._record(current_run().each(by_solver, self._doubts))

    def _record(self, findings: Iterator[tuple[Cell, EdgeProof | I8 | None]]) -> None:
        for cell, found in findings:
            if isinstance(found, EdgeProof):
                self.proofs[cell] = found
            elif found is not None:
                self.counterexamples[cell] = found
        settled = self.proofs.keys() | self.counterexamples.keys()
        self._doubts = [cell for cell in self._doubts if cell not in settled]

    def _by_fixed_points(self, search: SearchSpace, cell: Cell) -> EdgeProof | None:
        """A proof that holds under any updating, since a fixed point is one under them all."""
        steps = search.family.steps
        fixed = [at for at, (state, after) in enumerate(steps) if state == after]
        without, prover = search.family.without(*cell).keeping(fixed), search.prover(_ROW_SECONDS)
        with suppress(OutOfWorkError):
            if fixed and not prover.has_row(without):
                conflict = prover.conflict(without).inequalities
                self.by_fixed_points[cell] = True
                return EdgeProof("transitions", tuple(steps[fixed[at]] for at in conflict))
            self.by_fixed_points[cell] = False
        return None

    def _by_rows(self, search: SearchSpace, cell: Cell) -> EdgeProof | I8 | None:
        without = search.family.without(*cell)
        prover = search.prover(_ROW_SECONDS)
        with suppress(OutOfWorkError):
            if not len(found := prover.find(without)):
                steps = prover.conflict(without).inequalities
                return EdgeProof("transitions", tuple(search.family.steps[at] for at in steps))
            # Try these rows in some of the networks.
            hosts = self._networks[:, :_SWAPS]
            variants = np.repeat(hosts, len(found), axis=1)
            variants[cell[0]] = np.tile(without.numbers(found), (hosts.shape[1], 1))
            if hosts.size and search.judge is None:
                return variants[:, 0]
            if hosts.size and search.judge and len(passing := search.judge.check(variants).passing):
                return variants[:, passing[0]]
        return None

    def _by_solver(
        self, search: SearchSpace, judge: AttractorFilter, cell: Cell
    ) -> EdgeProof | I8 | None:
        systems = list(search.family.systems)
        systems[cell[0]] = search.family.without(*cell)
        seconds = min(_SECONDS_IN_ALL / len(self._doubts), _SECONDS_PER_EDGE)
        with suppress(OutOfWorkError):
            found = search.solver(judge, seconds, systems).solve(self._networks[:, 0])
            return (
                EdgeProof("no_other_attractors", extra=found.cycles)
                if isinstance(found, UnavoidableAttractors)
                else found
            )
        return None


def _first_zero(weights: I8) -> int:
    """It is nearly always among the first few of maybe millions."""
    head = weights[:1000]
    return int(((weights if head.all() else head) == 0).argmax())
