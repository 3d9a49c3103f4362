"""Decide a claim under any clamps and any mode of updating, by the cheapest argument that does."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy

import numpy as np

from basinet.dynamics.diagrams.diagram_kernels import FREE, OFF, ON
from basinet.dynamics.diagrams.question import Answer, Question
from basinet.dynamics.diagrams.rule_diagrams import RuleDiagrams
from basinet.dynamics.trap_spaces.search import find_trap_space
from basinet.dynamics.verdicts.counterexamples import counterexample
from basinet.dynamics.verdicts.shortcuts import WANTED, try_shortcuts
from basinet.dynamics.verdicts.solving import blocks_of, schedule_of, solve
from basinet.model.arc_cuts import cut_rules
from basinet.model.claim import Claim, Verdict
from basinet.model.intervention import ArcCut, Clamp
from basinet.model.network import Network, Rule
from basinet.model.priorities import Priorities
from basinet.model.rules.parser import NOT
from basinet.model.rules.rule import LogicalRule
from basinet.model.update_scheme import Asynchronous, EverySchedule, Mode, Schedule
from basinet.runtime.arrays import U8
from basinet.runtime.deadline import OutOfWorkError

_WALKS, _TRAP_WORK = 8, 0.2
_MOST_CUTS_KEPT = 256

_CutDiagrams = dict[tuple[RuleDiagrams, tuple[ArcCut, ...]], tuple[RuleDiagrams, dict[str, Rule]]]
"""Diagrams after recent cuts, with the rules that changed. Claims on one condition share them."""


def deciders(
    network: Network, claims: Sequence[Claim], mutated: Iterable[str] = ()
) -> list[Decider]:
    """One for each claim. Their clamps, and any on `mutated` genes, override the network's."""
    released = network.released({*mutated, *(gene for claim in claims for gene in claim.fix)})
    conditions = list(map(_condition, claims))
    numbers = {rule: at for at, rule in enumerate(filter(None, dict.fromkeys(conditions)))}
    rules = RuleDiagrams.of(released, list(numbers))
    whole = rules.subspace()
    parts: dict[LogicalRule | None, RuleDiagrams]
    parts = {rule: rules.within(whole, [at]) for rule, at in numbers.items()}
    parts[None] = rules.within(whole, [])
    cut: _CutDiagrams = {}
    return [
        Decider(parts[rule], claim, network.clamps, cut).with_cuts(claim.cuts)
        for claim, rule in zip(claims, conditions, strict=True)
    ]


def _condition(claim: Claim) -> LogicalRule | None:
    """The claim's condition, negated if it should `never` hold."""
    if claim.condition is None:
        return None
    rule = claim.condition.rule
    return LogicalRule.derived([*rule.steps, NOT]) if claim.expect == "never" else rule


