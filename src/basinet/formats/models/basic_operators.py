"""Any rule in terms of not, and, or and xor alone, for tools that know nothing else."""

from collections.abc import Iterator, Mapping

from basinet.errors import TooLargeError
from basinet.model.network import Network
from basinet.model.rules.algebra import Bits, truth_columns
from basinet.model.rules.influence import MOST_TABULATED, influences
from basinet.model.rules.multi_valued import MultiValuedRule
from basinet.model.rules.parser import FALSE, NOT, TRUE, Operation, Token
from basinet.model.rules.printer import PLAIN_NAMES, flattened
from basinet.model.rules.rule import BooleanRule, LogicalRule
from basinet.model.rules.sum_of_products import cover


def plain_steps(network: Network, gene: str, *, xor: bool = True) -> list[Token]:
    """A Boolean gene's next value in postfix form. `and` and `or` take two operands or more."""
    if gene in network.fixed:
        return [TRUE if network.fixed[gene] else FALSE]
    rule = network.rules.get(gene)
    if rule is None:
        return [gene]
    if isinstance(rule, MultiValuedRule):
        raise ValueError(f"{gene} has a condition for each level")
    return plain_rule(gene, rule, network.fixed_bits, xor=xor)


def plain_rule(gene: str, rule: BooleanRule, fixed: Mapping[str, int], *, xor: bool) -> list[Token]:
    """The same for a gene's rule or one of its conditions, given the `fixed` bits."""
    known = PLAIN_NAMES.keys() - ([] if xor else ["xor"])
    steps = rule.steps if isinstance(rule, LogicalRule) else ()
    if steps and all(isinstance(step, str) or step.name in known for step in set(steps)):
        flat = flattened(steps)
        return flat if (kept := _without_double_negation(flat)) == flat else flattened(kept)
    return flattened(_sum_of_products(gene, rule, fixed))


def _without_double_negation(steps: list[Token]) -> list[Token]:
    """BoolNet cannot read `!!A`."""
    kept: list[Token] = []
    for step in steps:
        if step == NOT and kept[-1] == NOT:
            kept.pop()
        else:
            kept.append(step)
    return kept


def _sum_of_products(gene: str, rule: BooleanRule, fixed: Mapping[str, int]) -> Iterator[Token]:
    names = list(influences(gene, rule, fixed))
    if len(names) > MOST_TABULATED:
        raise TooLargeError(
            f"the rule for {gene} counts, weighs or xors {len(names)} regulators. To be "
            f"written out as plain logic, it may have {MOST_TABULATED}"
        )
    bits = Bits(1 << len(names))
    read = rule.bits if isinstance(rule, LogicalRule) else rule.regulators
    values = {name: bits.true * fixed.get(name, 0) for name in (gene, *read)}
    values |= zip(names, truth_columns(len(names)), strict=True)
    cubes = cover(rule.evaluate(bits, values, values[gene]), len(names))
    for cube in cubes:
        for literal in cube:
            yield from (names[literal - 1],) if literal > 0 else (names[-literal - 1], NOT)
        yield Operation("all", len(cube))
    yield Operation("any", len(cubes))
