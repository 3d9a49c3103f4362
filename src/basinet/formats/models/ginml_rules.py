"""The rule of a GINML node, from its parameters and its expressions."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain
from xml.etree.ElementTree import Element

from basinet.errors import InputError, listing
from basinet.formats.models.target_levels import Terms, any_of, overlaps, within_levels
from basinet.model.network import Note
from basinet.model.rules.algebra import Bits
from basinet.model.rules.levels import bit
from basinet.model.rules.parser import AND, FALSE, NOT, Operation, Token, parse
from basinet.model.rules.rule import LogicalRule

Case = tuple[tuple[int, int], ...]
"""The lowest and the highest level of each regulator."""

_NO_EDGE = -1
_EDGE_NUMBER = re.compile(r"#(?=[0-9])")
_OPERAND = re.compile(r"(.*?)(::?)([0-9]{1,9})")


def level_in(text: str, attribute: str) -> int:
    if not re.fullmatch(r"\s*[0-9]{1,9}\s*", text):
        raise InputError(f"{attribute} is {text[:60]!r}, where a level such as 0 or 1 should be")
    return int(text)


@dataclass
class Incoming:
    """The edges into a node. Each is active from its threshold up to its source's next one."""

    highest: Mapping[str, int]
    thresholds: dict[str, list[int]] = field(default_factory=dict)  # by regulator, rising
    by_id: dict[str, tuple[str, int]] = field(default_factory=dict)

    def add(self, name: str, regulator: str, threshold: int) -> None:
        self.by_id[name] = regulator, threshold
        self.thresholds[regulator] = sorted({*self.thresholds.get(regulator, ()), threshold})

    def span(self, regulator: str, threshold: int) -> tuple[int, int]:
        """The levels over which an edge is active, or with `_NO_EDGE` those below every edge."""
        later = (level for level in self.thresholds[regulator] if level > threshold)
        return max(threshold, 0), min([*later, self.highest[regulator] + 1]) - 1

    def edge(self, name: str) -> tuple[str, int] | None:
        keys = (name, name.rpartition(":")[0], name.rpartition("#")[0])
        return next((self.by_id[key] for key in keys if key in self.by_id), None)

    def case(self, edges: Iterable[tuple[str, int]]) -> Case | None:
        """The case in which just these edges are active, or None if no state has them so."""
        active: dict[str, int] = {}
        for regulator, threshold in edges:
            if active.setdefault(regulator, threshold) != threshold:
                return None
        case = tuple(self.span(gene, active.get(gene, _NO_EDGE)) for gene in self.thresholds)
        return case if all(low <= high for low, high in case) else None

    def steps(self, case: Case) -> list[Token]:
        parts = (
            within_levels(gene, *span, self.highest[gene])
            for gene, span in zip(self.thresholds, case, strict=True)
        )
        return [*chain(*parts), Operation("all", len(case))]

    def operand(self, name: str) -> list[Token] | None:
        """`A` is any edge from A, `A:2` the one of threshold 2, and `A#2` the second, if any."""
        if name in self.thresholds:
            most = self.highest[name]
            return within_levels(name, self.thresholds[name][0], most, most)
        if not (found := _OPERAND.fullmatch(name)) or found[1] not in self.thresholds:
            return None
        gene, number, known = found[1], int(found[3]), self.thresholds[found[1]]
        threshold = dict(enumerate(known, start=1)).get(number) if found[2] == "::" else number
        if threshold is None or threshold not in known:
            return None
        low, high = self.span(gene, threshold)
        return within_levels(gene, low, high, self.highest[gene]) if low <= high else [FALSE]


def as_in_ginsim(fault: str, reading: str) -> Note:
    """The warning for a fault in the file that GINsim gives one meaning."""
    return Note(f"{fault}. As in GINsim, {reading}.", suspicious=True)


def node_terms(node: Element, edges: Incoming, notes: list[Note], *, merge: bool) -> Terms:
    """The cases for each level. As in GINsim, a parameter overrules an expression.

    To `merge` is to drop the parameters that an expression repeats, and join the others.
    """
    gene = node.attrib["id"]
    parameters, expressions = _parameters(node, edges, notes), _expressions(node, edges, notes)
    if clashes := overlaps(expressions):
        open_cases = [*any_of(list(map(edges.steps, _merged(list(parameters))))), NOT, AND]
        unsettled = {level: [[*any_of(its), *open_cases]] for level, its in expressions.items()}
        for low, high in overlaps(unsettled)[:1]:
            fault = f"{gene} is given both {low} and {high} in some case"
            notes.append(as_in_ginsim(fault, "it gets 0"))
        expressions = _without_clashes(expressions, clashes)
    repeated, overruling = _against_expressions(parameters, expressions, edges)
    if overruling:
        fault = f"A parameter of {gene} contradicts an expression"
        notes.append(as_in_ginsim(fault, "it overrules it"))
        unless = [*any_of(list(map(edges.steps, _merged(overruling)))), NOT, AND]
        expressions = {level: [[*any_of(its), *unless]] for level, its in expressions.items()}
    terms: Terms = {}
    for level in sorted({*parameters.values(), *expressions}):
        cases = [case for case, its_level in parameters.items() if its_level == level]
        if merge:
            cases = _merged([case for case in cases if case not in repeated])
        terms[level] = [*map(edges.steps, cases), *expressions.get(level, ())]
    return terms


