"""Runnable networks drawn from data, and what they have in common."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from basinet.errors import InputError, TooLargeError
from basinet.inference.calls import Check
from basinet.inference.methods.gene_findings import GeneFindings
from basinet.inference.runnable.held_out import HeldOut, best_training
from basinet.inference.runnable.rule_chain import Draw, draw_rules
from basinet.inference.runnable.rule_kernels import Rules
from basinet.inference.runnable.training import Training, candidates_of
from basinet.json_values import Json, attributes_as_json
from basinet.model.network import Network, Note
from basinet.model.networks import RewiredNetworks
from basinet.model.rules.rule import LogicalRule
from basinet.model.update_scheme import Schedule
from basinet.runtime.progress import Progress
from basinet.statistics import CHAINS
from basinet.wiring.canalising.family import NestedRule

USUAL_SIZE, MOST_NETWORKS, MOST_GENES = 100, 10_000, 1000
_SYNCHRONOUS_RATE = 0.85
_UNPROVEN = (
    "These networks were not shown to predict held-out data better than a guess that uses no "
    "regulator, so their shares are no finding."
)


class DrawnArc(NamedTuple):
    """A signed arc between two genes, and the share of the networks that have it."""

    regulator: str
    target: str
    sign: int
    share: float


class DrawnRule(NamedTuple):
    """A gene's commonest rule and its share, and the share in which another gene regulates it."""

    gene: str
    rule: str
    share: float
    regulated: float


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class DrawnNetworks:
    """Networks of nested canalising rules that were drawn from data.

    `held_out` says how well such networks predict, and is None if no transition could be held out.
    `noise` is the share of bits taken to be wrong, and `rate` the chance that a gene updates
    between two samples. `arcs` and `rules` go from the commonest down. They are drawn
    `by_bits_alone` if that predicted better than with the regulators of the graded method.
    """

    networks: RewiredNetworks
    held_out: HeldOut | None
    by_bits_alone: bool
    noise: float
    rate: float
    arcs: tuple[DrawnArc, ...]
    rules: tuple[DrawnRule, ...]

    @property
    def size(self) -> int:
        return len(self.networks)

    @property
    def predicts(self) -> bool:
        """Whether the networks beat every guess without regulators, on held-out transitions."""
        return self.held_out is not None and self.held_out.better

    @property
    def unexplained(self) -> list[str]:
        """The genes that no other gene regulates, in most of the networks."""
        return sorted(one.gene for one in self.rules if one.regulated <= 0.5)

    def to_dict(self) -> Json:
        fields = (
            "size",
            "held_out",
            "noise",
            "rate",
            "unexplained",
            "rules",
            "arcs",
            "by_bits_alone",
        )
        return attributes_as_json(self, fields)


def check_request(size: int, genes: int, *, in_parts: bool) -> None:
    """Refuse what cannot be drawn, before any work."""
    if in_parts:
        raise InputError(
            "whole networks need a rule for every gene, and one for all series: leave out --pool "
            "and --target"
        )
    if not 1 <= size <= MOST_NETWORKS:
        raise InputError(f"size is a number of networks, from 1 to {MOST_NETWORKS:,}")
    if genes > MOST_GENES:
        raise TooLargeError(
            f"networks are drawn for up to {MOST_GENES:,} genes, and there are {genes:,}. "
            "Choose some with --genes"
        )


