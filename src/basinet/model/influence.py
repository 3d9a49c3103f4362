"""Which regulators a rule really depends on, and with what sign."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence

from basinet.model.logic import Bits, Circuit, Logic, truth_columns
from basinet.model.rules import BOTH, Rule, ThresholdRule

MOST_TABULATED = 20
_TRIAL_STATES = 2048

_Function = Callable[[Logic[int], Sequence[int]], int]
_Effect = tuple[int, int]
"""A variable's position, and 1 or -1: switching it on can switch the result on, or off."""


def influences(gene: str, rule: Rule, fixed: Mapping[str, int]) -> dict[str, int]:
    """The sign of every free gene that the rule depends on once `fixed` is substituted."""
    written = rule.written_signs()
    if isinstance(rule, ThresholdRule) and rule.tie == "keep":
        written[gene] = BOTH
    names = [name for name in written if name not in fixed]

    def function(logic: Logic[int], variables: Sequence[int]) -> int:
        values = {
            name: logic.true if fixed[name] else logic.false for name in written.keys() & fixed
        }
        values.update(zip(names, variables, strict=True))
        return rule.evaluate(logic, values, values.get(gene, logic.false))

    if len(names) <= MOST_TABULATED:
        effects = set(_by_truth_table(function, len(names)))
    else:
        effects = set(_by_trial(function, len(names)))
        possible = {
            (index, sign)
            for index, name in enumerate(names)
            for sign in (1, -1)
            if written[name] in (sign, BOTH)
        }
        effects.update(_by_solver(function, len(names), sorted(possible - effects)))
    signs: dict[str, int] = {}
    for index, sign in sorted(effects):
        signs[names[index]] = signs.get(names[index], 0) + sign
    return signs


def _effects(index: int, when_off: int, when_on: int) -> Iterator[_Effect]:
    changed = when_off ^ when_on
    if changed & when_on:
        yield index, 1
    if changed & when_off:
        yield index, -1


def _by_truth_table(function: _Function, count: int) -> Iterator[_Effect]:
    columns = truth_columns(count)
    table = function(Bits(1 << count), columns)
    for index, column in enumerate(columns):
        yield from _effects(index, table << (1 << index) & column, table & column)


def _by_trial(function: _Function, count: int) -> Iterator[_Effect]:
    """Find most effects cheaply: one lane of random states, and one with each variable flipped."""
    width = max(1, min(_TRIAL_STATES, (1 << 26) // count**2))
    lane, generator = (1 << width) - 1, random.Random(0)
    states = [generator.getrandbits(width) for _ in range(count)]
    every_lane = sum(1 << width * index for index in range(count + 1))
    variables = [bits * every_lane ^ lane << width * index for index, bits in enumerate(states)]
    results = function(Bits(width * (count + 1)), variables)
    plain = results >> width * count
    for index, bits in enumerate(states):
        flipped = results >> width * index & lane
        swap = (plain ^ flipped) & bits
        yield from _effects(index, plain ^ swap, flipped ^ swap)


def _by_solver(function: _Function, count: int, doubts: Sequence[_Effect]) -> Iterator[_Effect]:
    """Settle each doubt: are there two states, apart in just that variable, that show it?"""
    if not doubts:
        return
    from pysat.solvers import Solver

    from basinet.sat import solve_or_refuse

    circuit, question = Circuit(2 * count), f"which of a rule's {count} regulators have an effect"
    off, on = circuit.variables[:count], circuit.variables[count:]
    when_off, when_on = function(circuit, off), function(circuit, on)
    differs = [circuit.xor(a, b) for a, b in zip(off, on, strict=True)]
    with Solver("cadical195", bootstrap_with=list(circuit.clauses())) as solver:
        for index, sign in doubts:
            falls = sign < 0
            required = [off[index] ^ 1, on[index], when_off ^ (not falls), when_on ^ falls]
            required += [literal ^ 1 for literal in differs[:index] + differs[index + 1 :]]
            if solve_or_refuse(solver, list(map(Circuit.dimacs, required)), question):
                yield index, sign
