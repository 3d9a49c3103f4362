"""The two kinds of rule that give a gene its next value."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce
from math import lcm
from typing import Literal, get_args

from basinet.errors import InputError, hint
from basinet.model.rules.algebra import (
    Bits,
    Circuit,
    Logic,
    at_least,
    from_table,
    sum_reaches,
    truth_columns,
)
from basinet.model.rules.levels import LevelBit, bit, gene_of, level_of
from basinet.model.rules.parser import AND, FALSE, NOT, OR, Operation, Token, parse
from basinet.model.rules.printer import PLAIN_NAMES, flattened, in_pairs, infix
from basinet.model.rules.shared_terms import SharedTerms

Tie = Literal["off", "on", "keep"]
TIES: tuple[Tie, ...] = get_args(Tie)

BOTH = 0
"""The sign of a regulator that both activates (1) and inhibits (-1)."""
_MOST_UNSHARED = 1000  # steps of a rule
_MOST_TABULATED, _STEPS_PER_BIT = 16, 8


@dataclass(frozen=True, init=False)
class LogicalRule:
    """A Boolean expression, such as `LogicalRule("A & !B")`.

    `genes` names any genes that are spelled like an operator, such as `Not`.
    """

    steps: tuple[Token, ...]

    def __init__(self, text: str, *, genes: Container[str] = ()) -> None:
        object.__setattr__(self, "text", text.strip())
        object.__setattr__(self, "steps", parse(text, genes))

    @classmethod
    def from_steps(cls, steps: Iterable[Token]) -> LogicalRule:
        """The rule with these postfix steps, tidied."""
        steps = list(steps)
        if _counts(steps):
            return cls(infix(steps))
        return cls.derived(in_pairs(flattened(steps)))

    @classmethod
    def derived(cls, steps: Iterable[Token]) -> LogicalRule:
        """The rule with just these steps, taken from other rules. Its text can wait."""
        rule = object.__new__(cls)
        object.__setattr__(rule, "steps", tuple(steps))
        return rule

    @cached_property
    def text(self) -> str:
        """The rule as it was written, or else its steps in infix form."""
        return infix(self.steps if _counts(self.steps) else flattened(self.steps))

    def __repr__(self) -> str:
        return f"LogicalRule(text={self.text!r})"

    def __str__(self) -> str:
        return self.text

    def renamed(self, names: Mapping[str, str]) -> LogicalRule:
        if all(names[name] == name for name in self.regulators):
            return self
        new = {one: bit(names[gene_of(one)], level_of(one)) for one in self.bits}
        return LogicalRule(
            infix(new[step] if isinstance(step, str) else step for step in self.steps)
        )

    def within(self, max_levels: Mapping[str, int]) -> LogicalRule:
        """The rule for genes with these highest levels, or 1. It may name no level beyond them."""
        if self.bits == self.regulators or all(
            level_of(one) <= max_levels.get(gene_of(one), 1) for one in self.bits
        ):
            return self
        steps = list(self.steps)
        for at, step in enumerate(steps):
            if isinstance(step, LevelBit) and step.level > (most := max_levels.get(step.gene, 1)):
                if step.level - step.is_bound > most:
                    raise InputError(
                        f"{step.gene} is compared with {step.level - step.is_bound}, but its "
                        f"highest level is {most}"
                    )
                steps[at] = FALSE
        bounded = LogicalRule.derived(steps)
        object.__setattr__(bounded, "text", self.text)
        return bounded

    def content(self) -> object:
        """The rule as plain values, whatever its spacing and its spelling of operators."""
        return [step if isinstance(step, str) else tuple(step) for step in self.steps]

    @cached_property
    def regulators(self) -> tuple[str, ...]:
        """The genes that the rule names, in order of first mention."""
        return tuple(dict.fromkeys(map(gene_of, self.bits)))

    @cached_property
    def bits(self) -> tuple[str, ...]:
        """The bits that the rule reads. For Boolean regulators, they are the genes."""
        return tuple(step for step in dict.fromkeys(self.steps) if isinstance(step, str))

    def written_signs(self) -> dict[str, int]:
        """Each regulator's sign, judged by the negations above it."""
        return signs_by_gene([self.bit_signs()])

    def bit_signs(self) -> dict[str, int]:
        """The same for each bit."""
        mask = {name: 1 << index for index, name in enumerate(self.bits)}
        up, down = self.evaluate(_Polarity(), {name: (mask[name], 0) for name in mask}, (0, 0))
        return {name: _sign(bool(up & mask[name]), bool(down & mask[name])) for name in mask}

    def evaluate[T](self, logic: Logic[T], values: Mapping[str, T], own: T) -> T:
        """The next value, given the regulators' `values` and the gene's `own`."""
        if isinstance(logic, Circuit) and self._is_long_winded:
            return from_table(logic, self._table, [values[name] for name in self.bits])
        if len(self.steps) > _MOST_UNSHARED:
            return self._shared_terms.evaluate(logic, values)
        return self._step_by_step(logic, values)

    @property
    def _is_long_winded(self) -> bool:
        """Whether it names a few bits again and again, as exported rules do."""
        count = len(self.bits)
        return count <= _MOST_TABULATED and len(self.steps) > max(_STEPS_PER_BIT * count, 30)

    @cached_property
    def _table(self) -> int:
        columns = dict(zip(self.bits, reversed(truth_columns(len(self.bits))), strict=True))
        return self.evaluate(Bits(1 << len(self.bits)), columns, 0)

    @cached_property
    def _shared_terms(self) -> SharedTerms:
        return SharedTerms(self.bits, self._step_by_step)

    def _step_by_step[T](self, logic: Logic[T], values: Mapping[str, T]) -> T:
        not_, and_, or_ = logic.not_, logic.and_, logic.or_
        stack: list[T] = []
        for step in self.steps:  # Identity is quickest to test. Equal copies come to `_apply`.
            if step is AND:
                stack.append(and_(stack.pop(), stack.pop()))
            elif step is NOT:
                stack[-1] = not_(stack[-1])
            elif step is OR:
                stack.append(or_(stack.pop(), stack.pop()))
            elif isinstance(step, str):
                stack.append(values[step])
            else:
                first = len(stack) - step.arity
                stack[first:] = [_apply(logic, step, stack[first:])]
        return stack[0]


