"""Multi-valued genes as Boolean ones, such as `Rb_b1` and `Rb_b2`, and back (van Ham 1979)."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce

from basinet.errors import listing
from basinet.formats.gene_names import NO_RULE
from basinet.model.intervention import Intervention, levels_in
from basinet.model.network import Network, Note, Rule
from basinet.model.rules.algebra import Logic
from basinet.model.rules.levels import MOST_LEVEL, bit, gene_of, level_of
from basinet.model.rules.multi_valued import MultiValuedRule, on_possible_states
from basinet.model.rules.parser import FALSE, TRUE, Token
from basinet.model.rules.rule import LogicalRule, ThresholdRule
from basinet.model.rules.satisfying_state import genes_on_where, is_ever_true
from basinet.model.stored import Stored

Groups = dict[str, tuple[str, ...]]
"""By multi-valued gene: the Boolean genes that stand for its levels, from 1 up."""

_BIT_NAME = re.compile(r"(.+)_b([1-9][0-9]?)")


def booleanised(network: Network, names: Mapping[str, str]) -> Network:
    """The Boolean network of the bits, named after the genes' `names`. Clamps are not kept.

    Every bit is read as needing those below it, so one step ends any impossible state.
    """
    new: dict[str, str] = {}
    taken = set(names.values())
    for gene in network.genes:
        if gene not in network.max_levels:
            new[gene] = names[gene]
            continue
        stem, levels = names[gene], range(1, network.max_level(gene) + 1)
        while any(f"{stem}_b{level}" in taken for level in range(1, MOST_LEVEL + 2)):
            stem += "_"
        new |= {bit(gene, level): f"{stem}_b{level}" for level in levels}
        taken |= {new[name] for name in network.bits(gene)}
    rules: dict[str, Rule] = {}
    for gene in network.genes:
        for name in network.bits(gene):
            rule = network.bit_rules(gene).get(name) or LogicalRule.from_steps([name])
            if isinstance(rule, LogicalRule):
                rules[new[name]] = _substituted(on_possible_states(rule), new)
            else:
                rules[new[name]] = rule.renamed(new)
    return Network(rules, name=network.name)


def is_bit_name(name: str) -> bool:
    return _BIT_NAME.fullmatch(name) is not None


def named_as_bits(network: Network) -> Groups:
    """The genes that are named like two bits or more."""
    found: dict[str, dict[int, str]] = {}
    for name in () if network.max_levels else network.genes:  # A file with levels needs no bits.
        if match := _BIT_NAME.fullmatch(name):
            found.setdefault(match[1], {})[int(match[2])] = name
    return {
        stem: tuple(bits[level] for level in sorted(bits))
        for stem, bits in found.items()
        if len(bits) > 1 and max(bits) == len(bits)
    }


def with_levels(network: Network, groups: Groups) -> Network:
    """The network with each group as one gene, where the rules bear that out.

    In every possible state, it then has the next state that the bits have.
    """
    usable = _usable(network, groups)
    while True:  # A group that fails makes more states possible, in which the others must hold.
        bits = {old: bit(g, at + 1) for g, group in usable.items() for at, old in enumerate(group)}
        rules = {gene: _joined(group, network, bits) for gene, group in usable.items()}
        if all(rules.values()):
            break
        usable = {gene: group for gene, group in usable.items() if rules[gene]}
    if not any(_shows_levels(group, network) for group in usable.values()):
        usable = {}
    if not usable:
        return network.replace(notes=[*network.notes, *_notes(usable, groups)])
    no_typos = (note for note in network.notes if note.text.partition(NO_RULE)[0] not in bits)
    notes = [*no_typos, *_notes(usable, groups)]
    joined: dict[str, Rule | None] = {}
    for name in network.genes:
        gene, rule = gene_of(bits.get(name, name)), network.rules.get(name)
        if gene not in usable:
            joined[gene] = _substituted(rule, bits) if isinstance(rule, LogicalRule) else rule
        elif gene not in joined:
            ruled = any(old in network.rules for old in usable[gene])
            joined[gene] = rules[gene] if ruled else None
    return Network(
        joined,
        max_levels={gene: len(group) for gene, group in usable.items()},
        name=network.name,
        notes=notes,
        sources=network.sources,
        stored=_stored(network.stored, usable, bits),
    )


def _usable(network: Network, groups: Groups) -> Groups:
    """Weights cannot read levels, a two-way node has no rule, and a gene's name must be free."""
    weighed = {
        name
        for gene, rule in network.rules.items()
        if isinstance(rule, ThresholdRule)
        for name in (gene, *rule.regulators)
    }
    barred = weighed.union(network.stored.rates.two_way if network.stored.rates else ())
    genes = set(network.genes)
    return {
        gene: group
        for gene, group in groups.items()
        if len(group) <= MOST_LEVEL and barred.isdisjoint(group) and gene not in genes
    }


def _substituted(rule: LogicalRule, new: Mapping[str, Token]) -> LogicalRule:
    if new.keys().isdisjoint(rule.bits):
        return rule
    steps = (new.get(step, step) if isinstance(step, str) else step for step in rule.steps)
    return LogicalRule.derived(steps)


def _rule_of(name: str, network: Network) -> LogicalRule:
    rule = network.rules.get(name)
    return rule if isinstance(rule, LogicalRule) else LogicalRule.from_steps([name])


