"""GINsim's GINML."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain
from xml.etree.ElementTree import Element

from basinet.errors import InputError, listing
from basinet.formats.gene_names import check_name, contradicted_signs, multi_valued
from basinet.formats.models.xml import read_tree
from basinet.formats.text import located
from basinet.model.network import Network
from basinet.model.rules.equivalence import can_hold
from basinet.model.rules.parser import FALSE, NOT, Operation, Token, parse
from basinet.model.rules.rule import LogicalRule

_SIGNS = {"positive": 1, "negative": -1}
_LEVEL = re.compile(r"(.*):([0-9]{1,9})")


def read_ginml(text: str, source: str) -> Network:
    """The network in a regulatory graph's XML."""
    graph = read_tree(text, source).find("graph")
    if graph is None or graph.get("class", "regulatory") != "regulatory":
        raise InputError(f"{source} holds no regulatory graph")
    nodes = _nodes(graph, source)
    if levels := [gene for gene, node in nodes.items() if _highest(node, source) > 1]:
        raise multi_valued(source, levels)
    edges: defaultdict[str, dict[str, Element]] = defaultdict(dict)
    for edge in graph.iterfind("edge"):
        with located(source, int(edge.attrib["line"])):
            _check_edge(edge, nodes)
        edges[edge.attrib["to"]][edge.get("id") or "{from}:{to}".format_map(edge.attrib)] = edge
    rules: dict[str, LogicalRule | None] = {}
    for gene, node in nodes.items():
        with located(source, int(node.attrib["line"])):
            rules[gene] = None if _is_input(node) else _rule(node, edges[gene])
    signs = {
        (edge.attrib["from"], gene): _SIGNS[sign]
        for gene, incoming in edges.items()
        for edge in incoming.values()
        if (sign := edge.get("sign") or edge.get("effects", "").removeprefix("1:")) in _SIGNS
    }
    return Network(rules, name=source, notes=contradicted_signs(rules, signs))


def _nodes(graph: Element, source: str) -> dict[str, Element]:
    """In the order that the graph gives."""
    nodes: dict[str, Element] = {}
    for node in graph.iterfind("node"):
        with located(source, int(node.attrib["line"])):
            if nodes.setdefault(check_name(node.get("id", "")), node) is not node:
                raise InputError(f"there are two nodes called {node.get('id')}")
    order = graph.get("nodeorder", "").split()
    if unknown := [gene for gene in order if gene not in nodes]:
        raise InputError(f"{source}: nodeorder names {unknown[0][:60]!r}, which is no node")
    return {gene: nodes[gene] for gene in [*order, *nodes]}


def _level(text: str, attribute: str) -> int:
    if not re.fullmatch(r"\s*[0-9]{1,9}\s*", text):
        raise InputError(f"{attribute} is {text[:60]!r}, where a level such as 0 or 1 should be")
    return int(text)


def _highest(node: Element, source: str) -> int:
    with located(source, int(node.attrib["line"])):
        return _level(node.get("maxvalue", "1"), "maxvalue")


def _is_input(node: Element) -> bool:
    written = node.get("input", "").strip().lower()
    if written not in ("true", "1", "false", "0", ""):
        raise InputError(f"input is {written[:60]!r}, and should be true or false")
    return written in ("true", "1")


def _check_edge(edge: Element, nodes: Mapping[str, Element]) -> None:
    if edge.get("from") not in nodes or edge.get("to") not in nodes:
        raise InputError("this edge does not join two nodes")
    levels = [effect.partition(":")[0] for effect in edge.get("effects", "").split()]
    thresholds = {_level(level, "a threshold") for level in [edge.get("minvalue", "1"), *levels]}
    if max(thresholds) > 1:
        raise multi_valued("this", [edge.attrib["from"]])
    if 0 in thresholds:
        raise InputError("this edge is active from level 0, and so always. Give it the level 1")


def _rule(node: Element, edges: Mapping[str, Element]) -> LogicalRule:
    """On in the cases that are listed with the value 1, and off in all others."""
    regulators = list(dict.fromkeys(edge.attrib["from"] for edge in edges.values()))
    cases: dict[int, list[list[Token]]] = {0: [], 1: []}
    for value, steps in _cases(node, edges, regulators):
        if value not in cases:
            raise multi_valued("this", [node.attrib["id"]])
        cases[value].append(steps)
    if _level(node.get("maxvalue", "1"), "maxvalue") == 0:
        return LogicalRule.from_steps([FALSE])
    on, off = ([*chain(*cases[level]), Operation("any", len(cases[level]))] for level in (1, 0))
    if cases[0] and cases[1] and can_hold([*on, *off, Operation("all", 2)]):
        raise InputError(f"{node.get('id')} is given both 0 and 1 for some case")
    return LogicalRule.from_steps(on)


def _cases(
    node: Element, edges: Mapping[str, Element], regulators: list[str]
) -> Iterator[tuple[int, list[Token]]]:
    def exactly(active: set[str]) -> list[Token]:
        literals: list[list[Token]] = [[g] if g in active else [g, NOT] for g in regulators]
        return [*chain(*literals), Operation("all", len(regulators))]

    if basal := _level(node.get("basevalue", "0"), "basevalue"):  # As older versions write it.
        yield basal, exactly(set())
    for parameter in node.iterfind("parameter"):
        active = [_edge(name, edges) for name in parameter.get("idActiveInteractions", "").split()]
        level = _level(parameter.get("val", "0"), "val")
        yield level, exactly({edge.attrib["from"] for edge in active})
    for value in node.iterfind("value"):
        for expression in value.iterfind("exp"):
            if text := expression.get("str", "").strip():  # An empty one covers no case.
                steps = [_regulator(step, regulators) for step in parse(text, regulators)]
                yield _level(value.get("val", ""), "val"), steps


def _edge(name: str, edges: Mapping[str, Element]) -> Element:
    if (edge := edges.get(name, edges.get(name.removesuffix(":1")))) is None:
        raise InputError(f"a parameter names {name[:60]!r}, which is no edge into this node")
    return edge


def _regulator(step: Token, regulators: list[str]) -> Token:
    """An expression may say `A:1` for `A`."""
    if not isinstance(step, str) or step in regulators:
        return step
    if (level := _LEVEL.fullmatch(step)) and level[1] in regulators:
        if level[2] != "1":
            raise multi_valued("this", [level[1]])
        return level[1]
    raise InputError(
        f"an expression names {step[:60]!r}, but the regulators are {listing(regulators)}"
    )
