"""Which knockouts and over-expressions change the attractors?"""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations, pairwise, product, starmap
from math import comb, inf
from pathlib import Path
from typing import Any

from basinet.api import public
from basinet.dynamics.attractor_search import LIMITS, can_count
from basinet.dynamics.basin_sampling import check_samples
from basinet.dynamics.circuit.core import core_for_basins
from basinet.dynamics.circuit.step_circuit import StepCircuit
from basinet.dynamics.limits import SearchLimits
from basinet.errors import InputError, TooLargeError
from basinet.formats.tables.mutants import Mutants, read_mutants
from basinet.model.condition import Condition, Phenotypes, read_phenotypes
from basinet.model.intervention import Intervention
from basinet.model.network import Network
from basinet.model.settings import Settings, clamp, read_state, split_names
from basinet.model.update_scheme import Schedule, ScheduleLike, read_schedule
from basinet.mutants.mutant_solver import MutantAttractors, MutantSolver, ScreenPlan
from basinet.mutants.predictions import agreements, compare_under_drawn
from basinet.mutants.result import Mutant, Screen
from basinet.mutants.wild_type_comparison import WildTypeComparer
from basinet.runtime.deadline import check_cancelled, work_limit
from basinet.runtime.executor import in_order
from basinet.runtime.memory import collector_paused
from basinet.runtime.progress import tracked
from basinet.runtime.run import Certainty, Folder, Run, current_run
from basinet.schedules.random_schedules import check_schedule_count

MOST_OUTCOMES, MOST_STATES = 1_000_000, 20_000_000
_COUNTED_ANYWAY, _COUNTED_FOR_PHENOTYPES = 1 << 25, 1 << 34  # states of all mutants together
_SAMPLES, _SAMPLES_PER_SETTING = 4096, 64
_FIRST_CONFLICTS, MOST_WORK_IF_HARD = 20_000, 120
_MUTANTS_PER_TASK, _STATES_PER_TASK = 32, 1 << 28


@public
def screen(
    network: Network,
    *,
    double: bool = False,
    genes: str | Iterable[str] = (),
    mutants: Mutants | None = None,
    phenotype: Phenotypes = (),
    start: Settings | None = None,
    schedules: int | None = None,
    samples: int | None = None,
    schedule: ScheduleLike = "parallel",
    fix: Settings | None = None,
    inputs: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    timeout: float | None = None,
    cluster: str | None = None,
    client: Any = None,
    checkpoint: Folder | None = None,
    progress: bool = False,
) -> Screen:
    """Clamp each gene to 0 and to 1, and compare the attractors with the wild type's.

    Attractors are compared on the genes that are not clamped, at each setting of the inputs.

    Returns
    -------
    Screen
        Its `wild_type` and each of its `mutants` have their `attractors`, those `lost` and
        `gained`, and the shares of states that reach each of the `phenotypes`.

    Examples
    --------
    >>> from basinet import load
    >>> knockout = screen(load("mammalian"), phenotype="arrest:Rb=1").mutant(Rb=0)
    >>> [a.length for a in knockout.lost], knockout.phenotypes["arrest"].never
    ([1], 1.0)
    """
    run = Run(
        seed=seed,
        jobs=jobs,
        timeout=timeout,
        progress=progress,
        cluster=cluster,
        client=client,
        checkpoint=checkpoint,
    )
    network = clamp(network, fix, inputs)
    order = read_schedule(network, schedule)
    phenotypes = read_phenotypes(network, phenotype)
    conditions = {name: one.levels for name, one in phenotypes.items()}
    check_samples(samples)
    check_schedule_count(schedules)
    wanted = _wanted(network, mutants, split_names(genes), double=double)
    first = None if start is None else network.state(read_state(network, start))
    options = {
        "schedule": str(order),
        "double": double,
        "genes": split_names(genes),
        "phenotype": conditions,
        "start": first,
        "schedules": schedules,
        "samples": samples,
    }
    pipeline = _ScreenPipeline(network, order, wanted, phenotypes, ScreenPlan(LIMITS, start=first))
    with run:
        run.connect("screen", network.digest, {**options, "mutants": list(map(dict, wanted))})
        pipeline.choose_method(samples)
        pipeline.solve()
        pipeline.vary_schedule(schedules or 0)
    found = pipeline.findings()
    return Screen(
        network=network,
        certainty=run.certainty(pipeline.certainty()),
        options=options,
        seed=seed,
        schedule=order,
        phenotypes=conditions,
        wild_type=found[0] if found else None,
        mutants=tuple(found[1:]),
        unsolved=pipeline.unsolved(),
        samples=pipeline.plan.samples or None,
        schedules=len(pipeline.trials),
        other_sources=(Path(mutants).absolute(),) if isinstance(mutants, str | os.PathLike) else (),
    )


