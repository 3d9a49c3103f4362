"""Find a state in which a function of the genes is true, without listing states."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise

from basinet.model.rules.algebra import Circuit, Logic
from basinet.model.rules.levels import bit, gene_of, level_of
from basinet.model.rules.parser import Token
from basinet.model.rules.rule import LogicalRule
from basinet.model.rules.state_table import Function, StateTable
from basinet.solvers.decision_diagram import DecisionDiagram, DiagramTooLargeError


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


def levels_where(function: Function, bits: Iterable[str]) -> dict[str, int] | None:
    """The levels above 0 in one such possible state, or None if there is none."""
    highest: dict[str, int] = {}
    for name in bits:
        highest[gene_of(name)] = max(level_of(name), highest.get(gene_of(name), 1))
    names = [bit(gene, level + 1) for gene, most in highest.items() for level in range(most)]

    def on_possible_states(logic: Logic[int], free: Mapping[str, int]) -> int:
        values = dict(free)
        for lower, name in pairwise(names):
            if level_of(name) > 1:
                values[name] = logic.and_(values[lower], values[name])
        return function(logic, values)

    if (table := StateTable(names)).is_small and not table.of(function):
        return None
    if (on := genes_on_where(on_possible_states, names)) is None:
        return None
    levels: dict[str, int] = {}
    for name in names:
        if name in on and levels.get(gene_of(name), 0) == level_of(name) - 1:
            levels[gene_of(name)] = level_of(name)
    return levels


def is_ever_true(function: Function, bits: Collection[str]) -> bool:
    """Whether there is such a possible state."""
    if (table := StateTable(bits)).is_small:
        return bool(table.of(function))
    return levels_where(function, bits) is not None


def can_hold(steps: Iterable[Token]) -> bool:
    """Whether a condition is true in some possible state."""
    rule = LogicalRule.derived(steps)
    return is_ever_true(lambda logic, values: rule.evaluate(logic, values, logic.false), rule.bits)
