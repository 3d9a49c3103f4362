"""All the networks within the bounds that make the targets' transitions."""

from collections.abc import Collection, Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from basinet.model.network import Network
from basinet.model.rules.rule import ThresholdRule
from basinet.model.state_space import StateSpace
from basinet.model.update_scheme import Schedule
from basinet.rows.system import RowSystem
from basinet.runtime.arrays import I8, I64
from basinet.wiring.ensemble.bounds import Bounds, tie_rules
from basinet.wiring.ensemble.targets import StatePair, Targets


class NetworkFamily:
    """A network is a row for each gene in `rewired`. Several go by gene, and then by network."""

    def __init__(
        self, targets: Targets, schedule: Schedule, keep: Collection[str], bounds: Bounds
    ) -> None:
        self.targets, self.schedule, self.bounds = targets, schedule, bounds
        self.model = targets.network
        self.space = StateSpace(self.model)
        self.regulators = self.model.free
        self.kept = tuple(gene for gene in self.regulators if gene in keep)
        self.rewired = tuple(gene for gene in self.regulators if gene not in keep)
        self.owns = np.array([self.regulators.index(gene) for gene in self.rewired], np.int64)
        self.ties = tie_rules(self.model, bounds.tie)
        self.rewired_ties = [self.ties[gene] for gene in self.rewired]
        self.steps = targets.steps()
        level = {gene: at for at, block in enumerate(schedule.blocks) for gene in block}
        self._levels = np.array([level[gene] for gene in self.regulators])

    @cached_property
    def systems(self) -> list[RowSystem]:
        seen, values = self.seen_and_values(self.steps)
        cases = zip(seen, self.owns.tolist(), values, self.rewired_ties, strict=True)
        return [self.bounds.system(*case) for case in cases]

    def seen_and_values(self, steps: Sequence[StatePair]) -> tuple[I64, I64]:
        """By rewired gene and step: the regulators as they stand when it updates, and its value."""
        digits = np.frombuffer("".join(map("".join, steps)).encode(), np.uint8) - ord("0")
        free = np.isin(self.model.genes, self.regulators)
        bits = digits.reshape(len(steps), 2, len(free))[:, :, free].astype(np.int64)
        updated = self._levels < self._levels[self.owns, None]
        return np.where(updated[:, None], bits[:, 1], bits[:, 0]), bits[:, 1, self.owns].T

    def without(self, gene: int, regulator: int) -> RowSystem:
        system = self.systems[gene]
        return system.restricted(regulator, system.values == 0)

    def strict(self, rows: I8) -> I8:
        return self.bounds.strict(rows, self.owns, self.rewired_ties)

    def network(self, rows: I8) -> Network:
        """Kept genes have the model's rules, and a clamp becomes a constant rule."""
        rules = {gene: self.model.rule_of(gene) for gene in self.model.genes}
        for gene, (*weights, threshold) in zip(self.rewired, rows.tolist(), strict=True):
            rules[gene] = ThresholdRule(
                dict(zip(self.regulators, weights, strict=True)),
                Fraction(threshold, self.bounds.scale),
                self.ties[gene],
            )
        return Network(rules)
