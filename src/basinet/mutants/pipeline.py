"""The stages of a screen. What is solved outlasts a timeout."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise, starmap
from math import inf
from typing import Any

from basinet.model.intervention import Intervention
from basinet.model.network import Network
from basinet.mutants.cycle_solver import CycleSolver
from basinet.mutants.mutation import Mutation
from basinet.mutants.proofs import PredictionProofs
from basinet.mutants.readouts import Readouts
from basinet.mutants.result import Mutant
from basinet.mutants.schedule_robustness import agreements, compare_under_drawn
from basinet.mutants.solution import Solver, Stored
from basinet.mutants.wild_type_comparison import WildTypeComparer
from basinet.runtime.budget import Budget
from basinet.runtime.deadline import check_cancelled, work_limit
from basinet.runtime.executor import in_order
from basinet.runtime.memory import collector_paused
from basinet.runtime.progress import tracked
from basinet.runtime.run import current_run

MOST_WORK = 120
FIRST_WORK, SECOND_WORK, WORK_IF_HARD = 0.1, 3.0, 15.0  # for one mutant
_PER_TASK_IF_RATIONED, _WORK_PER_MUTANT, _WORK_PER_ATTRACTOR = 4, 1e-3, 1e-4
_SECONDS_TO_RANK = 5e-5  # for each mutant
_WANTING_WORK, _WANTING_ROOM = ("conflicts", "work"), ("attractors", "states", "cycle_length")


class ScreenPipeline:
    """Solves mutants, compares them with the wild type (number 0), and tests predictions."""

    def __init__(
        self, network: Network, mutants: Mapping[Mutation, str | None], readouts: Readouts
    ) -> None:
        self._network, self._readouts = network, readouts
        self._mutations, self._names = [Mutation(), *mutants], mutants
        self._solved: dict[int, Stored] = {}
        self._done: dict[str, set[int]] = {}  # the tasks of each stage
        self._comparer: WildTypeComparer | None = None
        self._compared: dict[int, Mutant] = {}
        self._proofs: PredictionProofs | None = None
        self.trials: list[list[dict[str, bool]]] = []

    def solve(self, solver: Solver[Any]) -> None:
        """Solve every mutant. The hard ones wait for the others, and then have wider limits.

        Only a screen with a share of the usual work, as in a report, may leave some untried.
        """
        is_rationed = current_run().deadline.work_share < 1
        budget = Budget(work_limit(MOST_WORK))
        size = min(solver.per_task, _PER_TASK_IF_RATIONED) if is_rationed else solver.per_task
        stage, runs = f"mutants-{size}", _runs(len(self._mutations), size)
        self._pass(solver, stage, runs[:1], min(WORK_IF_HARD, budget.left / 4))
        # With no complete wild type to compare with, long lists and proofs would tell little.
        if (wild_cut_by := self._solved[0].cut_by) in _WANTING_ROOM:
            solver = solver.with_short_lists()
        self._pass(solver, stage, runs, FIRST_WORK, budget if is_rationed else None)
        if wild_cut_by in _WANTING_WORK and budget.limit < inf:
            return
        last = work_limit(WORK_IF_HARD)
        rounds = {"harder": SECOND_WORK} if last > SECOND_WORK else {}
        rounds["hardest" if last == inf else "hardest-limited"] = last
        for stage, work in rounds.items():
            hard = [[at] for at in sorted(self._solved) if self._solved[at].cut_by in _WANTING_WORK]
            self._pass(solver, stage, hard, work, budget if budget.limit < inf else None)

    def _pass(
        self,
        solver: Solver[Any],
        stage: str,
        runs: Sequence[Sequence[int]],
        work: float,
        budget: Budget | None = None,
    ) -> None:
        """Solve runs of mutants with so much work each, or as many as any budget allows."""
        if budget and budget.left <= 0:
            return
        done = self._done.setdefault(stage, set())
        tasks = [
            [] if at in done else [self._mutations[n] for n in run] for at, run in enumerate(runs)
        ]
        results = current_run().distribute(stage, partial(solver.solve_all, work=work), tasks)
        results = tracked(
            results, "The hardest mutants" if "hard" in stage else "Mutants", len(runs)
        )
        for task, solved in enumerate(in_order(results)) if budget else results:
            if task in done or task >= len(runs):  # A checkpoint has the whole stage.
                continue
            done.add(task)
            self._record(solver, runs[task], solved)
            if budget:
                listed = sum(len(self._compared[at].attractors) for at in runs[task])
                overhead = _WORK_PER_MUTANT * len(solved) + _WORK_PER_ATTRACTOR * listed
                budget.record(sum(one.work for one in solved) + overhead)
                if budget.left <= 0:
                    return

    def _record(
        self, solver: Solver[Any], numbers: Collection[int], solved: Sequence[Stored]
    ) -> None:
        """Compare results with the wild type as they arrive, so that a time limit covers that."""
        self._solved.update(zip(numbers, solved, strict=True))
        if 0 in numbers:
            wild = solver.solution(self._solved[0])
            self._comparer = WildTypeComparer(self._network, self._readouts, wild)
            numbers = sorted(self._solved)
        if self._comparer:
            with collector_paused():
                for at in numbers:
                    check_cancelled()
                    mutation, solution = self._mutations[at], solver.solution(self._solved[at])
                    name = self._names.get(mutation)
                    self._compared[at] = self._comparer.mutant(mutation, solution, name)
            current_run().deadline.reserved = _SECONDS_TO_RANK * len(self._compared)

    def sample_schedules(self, solver: CycleSolver, schedules: int) -> None:
        """Make the predictions again under so many random schedules."""
        expected = {mutant.mutation: mutant.predictions for mutant in self.findings()}
        trial = partial(compare_under_drawn, self._network, self._readouts, solver, expected)
        names = list(map(set, expected.values()))
        results = current_run().distribute(
            "schedules", trial, range(schedules), restore=lambda one: list(map(set, one)) == names
        )
        for _, verdicts in tracked(results, "Other schedules", schedules):
            self.trials.append(verdicts)

    def prove(self, start: str | None) -> None:
        """Decide the predictions under every schedule."""
        self._proofs = PredictionProofs(self._network, self._readouts, start, self.findings())
        self._proofs.decide()

    def blame_time(self) -> None:
        """Note that the mutants which were waiting for more work ran out of time."""
        for at, mutant in self._compared.items():
            if mutant.cut_by in _WANTING_WORK:
                self._compared[at] = replace(mutant, cut_by="time")

    def findings(self) -> list[Mutant]:
        """The mutants that were solved and compared, the wild type first."""
        compared = [self._compared[at] for at in sorted(self._compared)]
        if proofs := self._proofs:
            return [replace(one, robustness=proofs.of(at)) for at, one in enumerate(compared)]
        if not self.trials:
            return compared
        by_mutant = zip(compared, zip(*self.trials, strict=True), strict=True)
        return [replace(one, robustness=agreements(one, verdicts)) for one, verdicts in by_mutant]

    def unsolved(self) -> tuple[Intervention, ...]:
        """The clamps and cuts of the mutants that time or work did not reach."""
        numbered = enumerate(self._mutations)
        return tuple(one.levels for at, one in numbered if at and at not in self._compared)


def _runs(count: int, size: int) -> list[range]:
    """The mutants of each task. The first are few, so that even a short run has an answer."""
    early = {first for first in (1, 2, 4, 8, 16) if first < min(size, count)}
    return list(starmap(range, pairwise([*sorted(early.union(range(0, count, size))), count])))