def _joined(
    group: Sequence[str], network: Network, bits: Mapping[str, str]
) -> MultiValuedRule | None:
    """The rule that moves the gene as its bits move, or None if they can skip or break a level.

    A bit's rule, taken with the gene next to that level, is the condition that its target
    reaches it. If the target depends on the gene's own level, the whole rule may be needed.
    """
    written = [_rule_of(name, network) for name in group]
    for near in (True, False):
        if _moves_alike(group, written, bits, near=near):
            conditions = {}
            for at, rule in enumerate(written):
                own = dict.fromkeys(group[:at], TRUE) | dict.fromkeys(group[at + 1 :], FALSE)
                new: dict[str, Token] = {old: bits[old] for old in rule.bits if old in bits}
                conditions[at + 1] = _substituted(rule, {**new, **own} if near else new)
            return MultiValuedRule(conditions)
    return None


def _moves_alike(
    group: Sequence[str], written: Sequence[LogicalRule], bits: Mapping[str, str], *, near: bool
) -> bool:
    """Whether a step toward the target that those conditions give is the step of the bits."""
    others = {old: bits.get(old, old) for rule in written for old in rule.bits if old not in group}

    def differs(logic: Logic[int], values: Mapping[str, int]) -> int:
        read = {old: values[name] for old, name in others.items()}
        following = []  # each bit's next value, by the gene's level
        for level in range(len(group) + 1):
            read |= {old: logic.true if at < level else logic.false for at, old in enumerate(group)}
            following.append([rule.evaluate(logic, read, logic.false) for rule in written])
        difference = logic.false
        for level, wanted in enumerate(following):
            reaches = logic.false
            for at in reversed(range(len(group))):
                taken = min(max(level, at), at + 1) if near else level
                reaches = logic.or_(reaches, following[taken][at])
                moved = logic.false if level < at else logic.true if level > at + 1 else reaches
                difference = logic.or_(difference, logic.xor(moved, wanted[at]))
        return difference

    return not is_ever_true(differs, others.values())


def _shows_levels(group: Sequence[str], network: Network) -> bool:
    """Whether the rules, and not just the names, tie a higher bit to those below it.

    Bits that only hold their values fit any reading. They are tied if no rule that reads a higher
    one heeds it while a lower one is off.
    """
    if any(_rule_of(name, network).bits != (name,) for name in group):
        return True
    readers = [
        rule
        for gene, rule in network.rules.items()
        if gene not in group and isinstance(rule, LogicalRule) and set(rule.bits) & set(group[1:])
    ]
    return bool(readers) and not any(_heeds_impossible(rule, group) for rule in readers)


def _heeds_impossible(rule: LogicalRule, group: Sequence[str]) -> bool:
    def differs(logic: Logic[int], values: Mapping[str, int]) -> int:
        tied = {
            name: reduce(logic.and_, (values[lower] for lower in group[: at + 1]))
            for at, name in enumerate(group)
        }
        return logic.xor(*(rule.evaluate(logic, one, 0) for one in (values, {**values, **tied})))

    return genes_on_where(differs, list(dict.fromkeys([*group, *rule.bits]))) is not None


def _notes(joined: Groups, groups: Groups) -> Iterator[Note]:
    if joined:
        genes = listing([f"{gene} (0 to {len(group)})" for gene, group in joined.items()], 4)
        yield Note(
            f"The file is booleanised. So that no impossible state counts, its bits were read as "
            f"the levels of {genes}. --bitwise reads each bit as a gene."
        )
    tall = [gene for gene, group in groups.items() if len(group) > MOST_LEVEL]
    if tall:
        yield Note(
            f"A gene can go up to level {MOST_LEVEL}, so the bits of {listing(tall)} stay Boolean "
            "genes, and their impossible states count.",
            suspicious=True,
        )
    left = (group for gene, group in groups.items() if gene not in joined and gene not in tall)
    if apart := [name for group in left for name in group]:
        yield Note(
            "Named like the levels of a gene, but read as Boolean genes, since the rules do not "
            f"move them one level at a time: {listing(apart)}."
        )


def _stored(stored: Stored, groups: Groups, bits: Mapping[str, str]) -> Stored:
    """What is stored, in terms of levels. A start or a mutant that is impossible is left out."""

    def allowed(values: Mapping[str, Sequence[int]]) -> dict[str, tuple[int, ...]]:
        levels: dict[str, tuple[int, ...]] = {}
        for old, given in values.items():
            name = bits.get(old, old)
            every = range(len(groups.get(gene := gene_of(name), (name,))) + 1)
            fitting = (k for k in levels.get(gene, every) if int(k >= level_of(name)) in given)
            levels[gene] = tuple(fitting)
        return levels

    starts = {name: allowed(start) for name, start in stored.starts.items()}
    mutants = {
        name: allowed({gene: levels_in(clamp) for gene, clamp in mutant.items()})
        for name, mutant in stored.mutants.items()
    }
    return replace(
        stored,
        starts={name: start for name, start in starts.items() if all(start.values())},
        mutants={
            name: Intervention((g, (k[0], k[-1]) if k[1:] else k[0]) for g, k in mutant.items())
            for name, mutant in mutants.items()
            if all(mutant.values())
        },
        outputs=tuple(dict.fromkeys(gene_of(bits.get(old, old)) for old in stored.outputs)),
    )
