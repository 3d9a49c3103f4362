"""A family's rows and attractor filter, and the genes that can have no row."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from basinet.dynamics.circuit.simulator import CircuitSimulator
from basinet.dynamics.circuit.step_circuit import StepCircuit
from basinet.dynamics.exhaustive.many_networks import NetworkBatchSolver
from basinet.dynamics.exhaustive.one_schedule import step_table
from basinet.model.update_scheme import Schedule
from basinet.rows.proofs import RowProver
from basinet.rows.row_source import RowSource
from basinet.runtime.arrays import I8, I64, U32
from basinet.runtime.run import current_run
from basinet.wiring.ensemble.network_family import NetworkFamily
from basinet.wiring.ensemble.targets import StatePair
from basinet.wiring.sampling.attractor_filter import AttractorFilter
from basinet.wiring.thresholds.weight_fitting import separable

_CONFLICT_WORK = 20
_GENES_UNPROBED = 8


class GeneConflict(NamedTuple):
    """Steps that no row of a gene makes together. If `minimal`, any fewer of them can be made.

    `beyond_any_bounds` says that no wider bounds would give the gene a row either. There are no
    steps for a kept input: the targets then lack some setting of those inputs.
    """

    steps: tuple[StatePair, ...]
    minimal: bool = True
    beyond_any_bounds: bool = True


class SearchSpace:
    """What every search of a family draws on: each gene's rows, and a filter on the attractors.

    There is no `filter` if extra attractors are allowed. `effort` is that of counting rows.
    """

    def __init__(self, family: NetworkFamily, effort: float, *, allow_extra: bool) -> None:
        self.family, self.effort = family, effort
        self.filter = None if allow_extra else _exactly_the_targets(family)
        genes = range(len(family.rewired))
        found = dict(current_run().each(lambda at: RowSource(family.systems[at], effort), genes))
        self.sources = [found[gene] for gene in genes]

    def random_network(self, *stream: int) -> I8:
        """A network that makes the transitions."""
        random = np.random.default_rng([current_run().seed, *stream])
        return np.concatenate([source.draw(1, random) for source in self.sources])

    def first_passing(self, networks: I8) -> I8 | None:
        """The first of these networks that passes the filter, if any does."""
        passing: Sequence[int] | I64 = range(networks.shape[1])
        if passing and self.filter:
            passing = self.filter.check(networks).passing
        return networks[:, passing[0]] if len(passing) else None

    def model_itself(self) -> I8 | None:
        """The model as one of the networks, if it is within the bounds and has the attractors."""
        family, rows = self.family, []
        for gene, system in zip(family.rewired, family.systems, strict=True):
            rule = family.model_rule(gene)
            row = family.bounds.row_of(rule, family.regulators) if rule else None
            if row is None or not system.has(row):
                return None
            rows.append(row)
        return self.first_passing(np.stack(rows)[:, None])

    def conflicts(self) -> dict[str, GeneConflict]:
        """The genes that cannot make the targets' transitions."""
        family = self.family
        stuck = [at for at, source in enumerate(self.sources) if source.total == 0]
        found = current_run().each(lambda at: self._conflict(at, len(stuck)), stuck)
        by_gene = {family.rewired[at]: conflict for at, conflict in found}
        if family.kept:
            for gene, step in family.targets.broken_steps(family.schedule, family.kept):
                by_gene.setdefault(gene, GeneConflict((step,)))
        if self.filter:
            by_gene |= dict.fromkeys(_inputs_with_no_target(family), GeneConflict(()))
        return {gene: by_gene[gene] for gene in family.regulators if gene in by_gene}

    def _conflict(self, gene: int, among: int) -> GeneConflict:
        system = self.family.systems[gene]
        conflict = RowProver.fresh(system, _CONFLICT_WORK / among).conflict(system)
        steps = tuple(self.family.steps[at] for at in conflict.inequalities)
        states, values = system.inputs[:, :-1] != 0, system.inputs[:, -1] < 0
        return GeneConflict(steps, conflict.minimal, not separable(states, values))


def _exactly_the_targets(family: NetworkFamily) -> AttractorFilter:
    space, cycles = family.space, family.targets.cycles
    others: U32 = np.zeros(space.size, np.uint32)
    if family.kept:
        others = step_table(
            CircuitSimulator(StepCircuit.of(space.network, Schedule((family.kept,))))
        )
        others &= np.uint32(space.mask(family.kept))
    solver = NetworkBatchSolver(
        [space.bit[gene].bit_length() - 1 for gene in family.rewired],
        others,
        [space.mask(block) for block in family.schedule.blocks],
        known=np.array([space.number(state) for state, _ in family.steps], np.uint32),
    )
    fixed = sum(cycle.length == 1 for cycle in cycles)
    probes = max(len(family.regulators) - _GENES_UNPROBED, 0) ** 2
    # Every network has the targets, so one with no more attractors than that has no others.
    return AttractorFilter(solver, family.strict, len(cycles), fixed, probes=probes)


def _inputs_with_no_target(family: NetworkFamily) -> list[str]:
    """The kept inputs, if some setting of them has no target: it will have some attractor."""
    held = [gene for gene in family.model.inputs if gene in family.kept]
    mask = family.space.mask(held)
    settings = {family.space.number(cycle.states[0]) & mask for cycle in family.targets.cycles}
    return held if len(settings) < 1 << len(held) else []