def _wanted(
    network: Network, listed: Mutants | None, genes: list[str], *, double: bool
) -> list[Intervention]:
    """The distinct mutants that the options ask for."""
    if listed is not None and (genes or double):
        raise InputError("--mutants lists them all, so it takes neither --genes nor --double")
    mutants = [] if listed is None else read_mutants(listed, network)
    for gene in [*map(network.check_gene, genes), *(gene for one in mutants for gene in one)]:
        if gene in network.fixed:
            raise InputError(f"{gene} is clamped in the wild type too, so it cannot be mutated")
    chosen = [gene for gene in network.free if not genes or gene in genes]
    most_clamped = 2 if double else 1
    sizes = range(1, most_clamped + 1) if listed is None else ()
    number = len(mutants) + sum(comb(len(chosen), size) << size for size in sizes)
    free_inputs = len(network.free_inputs)
    if number << free_inputs > MOST_OUTCOMES:
        raise TooLargeError(
            f"{number:,} mutants, each under every setting of {free_inputs} free inputs, are more "
            f"than the limit of {MOST_OUTCOMES:,} cases. Clamp inputs with --inputs or --fix, or "
            "choose --genes"
        )
    for size in sizes:
        for names, values in product(combinations(chosen, size), product((0, 1), repeat=size)):
            mutants.append(dict(zip(names, values, strict=True)))
    distinct = dict.fromkeys(network.check_values(mutant) for mutant in mutants if mutant)
    if not distinct:
        raise InputError("there is no mutant to try")
    return list(map(Intervention, distinct))


