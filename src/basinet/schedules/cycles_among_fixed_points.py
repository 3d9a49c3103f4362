"""A search for limit cycles, for when fixed points have filled a list of attractors.

With many free inputs, a cycle that needs one setting of them is lost among the fixed points of all
the others. A SAT solver is therefore asked for a path that still moves after many steps. Such a
path ends on a limit cycle, or else shows that more steps are needed.
"""

import numpy as np

from basinet.dynamics.attractor_search import SearchResult, extended
from basinet.dynamics.circuit.core import core_for_attractors
from basinet.dynamics.circuit.cycle_arrays import PackedCycles
from basinet.dynamics.circuit.simulator import CircuitSimulator
from basinet.dynamics.circuit.step_circuit import StepCircuit
from basinet.dynamics.sat.cnf import cnf_of
from basinet.model.state_space import pack, unpack
from basinet.solvers.sat import SatSolver

_MOST_CYCLES, _MOST_LENGTH = 100, 1 << 12
_MOST_STEPS, _MOST_CLAUSES, _MOST_WORK = 256, 500_000, 3


def limit_cycles_of(step: StepCircuit, found: SearchResult) -> PackedCycles:
    """The limit cycles that a search found or, if its list filled with none, some it missed."""
    cycles = found.cycles.limit_cycles()
    if cycles.number or found.cut_by != "attractors":
        return cycles
    core = core_for_attractors(step)
    if not core.kept:
        return cycles
    return extended(step, core, SearchResult("sat", _ends_of_moving_paths(core.step))).cycles


def _ends_of_moving_paths(step: StepCircuit) -> PackedCycles:
    """The limit cycles on which paths end. Variables run from the last state to the first."""
    size, (clauses, inner) = step.variables, cnf_of(step)
    stride, simulator = size + inner, CircuitSimulator(step)
    most_steps = min(_MOST_STEPS, _MOST_CLAUSES // len(clauses))
    last = np.arange(1, size + 1)
    changes = (last + stride * (most_steps + 2)).tolist()  # by gene: it changes in the last step
    cycles: dict[bytes, PackedCycles] = {}
    with SatSolver([changes], most_work=_MOST_WORK) as solver:
        for now, change in enumerate(changes, start=1):
            solver.add([[-change, now, now + stride], [-change, -now, -now - stride]])
        for shift in range(0, stride * most_steps, stride):
            solver.add([v + shift if v > 0 else v - shift for v in clause] for clause in clauses)
            while len(cycles) < _MOST_CYCLES and solver.solve():
                end = pack(np.array([solver.model()[:size]]) > 0)
                least, arrived = simulator.settle(end, _MOST_LENGTH)
                cycle = simulator.trace(least[arrived], _MOST_LENGTH).limit_cycles()
                if not cycle.number or least.tobytes() in cycles:
                    break  # The path is a transient, which one more step may rule out.
                cycles[least.tobytes()] = cycle
                solver.add(np.where(unpack(cycle.states, size), -last, last).tolist())
            else:
                break  # There is no other cycle, or a limit was met.
    return PackedCycles.joined(list(cycles.values()), size)
