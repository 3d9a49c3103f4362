"""What is concluded about a mutant, in terms that mean the same under any schedule."""

from collections.abc import Iterator, Mapping, Sequence

from basinet.model.condition import Phenotype
from basinet.model.network import Network
from basinet.mutants.mutant_solver import Clamps, MutantSolver, ScreenPlan
from basinet.mutants.result import Agreement, Mutant
from basinet.mutants.wild_type_comparison import WildTypeComparer
from basinet.schedules.random_schedules import draw_schedule

Calls = Mapping[str, Mapping[str, str]]


def calls_of(mutant: Mutant) -> Calls:
    return mutant.predictions


def compare_under_drawn(
    network: Network,
    mutants: Sequence[Clamps],
    phenotypes: Mapping[str, Phenotype],
    expected: Sequence[Calls],
    plan: ScreenPlan,
    number: int,
) -> list[dict[str, bool]]:
    """For each mutant and call, whether it is the same under a random schedule.

    The first mutant is the wild type.
    """
    solver = MutantSolver(network, draw_schedule(network.free, plan.seed, number), plan)
    solved = solver.solve_all(mutants)
    made = map(
        calls_of, map(WildTypeComparer(network, solved[0], phenotypes, 0).mutant, mutants, solved)
    )
    return [
        {call: theirs[call] == value for call, value in ours.items() if call in theirs}
        for ours, theirs in zip(expected, made, strict=True)
    ]


def agreements(
    expected: Sequence[Calls], trials: Sequence[Sequence[Mapping[str, bool]]]
) -> Iterator[dict[str, Agreement]]:
    for number, calls in enumerate(expected):
        verdicts = {call: [t[number][call] for t in trials if call in t[number]] for call in calls}
        yield {
            call: Agreement(sum(same), len(same), len(trials)) for call, same in verdicts.items()
        }
