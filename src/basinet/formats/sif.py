"""SIF: a signed graph, which becomes a model only with a rule that the user names."""

import re
from collections.abc import Iterator, Mapping

from basinet.errors import InputError, hint
from basinet.formats.checks import check_name
from basinet.formats.table import plain
from basinet.formats.text import content_lines, located
from basinet.model.expression import NOT, Call, Step
from basinet.model.network import Network, Note
from basinet.model.rules import TIES, LogicalRule, Rule, ThresholdRule

RULES = ("or", *(f"threshold-{tie}" for tie in TIES))
_GATE = re.compile(r"and[0-9]+", re.I)
_UP = re.compile(
    r"\+?1(\.0)?|\+|-+>|pos(itive)?|up(-?regulat\w*)?|(activat|stimulat|induc|promot)\w*", re.I
)
_DOWN = re.compile(
    r"-1(\.0)?|-|-+\||neg(ative)?|down(-?regulat\w*)?|(inhibit|repress|suppress)\w*", re.I
)

_EVIDENCE = re.compile(r"[-+]?\d*\.\d+(e[-+]?\d+)?|(pmid|pubmed|doi)[:\s_]?\d.*", re.I)

_Arcs = dict[tuple[str, int], None]
"""A node's regulators with their signs, in order."""


def read_sif(text: str, source: str, rule: str | None) -> Network:
    if rule not in RULES:
        raise InputError(
            f"{source} is a signed graph, which holds no dynamics. Name its rule with --rule: 'or' "
            "for an OR of the arcs and AND gates, or threshold-off, threshold-on or threshold-keep "
            f"for a sum of signs and what a tie does. {hint(rule, RULES) if rule else ''}".strip()
        )
    nodes = _nodes(text, source)
    if lone := [node for node, arcs in nodes.items() if _GATE.fullmatch(node) and not arcs]:
        raise InputError(f"{source}: the gate {lone[0]} has no input")
    ruled = [node for node, arcs in nodes.items() if arcs and not _GATE.fullmatch(node)]
    with located(source, 0):
        rules: dict[str, Rule | None] = {gene: _rule(gene, nodes, rule) for gene in ruled}
        rules |= {node: None for node, arcs in nodes.items() if not arcs}
        return Network(
            rules, name=source, notes=[Note(f"The graph was read with the rule {rule}.")]
        )


def _nodes(text: str, source: str) -> dict[str, _Arcs]:
    nodes: dict[str, _Arcs] = {}
    for position, (number, line) in enumerate(content_lines(text)):
        separator = next((mark for mark in "\t;," if mark in line), None)
        cells = list(filter(None, (cell.strip().strip('"') for cell in line.split(separator))))
        if not cells or (not position and len(cells) == 3 and plain(cells[2]) in ("target", "to")):
            continue
        with located(source, number):
            if len(cells) == 2:
                raise InputError(f"expected 'source sign target', but found {line[:60]!r}")
            if evidence := [cell for cell in cells[3:] if _EVIDENCE.fullmatch(cell)]:
                raise InputError(f"{evidence[0]} would be one more target. Remove that column")
            nodes.setdefault(check_name(cells[0]), {})
            for target in cells[2:]:
                nodes.setdefault(check_name(target), {})[cells[0], _sign(cells[1])] = None
    return nodes


def _sign(word: str) -> int:
    word = word.replace("\N{MINUS SIGN}", "-")
    if not (_UP.fullmatch(word) or _DOWN.fullmatch(word)) or word.lower().endswith("by"):
        raise InputError(f"{word[:60]!r} is no sign. Write 1 or -1, or activates or inhibits")
    return 1 if _UP.fullmatch(word) else -1


def _rule(gene: str, nodes: Mapping[str, _Arcs], rule: str) -> Rule:
    if rule == "or":
        return LogicalRule.from_steps(_steps(gene, nodes))
    if gates := [name for name, _ in nodes[gene] if _GATE.fullmatch(name)]:
        raise InputError(f"{gates[0]} is an AND gate, which only --rule or can read")
    if len(weights := dict(nodes[gene].keys())) < len(nodes[gene]):
        raise InputError(f"a regulator of {gene} has both signs, which no weight can have")
    return ThresholdRule(weights, 0, rule.removeprefix("threshold-"))


def _steps(node: str, nodes: Mapping[str, _Arcs]) -> Iterator[Step]:
    is_gate = _GATE.fullmatch(node)
    for name, sign in nodes[node]:
        if is_gate and _GATE.fullmatch(name):
            raise InputError(f"the gate {name} feeds the gate {node}. Join them into one")
        yield from _steps(name, nodes) if _GATE.fullmatch(name) else [name]
        yield from [NOT] * (sign < 0)
    yield Call("all" if is_gate else "any", len(nodes[node]))
