"""Whether two models have the same dynamics, and a state where they do not."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from basinet.formats.models.writers import in_ascii
from basinet.model.network import Network
from basinet.model.rules.algebra import Bits, Logic
from basinet.model.rules.levels import level_from
from basinet.model.rules.rule import BooleanRule, LogicalRule, ThresholdRule
from basinet.model.rules.satisfying_state import levels_where


@dataclass(frozen=True)
class ModelComparison:
    """How another model's rules differ from those here.

    `respelled` maps its names to those here, and `successors` are here and there.
    States are over the genes here, and then those that are `only_there`. A gene that a model lacks
    keeps its value in it. A gene with `other_levels` has another highest level there, and then
    no state is given.
    """

    json_fields = (
        "same",
        "input_hash",
        "respelled",
        "only_here",
        "only_there",
        "other_levels",
        "differing",
        "state",
        "successors",
    )

    name: str
    input_hash: str
    respelled: Mapping[str, str]
    only_here: tuple[str, ...]
    only_there: tuple[str, ...]
    other_levels: tuple[str, ...]
    differing: tuple[str, ...]
    state: str | None
    successors: tuple[str, str] | None

    @property
    def same(self) -> bool:
        return not (self.only_here or self.only_there or self.other_levels or self.differing)


def compare(here: Network, other: Network) -> ModelComparison:
    """Equal rules give equal dynamics under every schedule, and only they do under the parallel."""
    respelled = _respelled(here.genes, other.genes)
    there = other.renamed({gene: respelled.get(gene, gene) for gene in other.genes})
    ours, theirs = set(here.genes), set(there.genes)
    only_there = tuple(gene for gene in there.genes if gene not in ours)
    shared = [gene for gene in here.genes if gene in theirs]
    other_levels = tuple(g for g in shared if here.max_level(g) != there.max_level(g))
    found = {gene: _difference(here, there, gene) for gene in shared if gene not in other_levels}
    differing = {gene: levels for gene, levels in found.items() if levels is not None}
    state = successors = None
    if differing and not other_levels:
        clamped_there = there.fix(
            {g: v for g, v in here.clamps.items() if g in theirs} | dict(there.clamps)
        )
        levels = next(iter(differing.values()))
        values = {gene: levels.get(gene, 0) for gene in (*here.genes, *only_there)}
        for gene in here.clamps:
            allowed = here.possible_levels(gene)
            values[gene] = min(max(values[gene], allowed[0]), allowed[-1])
        state = _text(values)
        successors = _successor(here, values), _successor(clamped_there, values)
    only_here = tuple(gene for gene in here.genes if gene not in theirs)
    return ModelComparison(
        other.name,
        other.digest,
        respelled,
        only_here,
        only_there,
        other_levels,
        tuple(differing),
        state,
        successors,
    )


def _respelled(ours: Sequence[str], theirs: Sequence[str]) -> dict[str, str]:
    """Names with no exact match, paired where letter case, punctuation and a `v_` alone differ."""

    def by_key(names: Sequence[str], others: set[str]) -> dict[str, list[str]]:
        keyed: dict[str, list[str]] = {}
        for name in names:
            if name not in others:
                key = re.sub(r"[\W_]+", "", in_ascii(name).removeprefix("v_")).casefold()
                keyed.setdefault(key, []).append(name)
        return keyed

    here, there = by_key(ours, set(theirs)), by_key(theirs, set(ours))
    pairs = ((names, here.get(key, ())) for key, names in there.items())
    return {its[0]: own[0] for its, own in pairs if len(its) == len(own) == 1}


def _difference(here: Network, there: Network, gene: str) -> dict[str, int] | None:
    """A possible state in which the gene's next levels differ. The clamps here hold in both."""
    fixed = here.fixed_bits
    for name in here.bits(gene):
        if name in fixed and name not in there.fixed_bits:
            continue
        rules = _bit_rule(here, gene, name), _bit_rule(there, gene, name)
        if (levels := _levels_that_tell_apart(rules, name, fixed)) is not None:
            return levels
    return None


def _bit_rule(network: Network, gene: str, name: str) -> BooleanRule:
    if (value := network.fixed_bits.get(name)) is not None:
        return ThresholdRule({}, 1 - 2 * value)
    return network.bit_rules(gene).get(name) or LogicalRule.from_steps([name])


def _levels_that_tell_apart(
    rules: Sequence[BooleanRule], own: str, fixed: Mapping[str, int]
) -> dict[str, int] | None:
    def differs(logic: Logic[int], free: Mapping[str, int]) -> int:
        values = {**free, **{name: logic.true if on else logic.false for name, on in fixed.items()}}
        return logic.xor(*(rule.evaluate(logic, values, values[own]) for rule in rules))

    read = (rule.bits if isinstance(rule, LogicalRule) else rule.regulators for rule in rules)
    return levels_where(differs, [*chain(*read), own])


def _successor(network: Network, levels: Mapping[str, int]) -> str:
    bits = network.as_bits({gene: levels[gene] for gene in network.genes})
    network.with_clamps_as_rules().update(Bits(), bits, network.genes)
    following = {gene: level_from(gene, network.max_level(gene), bits) for gene in network.genes}
    return _text({**levels, **following})


def _text(values: Mapping[str, int]) -> str:
    return "".join(map(str, values.values()))
