"""A family's rows and its judge, and the questions that every method asks of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from basinet.dynamics.circuit.simulator import CircuitSimulator
from basinet.dynamics.circuit.step_circuit import StepCircuit
from basinet.dynamics.exhaustive.many_networks import NetworkBatchSolver
from basinet.dynamics.exhaustive.one_schedule import step_table
from basinet.model.intervention import read_state
from basinet.model.rules.algebra import Bits
from basinet.model.rules.rule import ThresholdRule
from basinet.model.update_scheme import Schedule
from basinet.rows.proofs import RowProver
from basinet.rows.row_source import RowSource
from basinet.rows.system import RowSystem
from basinet.runtime.arrays import I8, U32
from basinet.runtime.run import current_run
from basinet.wiring.ensemble.network_family import NetworkFamily
from basinet.wiring.ensemble.network_solver import NetworkSolver
from basinet.wiring.ensemble.targets import StatePair
from basinet.wiring.sampling.attractor_filter import AttractorFilter
from basinet.wiring.sampling.mcmc import NetworkChain
from basinet.wiring.thresholds.weight_fitting import as_weights, separable

_CONFLICT_SECONDS = 20
_COUNTING_EFFORT, _LEAST_EFFORT = 0.1, 0.002
_GENES_UNPROBED = 8


class GeneConflict(NamedTuple):
    """Steps that no row of a gene makes together. If `minimal`, any fewer of them can be made.

    `beyond_any_bounds` says that no wider bounds would give the gene a row either. There are no
    steps for a kept input: the targets then lack some setting of those inputs.
    """

    steps: tuple[StatePair, ...]
    minimal: bool
    beyond_any_bounds: bool


class SearchSpace:
    """There is no `judge` if extra attractors are allowed."""

    def __init__(self, family: NetworkFamily, seed: int, *, allow_extra: bool, count: bool) -> None:
        """Without `count`, rows are counted only where that is quick."""
        self._effort = _COUNTING_EFFORT if count else _LEAST_EFFORT
        self.family, self.seed = family, seed
        self.judge = None if allow_extra else _judge(family)
        found = dict(
            current_run().each(
                lambda at: self.source(family.systems[at]), range(len(family.rewired))
            )
        )
        self.sources = [source for _, source in sorted(found.items())]

    def source(self, system: RowSystem) -> RowSource:
        return RowSource(system, self._effort)

    def prover(self, seconds: float, like: RowSystem | None = None) -> RowProver:
        return RowProver.fresh(like or self.family.systems[0], seconds)

    def solver(
        self, judge: AttractorFilter, seconds: float, systems: Sequence[RowSystem] = ()
    ) -> NetworkSolver:
        systems = systems or self.family.systems
        return NetworkSolver(self.family, systems, judge, seconds)

    def walk(self, judge: AttractorFilter, *purpose: int) -> NetworkChain:
        random = np.random.default_rng([self.seed, *purpose])
        return NetworkChain(self.sources, judge, random)

    def anywhere(self) -> I8:
        """A network that makes the transitions."""
        random = np.random.default_rng(self.seed)
        return np.concatenate([source.draw(1, random) for source in self.sources])

    def model_rule(self, gene: str) -> ThresholdRule | None:
        family = self.family
        return as_weights(family.model, gene, family.ties[gene])

    def model_itself(self) -> I8 | None:
        """The model as one of the networks, if it is within the bounds and has the attractors."""
        family, rows = self.family, []
        for gene, system in zip(family.rewired, family.systems, strict=True):
            if (rule := self.model_rule(gene)) is None:
                return None
            *weights, threshold = rule.numbers(family.regulators)
            row = [*weights, threshold * family.bounds.scale]
            if not set(row) <= set(system.values.tolist()):
                return None
            rows.append(np.array([list(map(int, row))], np.int8))
            if not system.fits(system.indices(rows[-1]))[0]:
                return None
        network = np.stack(rows)
        passes = self.judge is None or len(self.judge.check(network).passing)
        return network[:, 0] if passes else None

    def obstacles(self) -> dict[str, GeneConflict]:
        """The genes that cannot make the targets' transitions."""
        family = self.family
        stuck = [at for at, source in enumerate(self.sources) if source.total == 0]
        found = current_run().each(lambda at: self._obstacle(at, len(stuck)), stuck)
        by_gene = {family.rewired[at]: obstacle for at, obstacle in found}
        by_gene |= _broken_by_kept_rules(family)
        if self.judge is not None:
            by_gene |= _inputs_with_no_target(family)
        return {gene: by_gene[gene] for gene in family.regulators if gene in by_gene}

    def _obstacle(self, number: int, among: int) -> GeneConflict:
        system = self.family.systems[number]
        conflict = self.prover(_CONFLICT_SECONDS / among).conflict(system)
        steps = tuple(self.family.steps[at] for at in conflict.inequalities)
        states, values = system.inputs[:, :-1] != 0, system.inputs[:, -1] < 0
        return GeneConflict(steps, conflict.minimal, not separable(states, values))


def _judge(family: NetworkFamily) -> AttractorFilter:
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


def _inputs_with_no_target(family: NetworkFamily) -> dict[str, GeneConflict]:
    """Each setting of the kept inputs has some attractor, whatever the other genes do."""
    held = [gene for gene in family.model.inputs if gene in family.kept]
    mask = family.space.mask(held)
    settings = {family.space.number(cycle.states[0]) & mask for cycle in family.targets.cycles}
    return dict.fromkeys(
        held if len(settings) < 1 << len(held) else (), GeneConflict((), True, True)
    )


def _broken_by_kept_rules(family: NetworkFamily) -> dict[str, GeneConflict]:
    broken: dict[str, GeneConflict] = {}
    model = family.model
    for step in family.steps if family.kept else ():
        values, after = (read_state(model, state) for state in step)
        for block in family.schedule.blocks:
            model.update(Bits(), values, kept := [gene for gene in block if gene in family.kept])
            for gene in kept:
                if values[gene] != after[gene]:
                    broken.setdefault(gene, GeneConflict((step,), True, True))
            values |= {gene: after[gene] for gene in block}
    return broken
