"""Binary decision diagrams: a `Logic` in which equal functions are the same number."""

from collections.abc import Sequence
from math import inf

from basinet.runtime.deadline import check_cancelled

_AND, _OR, _XOR = range(3)
_STEPS_PER_CHECK = 4096


class DiagramTooLargeError(Exception):
    """Building the diagram took more steps than it was allowed."""


class DecisionDiagram:
    """A reduced, ordered binary decision diagram.

    A value is a node, which asks about one variable and leads to a node for each answer.
    Earlier variables are asked first. A node is numbered after those that it leads to.
    """

    false, true = 0, 1
    MOST_VARIABLES = 500  # Operations recurse once for each.

    def __init__(self, variables: int, most_steps: int = 3_000_000) -> None:
        if variables > self.MOST_VARIABLES:
            raise DiagramTooLargeError
        self.nodes = [(variables, 0, 0), (variables, 1, 1)]
        self._numbers: dict[tuple[int, int, int], int] = {}
        self._results: dict[tuple[int, int, int], int] = {}
        self._most_steps = most_steps
        self.variables = [self._node(index, 0, 1) for index in range(variables)]

    def not_(self, a: int) -> int:
        return self._apply(_XOR, a, self.true)

    def and_(self, a: int, b: int) -> int:
        return self._apply(_AND, a, b)

    def or_(self, a: int, b: int) -> int:
        return self._apply(_OR, a, b)

    def xor(self, a: int, b: int) -> int:
        return self._apply(_XOR, a, b)

    def _node(self, variable: int, off: int, on: int) -> int:
        if off == on:
            return off
        number = self._numbers.setdefault((variable, off, on), len(self.nodes))
        if number == len(self.nodes):
            self.nodes.append((variable, off, on))
        return number

    def _apply(self, operation: int, a: int, b: int) -> int:
        a, b = (a, b) if a < b else (b, a)
        if a == b:
            return self.false if operation == _XOR else a
        if a == self.false:
            return a if operation == _AND else b
        if a == self.true and operation != _XOR:
            return b if operation == _AND else a
        if (known := self._results.get((operation, a, b))) is not None:
            return known
        if not len(self._results) % _STEPS_PER_CHECK:
            check_cancelled()
        if len(self._results) > self._most_steps:
            raise DiagramTooLargeError
        (asks_a, off_a, on_a), (asks_b, off_b, on_b) = self.nodes[a], self.nodes[b]
        if asks_a < asks_b:
            off_b = on_b = b
        elif asks_b < asks_a:
            off_a = on_a = a
        off, on = self._apply(operation, off_a, off_b), self._apply(operation, on_a, on_b)
        result = self._results[operation, a, b] = self._node(min(asks_a, asks_b), off, on)
        return result

    def below(self, root: int) -> list[int]:
        """The nodes that ask something on the way from `root`, each after those it leads to."""
        seen, pending = {self.false, self.true}, [root]
        while pending:
            if (node := pending.pop()) not in seen:
                seen.add(node)
                pending += self.nodes[node][1:]
        return sorted(seen)[2:]

    def lightest(self, root: int, value: int, weights: Sequence[float]) -> list[int] | None:
        """Among the states in which `root` has this value, one of least weight."""
        extra = {value: 0.0, 1 - value: inf}  # Beyond the lightest state of all.
        answer = {}
        for node in self.below(root):
            variable, off, on = self.nodes[node]
            weight = weights[variable]
            costs = extra[off] + max(-weight, 0), extra[on] + max(weight, 0)
            extra[node], answer[node] = min(costs), int(costs[1] < costs[0])
        if extra[root] == inf:
            return None
        state = [int(weight < 0) for weight in weights]
        while root in answer:
            variable, *onward = self.nodes[root]
            state[variable], root = answer[root], onward[answer[root]]
        return state
