"""How `info` reads."""

from collections import defaultdict
from collections.abc import Iterator

from basinet.errors import listing
from basinet.inspection.comparison import ModelComparison
from basinet.inspection.info import Info
from basinet.model.rules.rule import BOTH, ThresholdRule
from basinet.views.text.page import Page, Table, short_table
from basinet.views.text.words import count, gene_order, genes_with, subject

_MOST_GENES = 40
_LONGEST_RULE = 70


def describe(result: Info) -> Page:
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
    note = "A regulator in both columns activates in some states and inhibits in others." * both
    genes = short_table(
        "Genes", header, "<<<<", _gene_rows(result), len(result.genes), most=_MOST_GENES, note=note
    )
    return Page(finding, [genes, *_idle(result), *result.notes])


def _compared(result: Info, other: ModelComparison) -> Page:
    models = f"{subject(result.network)} and {other.name}"
    finding = f"{models} have {'the same' if other.same else 'different'} dynamics (exact)."
    if other.same:
        finding += " Every gene has the same next value in both, in every state."
    respelled = (f"{theirs} as {ours}" for theirs, ours in other.respelled.items())
    parts: list[Table | str] = [
        f"Matched despite their spelling: {listing(respelled)}." * bool(other.respelled),
        f"Only in {result.network.name}: {listing(other.only_here)}." * bool(other.only_here),
        f"Only in {other.name}: {listing(other.only_there)}." * bool(other.only_there),
        f"The rules differ for {listing(other.differing)}." * bool(other.differing),
    ]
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
        rule = (
            f"clamped to {fixed[gene]}"
            if gene in fixed
            else str(rules.get(gene, "holds its value"))
        )
        shown = rule if len(rule) <= _LONGEST_RULE else rule[: _LONGEST_RULE - 3] + "..."
        yield gene, listing(activators[gene]), listing(inhibitors[gene]), shown


def _idle(result: Info) -> Iterator[str]:
    rules, fixed = result.network.rules, result.network.fixed
    idle, degrading = [], []
    for regulator, target, sign, _, effective in result.arcs:
        if effective or regulator in fixed or target in fixed:
            continue
        rule = rules[target]
        if (
            regulator == target
            and sign < 0
            and isinstance(rule, ThresholdRule)
            and rule.tie == "keep"
        ):
            degrading.append(target)
        else:
            idle.append(f"{regulator} -> {target}")
    if idle:
        yield f"Written, but with no effect in any state: {listing(idle)}."
    if degrading:
        yield f"Self-degrading, as their own weight cancels the kept tie: {listing(degrading)}."
