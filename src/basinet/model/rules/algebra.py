"""Boolean algebras that a rule can be evaluated in.

A rule is written once, against `Logic`. Evaluating it in `Bits` computes many states at
once, and evaluating it in a `Circuit` records the gates for a kernel or a SAT solver.
"""

import operator
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import Protocol


class Logic[T](Protocol):
    """A Boolean algebra whose values are of type T."""

    false: T
    true: T

    def not_(self, a: T, /) -> T: ...
    def and_(self, a: T, b: T, /) -> T: ...
    def or_(self, a: T, b: T, /) -> T: ...
    def xor(self, a: T, b: T, /) -> T: ...


class Bits:
    """The algebra of integers that hold one bit for each of `width` states."""

    def __init__(self, width: int = 1) -> None:
        self.false = 0
        self.true = (1 << width) - 1
        self.and_, self.or_, self.xor = operator.and_, operator.or_, operator.xor

    def not_(self, a: int) -> int:
        return a ^ self.true


@cache
def truth_columns(count: int) -> tuple[int, ...]:
    """For each of `count` variables, its value in all 2**count states."""
    return level_columns((1,) * count)


@lru_cache(64)
def level_columns(highest: tuple[int, ...]) -> tuple[int, ...]:
    """For each level above 0 of each variable, the states in which it is reached.

    The variables have these `highest` levels, and the first changes fastest from state to state.
    """
    columns: list[int] = []
    states = 1
    for most in highest:
        columns = [sum(one << states * level for level in range(most + 1)) for one in columns]
        every = (1 << states * (most + 1)) - 1
        columns += [every >> states * level << states * level for level in range(1, most + 1)]
        states *= most + 1
    return tuple(columns)


class Circuit:
    """The algebra that records gates.

    Values are literals: twice a node's number, plus one when negated.
    Node 0 is false, nodes 1 to `variables` are the variables, and the gates follow.
    Equal gates are shared and constants are folded.
    """

    AND, XOR = 0, 1
    false, true = 0, 1

    def __init__(self, variables: int) -> None:
        self.variables = [2 * node for node in range(1, variables + 1)]
        self.gates: dict[tuple[int, int, int], int] = {}

    def not_(self, a: int) -> int:
        return a ^ 1

    def and_(self, a: int, b: int) -> int:
        a, b = (a, b) if a < b else (b, a)
        if a == self.false or a == b ^ 1:
            return self.false
        if a in (self.true, b):
            return b
        return self._gate(self.AND, a, b)

    def or_(self, a: int, b: int) -> int:
        return self.and_(a ^ 1, b ^ 1) ^ 1

    def xor(self, a: int, b: int) -> int:
        negated = (a ^ b) & 1
        a, b = sorted((a & ~1, b & ~1))
        if a == b:
            return negated
        return (b if a == self.false else self._gate(self.XOR, a, b)) ^ negated

    @staticmethod
    def dimacs(literal: int) -> int:
        """The literal as SAT solvers number it."""
        return -(literal // 2 + 1) if literal & 1 else literal // 2 + 1

    def clauses(self) -> Iterator[list[int]]:
        """Clauses that hold exactly when every gate has the value of its operands."""
        yield [self.dimacs(self.true)]
        for (kind, *operands), literal in self.gates.items():
            a, b, out = map(self.dimacs, (*operands, literal))
            if kind == self.AND:
                yield from ([-out, a], [-out, b], [out, -a, -b])
            else:
                yield from ([-out, a, b], [-out, -a, -b], [out, -a, b], [out, a, -b])

    def _gate(self, kind: int, a: int, b: int) -> int:
        unused = 2 * (1 + len(self.variables) + len(self.gates))
        return self.gates.setdefault((kind, a, b), unused)


def from_table[T](logic: Logic[T], table: int, values: Sequence[T]) -> T:
    """The function with this truth table, in which the first value is the highest bit of a row.

    It asks about each value in turn. One that only activates, or only inhibits, is used once.
    """

    @cache
    def part(rows: int, asked: int) -> T:
        if not rows or asked == len(values):
            return logic.true if rows else logic.false
        half = 1 << len(values) - asked - 1
        off, on, value = rows & (1 << half) - 1, rows >> half, values[asked]
        low, high = part(off, asked + 1), part(on, asked + 1)
        if off == on:
            return low
        return logic.or_(
            logic.and_(logic.not_(value), low) if off & ~on else low,
            logic.and_(value, high) if on & ~off else high,
        )

    return part(table, 0)


def at_least[T](logic: Logic[T], values: Sequence[T], needed: int) -> T:
    """Whether `needed` or more values are true. No gate negates, so signs stay readable."""
    if needed > len(values):
        return logic.false
    reached = [logic.true] + [logic.false] * max(needed, 0)
    for value in values:
        for count in range(needed, 0, -1):
            reached[count] = logic.or_(reached[count], logic.and_(reached[count - 1], value))
    return reached[-1]


def sum_reaches[T](logic: Logic[T], terms: Iterable[tuple[int, T]], needed: int) -> T:
    """Whether the integer weights of the true values add up to `needed` or more.

    Binary adders keep the number of gates small whatever the weights are.
    """
    columns: defaultdict[int, list[T]] = defaultdict(list)
    for weight, value in terms:
        if weight < 0:  # w * x = w + |w| * (not x)
            weight, value, needed = -weight, logic.not_(value), needed - weight
        for place in range(weight.bit_length()):
            if weight >> place & 1:
                columns[place].append(value)
    reaches, place = logic.true, 0
    while needed > 0 and (columns or needed >> place):
        digit, carries = _add_column(logic, columns.pop(place, []))
        if carries:
            columns[place + 1] += carries
        reaches = (logic.and_ if needed >> place & 1 else logic.or_)(digit, reaches)
        place += 1
    return reaches


def _add_column[T](logic: Logic[T], bits: list[T]) -> tuple[T, list[T]]:
    digit, carries = bits.pop() if bits else logic.false, []
    while bits:
        a, b = bits.pop(), bits.pop() if bits else logic.false
        odd = logic.xor(a, b)
        carries.append(logic.or_(logic.and_(a, b), logic.and_(odd, digit)))
        digit = logic.xor(odd, digit)
    return digit, carries