def draw_networks(
    training: Training, findings: Mapping[int, GeneFindings], check: Check | None, size: int
) -> DrawnNetworks:
    """Draw networks from all the data, and test others that are drawn in the same way."""
    problem, candidates = training.problem, None
    check_request(size, problem.size, in_parts=problem.pool or len(findings) < problem.size)
    if training.method == "graded":
        if check is None:
            raise InputError("time ran out before regulators were found, so there is no network")
        candidates = candidates_of(problem, findings, check)
    training, test = best_training(training)
    evidence = training.evidence(training.without(()), candidates)
    counts = [len(part) for part in np.array_split(range(size), min(CHAINS, size))]
    with Progress("Drawing rules"):
        draws = draw_rules(evidence, counts, [training.problem.seed, 0])
    networks = _networks(training, draws, test)
    return DrawnNetworks(
        networks=networks,
        held_out=test,
        by_bits_alone=training.by_bits_alone,
        noise=float(np.mean([draw.noise.flip for draw in draws])),
        rate=_rate(draws),
        arcs=_arcs(training.problem.genes, draws),
        rules=_commonest_rules(networks),
    )


def _networks(training: Training, draws: Sequence[Draw], test: HeldOut | None) -> RewiredNetworks:
    genes, series = training.problem.genes, training.series
    logical = cache(partial(_logical, genes))
    places = {gene: genes.index(gene) for gene in series.genes}
    changes = [
        {gene: logical(*_layers(draw.rules, at)) for gene, at in places.items()} for draw in draws
    ]
    notes = [] if test and test.better else [Note(_UNPROVEN, suspicious=True)]
    template = Network(changes[0], name=series.name, notes=notes, sources=series.sources)
    schedule = _fitted_mode(Schedule(training.blocks), _rate(draws))
    return RewiredNetworks(template=template, changes=changes, drawn="chain", schedule=schedule)


def _rate(draws: Sequence[Draw]) -> float:
    return float(np.mean([draw.noise.rate for draw in draws]))


def _fitted_mode(order: Schedule, rate: float) -> str | None:
    """The updating that the data point to, if they do."""
    if not order.is_parallel:
        return str(order)
    return "async" if rate < _SYNCHRONOUS_RATE else None


def _layers(rules: Rules, gene: int) -> tuple[bool, tuple[tuple[int, ...], ...]]:
    """The one form of a rule: whether it starts with OR, and the terms of each layer."""
    size, bias = rules.sizes[gene], rules.biases[gene]
    if size == 0:  # A gene that nothing explains is an input, and holds its level.
        return (bool(bias == 0), ()) if bias in (0, 1) else (True, ((2 * gene + 1,),))
    terms, ors = rules.terms[gene, :size].tolist(), rules.ors[gene, : size - 1].tolist()
    ors += ors[-1:] or [True]
    layers = groupby(zip(ors, terms, strict=True), key=lambda pair: pair[0])
    return ors[0], tuple(tuple(sorted(term for _, term in layer)) for _, layer in layers)


def _logical(
    genes: Sequence[str], starts_with_or: bool, layers: tuple[tuple[int, ...], ...]
) -> LogicalRule:
    terms = [term for layer in layers for term in layer]
    signs = {genes[term >> 1]: 1 if term & 1 else -1 for term in terms}
    numbered = tuple(tuple(map(terms.index, layer)) for layer in layers)
    return NestedRule(starts_with_or, numbered).logical(signs)


def _arcs(genes: Sequence[str], draws: Sequence[Draw]) -> tuple[DrawnArc, ...]:
    counts = Counter(
        (term, target)
        for rules, _ in draws
        for target, size in enumerate(rules.sizes.tolist())
        for term in rules.terms[target, :size].tolist()
        if term >> 1 != target
    )
    return tuple(
        DrawnArc(genes[term >> 1], genes[target], 1 if term & 1 else -1, count / len(draws))
        for (term, target), count in sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    )


def _commonest_rules(networks: RewiredNetworks) -> tuple[DrawnRule, ...]:
    found, size = [], len(networks)
    for gene in networks.template.genes:
        counts = Counter(rules[gene] for rules in networks.changes)
        ((rule, count),) = counts.most_common(1)
        regulated = sum(n for one, n in counts.items() if set(one.regulators) - {gene})
        found.append(DrawnRule(gene, str(rule), count / size, regulated / size))
    return tuple(sorted(found, key=lambda one: (-one.regulated, -one.share, one.gene)))
