"""The rule of a GINML node, from its parameters and its expressions."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from xml.etree.ElementTree import Element

from basinet.errors import InputError, listing
from basinet.formats.models.target_levels import Terms, any_of, overlaps, within_levels
from basinet.model.network import Note
from basinet.model.rules.algebra import Bits
from basinet.model.rules.levels import bit
from basinet.model.rules.parser import AND, NOT, Operation, Token, parse
from basinet.model.rules.rule import LogicalRule

Case = tuple[tuple[int, int], ...]
"""The lowest and the highest level of each regulator."""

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
        """The levels over which an edge is active. Threshold 0 stands for no edge being active."""
        later = (level for level in self.thresholds[regulator] if level > threshold)
        return threshold, next(later, self.highest[regulator] + 1) - 1

    def edge(self, name: str) -> tuple[str, int]:
        for key in (name, name.rpartition(":")[0], name.rpartition("#")[0]):
            if key in self.by_id:
                return self.by_id[key]
        raise InputError(f"a parameter names {name[:60]!r}, which is no edge into this node")

    def case(self, names: Iterable[str]) -> Case:
        """The case in which just these edges are active."""
        active: dict[str, int] = {}
        for regulator, threshold in map(self.edge, names):
            if active.setdefault(regulator, threshold) != threshold:
                raise InputError(f"a parameter needs {regulator} at two levels at once")
        return tuple(self.span(gene, active.get(gene, 0)) for gene in self.thresholds)

    def steps(self, case: Case) -> list[Token]:
        parts = (
            within_levels(gene, *span, self.highest[gene])
            for gene, span in zip(self.thresholds, case, strict=True)
        )
        return [*chain(*parts), Operation("all", len(case))]

    def operand(self, name: str) -> list[Token]:
        """`A` is any edge from A, `A:2` the one of threshold 2, and `A#2` the second."""
        if name in self.thresholds:
            return [bit(name, self.thresholds[name][0])]
        if not (found := _OPERAND.fullmatch(name)) or found[1] not in self.thresholds:
            regulators = listing(self.thresholds)
            raise InputError(
                f"an expression names {name[:60]!r}, but the regulators are {regulators}"
            )
        gene, number, known = found[1], int(found[3]), self.thresholds[found[1]]
        threshold = dict(enumerate(known, start=1)).get(number) if found[2] == "::" else number
        if threshold is None or threshold not in known:
            raise InputError(f"an expression names an edge {number} from {gene}, and there is none")
        return within_levels(gene, *self.span(gene, threshold), self.highest[gene])


def node_terms(node: Element, edges: Incoming, notes: list[Note], *, merge: bool) -> Terms:
    """The cases for each level. As in GINsim, a parameter overrules an expression.

    To `merge` is to drop the parameters that an expression repeats, and join the others.
    """
    gene = node.attrib["id"]
    parameters, expressions = _parameters(node, edges), _expressions(node, edges)
    if clashes := overlaps(expressions):
        open_cases = [*any_of(list(map(edges.steps, _merged(list(parameters))))), NOT, AND]
        unsettled = {level: [[*any_of(its), *open_cases]] for level, its in expressions.items()}
        for low, high in overlaps(unsettled)[:1]:
            text = f"{gene} is given both {low} and {high} in some case. As in GINsim, it gets 0."
            notes.append(Note(text, suspicious=True))
        expressions = _without_clashes(expressions, clashes)
    repeated, overruling = _against_expressions(parameters, expressions, edges)
    if overruling:
        text = f"A parameter of {gene} contradicts an expression. As in GINsim, it overrules it."
        notes.append(Note(text, suspicious=True))
        unless = [*any_of(list(map(edges.steps, _merged(overruling)))), NOT, AND]
        expressions = {level: [[*any_of(its), *unless]] for level, its in expressions.items()}
    terms: Terms = {}
    for level in sorted({*parameters.values(), *expressions}):
        cases = [case for case, its_level in parameters.items() if its_level == level]
        if merge:
            cases = _merged([case for case in cases if case not in repeated])
        terms[level] = [*map(edges.steps, cases), *expressions.get(level, ())]
    return terms


def _parameters(node: Element, edges: Incoming) -> dict[Case, int]:
    levels: dict[Case, int] = {}
    if basal := level_in(node.get("basevalue", "0"), "basevalue"):  # As older versions write it.
        levels[edges.case([])] = basal
    for parameter in node.iterfind("parameter"):
        case = edges.case(parameter.get("idActiveInteractions", "").split())
        level = level_in(parameter.get("val", "0"), "val")
        if levels.setdefault(case, level) != level:
            low, high = sorted([level, levels[case]])
            raise InputError(f"{node.get('id')} is given both {low} and {high} for some case")
    return levels


def _expressions(node: Element, edges: Incoming) -> Terms:
    terms: Terms = {}
    for value in node.iterfind("value"):
        for expression in value.iterfind("exp"):
            if text := expression.get("str", "").strip():  # An empty one covers no case.
                level = level_in(value.get("val", ""), "val")
                terms.setdefault(level, []).append(list(_expression(text, edges)))
    return terms


def _expression(text: str, edges: Incoming) -> Iterator[Token]:
    for step in parse(_EDGE_NUMBER.sub("::", text), edges.thresholds):
        yield from edges.operand(step) if isinstance(step, str) else [step]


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
        for threshold in thresholds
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