def _parameters(node: Element, edges: Incoming, notes: list[Note]) -> dict[Case, int]:
    gene = node.attrib["id"]
    written = [
        (one.get("idActiveInteractions", "").split(), level_in(one.get("val", "0"), "val"))
        for one in node.iterfind("parameter")
    ]
    if basal := level_in(node.get("basevalue", "0"), "basevalue"):  # As older versions write it.
        written.insert(0, ([], basal))
    levels: dict[Case, int] = {}
    faults: dict[str, str] = {}  # The first of each kind, by its reading.
    for names, level in written:
        active = list(map(edges.edge, names))
        if None in active:
            missing = names[active.index(None)][:60]
            fault = f"A parameter of {gene} names {missing!r}, which is no edge into it"
            faults.setdefault("it is read without that name", fault)
        if (case := edges.case(filter(None, active))) is None:
            fault = f"No state has just the edges that a parameter of {gene} lists"
            faults.setdefault("it never applies", fault)
        elif levels.setdefault(case, level) != level:
            fault = f"Two parameters give {gene} both {levels[case]} and {level} in one case"
            faults.setdefault("the first counts", fault)
    notes.extend(as_in_ginsim(fault, reading) for reading, fault in faults.items())
    return levels


def _expressions(node: Element, edges: Incoming, notes: list[Note]) -> Terms:
    terms: Terms = {}
    missing: list[str] = []
    for value in node.iterfind("value"):
        for expression in value.iterfind("exp"):
            if not (text := expression.get("str", "").strip()):  # An empty one covers no case.
                continue
            level = level_in(value.get("val", ""), "val")
            steps = parse(_EDGE_NUMBER.sub("::", text), edges.thresholds)
            parts = [edges.operand(step) if isinstance(step, str) else [step] for step in steps]
            if None in parts:
                missing.append(str(steps[parts.index(None)])[:60].replace("::", "#"))
            else:
                terms.setdefault(level, []).append(list(chain(*filter(None, parts))))
    if missing:
        names = listing(map(repr, dict.fromkeys(missing)))
        fault = f"In the expressions of {node.attrib['id']}, there is no edge for {names}"
        notes.append(as_in_ginsim(fault, "each such expression is left out whole"))
    return terms


def _without_clashes(expressions: Terms, clashes: Iterable[tuple[int, int]]) -> Terms:
    kept = dict(expressions)
    for pair in clashes:
        for level, other in (pair, pair[::-1]):
            kept[level] = [[*any_of(kept[level]), *any_of(expressions[other]), NOT, AND]]
    return kept


def _against_expressions(
    parameters: Mapping[Case, int], expressions: Terms, edges: Incoming
) -> tuple[set[Case], list[Case]]:
    """The parameters that an expression gives the same level, and those it gives another."""
    repeated: set[Case] = set()
    overruling: list[Case] = []
    if not parameters or not expressions:
        return repeated, overruling
    columns = {
        bit(gene, threshold): int("".join("01"[c[at][0] >= threshold] for c in parameters), 2)
        for at, (gene, thresholds) in enumerate(edges.thresholds.items())
        for threshold in filter(None, thresholds)
    }
    cases = Bits(len(parameters))
    for level, terms in expressions.items():
        holds = LogicalRule.from_steps(any_of(terms)).evaluate(cases, columns, 0)
        for (case, given), digit in zip(
            parameters.items(), f"{holds:0{len(parameters)}b}", strict=True
        ):
            if digit == "1" and given == level:
                repeated.add(case)
            elif digit == "1":
                overruling.append(case)
    return repeated, overruling


def _merged(cases: list[Case]) -> list[Case]:
    """The same states in fewer cases: neighbors along one regulator's levels are joined."""
    for at in reversed(range(len(cases[0]) if cases else 0)):
        runs: defaultdict[Case, list[tuple[int, int]]] = defaultdict(list)
        for case in sorted(cases):
            spans, (low, high) = runs[case[:at] + case[at + 1 :]], case[at]
            if spans and spans[-1][1] + 1 == low:
                low = spans.pop()[0]
            spans.append((low, high))
        cases = [(*rest[:at], span, *rest[at:]) for rest, spans in runs.items() for span in spans]
    return cases
