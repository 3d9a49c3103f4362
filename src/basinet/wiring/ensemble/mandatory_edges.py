"""Which edges can no network do without? A sample never says so: only a proof does."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from basinet.model.attractor import Cycle
from basinet.rows.proofs import RowProver
from basinet.runtime.arrays import I8
from basinet.runtime.deadline import OutOfWorkError
from basinet.runtime.run import current_run
from basinet.wiring.ensemble.family_rows import SearchSpace
from basinet.wiring.ensemble.network_family import NetworkFamily
from basinet.wiring.ensemble.network_solver import NetworkSolver, UnavoidableAttractors
from basinet.wiring.ensemble.targets import StatePair
from basinet.wiring.sampling.attractor_filter import AttractorFilter

_ROW_WORK, _WORK_IN_ALL, _WORK_PER_EDGE = 5, 20, 10
_SWAPS = 16

ForcedBy = Literal["transitions", "no_other_attractors"]


class EdgeProof(NamedTuple):
    """Why an edge is mandatory.

    Without it, no row makes these `steps`, or one of the `extra` attractors arises.
    """

    forced_by: ForcedBy
    steps: tuple[StatePair, ...] = ()
    extra: tuple[Cycle, ...] = ()


Cell = tuple[int, int]
"""A rewired gene and a regulator, by number."""


class MandatoryEdgeSearch:
    """Gives each edge a proof or a counterexample, unless the solver's limit leaves it open.

    `by_fixed_points` says, of edges with no counterexample, whether the fixed points force them.
    """

    def __init__(self) -> None:
        self.proofs: dict[Cell, EdgeProof] = {}
        self.by_fixed_points: dict[Cell, bool] = {}

    def start_from(self, networks: I8) -> None:
        """Take the counterexamples from these networks alone. What was proven still stands."""
        self._networks = networks
        self.counterexamples: dict[Cell, I8] = {}
        self._undecided: list[Cell] = []
        for gene, regulator in np.ndindex(len(networks), networks.shape[2] - 1):
            if (first := _first_zero(networks[gene, :, regulator])) is not None:
                self.counterexamples[gene, regulator] = networks[:, first]
            elif (gene, regulator) not in self.proofs:
                self._undecided.append((gene, regulator))

    def settle_by_rows(self, search: SearchSpace) -> None:
        """The cheap means, which look at one gene's rows at a time."""
        self._settle(partial(self._by_fixed_points, search.family))
        self._settle(partial(self._by_rows, search))

    def settle(self, search: SearchSpace) -> None:
        """The cheap means for all edges, and then the solver for those that are left."""
        self.settle_by_rows(search)
        if search.filter and self._networks.size:
            self._settle(partial(self._by_solver, search.family, search.filter))

    def _settle(self, decide: Callable[[Cell], EdgeProof | I8 | None]) -> None:
        def attempt(cell: Cell) -> EdgeProof | I8 | None:
            with suppress(OutOfWorkError):
                return decide(cell)
            return None

        for cell, found in current_run().each(attempt, self._undecided):
            if isinstance(found, EdgeProof):
                self.proofs[cell] = found
            elif found is not None:
                self.counterexamples[cell] = found
        settled = self.proofs.keys() | self.counterexamples.keys()
        self._undecided = [cell for cell in self._undecided if cell not in settled]

    def _by_fixed_points(self, family: NetworkFamily, cell: Cell) -> EdgeProof | None:
        """A proof that holds under any updating, since a fixed point is one under them all."""
        fixed = [at for at, (state, after) in enumerate(family.steps) if state == after]
        without = family.without(*cell).keeping(fixed)
        prover = RowProver.fresh(without, _ROW_WORK)
        if not fixed or prover.has_row(without):
            self.by_fixed_points[cell] = False
            return None
        conflict = prover.conflict(without).inequalities
        self.by_fixed_points[cell] = True
        return EdgeProof("transitions", tuple(family.steps[fixed[at]] for at in conflict))

    def _by_rows(self, search: SearchSpace, cell: Cell) -> EdgeProof | I8 | None:
        """A proof if no row lacks the edge, or else any network that can take such a row."""
        without = search.family.without(*cell)
        prover = RowProver.fresh(without, _ROW_WORK)
        if not len(found := prover.find(without)):
            steps = prover.conflict(without).inequalities
            return EdgeProof("transitions", tuple(search.family.steps[at] for at in steps))
        hosts = self._networks[:, :_SWAPS]
        variants = np.repeat(hosts, len(found), axis=1)
        variants[cell[0]] = np.tile(without.numbers(found), (hosts.shape[1], 1))
        return search.first_passing(variants)

    def _by_solver(
        self, family: NetworkFamily, attractor_filter: AttractorFilter, cell: Cell
    ) -> EdgeProof | I8:
        systems = list(family.systems)
        systems[cell[0]] = family.without(*cell)
        work = min(_WORK_IN_ALL / len(self._undecided), _WORK_PER_EDGE)
        found = NetworkSolver(family, attractor_filter, work, systems).solve(self._networks[:, 0])
        if isinstance(found, UnavoidableAttractors):
            return EdgeProof("no_other_attractors", extra=found.cycles)
        return found


def _first_zero(weights: I8) -> int | None:
    """The place of the first 0, which is nearly always among the first few of maybe millions."""
    head = weights[:1000]
    zeros = (weights if head.all() else head) == 0
    return int(zeros.argmax()) if zeros.any() else None
