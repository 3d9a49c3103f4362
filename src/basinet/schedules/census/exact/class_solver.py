"""The attractors of classes, whose blocks are sets of genes, from a solver that knows only bits."""

import numpy as np

from basinet.dynamics.circuit.cycle_arrays import PackedCycles
from basinet.dynamics.circuit.simulator import CircuitSimulator
from basinet.dynamics.circuit.step_circuit import StepCircuit
from basinet.dynamics.exhaustive.many_schedules import ScheduleAttractors, ScheduleSolver
from basinet.dynamics.exhaustive.one_schedule import step_table
from basinet.model.state_space import StateSpace
from basinet.model.update_scheme import read_schedule
from basinet.runtime.arrays import F64, U32
from basinet.schedules.interaction_graph import InteractionGraph, bits_of, unions

_MOST_ARCS_TRIED = 4


class ClassSolver:
    """Solves classes over the possible states of a network."""

    def __init__(self, space: StateSpace, graph: InteractionGraph, seed: int) -> None:
        network = space.network
        step = StepCircuit.of(network, read_schedule(network, "parallel"))
        genes = network.free[::-1]
        reads = {gene: space.mask(graph.genes_in(graph.reads[graph.bit[gene]])) for gene in genes}
        needed = unions(reads[gene] for gene in genes for _ in space.positions(gene))
        self._graph, self._table = graph, step_table(CircuitSimulator(step))
        self._solver = ScheduleSolver(self._table, space.possible_numbers(), needed, seed)
        self._bits_of = unions(space.bit[gene] for gene in genes) if space.ladders else None

    def solve(self, fine: U32, coarse: U32) -> ScheduleAttractors:
        """See `ScheduleSolver.solve`."""
        return self._solver.solve(self._bits(fine), self._bits(coarse))

    def most_classes_with(self, cycles: PackedCycles) -> F64:
        """For each cycle, an upper bound on the number of core classes that have it.

        Whether a gene takes the right values depends only on which regulators update before it.
        """
        old, new, ways = cycles.states, cycles.following(), np.ones(cycles.number)
        for gene, regulators in self._graph.regulators.items():
            if regulators.bit_count() > _MOST_ARCS_TRIED:
                ways *= 1 << regulators.bit_count()
                continue
            earlier = self._bits(unions(bits_of(regulators)))
            own = self._bits(np.array([gene], np.uint32))
            updated = (self._table[old & ~these | new & these] for these in earlier)
            right = ((states ^ new) & own == 0 for states in updated)
            ways *= sum(np.logical_and.reduceat(one, cycles.bounds[:-1]) for one in right)
        return ways

    def _bits(self, genes: U32) -> U32:
        return genes if self._bits_of is None else self._bits_of[genes]
