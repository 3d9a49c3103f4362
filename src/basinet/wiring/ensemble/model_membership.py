"""Is the model itself one of the networks that an ensemble's proofs are about?"""

from typing import NamedTuple

import numpy as np

from basinet.json_values import Json
from basinet.model.rules.algebra import Bits
from basinet.model.rules.rule import ThresholdRule
from basinet.runtime.deadline import OutOfWorkError
from basinet.runtime.run import current_run
from basinet.wiring.ensemble.search_space import SearchSpace

_MOST_REGULATORS, _SECONDS_PER_GENE = 10, 2


class Membership(NamedTuple):
    """How the model compares with the class of networks. None stands for undecided.

    `genes_outside` are the rewired genes whose rule acts like no row within the bounds.
    """

    rules_within: bool | None = None
    genes_outside: tuple[str, ...] = ()
    has_targets: bool | None = None

    @property
    def in_class(self) -> bool | None:
        if self.rules_within is False or self.has_targets is False:
            return False
        return self.rules_within and self.has_targets

    def to_dict(self) -> Json:
        return {
            "in_class": self.in_class,
            "genes_outside": list(self.genes_outside),
            "has_targets": self.has_targets,
        }


def compare_rules(search: SearchSpace, *, has_targets: bool | None) -> Membership:
    """Compare what the rules do, so that neither their form nor the scale of weights matters."""
    genes = search.family.rewired
    within = dict(current_run().each(lambda gene: _is_within(search, gene), genes))
    if outside := tuple(gene for gene in genes if within[gene] is False):
        return Membership(False, outside, has_targets)
    return Membership(None if None in within.values() else True, (), has_targets)


def _is_within(search: SearchSpace, gene: str) -> bool | None:
    """Whether some row within the bounds has the truth table of the gene's rule."""
    family = search.family
    if _is_written_within(search, gene):
        return True
    # A tie that keeps the value reads the gene itself, and may need a weight to cancel that.
    names = list(dict.fromkeys([gene, *family.model.effective_regulators(gene)]))
    if len(names) - 1 > family.bounds.cap(len(family.regulators)):
        return False
    if len(names) - 1 > _MOST_REGULATORS:
        return None
    states = np.arange(1 << len(names))[:, None] >> np.arange(len(names)) & 1
    rule, others = family.model.rule_of(gene), dict.fromkeys(family.regulators, 0)
    cases = (
        {**others, **family.model.fixed, **dict(zip(names, s, strict=True))}
        for s in states.tolist()
    )
    values = np.array([rule.evaluate(Bits(), case, case[gene]) for case in cases])
    system = family.bounds.system(states, 0, values, family.ties[gene])
    try:
        return search.prover(_SECONDS_PER_GENE, system).has_row(system)
    except OutOfWorkError:
        return None


def _is_written_within(search: SearchSpace, gene: str) -> bool:
    family, bounds = search.family, search.family.bounds
    rule = family.model.rule_of(gene)
    return (
        isinstance(rule, ThresholdRule)
        and rule.tie == family.ties[gene]
        and family.model.fixed.keys().isdisjoint(rule.regulators)
        and len(rule.weights) <= bounds.cap(len(family.regulators))
        and all(w.denominator == 1 and abs(w) <= bounds.max_weight for _, w in rule.weights)
        and (rule.threshold * bounds.scale).denominator == 1
        and abs(rule.threshold) <= bounds.max_threshold
    )
