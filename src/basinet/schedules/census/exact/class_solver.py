"""The attractors of classes, whose blocks are sets of genes, from a solver that knows only bits."""

from basinet.dynamics.circuit.simulator import CircuitSimulator
from basinet.dynamics.circuit.step_circuit import StepCircuit
from basinet.dynamics.exhaustive.many_schedules import ScheduleAttractors, ScheduleSolver
from basinet.dynamics.exhaustive.one_schedule import step_table
from basinet.model.state_space import StateSpace
from basinet.model.update_scheme import read_schedule
from basinet.runtime.arrays import U32
from basinet.schedules.interaction_graph import InteractionGraph, unions


class ClassSolver:
    """Solves classes over the possible states of a network."""

    def __init__(self, space: StateSpace, graph: InteractionGraph, seed: int) -> None:
        network = space.network
        step = StepCircuit.of(network, read_schedule(network, "parallel"))
        genes = network.free[::-1]
        reads = {gene: space.mask(graph.genes_in(graph.reads[graph.bit[gene]])) for gene in genes}
        needed = unions(reads[gene] for gene in genes for _ in space.positions(gene))
        table = step_table(CircuitSimulator(step))
        self._solver = ScheduleSolver(table, space.possible_numbers(), needed, seed)
        self._bits_of = unions(space.bit[gene] for gene in genes) if space.ladders else None

    def solve(self, fine: U32, coarse: U32) -> ScheduleAttractors:
        """See `ScheduleSolver.solve`."""
        if self._bits_of is not None:
            fine, coarse = self._bits_of[fine], self._bits_of[coarse]
        return self._solver.solve(fine, coarse)
