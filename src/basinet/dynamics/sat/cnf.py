"""A step as clauses, with few variables beyond those of the two states.

Gates are gathered into small functions, and each is written by its prime implicants. A typical
rule is then one function, from which unit propagation draws every conclusion.
"""

from typing import NamedTuple

from basinet.dynamics.circuit.step_circuit import StepCircuit, cancellable
from basinet.model.rules.algebra import truth_columns
from basinet.model.rules.sum_of_products import cover
from basinet.runtime.deadline import check_cancelled

_MOST_LEAVES = 8
_MOST_CLAUSES = 64


class StepCnf(NamedTuple):
    """The clauses of one step.

    Variables count from 1: the next state's, then `inner` ones, then the present state's.
    """

    clauses: list[list[int]]
    inner: int


def cnf_of(step: StepCircuit) -> StepCnf:
    """Encode the step as clauses."""
    return _CnfEncoder(step).clauses()


class _CnfEncoder:
    """Writes a step as clauses. Each node is a function of its `leaves`, which have variables."""

    def __init__(self, step: StepCircuit) -> None:
        self._step, self._first = step, 1 + step.variables
        self._named: dict[int, tuple[int, int]] = {}  # to a variable, and whether that is negated
        self._copies: list[tuple[int, int]] = []
        for variable, literal in enumerate(step.outputs, start=1):
            if literal >> 1 >= self._first and literal >> 1 not in self._named:
                self._named[literal >> 1] = variable, literal & 1
            else:
                self._copies.append((variable, literal))
        self._inner = 0
        self._leaves = [frozenset[int](), *(frozenset([node]) for node in range(1, self._first))]
        for _, a, b in cancellable(step.gates):
            self._leaves.append(self._gather(a >> 1, b >> 1))

    def _gather(self, *operands: int) -> frozenset[int]:
        while True:
            a, b = (frozenset([n]) if n in self._named else self._leaves[n] for n in operands)
            if len(a | b) <= _MOST_LEAVES:
                return a | b
            self._name(operands[len(b) > len(a)])

    def _name(self, node: int) -> None:
        if node >= self._first and node not in self._named:
            self._inner += 1
            self._named[node] = self._step.variables + self._inner, 0

    def clauses(self) -> StepCnf:
        functions, pending = [], list(self._named)
        while pending:
            check_cancelled()
            node = pending.pop()
            leaves = sorted(self._leaves[node])
            on = self._table(node, dict(zip(leaves, truth_columns(len(leaves)), strict=True)))
            all_rows = (1 << (1 << len(leaves))) - 1
            covers = [cover(table & all_rows, len(leaves)) for table in (on, ~on)]
            if sum(map(len, covers)) <= _MOST_CLAUSES:
                functions.append((node, leaves, covers))
            else:  # Such as a parity, which is better left as gates.
                operands = [literal >> 1 for literal in self._step.gates[node - self._first][1:]]
                pending += [n for n in operands if n >= self._first and n not in self._named]
                for operand in operands:
                    self._name(operand)
                self._leaves[node] = frozenset(operands)
                pending.append(node)
        clauses = []
        for node, leaves, covers in cancellable(functions):
            names = [0, *map(self._literal, leaves)]
            output = self._literal(node)
            for cubes, result in zip(covers, (output, -output), strict=True):
                for cube in cubes:
                    clauses.append([result, *(-names[v] if v > 0 else names[-v] for v in cube)])
        for variable, literal in self._copies:
            if literal >> 1:
                source = self._literal(literal >> 1) * (-1 if literal & 1 else 1)
                clauses += [[variable, -source], [-variable, source]]
            else:
                clauses.append([variable if literal else -variable])
        return StepCnf(clauses, self._inner)

    def _literal(self, node: int) -> int:
        if node < self._first:
            return self._step.variables + self._inner + node
        variable, negated = self._named[node]
        return -variable if negated else variable

    def _table(self, root: int, tables: dict[int, int]) -> int:
        """The truth table of a node, given its leaves'. Bits past the table's end are arbitrary."""
        pending = [root]
        while pending:
            kind, a, b = self._step.gates[pending[-1] - self._first]
            if missing := [node for node in (a >> 1, b >> 1) if node not in tables]:
                pending += missing
            else:
                left, right = tables[a >> 1] ^ -(a & 1), tables[b >> 1] ^ -(b & 1)
                tables[pending.pop()] = left ^ right if kind else left & right
        return tables[root]
