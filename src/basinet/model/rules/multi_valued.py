"""The rule of a gene with more than two levels, and what it means for each of the gene's bits."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from basinet.errors import InputError
from basinet.model.rules.algebra import Bits, Logic
from basinet.model.rules.influence import influences
from basinet.model.rules.levels import MOST_LEVEL, LevelBit, bit
from basinet.model.rules.parser import AND, FALSE, OR, Token
from basinet.model.rules.rule import LogicalRule, signs_by_gene
from basinet.model.rules.state_table import StateTable


@dataclass(frozen=True, init=False)
class MultiValuedRule:
    """A condition for each level. The *target* is the highest level whose condition holds, or 0.

    An update moves the gene one level toward its target.

    >>> print(MultiValuedRule({1: "A", 2: "A & B>=2"}))
    2 if A & B>=2; 1 if A
    """

    conditions: tuple[tuple[int, LogicalRule], ...]

    def __init__(
        self, conditions: Mapping[int, LogicalRule | str], *, genes: Container[str] = ()
    ) -> None:
        for level in conditions:
            if level not in range(1, MOST_LEVEL + 1):
                raise InputError(f"a target level can be 1 to {MOST_LEVEL}, not {level!r}")
        parsed = (
            (int(level), rule if isinstance(rule, LogicalRule) else LogicalRule(rule, genes=genes))
            for level, rule in sorted(conditions.items())
        )
        object.__setattr__(self, "conditions", tuple(parsed))

    def __str__(self) -> str:
        return "; ".join(f"{level} if {rule}" for level, rule in self.conditions[::-1]) or "0"

    @property
    def max_level(self) -> int:
        """The highest level that has a condition."""
        return max((level for level, _ in self.conditions), default=1)

    @cached_property
    def regulators(self) -> tuple[str, ...]:
        """The genes that the conditions name, in order of first mention."""
        return tuple(dict.fromkeys(gene for _, one in self.conditions for gene in one.regulators))

    def content(self) -> object:
        """The rule as plain values."""
        return [(level, rule.content()) for level, rule in self.conditions]

    def renamed(self, names: Mapping[str, str]) -> MultiValuedRule:
        return MultiValuedRule({level: rule.renamed(names) for level, rule in self.conditions})

    def within(self, max_levels: Mapping[str, int]) -> MultiValuedRule:
        """See `LogicalRule.within`."""
        return MultiValuedRule({level: rule.within(max_levels) for level, rule in self.conditions})

    def written_signs(self) -> dict[str, int]:
        """Each regulator's sign, judged by the negations above it."""
        return signs_by_gene(rule.written_signs() for _, rule in self.conditions)

    def reaches(self, level: int) -> LogicalRule:
        """The condition that the target is this level or above."""
        return LogicalRule.derived(self._reaches(level))

    def _reaches(self, level: int) -> list[Token]:
        steps: list[Token] = [FALSE]
        for its_level, rule in self.conditions:
            if its_level >= level:
                steps += *rule.steps, OR
        return steps

    def bit_rules(self, gene: str, max_level: int) -> dict[str, LogicalRule]:
        """The next value of each of the gene's bits, in any possible state (van Ham 1979)."""
        rules = {}
        for level in range(1, max_level + 1):
            steps = self._reaches(level)
            if level > 1:  # From further below, one step does not get here.
                steps += bit(gene, level - 1), AND
            if level < max_level:  # From above, one step does not leave it.
                steps += bit(gene, level + 1), OR
            rules[bit(gene, level)] = LogicalRule.derived(steps)
        return rules

    def holds_level(self, gene: str, max_level: int) -> bool:
        """Whether the target is always the gene's own level."""
        if gene not in self.regulators:
            return False
        targets = [self.reaches(level) for level in range(1, max_level + 1)]
        own = {bit(gene, level): -1 << level for level in range(1, max_level + 1)}
        cases = Bits(max_level + 1)  # one for each of its levels, with all other genes at 0
        for rule, wanted in zip(targets, own.values(), strict=True):
            if (rule.evaluate(cases, dict.fromkeys(rule.bits, 0) | own, 0) ^ wanted) & cases.true:
                return False
        return level_influences(targets, {}).keys() == {gene}


def level_influences(rules: Iterable[LogicalRule], fixed: Mapping[str, int]) -> dict[str, int]:
    """The sign of each gene that some rule depends on in possible states, given `fixed` bits."""
    return signs_by_gene(signs for rule in rules for signs in _influences(rule, fixed))


def _influences(rule: LogicalRule, fixed: Mapping[str, int]) -> list[dict[str, int]]:
    table = StateTable(name for name in rule.bits if name not in fixed)
    if not table.is_small:
        return [influences("", on_possible_states(rule), fixed)]

    def function(logic: Logic[int], free: Mapping[str, int]) -> int:
        held = {name: logic.true * fixed[name] for name in rule.bits if name in fixed}
        return rule.evaluate(logic, {**free, **held}, 0)

    return [{gene: sign} for gene, sign in table.signs(table.of(function))]


def on_possible_states(rule: LogicalRule) -> LogicalRule:
    """The rule with each bit needing those below it, so that any bits read as a possible state."""
    if rule.bits == rule.regulators:
        return rule
    steps: list[Token] = []
    for step in rule.steps:
        steps.append(step)
        if isinstance(step, LevelBit):
            for lower in range(1, step.level):
                steps += bit(step.gene, lower), AND
    return LogicalRule.derived(steps)
