"""Find a state in which a function of the genes is true, without listing states."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress

from basinet.model.rules.algebra import Circuit, Logic
from basinet.model.rules.parser import Token
from basinet.model.rules.rule import LogicalRule
from basinet.solvers.decision_diagram import DecisionDiagram, DiagramTooLargeError

Function = Callable[[Logic[int], Mapping[str, int]], int]


def genes_on_where(function: Function, genes: Sequence[str]) -> set[str] | None:
    """The genes that are on in one such state, or None if there is no such state."""
    circuit = Circuit(len(genes))
    root = function(circuit, dict(zip(genes, circuit.variables, strict=True)))
    if root == circuit.false:
        return None
    with suppress(DiagramTooLargeError):  # It copes with sums, on which a SAT solver is slow.
        diagram = DecisionDiagram(len(genes))
        node = function(diagram, dict(zip(genes, diagram.variables, strict=True)))
        state = diagram.lightest(node, diagram.true, [1] * len(genes))
        return (
            None if state is None else {gene for gene, on in zip(genes, state, strict=True) if on}
        )
    from basinet.solvers.sat import RuleSolver

    with RuleSolver(circuit.clauses(), "whether two rules agree") as solver:
        if not solver.solve([Circuit.dimacs(root)]):
            return None
        true = set(solver.model())
    return {
        g
        for g, literal in zip(genes, circuit.variables, strict=True)
        if Circuit.dimacs(literal) in true
    }


def can_hold(steps: Iterable[Token]) -> bool:
    rule = LogicalRule.from_steps(steps)
    found = genes_on_where(
        lambda logic, values: rule.evaluate(logic, values, logic.false), rule.bits
    )
    return found is not None