class Decider:
    """Answers one claim's question, for its own clamps or for many further ones.

    The arguments are, in order: constants that spread, a trap space, and a solver on the genes that
    can still affect the condition. Many clamps leave the same genes, which are solved once.
    """

    def __init__(
        self, rules: RuleDiagrams, claim: Claim, clamps: Mapping[str, Clamp], cut: _CutDiagrams
    ) -> None:
        start = None if claim.start is None else rules.subspace(claim.start)
        self.rules, self._fix = rules, {**clamps, **claim.fix}
        self.question = Question(
            rules, "always" if claim.expect == "never" else claim.expect, start
        )
        self._solved: dict[object, Answer] = {}
        self._changed: dict[str, Rule] = {}
        self._cut = cut

    def rewired(self, rules: Mapping[str, Rule]) -> Decider:
        """The decider for other rules of some genes. What either solves, both remember."""
        return self._with(self.rules.rewired(rules), rules) if rules else self

    def with_cuts(self, cuts: Iterable[ArcCut]) -> Decider:
        """The decider for these arcs cut as well."""
        if not (cuts := tuple(cuts)):
            return self
        if (known := self._cut.get((self.rules, cuts))) is None:
            if len(self._cut) >= _MOST_CUTS_KEPT:
                self._cut.clear()
            rules = cut_rules({**self.rules.network.rules, **self._changed}, cuts)
            known = self._cut[self.rules, cuts] = self.rules.rewired(rules), rules
        return self._with(*known)

    def _with(self, diagrams: RuleDiagrams, rules: Mapping[str, Rule]) -> Decider:
        other = copy(self)
        other.rules, other._changed = diagrams, {**self._changed, **rules}
        other.question = self.question._replace(rules=diagrams)
        return other

    @property
    def wiring(self) -> Hashable:
        """What is equal only for deciders whose genes have the same rules."""
        changed = {gene: one.content() for gene, one in self._changed.items()}
        return self.rules.network.digest, self.rules.bits, repr(changed)

    def clamps(self, more: Mapping[str, Clamp] | None = None) -> U8:
        """The clamps of the network, the claim and `more`, as a subspace. The last prevail."""
        return self.rules.subspace({**self._fix, **(more or {})})

    def verdict(self, mode: Mode, clamps: U8, most_work: float, *, explained: bool) -> Verdict:
        """Whether the claim holds. A refutation that is `explained` has its counterexample."""
        answer = next(self.answers(mode, clamps[None], most_work))
        return self.verdict_from(answer, mode, clamps, explained=explained)

    def verdict_from(self, answer: Answer, mode: Mode, clamps: U8, *, explained: bool) -> Verdict:
        """The verdict that an answer in terms of all the bits gives."""
        if answer.holds is not False or not explained:
            return Verdict(answer.holds)
        return Verdict(False, counterexample(self.clamped(clamps), clamps, mode, answer))

    def clamped(self, clamps: U8) -> Question:
        """The question about the whole network under these clamps."""
        rules, expect, start = self.question
        start = None if start is None else np.where(clamps == FREE, start, clamps)
        return Question(rules.clamped(clamps), expect, start)

    def answers(self, mode: Mode, clamps: U8, most_work: float) -> Iterator[Answer]:
        """The answer under each row of clamps, in terms of all the bits.

        A refutation's `state` is a subspace whose lowest state leads to refuting attractors only.
        It has none, and no origin, if any attractor will do.
        """
        question = self.question
        if question.expect == "settles" or isinstance(mode, Priorities):
            yield from (self._searched(mode, row, most_work) for row in clamps)
            return
        walks = _WALKS * _walks_count(question, mode)
        together = question.start is not None and not isinstance(mode, Asynchronous)
        found = try_shortcuts(question, clamps, walks, together=together)
        wanted, proves = WANTED[question.expect], question.expect == "possible"
        for row, (value, trapped) in enumerate(zip(found.values, found.trapped, strict=True)):
            if value != FREE and bool(value & wanted) == proves:
                yield Answer(True)
            elif value != FREE:
                yield Answer(False)
            elif trapped:
                origin = None if question.start is None else found.origins[row]
                yield Answer(proves, origin, state=found.traps[row])
            else:
                yield self._searched(mode, clamps[row], most_work)

    def is_refuted_under_each(self, clamps: U8) -> bool:
        """Whether constants or a trap space refute the claim under each schedule alike."""
        if self.question.expect == "settles":
            return False
        found = try_shortcuts(self.question, clamps[None], 0, together=False)
        if (value := found.values[0]) != FREE:
            return bool(value & WANTED[self.question.expect]) != (
                self.question.expect == "possible"
            )
        answer = _by_trap_space(self.reduced(EverySchedule(), clamps)[0])
        return answer is not None and not answer.holds

    def reduced(self, mode: Mode, clamps: U8) -> tuple[Question, U8]:
        """The question about just the bits that matter, and the subspace that has the others."""
        rules, expect, start = self.clamped(clamps)
        if start is not None:
            space = rules.enclosing_trap(start)
        else:  # Under priorities, a gene may never get its turn to become constant.
            space = clamps if isinstance(mode, Priorities) else rules.percolated(clamps)
        part = rules.within(space)
        if expect != "settles" and not isinstance(mode, Priorities):
            part = part.upstream_of_conditions()
        if start is None:
            return Question(part, expect), space
        return Question(part, expect, start[[rules.place[name] for name in part.bits]]), start

    def _searched(self, mode: Mode, clamps: U8, most_work: float) -> Answer:
        if not most_work:  # Only the shortcuts were asked for.
            return Answer(None)
        question, rest = self.reduced(mode, clamps)
        part, _, start = question
        key = (mode, most_work, part.bits, *map(bytes, part.arrays), start is None or bytes(start))
        if (answer := self._solved.get(key)) is None:
            answer = _by_trap_space(question) or solve(question, mode, most_work)
            self._solved[key] = answer
        if answer.holds is not False:
            return Answer(answer.holds)
        return self._lifted(part, answer, rest)

    def _lifted(self, part: RuleDiagrams, answer: Answer, rest: U8) -> Answer:
        """A refutation for a part as one for the whole, whose other genes cannot affect it."""
        origin, state = (
            None if codes is None else self.rules.lifted(part, codes, rest)
            for codes in (answer.origin, answer.state)
        )
        if answer.blocks is None:
            return Answer(False, origin, None, state)
        return Answer(False, origin, blocks_of(self.rules, schedule_of(part, answer.blocks)), state)


def _walks_count(question: Question, mode: Mode) -> bool:
    """Whether a trap space that a walk ends in decides the question."""
    if question.start is None or isinstance(mode, Asynchronous):
        return True
    if isinstance(mode, EverySchedule):  # Parallel updating is just one of them.
        return question.expect != "possible"
    return isinstance(mode, Schedule) and mode.is_parallel


def _by_trap_space(question: Question) -> Answer | None:
    """The answer that a trap space with a constant condition gives, under any updating."""
    if question.start is not None or question.expect == "settles":
        return None
    for code in (OFF, ON):
        if code & WANTED[question.expect]:
            with suppress(OutOfWorkError):
                trap = find_trap_space(question.rules, code - OFF, most_work=_TRAP_WORK)
                if trap is not None:
                    return Answer(question.expect == "possible", state=trap)
    return None
