"""What is concluded about a mutant, in terms that mean the same under any schedule."""

from collections.abc import Iterator, Mapping, Sequence

from basinet.model.network import Network
from basinet.mutants.comparing import Comparison
from basinet.mutants.phenotypes import Phenotype
from basinet.mutants.result import Agreement, Mutant
from basinet.mutants.solving import Clamps, MutantSolver, Plan
from basinet.runtime.workers import Workers
from basinet.schedules.uniform import draw_schedule

Calls = dict[str, object]


def calls_of(mutant: Mutant) -> Calls:
    """Each but the fate is made for every setting of the inputs. Those not known are left out."""
    calls: Calls = {}
    settings = mutant.by_inputs
    if mutant.cut_by is None:
        calls["loses"] = [bool(outcome.lost) for outcome in settings]
        if mutant.gained is not None:
            calls["gains"] = [bool(outcome.gained) for outcome in settings]
        calls["oscillates"] = [outcome.attractors[-1].length > 1 for outcome in settings]
        for name in mutant.phenotypes:
            calls[f"reaches_{name}"] = [
                outcome.phenotypes[name].possible[0] for outcome in settings
            ]
    if fate := mutant.fate:
        calls["fate"] = list(fate.phenotypes.values()) or (fate.length == 1 and fate.states[0])
    return calls


def compare_under_drawn(
    network: Network,
    mutants: Sequence[Clamps],
    phenotypes: Mapping[str, Phenotype],
    expected: Sequence[Calls],
    plan: Plan,
    workers: Workers,
    number: int,
) -> list[dict[str, bool]]:
    """For each mutant and call, whether it is the same under a random schedule.

    The first mutant is the wild type.
    """
    solver = MutantSolver(network, draw_schedule(network.free, plan.seed, number), plan, workers)
    solved = solver.solve_all(mutants)
    made = map(calls_of, map(Comparison(network, solved[0], phenotypes, 0).mutant, mutants, solved))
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
