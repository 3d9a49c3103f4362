"""SIF: a signed graph, which becomes a model only with a rule that the user names."""

import re
from collections.abc import Iterator, Mapping

from basinet.errors import InputError
from basinet.formats.gene_names import check_name, replaced_names, usable_names
from basinet.formats.tables.table import plain
from basinet.formats.text import content_lines, located
from basinet.model.network import Network, Note
from basinet.model.rules.parser import NOT, Operation, Token
from basinet.model.rules.rule import BooleanRule, LogicalRule, ThresholdRule

_GATE = re.compile(r"and[0-9]+", re.I)
_UP = re.compile(
    r"\+?1(\.0)?|\+|-+>|pos(itive)?|up(-?regulat\w*)?|(activat|stimulat|induc|promot)\w*", re.I
)
_DOWN = re.compile(
    r"-1(\.0)?|-|-+\||neg(ative)?|down(-?regulat\w*)?|(inhibit|repress|suppress)\w*", re.I
)
_SIGN = re.compile(rf"{_UP.pattern}|{_DOWN.pattern}|\N{{MINUS SIGN}}1", re.I)
_PLAINLY_LOGIC = re.compile(r"\S (AND|OR) +\S|&&|\|\||[&|] *!")
_SEPARATORS = ("\t", ";", r",(?![^()]{0,99}\))", r"\s+")
_EVIDENCE = re.compile(r"[-+]?\d*\.\d+(e[-+]?\d+)?|(pmid|pubmed|doi)[:\s_]?\d.*", re.I)

_Arcs = dict[tuple[str, int], None]
"""A node's regulators with their signs, in order."""


def read_sif(text: str, source: str, rule: str | None) -> Network:
    """The network that `rule` makes of the graph in `text`."""
    if rule is None:
        raise InputError(
            f"{source} is a signed graph, which holds no dynamics. Name its rule with --rule: 'or' "
            "for an OR of the arcs and AND gates, or threshold-off, threshold-on or threshold-keep "
            "for a sum of signs and what a tie does"
        )
    labelled = _nodes(text, source)
    with located(source, 0):
        names = usable_names(labelled)
        nodes = {
            check_name(names[node]): {(names[regulator], sign): None for regulator, sign in arcs}
            for node, arcs in labelled.items()
        }
        for node in (node for node, arcs in nodes.items() if not arcs):
            _check_input(node, nodes)
        ruled = [node for node, arcs in nodes.items() if arcs and not _GATE.fullmatch(node)]
        rules: dict[str, BooleanRule | None] = {gene: _rule(gene, nodes, rule) for gene in ruled}
        rules |= {node: None for node, arcs in nodes.items() if not arcs}
        notes = [Note(f"The graph was read with the rule {rule}."), *replaced_names(names.items())]
    return Network(rules, name=source, notes=notes)


def _check_input(node: str, nodes: Mapping[str, _Arcs]) -> None:
    """A node with no arc into it must not be a gate, or logic on other nodes such as `A+!B`."""
    if _GATE.fullmatch(node):
        raise InputError(f"the gate {node} has no input")
    parts = [part.strip().lstrip("!") for part in re.split(r"\+|&+|\|+| (?i:and|or) ", node)]
    joins_nodes = parts != [node] and all(parts) and any(part in nodes for part in parts)
    if joins_nodes or _PLAINLY_LOGIC.search(node):
        raise InputError(
            f"{node} could be one input, or logic on other nodes. Give each node an arc of its "
            f"own, through a gate such as and1 if all are needed, or rename {node}"
        )


def _nodes(text: str, source: str) -> dict[str, _Arcs]:
    nodes: dict[str, _Arcs] = {}
    for position, (number, line) in enumerate(content_lines(text)):
        cells = _cells(line)
        if not cells or (not position and len(cells) == 3 and plain(cells[2]) in ("target", "to")):
            continue
        with located(source, number):
            if len(cells) == 2:
                raise InputError(f"expected 'source sign target', but found {line[:60]!r}")
            if evidence := [cell for cell in cells[3:] if _EVIDENCE.fullmatch(cell)]:
                raise InputError(f"{evidence[0]} would be one more target. Remove that column")
            nodes.setdefault(cells[0], {})
            for target in cells[2:]:
                nodes.setdefault(target, {})[cells[0], _sign(cells[1])] = None
    return nodes


def _cells(line: str) -> list[str]:
    """A line's fields. The commas of a name such as PI(3,4,5)P3 or 2,3-BPG separate nothing."""
    splits = (re.split(mark, line) for mark in _SEPARATORS if re.search(mark, line))
    readings = [list(filter(None, (cell.strip().strip('"') for cell in cells))) for cells in splits]
    if "\t" in line:
        return readings[0]
    signed = (cells for cells in readings if cells[2:] and _SIGN.fullmatch(cells[1]))
    return next(signed, readings[0] if readings else [line.strip('"')])


def _sign(word: str) -> int:
    word = word.replace("\N{MINUS SIGN}", "-")
    if not (_UP.fullmatch(word) or _DOWN.fullmatch(word)) or word.lower().endswith("by"):
        raise InputError(f"{word[:60]!r} is no sign. Write 1 or -1, or activates or inhibits")
    return 1 if _UP.fullmatch(word) else -1


def _rule(gene: str, nodes: Mapping[str, _Arcs], rule: str) -> BooleanRule:
    if rule == "or":
        return LogicalRule.from_steps(_steps(gene, nodes))
    if gates := [name for name, _ in nodes[gene] if _GATE.fullmatch(name)]:
        raise InputError(f"{gates[0]} is an AND gate, which only --rule or can read")
    if len(weights := dict(nodes[gene].keys())) < len(nodes[gene]):
        raise InputError(f"a regulator of {gene} has both signs, which no weight can have")
    return ThresholdRule(weights, 0, rule.removeprefix("threshold-"))


def _steps(node: str, nodes: Mapping[str, _Arcs]) -> Iterator[Token]:
    is_gate = _GATE.fullmatch(node)
    for name, sign in nodes[node]:
        if is_gate and _GATE.fullmatch(name):
            raise InputError(f"the gate {name} feeds the gate {node}. Join them into one")
        yield from _steps(name, nodes) if _GATE.fullmatch(name) else [name]
        if sign < 0:
            yield NOT
    yield Operation("all" if is_gate else "any", len(nodes[node]))
