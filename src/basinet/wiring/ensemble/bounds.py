"""Which rows of weights a gene may have."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from math import comb

import numpy as np

from basinet.dynamics.exhaustive.many_networks_kernels import LARGEST_SUM
from basinet.errors import TooLargeError, check_at_least, check_choice
from basinet.json_values import Json
from basinet.model.network import Network
from basinet.model.rules.rule import TIES, ThresholdRule
from basinet.rows.system import RowSystem, signs_giving
from basinet.runtime.arrays import F64, I8, I64

AS_IN_MODEL = "model"


def tie_rules(model: Network, tie: str) -> dict[str, str]:
    """Each gene's tie rule: the one asked for, or else its own in the model.

    A gene that has none takes the model's commonest, which is `off` if no gene has one.
    """
    check_choice(tie, "a tie rule", (AS_IN_MODEL, *TIES))
    if tie != AS_IN_MODEL:
        return dict.fromkeys(model.genes, tie)
    own = {gene: rule.tie for gene, rule in model.rules.items() if isinstance(rule, ThresholdRule)}
    commonest = max(TIES, key=list(own.values()).count)
    return {gene: own.get(gene, commonest) for gene in model.genes}


def shared_tie(model: Network, tie: str) -> str:
    """The tie rule of all genes, or `model` if they differ."""
    rules = set(tie_rules(model, tie).values())
    return rules.pop() if len(rules) == 1 else AS_IN_MODEL


def at_tie(own_values: I64, tie: str) -> I64:
    return own_values if tie == "keep" else np.full_like(own_values, tie == "on")


@dataclass(frozen=True)
class Bounds:
    """The limits on a *row*: a weight for each free gene, then the threshold, counted in its steps.

    `tie` is `model` if each gene has its own tie rule.
    """

    max_regulators: int | None
    max_weight: int
    max_threshold: int
    tie: str
    half_steps: bool = False

    @property
    def scale(self) -> int:
        return 2 if self.half_steps else 1

    def cap(self, genes: int) -> int:
        return genes if self.max_regulators is None else min(self.max_regulators, genes)

    def check(self, genes: int) -> None:
        for name, least in (("max_regulators", 0), ("max_weight", 1), ("max_threshold", 0)):
            check_at_least(name, getattr(self, name), least)
        reach = max(self.cap(genes), 1) * self.max_weight + self.scale * self.max_threshold
        if reach >= LARGEST_SUM:
            raise TooLargeError(
                f"{self.cap(genes)} weights and a threshold could add up to {reach}, and the limit "
                f"is {LARGEST_SUM - 1}. Lower --max-weight"
            )

    def to_dict(self) -> Json:
        fields = asdict(self)
        return {"threshold_step": 0.5 if fields.pop("half_steps") else 1, **fields}

    def size_shares(self, genes: int) -> F64:
        """Of all rows, the share with each number of regulators."""
        rows = [comb(genes, k) * (2 * self.max_weight) ** k for k in range(self.cap(genes) + 1)]
        return np.array([count / sum(rows) for count in rows])

    def baseline(self, genes: int) -> float:
        """The share of all rows that have any one edge."""
        shares = self.size_shares(genes)
        return float(shares @ np.arange(len(shares))) / max(genes, 1)

    def system(self, seen: I64, own: int, values: I64, tie: str) -> RowSystem:
        """The rows with which gene number `own` takes these values on seeing these states."""
        largest = np.full(seen.shape[1] + 1, self.max_weight)
        largest[-1] = self.scale * self.max_threshold
        choices = np.arange(-largest.max(), largest.max() + 1)
        allowed = np.abs(choices) <= largest[:, None]
        demands = self.demands(seen, own, values, tie)
        return RowSystem(choices, allowed, *demands, self.max_regulators, 1)

    def demands(self, seen: I64, own: int, values: I64, tie: str) -> tuple[I64, I64]:
        """Inequalities, which are strict wherever a tie would give the wrong value."""
        inputs = np.column_stack([self.scale * seen, np.full(len(seen), -1)])
        return signs_giving(inputs, values, at_tie(seen[:, own], tie))

    def strict(self, rows: I8, owns: I64, ties: Sequence[str]) -> I8:
        """Rows, by gene and network, that act the same with whole thresholds and ties off."""
        if set(ties) == {"off"} and not self.half_steps:
            return rows
        rows, can_tie = rows.copy(), rows[:, :, -1] % self.scale == 0
        rows[:, :, -1] //= self.scale
        for gene, (own, tie) in enumerate(zip(owns, ties, strict=True)):
            if tie == "on":
                rows[gene, :, -1] -= can_tie[gene]
            elif tie == "keep":
                rows[gene, :, own] += can_tie[gene]
        return rows
