"""Whether the predictions about mutants hold under other schedules."""

from collections.abc import Mapping, Sequence

from basinet.model.network import Network
from basinet.mutants.cycle_solver import CycleSolver
from basinet.mutants.mutation import Mutation
from basinet.mutants.readouts import Readouts
from basinet.mutants.result import Agreement, Mutant, Predictions
from basinet.mutants.wild_type_comparison import WildTypeComparer
from basinet.runtime.run import current_run
from basinet.schedules.random_schedules import draw_schedule

_WORK_PER_MUTANT = 1.0


def compare_under_drawn(
    network: Network,
    readouts: Readouts,
    usual: CycleSolver,
    expected: Mapping[Mutation, Predictions],
    number: int,
) -> list[dict[str, bool]]:
    """For each mutant and prediction, whether it is the same under a random schedule.

    The first mutant is the wild type. Predictions that the schedule leaves unknown are left out.
    """
    scheduled = {gene for block in usual.plan.schedule.blocks for gene in block}
    genes = [gene for gene in network.genes if gene in scheduled]
    solver = usual.under(draw_schedule(genes, current_run().seed, number))
    solutions = list(map(solver.solution, solver.solve_all(list(expected), _WORK_PER_MUTANT)))
    comparer, verdicts = WildTypeComparer(network, readouts, solutions[0]), []
    for mutant in map(comparer.mutant, expected, solutions, strict=True):
        ours, theirs = expected[mutant.mutation], mutant.predictions
        known = {*theirs, *(f"only_{name}" for name in mutant.phenotypes if not mutant.cut_by)}
        verdicts.append({name: theirs.get(name) == ours[name] for name in ours if name in known})
    return verdicts


def agreements(mutant: Mutant, verdicts: Sequence[Mapping[str, bool]]) -> dict[str, Agreement]:
    """For each of the mutant's predictions, how many schedules agree, given each one's verdicts."""
    same = {name: [one[name] for one in verdicts if name in one] for name in mutant.predictions}
    return {name: Agreement(sum(each), len(each), len(verdicts)) for name, each in same.items()}