def _counts(steps: Iterable[Token]) -> bool:
    """Whether any step counts its operands, as `maj` does. Such steps cannot be flattened."""
    return any(not isinstance(step, str) and step.name not in PLAIN_NAMES for step in set(steps))


def signs_by_gene(signs: Iterable[Mapping[str, int]]) -> dict[str, int]:
    """One sign for each gene, from those of its bits in one or more rules."""
    merged: dict[str, int] = {}
    for name, sign in (item for part in signs for item in part.items()):
        if merged.setdefault(gene_of(name), sign) != sign:
            merged[gene_of(name)] = BOTH
    return merged


def _sign(raises: bool, lowers: bool) -> int:
    if raises == lowers:
        return BOTH
    return 1 if raises else -1


def _apply[T](logic: Logic[T], call: Operation, values: Sequence[T]) -> T:
    match call.name:
        case "not":
            return logic.not_(values[0])
        case "xor":
            return logic.xor(values[1], values[0])
        case "and" | "or":
            return (logic.and_ if call.name == "and" else logic.or_)(values[1], values[0])
        case "all" | "true":
            return reduce(logic.and_, values, logic.true)
        case "any" | "false":
            return reduce(logic.or_, values, logic.false)
        case "maj":
            return at_least(logic, values, len(values) // 2 + 1)
        case "sumgt":
            return at_least(logic, values, call.limit + 1)
        case "sumlt":
            return logic.not_(at_least(logic, values, call.limit))
        case _:  # sumis
            too_many = at_least(logic, values, call.limit + 1)
            return logic.and_(at_least(logic, values, call.limit), logic.not_(too_many))


_Signs = tuple[int, int]


class _Polarity:
    """The algebra of signs: bit masks of the regulators that raise a value, and that lower it."""

    false = true = (0, 0)

    def not_(self, a: _Signs) -> _Signs:
        return a[1], a[0]

    def and_(self, a: _Signs, b: _Signs) -> _Signs:
        return a[0] | b[0], a[1] | b[1]

    or_ = and_

    def xor(self, a: _Signs, b: _Signs) -> _Signs:
        named = a[0] | a[1] | b[0] | b[1]
        return named, named


@dataclass(frozen=True, init=False)
class ThresholdRule:
    """A weighted sum of regulators: on above the threshold, off below it, and at it as `tie` says.

    Numbers are kept as the decimals that they were written as, so 0.1 + 0.2 ties with 0.3.
    """

    weights: tuple[tuple[str, Fraction], ...]
    threshold: Fraction
    tie: Tie

    def __init__(
        self,
        weights: Mapping[str, float | Fraction],
        threshold: float | Fraction = 0,
        tie: str = "off",
    ) -> None:
        if tie not in TIES:
            raise InputError(f"{tie!r} is not a tie rule. {hint(str(tie), TIES)}")
        exact = {name: _exact(weight) for name, weight in weights.items() if weight != 0}
        object.__setattr__(self, "weights", tuple(exact.items()))
        object.__setattr__(self, "threshold", _exact(threshold))
        object.__setattr__(self, "tie", tie)

    def __str__(self) -> str:
        return f"{self.inequality}, tie {self.tie}"

    @property
    def inequality(self) -> str:
        """When the gene is on, ties apart."""
        terms = " ".join(_term(name, weight) for name, weight in self.weights) or "0"
        terms = "-" + terms[2:] if terms.startswith("- ") else terms.removeprefix("+ ")
        return f"{terms} > {decimal_text(self.threshold)}"

    def content(self) -> object:
        """The rule as plain values, whatever the order of its weights."""
        return sorted((name, str(w)) for name, w in self.weights), str(self.threshold), self.tie

    @property
    def regulators(self) -> tuple[str, ...]:
        """The genes with a weight other than 0."""
        return tuple(name for name, _ in self.weights)

    def renamed(self, names: Mapping[str, str]) -> ThresholdRule:
        return ThresholdRule({names[name]: w for name, w in self.weights}, self.threshold, self.tie)

    def numbers(self, genes: Sequence[str]) -> list[Fraction]:
        """The weight of each of these genes, and then the threshold."""
        weights = dict(self.weights)
        return [*(weights.get(gene, Fraction()) for gene in genes), self.threshold]

    def written_signs(self) -> dict[str, int]:
        """The sign of each regulator's weight."""
        return {name: 1 if weight > 0 else -1 for name, weight in self.weights}

    def evaluate[T](self, logic: Logic[T], values: Mapping[str, T], own: T) -> T:
        """The next value, given the regulators' `values` and the gene's `own`."""
        weights, threshold = self._whole_numbers
        terms = [(weight, values[name]) for name, weight in weights]
        if self.tie == "keep":  # With the rest doubled, the gene's own value only breaks ties.
            terms = [(2 * weight, value) for weight, value in terms]
            return sum_reaches(logic, [*terms, (1, own)], 2 * threshold + 1)
        return sum_reaches(logic, terms, threshold + (self.tie == "off"))

    def whole_inequality(self, gene: str) -> tuple[dict[str, int], int]:
        """Whole weights, and the sum that they must reach for this gene to be on, ties included."""
        weights, threshold = self._whole_numbers
        if self.tie != "keep":
            return dict(weights), threshold + (self.tie == "off")
        doubled = {name: 2 * weight for name, weight in weights}
        return doubled | {gene: doubled.get(gene, 0) + 1}, 2 * threshold + 1

    @cached_property
    def _whole_numbers(self) -> tuple[list[tuple[str, int]], int]:
        scale = lcm(self.threshold.denominator, *(weight.denominator for _, weight in self.weights))
        weights = [(name, int(weight * scale)) for name, weight in self.weights]
        return weights, int(self.threshold * scale)


def _exact(number: float | Fraction) -> Fraction:
    try:
        return Fraction(str(number))
    except ValueError:
        raise InputError(f"{number!r} is not a finite number") from None


def plain_number(number: Fraction | int) -> int | float:
    return int(number) if number.denominator == 1 else float(number)


def decimal_text(number: Fraction | int) -> str:
    return f"{float(number):.15g}"


def _term(name: str, weight: Fraction) -> str:
    size = "" if abs(weight) == 1 else f"{decimal_text(abs(weight))}*"
    return f"{'+' if weight > 0 else '-'} {size}{name}"


BooleanRule = LogicalRule | ThresholdRule
