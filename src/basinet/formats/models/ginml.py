"""GINsim's GINML."""

from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

from basinet.errors import InputError, listing
from basinet.formats.gene_names import check_name, contradicted_signs
from basinet.formats.models.ginml_rules import Incoming, as_in_ginsim, level_in, node_terms
from basinet.formats.models.target_levels import check_highest, rule_from
from basinet.formats.models.xml import XmlFile
from basinet.model.network import Network, Note, Rule
from basinet.model.stored import Stored

_SIGNS = {"positive": 1, "negative": -1}


def read_ginml(text: str, source: str) -> Network:
    """The network in a regulatory graph's XML."""
    file = XmlFile(text, source)
    graph = file.root.find("graph")
    if graph is None or graph.get("class", "regulatory") != "regulatory":
        raise InputError(f"{source} holds no regulatory graph")
    notes: list[Note] = []
    nodes = _nodes(graph, file, notes)
    levels = {gene: _highest(node, file, notes) for gene, node in nodes.items()}
    incoming = {gene: Incoming(levels) for gene in nodes}
    signs: dict[tuple[str, str], int] = {}
    for edge in graph.iterfind("edge"):
        with file.at(edge):
            _add_edge(edge, incoming, signs, notes)
    notes += _ignored_ends(graph, incoming)
    multi_valued = any(level > 1 for level in levels.values())
    rules: dict[str, Rule | None] = dict.fromkeys(nodes)
    for gene, node in nodes.items():
        with file.at(node):
            if not _is_input(node):
                terms = node_terms(node, incoming[gene], notes, merge=multi_valued)
                rules[gene] = rule_from(gene, terms, levels[gene])
    notes += contradicted_signs(rules, signs, levels)
    regulating = {regulator for regulator, target in signs if regulator != target}
    outputs = tuple(gene for gene in nodes if rules[gene] and gene not in regulating)
    return Network(
        rules, max_levels=levels, name=source, notes=notes, stored=Stored(outputs=outputs)
    )


def _nodes(graph: Element, file: XmlFile, notes: list[Note]) -> dict[str, Element]:
    """In the order that the graph gives."""
    nodes: dict[str, Element] = {}
    for node in graph.iterfind("node"):
        with file.at(node):
            if nodes.setdefault(check_name(node.get("id", "")), node) is not node:
                raise InputError(f"there are two nodes called {node.get('id')}")
    order = graph.get("nodeorder", "").split()
    if unknown := [gene for gene in order if gene not in nodes]:
        fault = f"The nodeorder names {unknown[0][:60]!r}, which is no node"
        notes.append(as_in_ginsim(fault, "the genes are in the order of their nodes"))
        return nodes
    return {gene: nodes[gene] for gene in [*order, *nodes]}


def _highest(node: Element, file: XmlFile, notes: list[Note]) -> int:
    gene = node.attrib["id"]
    with file.at(node):
        if not (level := check_highest(gene, level_in(node.get("maxvalue", "1"), "maxvalue"))):
            notes.append(as_in_ginsim(f"The maxvalue of {gene} is 0", "it is read as 1"))
    return level or 1


def _is_input(node: Element) -> bool:
    written = node.get("input", "").strip().lower()
    if written not in ("true", "1", "false", "0", ""):
        raise InputError(f"input is {written[:60]!r}, and should be true or false")
    return written in ("true", "1")


def _add_edge(
    edge: Element,
    incoming: Mapping[str, Incoming],
    signs: dict[tuple[str, str], int],
    notes: list[Note],
) -> None:
    regulator, target = arc = edge.get("from", ""), edge.get("to", "")
    if regulator not in incoming or target not in incoming:
        raise InputError("this edge does not join two nodes")
    name, edges = edge.get("id") or f"{regulator}:{target}", incoming[target]
    effects = edge.get("effects", "").split()
    for effect in effects or [f"{edge.get('minvalue', '1')}:{edge.get('sign', '')}"]:
        written, _, word = effect.partition(":")
        threshold = level = level_in(written, "a threshold")
        fault = f"The edge {regulator} -> {target} starts at level {level}"
        if not level:
            notes.append(as_in_ginsim(fault, f"it is active even without {regulator}"))
        elif level > (most := edges.highest[regulator]):
            threshold = level if regulator in edges.thresholds else 1
            reading = "it starts at 1" if threshold == 1 else "it is never active"
            notes.append(as_in_ginsim(f"{fault}, but {regulator} stops at {most}", reading))
        edges.add(f"{name}:{level}", regulator, threshold)
        if len(effects) <= 1:
            edges.add(name, regulator, threshold)
        sign = _SIGNS.get(word, 0)
        signs[arc] = sign if signs.get(arc, sign) == sign else 0


def _ignored_ends(graph: Element, incoming: Mapping[str, Incoming]) -> Iterator[Note]:
    """Early versions let an edge end at any level. GINsim now ignores where."""
    arcs = []
    for edge in graph.iterfind("edge"):
        regulator, target, end = edge.attrib["from"], edge.attrib["to"], edge.get("maxvalue", "")
        if end.isdecimal() and not edge.get("effects", "").strip():
            _, high = incoming[target].span(regulator, int(edge.get("minvalue", "1")))
            if min(int(end[:9]), incoming[target].highest[regulator]) != high:
                arcs.append(f"{regulator} -> {target}")
    if arcs:
        yield Note(
            "As in GINsim, an edge is active up to its source's next threshold, whatever its "
            f"maxvalue says: {listing(arcs)}.",
            suspicious=True,
        )
