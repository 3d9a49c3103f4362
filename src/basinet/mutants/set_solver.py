"""The attractors and fates of many mutants, asynchronously or under priority classes."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from basinet.dynamics.asynchronous.listing import Search, state_sets
from basinet.dynamics.asynchronous.locating import Oscillators
from basinet.dynamics.asynchronous.search import AttractorSearch
from basinet.dynamics.diagrams.diagram_kernels import FREE
from basinet.dynamics.diagrams.rule_diagrams import RuleDiagrams
from basinet.dynamics.fates.result import Fates
from basinet.dynamics.fates.sampling import Counts
from basinet.dynamics.fates.settling import Tally
from basinet.dynamics.priority.search import PrioritySearch
from basinet.model.arc_cuts import with_cuts
from basinet.model.attractor import StateSet
from basinet.model.intervention import ArcCut, Clamp
from basinet.model.network import Network
from basinet.model.priorities import Priorities
from basinet.model.rules.levels import gene_of
from basinet.model.settings import Settings
from basinet.model.update_scheme import Asynchronous
from basinet.mutants.fates import MutantRuns
from basinet.mutants.mutation import Mutation
from basinet.mutants.readouts import Readouts
from basinet.mutants.result import Mean, RandomFates
from basinet.mutants.score import Score
from basinet.mutants.solution import SHORT_LIST, Solution
from basinet.runtime.arrays import U8
from basinet.runtime.budget import Budget
from basinet.runtime.task_codec import stored_as

MOST_SETTINGS_WITH_FATES = 64
_MUTANTS_PER_TASK = 32

stored_as("StateSet")(StateSet)


class SetPlan(NamedTuple):
    """Up to `limit` attractors a mutant, and so many `runs` from the `start` or the file's own."""

    scheme: Asynchronous | Priorities
    limit: int
    start: Settings | None = None
    runs: int = 0


@stored_as("SolvedSets")
class MutantSets(NamedTuple):
    """One mutant's attractors, how its runs end, and the work that both took."""

    attractors: list[StateSet]
    cut_by: str | None
    work: float
    tally: Tally | None


class SetSolver:
    """Finds the attractors of a network's mutants, on the diagrams of the `released` wild type.

    With runs, the inputs are as those start. If that leaves many settings, only runs are followed.
    """

    per_task, samples = _MUTANTS_PER_TASK, 0

    def __init__(
        self, network: Network, released: Network, readouts: Readouts, plan: SetPlan
    ) -> None:
        self._network, self._readouts, self._plan = network, readouts, plan
        self._conditions = [one.rule for one in readouts.phenotypes.values()]
        self._rules = RuleDiagrams.of(released, self._conditions)
        self._runs = self._runs_of(self._rules)
        genes = [gene_of(name) for name in self._rules.bits]
        self._genes, self._inputs = np.array(genes), self._rules.subspace()
        self._lists = not self._runs or self._set_inputs(self._runs) <= MOST_SETTINGS_WITH_FATES

    def _set_inputs(self, runs: MutantRuns) -> int:
        """Hold the inputs that all runs start alike, and count the settings of the others."""
        is_input = np.isin(self._genes, self._network.free_inputs)
        self._inputs[is_input] = runs.start.space[is_input]
        for group in runs.start.groups:
            self._inputs[group.places] = FREE
        drawn = set(self._genes[is_input & (self._inputs == FREE)].tolist())
        return self._network.count_states(drawn)

    def _runs_of(self, rules: RuleDiagrams) -> MutantRuns | None:
        return MutantRuns(rules, self._plan.scheme, self._plan.start) if self._plan.runs else None

    def with_short_lists(self) -> SetSolver:
        """The solver that soon gives up on many attractors."""
        plan = self._plan._replace(limit=min(self._plan.limit, SHORT_LIST))
        return SetSolver(self._network, self._rules.network, self._readouts, plan)

    def solve_all(self, mutations: Sequence[Mutation], work: float) -> list[MutantSets]:
        """Each mutant's attractors and fates, in order, with so much work for each search."""
        shared: Oscillators = {}  # Within one task only, so that the work never depends on --jobs.
        solved = []
        for cuts, group in groupby(mutations, attrgetter("cuts")):
            rules = self._with_cuts(cuts) if cuts else self._rules
            runs = self._runs_of(rules) if cuts else self._runs
            for mutation in group:
                budget, clamps = Budget(work), {**self._network.clamps, **mutation.fix}
                sets, cut_by = self._search(rules, self._held(clamps, cuts), budget, shared)
                tally = runs.tally(clamps, self._plan.runs, budget) if runs else None
                solved.append(MutantSets(sets, cut_by, budget.spent, tally))
        return solved

    def _with_cuts(self, cuts: Sequence[ArcCut]) -> RuleDiagrams:
        network = with_cuts(self._rules.network, cuts)
        if network.stored.rates:  # The cuts change these too.
            return RuleDiagrams.of(network, self._conditions)
        return self._rules.rewired({cut.target: network.rules[cut.target] for cut in cuts})

    def _held(self, clamps: Mapping[str, Clamp], cuts: Sequence[ArcCut]) -> U8:
        """The clamps, and the inputs as they start. One whose own arc is cut does not stay so."""
        space = self._rules.subspace(clamps)
        is_open = space == FREE
        if cuts:
            is_open &= ~np.isin(self._genes, [cut.target for cut in cuts])
        return np.where(is_open, self._inputs, space)

    def _search(
        self, rules: RuleDiagrams, held: U8, budget: Budget, shared: Oscillators
    ) -> tuple[list[StateSet], str | None]:
        if not self._lists:
            return [], "inputs"
        search: Search = AttractorSearch(rules.clamped(held), None, sizes=True, shared=shared)
        if isinstance(self._plan.scheme, Priorities):
            search = PrioritySearch(rules.clamped(held), self._plan.scheme, held)
        search.run(budget, self._plan.limit)
        found = search.attractors()
        known = [one for one in found if one.is_hull_exact and "unknown" not in one.conditions]
        sets = state_sets(self._rules, known, list(self._readouts.phenotypes))
        sets.sort(key=lambda one: (one.size_rank, one.states or (), one.pattern))
        if search.is_complete and len(known) == len(found):
            return sets, None
        return sets, "attractors" if search.has_more else "work"

    def solution(self, solved: MutantSets) -> Solution:
        """What was solved, in terms of genes."""
        fates = None if solved.tally is None else self._fates(solved.tally)
        return Solution(tuple(solved.attractors), solved.cut_by, fates=fates)

    def _fates(self, tally: Tally) -> RandomFates:
        ends = Fates(
            network=self._rules.network,
            scheme=self._plan.scheme,
            until=None,
            cut_by=None,
            conditions=self._readouts.phenotypes,
            counts=Counts.empty()._replace(bits=self._rules.bits, tally=tally),
        )
        scores = {name: _mean(score, ends) for name, score in self._readouts.scores.items()}
        return RandomFates(ends.phenotypes, scores, ends.genes_on, tally.unsettled + tally.drifting)


def _mean(score: Score, ends: Fates) -> Mean:
    """A level is a sum of bits, and the intervals of those add up to one that is safe."""
    terms = []
    for gene, weight in score.weights.items():
        upper = map(ends.levels_reached.__getitem__, ends.upper_levels(gene))
        for share, low, high in (ends.genes_on[gene], *upper):
            terms.append((weight * share, *sorted((weight * low, weight * high))))
    return Mean(*map(sum, zip(*terms, strict=True)))
