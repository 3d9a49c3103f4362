"""Rid a network of its extra attractors one at a time, or find one that every network has.

With hundreds of targets, a random network has thousands of extra attractors, and maybe only one row
in a million breaks the hardest of them. Such rows are asked for, as chance would not bring them.
"""

from contextlib import suppress
from itertools import product

import numpy as np

from basinet.dynamics.circuit.cycle_arrays import PackedCycles
from basinet.model.attractor import Cycle
from basinet.model.state_space import unpack
from basinet.rows.proofs import RowProver
from basinet.runtime.arrays import I8, I64
from basinet.runtime.deadline import OutOfWorkError
from basinet.runtime.run import current_run
from basinet.wiring.ensemble.family_rows import SearchSpace
from basinet.wiring.ensemble.targets import StatePair
from basinet.wiring.sampling.attractor_filter import AttractorFilter

_COMPARED, _STATES_COMPARED = 256, 1 << 27
_ROWS_RANKED, _ROWS_TRIED, _MOST_STATES_RANKED = 512, 3, 2048
_MOST_IDLE_MOVES = 50
_WORK_PER_NETWORK = 2e-4
_COMPARING, _REPAIRING = 40, 41  # streams of random numbers


class ExtraAttractors:
    """Searches that go by a network's extra attractors. They give up after about so much `work`."""

    def __init__(self, search: SearchSpace, attractor_filter: AttractorFilter, work: float) -> None:
        self._search, self._family, self._filter = search, search.family, attractor_filter
        self._prover = RowProver.fresh(search.family.systems[0], work)
        self._known: dict[tuple[int, StatePair], I8] = {}
        # By state, what an attractor that starts there costs. Those of the targets are free.
        self._costs = np.ones(attractor_filter.solver.size, np.int32)
        self._costs[[self._family.space.number(state) for state, _ in self._family.steps]] = 0

    def unavoidable(self) -> Cycle | None:
        """An extra attractor that no row of any gene breaks. Finding none proves nothing."""
        random = np.random.default_rng([current_run().seed, _COMPARING])
        # Comparing networks is a cheap way to drop candidates if there are many states.
        number = min(_COMPARED, _STATES_COMPARED // len(self._costs), len(self._costs))
        networks = np.stack([source.draw(number, random) for source in self._search.sources])
        rows = networks[:, 0]
        with suppress(OutOfWorkError):
            common = self._extra(rows)
            for at in range(1, number):
                if not (common := self._shared(common, networks[:, at])).number:
                    break
            while common.number:
                cycle = self._cycle(common, common.lengths().argmin())
                if (other := self._without(cycle, rows)) is None:
                    return cycle
                common = self._shared(common, other)
        return None

    def removed(self, rows: I8, stream: int) -> I8 | None:
        """A network with no extra attractor, if a local search from this one finds any.

        A move breaks a random extra attractor, by the change of one row that costs least. If that
        is no gain, the attractors that are left cost more from then on (Morris's breakout method).
        """
        random = np.random.default_rng([current_run().seed, _REPAIRING, stream])
        fewest, idle = len(self._costs), 0
        with suppress(OutOfWorkError):
            while (extra := self._extra(rows)).number:
                fewest, idle = (extra.number, 0) if extra.number < fewest else (fewest, idle + 1)
                if idle > _MOST_IDLE_MOVES:
                    return None
                costs = self._costs[extra.firsts()]
                steps = self._cycle(extra, random.choice(len(costs), p=costs / costs.sum())).steps()
                step = steps[random.integers(len(steps))]
                before = int(costs.sum())
                rows, after = self._best_move(rows, before, step, random.permutation(len(rows)))
                if after == before:
                    self._costs[extra.firsts()] += 1
            return rows
        return None

    def _best_move(self, rows: I8, cost: int, step: StatePair, genes: I64) -> tuple[I8, int]:
        """The cheapest network found that differs in one row and in this step, or else this."""
        best = rows
        for gene in genes.tolist():
            if not len(choices := self._breaking(gene, step)):
                continue
            least = self._fixed_point_costs(rows, gene, choices)
            for at in least.argsort(kind="stable")[:_ROWS_TRIED]:
                if least[at] > cost or not cost:
                    break
                other = _with_row(rows, gene, choices[at])
                if (its_cost := int(self._costs[self._extra(other).firsts()].sum())) <= cost:
                    best, cost = other, its_cost
        return best, cost

    def _fixed_point_costs(self, rows: I8, gene: int, choices: I8) -> I64:
        """For each choice of a gene's row, a lower bound on what the extra fixed points cost."""
        family, own = self._family, self._family.own_columns[gene]
        holding = np.zeros_like(rows[gene])  # It leaves the fixed points of the other genes.
        holding[own], holding[-1] = 2, 1
        extra = self._extra(_with_row(rows, gene, holding))
        fixed = extra.firsts()[extra.lengths() == 1]
        fixed = fixed[:: len(fixed) // _MOST_STATES_RANKED + 1]
        # The first gene has the highest bit.
        states = unpack(fixed, len(family.regulators))[:, ::-1].astype(np.int64)
        tie = family.rewired_ties[gene]
        inputs, needs = family.bounds.inequalities(states, own, states[:, own], tie)
        stays = choices.astype(np.float32) @ inputs.T.astype(np.float32) >= needs
        return np.asarray(stays @ self._costs[fixed])

    def _without(self, cycle: Cycle, rows: I8) -> I8 | None:
        """The network with a row that breaks the cycle, unless there is no such row."""
        for step, gene in product(cycle.steps(), range(len(rows))):
            if len(choices := self._breaking(gene, step)):
                return _with_row(rows, gene, choices[0])
        return None

    def _breaking(self, gene: int, step: StatePair) -> I8:
        """Some rows that make the targets' transitions but not this one, unless no row does."""
        if (gene, step) in self._known:
            return self._known[gene, step]
        family = self._family
        states, values = family.inputs_and_values([step])
        own, tie = family.own_columns[gene], family.rewired_ties[gene]
        broken = family.bounds.inequalities(states[gene], own, 1 - values[gene], tie)
        system = family.systems[gene].adding(*broken)
        found = self._known[gene, step] = system.numbers(self._prover.find(system, _ROWS_RANKED))
        return found

    def _extra(self, rows: I8) -> PackedCycles:
        cycles, work = self._filter.attractors(rows)
        self._prover.spend(work + _WORK_PER_NETWORK)
        return cycles.take(np.flatnonzero(self._costs[cycles.firsts()]))

    def _shared(self, cycles: PackedCycles, rows: I8) -> PackedCycles:
        """Those of the cycles that this network has too."""
        its = self._extra(rows)
        keys = set(its.take(np.flatnonzero(np.isin(its.firsts(), cycles.firsts()))).keys())
        return cycles.take(np.flatnonzero(list(map(keys.__contains__, cycles.keys()))))

    def _cycle(self, cycles: PackedCycles, number: int | np.integer) -> Cycle:
        return Cycle(*self._family.space.texts(cycles.take(np.array([number]))))


def _with_row(rows: I8, gene: int, row: I8) -> I8:
    changed = rows.copy()
    changed[gene] = row
    return changed
