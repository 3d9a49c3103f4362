"""Any rule in terms of not, and, or and xor alone, for tools that know nothing else."""

from collections.abc import Iterable, Iterator

from basinet.errors import TooLargeError
from basinet.model.cover import cover
from basinet.model.expression import FALSE, NOT, TRUE, Call, Step
from basinet.model.influence import MOST_TABULATED
from basinet.model.logic import Bits, truth_columns
from basinet.model.network import Network
from basinet.model.rules import LogicalRule

_PLAIN = {name: name for name in ("true", "false", "not", "and", "or", "xor")} | {
    "all": "and",
    "any": "or",
}


def plain_steps(network: Network, gene: str) -> list[Step]:
    """The gene's next value in postfix form. `and` and `or` take two operands or more."""
    if gene in network.fixed:
        return [TRUE if network.fixed[gene] else FALSE]
    rule = network.rules.get(gene)
    if rule is None:
        return [gene]
    if isinstance(rule, LogicalRule) and all(
        isinstance(s, str) or s.name in _PLAIN for s in rule.steps
    ):
        return _flattened(rule.steps)
    return _flattened(_sum_of_products(network, gene))


def _sum_of_products(network: Network, gene: str) -> Iterator[Step]:
    names = list(network.effective_regulators(gene))
    if len(names) > MOST_TABULATED:
        raise TooLargeError(
            f"the rule for {gene} counts or weighs {len(names)} regulators. To be written out as "
            f"plain logic, it may have {MOST_TABULATED}"
        )
    bits = Bits(1 << len(names))
    values = {name: bits.true * network.fixed.get(name, 0) for name in network.genes}
    values |= zip(names, truth_columns(len(names)), strict=True)
    network.update(bits, values, [gene])
    cubes = cover(values[gene], len(names))
    for cube in cubes:
        for literal in cube:
            yield from (names[literal - 1],) if literal > 0 else (names[-literal - 1], NOT)
        yield Call("all", len(cube))
    yield Call("any", len(cubes))


def _flattened(steps: Iterable[Step]) -> list[Step]:
    """Join nested uses of `and`, and of `or`, so that a long chain of them is not deep."""
    written: list[Step | None] = []
    roots: list[int] = []  # where each waiting operand ends
    for step in steps:
        if isinstance(step, Call):
            name, first = _PLAIN[step.name], len(roots) - step.arity
            if name in ("and", "or") and step.arity == 1:
                continue
            arity = step.arity
            for root in roots[first:] if name in ("and", "or") else ():
                if isinstance(inner := written[root], Call) and inner.name == name:
                    written[root], arity = None, arity + inner.arity - 1
            del roots[first:]
            step = Call(name, arity) if arity else TRUE if name in ("and", "true") else FALSE
        roots.append(len(written))
        written.append(step)
    return [step for step in written if step is not None]
