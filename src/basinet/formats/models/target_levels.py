"""Rules that are given as cases for each target level, as in GINML and SBML-qual."""

from collections.abc import Sequence
from itertools import chain, combinations

from basinet.errors import InputError
from basinet.model.rules.levels import MOST_LEVEL, bit
from basinet.model.rules.multi_valued import MultiValuedRule
from basinet.model.rules.parser import AND, NOT, TRUE, Operation, Token
from basinet.model.rules.rule import LogicalRule
from basinet.model.rules.satisfying_state import can_hold

Terms = dict[int, list[list[Token]]]
"""For each level, the conditions that give it, in postfix form."""


def check_highest(gene: str, level: int) -> int:
    if level > MOST_LEVEL:
        raise InputError(f"{gene} goes up to level {level}, and the limit is {MOST_LEVEL}")
    return level


def within_levels(gene: str, low: int, high: int, highest: int) -> list[Token]:
    """The condition that a gene with levels up to `highest` is from `low` to `high`."""
    if high >= highest:
        return [bit(gene, low) if low else TRUE]
    below: list[Token] = [bit(gene, high + 1), NOT]
    return [bit(gene, low), *below, AND] if low else below


def any_of(terms: Sequence[Sequence[Token]]) -> list[Token]:
    return [*terms[0]] if len(terms) == 1 else [*chain(*terms), Operation("any", len(terms))]


def overlaps(terms: Terms) -> list[tuple[int, int]]:
    """The pairs of levels that are both given in some state."""
    pairs = combinations(sorted(terms), 2)
    return [(a, b) for a, b in pairs if can_hold([*any_of(terms[a]), *any_of(terms[b]), AND])]


def rule_from(gene: str, terms: Terms, highest: int) -> LogicalRule | MultiValuedRule:
    """The rule whose target is 0 wherever no term holds."""
    if (most := max(terms, default=0)) > max(highest, 1):
        raise InputError(f"{gene} is given the level {most}, but its highest level is {highest}")
    if highest <= 1:
        return LogicalRule.from_steps(any_of(terms.get(1, []) if highest else []))
    return MultiValuedRule(
        {level: LogicalRule.from_steps(any_of(its)) for level, its in terms.items() if level}
    )