class _ScreenPipeline:
    """The stages of a screen. The wild type is mutant 0. What is solved outlasts a timeout."""

    def __init__(
        self,
        network: Network,
        schedule: Schedule,
        mutants: Sequence[Intervention],
        phenotypes: Mapping[str, Condition],
        plan: ScreenPlan,
    ) -> None:
        self._network, self._schedule, self._phenotypes = network, schedule, phenotypes
        self._mutants = [Intervention(), *mutants]
        self.plan = plan
        self.solved: dict[int, MutantAttractors] = {}
        self.trials: list[list[dict[str, bool]]] = []
        self._comparer: WildTypeComparer | None = None
        self._compared: dict[int, Mutant] = {}

    def choose_method(self, samples: int | None) -> None:
        """Plan to count basins if that is cheap or, where phenotypes need them, affordable."""
        step = StepCircuit.of(self._network, self._schedule)
        core = core_for_basins(step)
        states = MOST_STATES // len(self._mutants)
        limits = SearchLimits(min(states, LIMITS.attractors), states, _FIRST_CONFLICTS)
        most = _COUNTED_FOR_PHENOTYPES if self._phenotypes and not samples else _COUNTED_ANYWAY
        if can_count(core) and (len(self._mutants) - 1) << core.step.variables <= most:
            self.plan = self.plan._replace(limits=limits, counting=True)
            return
        needed = max(_SAMPLES, _SAMPLES_PER_SETTING << len(step.held)) if self._phenotypes else 0
        self.plan = self.plan._replace(limits=limits, samples=samples or needed)

    def solve(self) -> None:
        """Solve every mutant. The hard ones wait for the others, and then have a wider limit."""
        numbers = range(len(self._mutants))
        size = _MUTANTS_PER_TASK
        if self.plan.counting:
            size = min(size, max(_STATES_PER_TASK >> len(self._network.free), 4))
        # The first tasks are short, so that even a run that is soon cut short has an answer.
        early = {first for first in (1, 2, 4, 8, 16) if first < min(size, len(numbers))}
        firsts = sorted(early.union(numbers[::size]))
        runs = list(starmap(range, pairwise([*firsts, len(numbers)])))
        for task, solved in self._pass(f"mutants-{size}", "Mutants", runs, self.plan):
            self._record(runs[task], solved)
        hard = [[number] for number in numbers if self.solved[number].found.cut_by == "conflicts"]
        unlimited = self.plan._replace(limits=self.plan.limits._replace(conflicts=inf))
        work = work_limit(MOST_WORK_IF_HARD)
        stage = "hard" if work == inf else "hard-limited"
        results = self._pass(stage, "The hardest mutants", hard, unlimited)
        for task, solved in results if work == inf else enumerate(in_order(results)):
            self._record(hard[task], solved)
            if (work := work - solved[0].found.work) < 0:
                break

    def _pass(
        self, stage: str, label: str, runs: Sequence[Sequence[int]], plan: ScreenPlan
    ) -> Iterator[tuple[int, list[MutantAttractors]]]:
        solver = MutantSolver(self._network, self._schedule, plan)
        tasks = ([self._mutants[number] for number in run] for run in runs)
        results = current_run().distribute(stage, solver.solve_all, tasks)
        return tracked(results, label, len(runs))

    def vary_schedule(self, schedules: int) -> None:
        """Make the predictions again under so many random schedules."""
        if not schedules:
            return
        plan = self.plan._replace(counting=False, samples=0)
        expected = {mutant.fix: mutant.predictions for mutant in self.findings()}
        trial = partial(compare_under_drawn, self._network, expected, self._phenotypes, plan)
        results = current_run().distribute("schedules", trial, range(schedules))
        for _, verdicts in tracked(results, "Other schedules", schedules):
            self.trials.append(verdicts)

    def _record(self, numbers: Collection[int], solved: Sequence[MutantAttractors]) -> None:
        """Compare results with the wild type as they arrive, so that a time limit covers that."""
        self.solved.update(zip(numbers, solved, strict=True))
        if 0 in numbers:
            wild, samples = self.solved[0], self.plan.samples
            self._comparer = WildTypeComparer(self._network, wild, self._phenotypes, samples)
            numbers = sorted(self.solved)
        if self._comparer:
            with collector_paused():
                for at in numbers:
                    check_cancelled()
                    self._compared[at] = self._comparer.mutant(self._mutants[at], self.solved[at])

    def findings(self) -> list[Mutant]:
        """The mutants that were solved and compared, the wild type first."""
        compared = [self._compared[at] for at in sorted(self._compared)]
        if not self.trials:
            return compared
        by_mutant = zip(compared, zip(*self.trials, strict=True), strict=True)
        return [replace(one, robustness=agreements(one, verdicts)) for one, verdicts in by_mutant]

    def unsolved(self) -> tuple[Intervention, ...]:
        """The mutants that time did not reach."""
        return tuple(one for at, one in enumerate(self._mutants) if at and at not in self._compared)

    def certainty(self) -> Certainty:
        """The screen's mark, if its run was not cut short."""
        for one in self.solved.values():
            lacks_fate = one.fate is not None and not one.fate.number
            if lacks_fate or one.found.cut_by or one.unsettled(self.plan.samples):
                return "partial"
        return "sampled" if self.plan.samples or self.trials else "exact"
