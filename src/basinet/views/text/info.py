"""How `info` reads."""

from collections import defaultdict
from collections.abc import Iterator

from basinet.errors import listing
from basinet.inspection.comparison import ModelComparison
from basinet.inspection.info import Info
from basinet.model.rules.rule import BOTH, ThresholdRule
from basinet.views.text.page import Page, Table, short_table
from basinet.views.text.words import count, gene_order, genes_with, only_if, subject

_MOST_GENES = 40
_LONGEST_RULE = 70


def describe(result: Info) -> Page:
    """The model's size and its genes, or its comparison with another."""
    if result.certainty == "partial":
        return Page(
            f"Partial: time ran out in examining the rules of {subject(result.network)}.", []
        )
    if result.against:
        return _compared(result, result.against)
    inputs = f"{count(len(result.inputs), 'input')} ({listing(result.inputs)})"
    effective = sum(arc.effective for arc in result.arcs)
    finding = (
        f"{subject(result.network)} has {count(len(result.genes), 'gene')}, "
        f"{inputs if result.inputs else 'no input'} and {count(effective, 'effective arc')}."
    )
    header = ("Gene", "Activators", "Inhibitors", "Rule")
    both = any(arc.effective and arc.sign == BOTH for arc in result.arcs)
    note = only_if(
        both, "A regulator in both columns activates in some states and inhibits in others."
    )
    genes = short_table(
        "Genes", header, "<<<<", _gene_rows(result), len(result.genes), most=_MOST_GENES, note=note
    )
    return Page(finding, [genes, *_idle(result), *result.notes])


def _compared(result: Info, other: ModelComparison) -> Page:
    models = f"{subject(result.network)} and {other.name}"
    finding = f"{models} have {'the same' if other.same else 'different'} dynamics (exact)."
    if other.same:
        finding += " Every gene has the same next value in both, in every state."
    name_lists = (
        ("Matched despite their spelling:", [f"{a} as {b}" for a, b in other.respelled.items()]),
        (f"Only in {result.network.name}:", other.only_here),
        (f"Only in {other.name}:", other.only_there),
        ("The rules differ for", other.differing),
    )
    parts: list[Table | str] = [f"{lead} {listing(names)}." for lead, names in name_lists if names]
    if other.state and other.successors:
        genes = (*result.genes, *other.only_there)
        labels = ("State", f"Next in {result.network.name}", f"Next in {other.name}")
        states = zip(labels, (other.state, *other.successors), strict=True)
        rows = [(label, state, genes_with(genes, state, "1")) for label, state in states]
        parts += (
            Table("A state in which they differ", ("", "", "Genes on"), "<<<", rows),
            gene_order(genes),
        )
    return Page(finding, parts)


def _gene_rows(result: Info) -> Iterator[tuple[str, ...]]:
    activators, inhibitors = defaultdict(list), defaultdict(list)
    for arc in result.arcs:
        if arc.effective and arc.sign >= 0:
            activators[arc.target].append(arc.regulator)
        if arc.effective and arc.sign <= 0:
            inhibitors[arc.target].append(arc.regulator)
    rules, fixed = result.network.rules, result.network.fixed
    for gene in result.genes:
        rule = str(rules.get(gene, "holds its value"))
        if gene in fixed:
            rule = f"clamped to {fixed[gene]}"
        shown = rule if len(rule) <= _LONGEST_RULE else rule[: _LONGEST_RULE - 3] + "..."
        yield gene, listing(activators[gene]), listing(inhibitors[gene]), shown


def _idle(result: Info) -> Iterator[str]:
    rules, fixed = result.network.rules, result.network.fixed
    idle, degrading = [], []
    for regulator, target, sign, _, effective in result.arcs:
        if effective or regulator in fixed or target in fixed:
            continue
        rule = rules[target]
        keeps_ties = isinstance(rule, ThresholdRule) and rule.tie == "keep"
        if regulator == target and sign < 0 and keeps_ties:
            degrading.append(target)
        else:
            idle.append(f"{regulator} -> {target}")
    if idle:
        yield f"Written, but with no effect in any state: {listing(idle)}."
    if degrading:
        yield f"Self-degrading, as their own weight cancels the kept tie: {listing(degrading)}."
