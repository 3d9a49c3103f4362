"""The rule that a node's rates imply, found without listing states.

A formula's value is a few *cases*: a range of numbers, with the circuit of the states that give it.
A range is a single number, until there are too many cases and those of one sign are merged.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial, reduce
from itertools import product
from typing import NamedTuple

from basinet.errors import InputError
from basinet.model.rates import DOWN, LOGIC, UP, Call, Formula, calculate, fold, value_of
from basinet.model.rules.algebra import Bits, Circuit, Logic, truth_columns
from basinet.model.rules.parser import AND, FALSE, NOT, OR, TRUE, XOR, Operation, Token
from basinet.model.rules.rule import LogicalRule
from basinet.model.rules.satisfying_state import genes_on_where
from basinet.model.rules.sum_of_products import cover

MOST_CASES, MOST_WORK, MOST_RULE_STEPS = 256, 200_000, 100_000
_MOST_TABULATED = 12
_Range = tuple[float, float]
_Cases = dict[_Range, int]
_UNDEFINED = (math.nan, math.nan)
_LOGICAL: dict[object, Token] = {
    Call("!", 1): NOT,
    Call("&", 2): AND,
    Call("|", 2): OR,
    Call("^", 2): XOR,
    0.0: FALSE,
    1.0: TRUE,
}


class Implied(NamedTuple):
    """A node is on next if it can rise, or is on and cannot fall. With no `rule`, it holds."""

    rule: LogicalRule | None
    two_way: bool


def implied_logic(
    node: str, formulas: Mapping[str, Formula], parameters: Mapping[str, float]
) -> Implied:
    """What the rates allow. One that can be negative or undefined is refused."""
    written = _as_rule(formulas.get(LOGIC, ()))
    if written and _follow_logic(formulas, parameters):
        return Implied(written, two_way=False)
    named = (step for one in formulas.values() for step in one if isinstance(step, str))
    nodes = list(dict.fromkeys([*(name for name in named if name[0] not in "$@"), node]))
    states = _States(nodes)
    own, circuit = states.variables[node], states.circuit
    rates = partial(states.rates, node, formulas, parameters)
    (rises, down_while_off), (up_while_on, falls) = rates(circuit.false), rates(circuit.true)
    # A rule such as A = !A also moves both ways, but its two rates are never positive at once.
    at_once = circuit.or_(down_while_off, up_while_on)
    two_way = states.can_hold(circuit.and_(circuit.and_(rises, falls), at_once))
    if rises == falls == circuit.false and LOGIC not in formulas:
        return Implied(None, two_way=False)
    following = states.choose(own, circuit.not_(falls), rises)
    if written:
        off, on = (
            written.evaluate(circuit, states.variables | {node: value}, value)
            for value in (circuit.false, circuit.true)
        )
        if not states.can_hold(circuit.xor(states.choose(own, on, off), following)):
            return Implied(written, two_way)
    return Implied(LogicalRule.from_steps(states.steps(following)), two_way)


def _follow_logic(formulas: Mapping[str, Formula], parameters: Mapping[str, float]) -> bool:
    """Whether the rates, as most do, only let the node rise if `logic` holds, and else fall."""
    named = {step for step in (*formulas[UP], *formulas[DOWN]) if isinstance(step, str)} - {LOGIC}
    if any(name not in parameters for name in named):
        return False
    given = {name: parameters[name] for name in named}
    idle_up, up, down, idle_down = (
        value_of(formulas[name], {**given, LOGIC: logic}) for name in (UP, DOWN) for logic in (0, 1)
    )
    return up > 0 and down > 0 and idle_up == idle_down == 0


def _as_rule(formula: Formula) -> LogicalRule | None:
    """The formula as a rule, if it is plain logic on nodes."""
    steps: list[Token] = []
    for step in formula:
        if isinstance(step, str) and step[0] not in "$@":
            steps.append(step)
        elif step in _LOGICAL:
            steps.append(_LOGICAL[step])
        else:
            return None
    return LogicalRule.from_steps(steps) if steps else None


def _too_intricate() -> InputError:
    return InputError(
        "its rates are too intricate to tell where they are positive. Write them as "
        "'@logic ? rate : 0'"
    )


def _sign(number: float) -> int:
    return (number > 0) - (number < 0)


def _result(name: str, operands: Sequence[_Range]) -> _Range:
    """Within one sign every operation is monotone, so the ends of the ranges bound the result."""
    ends = [calculate(name, corner) for corner in product(*map(set, operands))]
    if all(map(math.isnan, ends)):
        return _UNDEFINED
    if any(low < high for low, high in operands):
        lows, highs = zip(*operands, strict=True)
        may_tie = name in ("==", "!=") and max(lows) <= min(highs)
        pole = name == "log" and len(operands) == 2 and lows[1] <= 1 <= highs[1]
        if may_tie or pole or any(map(math.isnan, ends)) or _sign(min(ends)) != _sign(max(ends)):
            raise _too_intricate()
    return min(ends), max(ends)


class _States:
    """Sets of states of a few nodes, as the literals of one circuit."""

    def __init__(self, nodes: Sequence[str]) -> None:
        self.circuit = Circuit(len(nodes))
        self.variables = dict(zip(nodes, self.circuit.variables, strict=True))
        self.work = 0

    def rates(
        self, node: str, formulas: Mapping[str, Formula], parameters: Mapping[str, float], own: int
    ) -> tuple[int, int]:
        """Where the rates up and down are positive, while the node has the value `own`."""
        known: dict[str, _Cases] = {}

        def read(step: float | str) -> _Cases:
            if isinstance(step, str) and step in self.variables:
                on = own if step == node else self.variables[step]
                return {ends: at for ends, at in (((0.0, 0.0), on ^ 1), ((1.0, 1.0), on)) if at}
            if isinstance(step, str) and step in known:
                return known[step]
            number = parameters[step] if isinstance(step, str) else step
            return {(number, number): self.circuit.true}

        for name, formula in formulas.items():
            known[name] = fold(formula, read, self._apply)
        for (low, _), where in known[used := DOWN if own else UP].items():
            if not low >= 0 and self.can_hold(where):
                fault = "negative" if low < 0 else "undefined, as after a division by 0"
                raise InputError(f"{used[1:]} can be {fault}")
        return self._positive(known[UP]), self._positive(known[DOWN])

    def _positive(self, cases: _Cases) -> int:
        return reduce(self.circuit.or_, (at for (low, _), at in cases.items() if low > 0), 0)

    def _apply(self, name: str, operands: Sequence[_Cases]) -> _Cases:
        circuit = self.circuit
        if name in ("&", "|", "^") and all(
            set(one) <= {(0.0, 0.0), (1.0, 1.0)} for one in operands
        ):  # One gate for each, so that the circuit can be read as a rule again.
            gate = {"&": circuit.and_, "|": circuit.or_, "^": circuit.xor}[name]
            on = gate(*map(self._positive, operands))
            return {ends: at for ends, at in (((0.0, 0.0), on ^ 1), ((1.0, 1.0), on)) if at}
        cases: _Cases = {}
        for ends, where in self._outcomes(name, operands):
            self.work += 1
            if self.work > MOST_WORK:
                raise _too_intricate()
            if where:
                cases[ends] = circuit.or_(cases.get(ends, circuit.false), where)
        if len(cases) <= 2:  # The cases cover all states, which the circuit may not see.
            first = next(iter(cases.values())) if len(cases) == 2 else circuit.true
            return dict(zip(cases, (first, first ^ 1), strict=False))
        return cases if len(cases) <= MOST_CASES else self._merged(cases)

    def _outcomes(self, name: str, operands: Sequence[_Cases]) -> Iterator[tuple[_Range, int]]:
        both = self.circuit.and_
        if name == "?":
            for condition, where in operands[0].items():
                branch = operands[1 if condition[0] else 2]
                for ends, at in ({condition: where} if condition is _UNDEFINED else branch).items():
                    yield ends, both(where, at)
            return
        for chosen in product(*(one.items() for one in operands)):
            ranges, places = zip(*chosen, strict=True)
            yield _result(name, ranges), reduce(both, places)

    def _merged(self, cases: _Cases) -> _Cases:
        merged = {ends: at for ends, at in cases.items() if not _sign(ends[0])}
        for sign in (1, -1):
            if alike := [ends for ends in cases if _sign(ends[0]) == sign]:
                hull = min(low for low, _ in alike), max(high for _, high in alike)
                merged[hull] = reduce(self.circuit.or_, map(cases.__getitem__, alike))
        if len(merged) == 2:  # The case of 0 comes first, and has by far the smaller circuit.
            first = next(iter(merged.values()))
            return dict(zip(merged, (first, first ^ 1), strict=True))
        return merged

    def choose(self, condition: int, then: int, otherwise: int) -> int:
        circuit = self.circuit
        if then == otherwise:
            return then
        return circuit.or_(circuit.and_(condition, then), circuit.and_(condition ^ 1, otherwise))

    def _gates_under(self, root: int) -> dict[int, tuple[int, int, int]]:
        """By literal, each after its operands."""
        needed, gates = {root & ~1}, []
        for gate, literal in reversed(self.circuit.gates.items()):
            if literal in needed:
                needed.update(operand & ~1 for operand in gate[1:])
                gates.append((literal, gate))
        return dict(reversed(gates))

    def _evaluate(self, root: int, logic: Logic[int], nodes: Mapping[str, int]) -> int:
        values = {0: logic.false} | {self.variables[name]: nodes[name] for name in self.variables}

        def value(literal: int) -> int:
            return logic.not_(values[literal ^ 1]) if literal & 1 else values[literal]

        for literal, (kind, a, b) in self._gates_under(root).items():
            values[literal] = (logic.xor if kind == Circuit.XOR else logic.and_)(value(a), value(b))
        return value(root)

    def _table(self, root: int) -> int:
        columns = dict(zip(self.variables, truth_columns(len(self.variables)), strict=True))
        return self._evaluate(root, Bits(1 << len(columns)), columns)

    def can_hold(self, root: int) -> bool:
        if root in (self.circuit.false, self.circuit.true):
            return root == self.circuit.true
        if len(self.variables) <= _MOST_TABULATED:
            return bool(self._table(root))
        return genes_on_where(partial(self._evaluate, root), list(self.variables)) is not None

    def steps(self, root: int) -> Iterator[Token]:
        """The set as a rule: a short sum of products if it is narrow, or else gate by gate."""
        if len(names := list(self.variables)) > _MOST_TABULATED:
            yield from self._unfolded(root)
            return
        cubes = cover(self._table(root), len(names))
        for cube in cubes:
            for literal in cube:
                yield from (names[literal - 1],) if literal > 0 else (names[-literal - 1], NOT)
            yield Operation("all", len(cube))
        yield Operation("any", len(cubes))

    def _unfolded(self, root: int) -> list[Token]:
        gates, names = self._gates_under(root), {v: name for name, v in self.variables.items()}
        backwards: list[Token] = []
        pending = [root]
        while pending:
            if len(backwards) > MOST_RULE_STEPS:
                raise _too_intricate()
            negated = (literal := pending.pop()) & 1
            if gate := gates.get(literal ^ negated):
                kind, a, b = gate
                backwards.append(XOR if kind == Circuit.XOR else (AND, OR)[negated])
                pending += a ^ negated, b if kind == Circuit.XOR else b ^ negated
            else:
                backwards += [NOT] * negated + [names.get(literal ^ negated, FALSE)]
        return backwards[::-1]
