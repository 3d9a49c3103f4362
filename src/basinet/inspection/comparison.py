"""Whether two models have the same dynamics, and a state where they do not."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from basinet.formats.models.writers import in_ascii
from basinet.model.network import Network
from basinet.model.rules.algebra import Bits, Logic
from basinet.model.rules.equivalence import genes_on_where


@dataclass(frozen=True)
class ModelComparison:
    """How another model's rules differ from those here.

    `respelled` maps its names to those here, and `successors` are here and there.
    States are over the genes here, and then those that are `only_there`. A gene that a model lacks
    keeps its value in it.
    """

    json_fields = (
        "same",
        "input_hash",
        "respelled",
        "only_here",
        "only_there",
        "differing",
        "state",
        "successors",
    )

    name: str
    input_hash: str
    respelled: Mapping[str, str]
    only_here: tuple[str, ...]
    only_there: tuple[str, ...]
    differing: tuple[str, ...]
    state: str | None
    successors: tuple[str, str] | None

    @property
    def same(self) -> bool:
        return not (self.only_here or self.only_there or self.differing)


def compare(here: Network, other: Network) -> ModelComparison:
    """Equal rules give equal dynamics under every schedule, and only they do under the parallel."""
    respelled = _respelled(here.genes, other.genes)
    there = other.renamed({gene: respelled.get(gene, gene) for gene in other.genes})
    ours, theirs = set(here.genes), set(there.genes)
    only_there = tuple(gene for gene in there.genes if gene not in ours)
    found = {gene: _difference(here, there, gene) for gene in here.genes if gene in theirs}
    differing = {gene: on for gene, on in found.items() if on is not None}
    state = successors = None
    if differing:
        clamped_there = there.fix(
            {g: v for g, v in here.fixed.items() if g in theirs} | dict(there.fixed)
        )
        on = next(iter(differing.values()))
        values = {gene: int(gene in on) for gene in (*here.genes, *only_there)} | dict(here.fixed)
        state = _text(values)
        successors = _successor(here, values), _successor(clamped_there, values)
    only_here = tuple(gene for gene in here.genes if gene not in theirs)
    return ModelComparison(
        other.name,
        other.digest,
        respelled,
        only_here,
        only_there,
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


def _difference(here: Network, there: Network, gene: str) -> set[str] | None:
    """The clamps here hold in both models."""
    rules, fixed = (here.rule_of(gene), there.rule_of(gene)), here.fixed
    if gene in fixed and gene not in there.fixed:
        return None

    def differs(logic: Logic[int], free: Mapping[str, int]) -> int:
        values = {**free, **{name: logic.true if on else logic.false for name, on in fixed.items()}}
        return logic.xor(*(rule.evaluate(logic, values, values[gene]) for rule in rules))

    return genes_on_where(
        differs, list(dict.fromkeys([*rules[0].regulators, *rules[1].regulators, gene]))
    )


def _successor(network: Network, values: Mapping[str, int]) -> str:
    following = dict(values)
    network.with_clamps_as_rules().update(Bits(), following, network.genes)
    return _text(following)


def _text(values: Mapping[str, int]) -> str:
    return "".join(map(str, values.values()))
