"""Is the model itself one of the networks that an ensemble's proofs are about?"""

from dataclasses import dataclass

import numpy as np

from basinet.model.rules.algebra import Bits
from basinet.model.rules.rule import ThresholdRule
from basinet.rows.proofs import RowProver
from basinet.runtime.deadline import OutOfWorkError
from basinet.runtime.run import current_run
from basinet.wiring.ensemble.network_family import NetworkFamily

_MOST_REGULATORS, _WORK_PER_GENE = 10, 2


@dataclass(frozen=True)
class Membership:
    """How the model compares with the class of networks. None stands for undecided.

    `genes_outside` are the rewired genes whose rule acts like no row within the bounds.
    """

    json_fields = ("in_class", "genes_outside", "has_targets")
    has_targets: bool | None = None
    rules_within: bool | None = None
    genes_outside: tuple[str, ...] = ()

    @property
    def in_class(self) -> bool | None:
        if self.rules_within is False or self.has_targets is False:
            return False
        return self.rules_within and self.has_targets


def compare_rules(family: NetworkFamily, *, has_targets: bool | None) -> Membership:
    """Compare what the rules do, so that neither their form nor the scale of weights matters."""
    within = dict(current_run().each(lambda gene: _is_within(family, gene), family.rewired))
    if outside := tuple(gene for gene in family.rewired if within[gene] is False):
        return Membership(has_targets, rules_within=False, genes_outside=outside)
    return Membership(has_targets, rules_within=None if None in within.values() else True)


def _is_within(family: NetworkFamily, gene: str) -> bool | None:
    """Whether some row within the bounds has the truth table of the gene's rule."""
    model, rule = family.model, family.model.rule_of(gene)
    if (
        isinstance(rule, ThresholdRule)
        and rule.tie == family.ties[gene]
        and model.fixed.keys().isdisjoint(rule.regulators)
        and family.bounds.row_of(rule, family.regulators) is not None
    ):
        return True
    # A tie that keeps the value reads the gene itself, and may need a weight to cancel that.
    names = list(dict.fromkeys([gene, *model.effective_regulators(gene)]))
    if len(names) - 1 > family.bounds.cap(len(family.regulators)):
        return False
    if len(names) - 1 > _MOST_REGULATORS:
        return None
    states = np.arange(1 << len(names))[:, None] >> np.arange(len(names)) & 1
    others = {**dict.fromkeys(model.genes, 0), **model.fixed}
    cases = (others | dict(zip(names, state, strict=True)) for state in states.tolist())
    values = np.array([rule.evaluate(Bits(), case, case[gene]) for case in cases])
    system = family.bounds.system(states, 0, values, family.ties[gene])
    try:
        return RowProver.fresh(system, _WORK_PER_GENE).has_row(system)
    except OutOfWorkError:
        return None
