"""Which rows of weights a gene may have."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from math import comb

import numpy as np

from basinet.dynamics.exhaustive.many_networks_kernels import LARGEST_SUM
from basinet.errors import TooLargeError, check_at_least
from basinet.json_values import Json
from basinet.model.rules.rule import ThresholdRule
from basinet.rows.system import RowSystem, signs_giving
from basinet.runtime.arrays import F64, I8, I64


def at_tie(own_values: I64, tie: str) -> I64:
    """The value that a gene takes at a tie, given its own."""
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
        """The steps in a threshold of 1."""
        return 2 if self.half_steps else 1

    def cap(self, genes: int) -> int:
        """The most regulators that a row may have among so many genes."""
        return genes if self.max_regulators is None else min(self.max_regulators, genes)

    def check(self, genes: int) -> None:
        """Refuse bounds that make no sense, or whose sums would overflow."""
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

    def row_of(self, rule: ThresholdRule, regulators: Sequence[str]) -> I8 | None:
        """The rule's numbers for these regulators as a row, if they are within the bounds."""
        *weights, threshold = rule.numbers(regulators)
        row = [*weights, threshold * self.scale]
        is_within = (
            all(number.denominator == 1 for number in row)
            and sum(map(bool, weights)) <= self.cap(len(regulators))
            and max(map(abs, weights)) <= self.max_weight
            and abs(threshold) <= self.max_threshold
        )
        return np.array(list(map(int, row)), np.int8) if is_within else None

    def system(self, states: I64, own: int, values: I64, tie: str) -> RowSystem:
        """The rows with which gene number `own` takes these values after these states."""
        largest = np.full(states.shape[1] + 1, self.max_weight)
        largest[-1] = self.scale * self.max_threshold
        choices = np.arange(-largest.max(), largest.max() + 1)
        allowed = np.abs(choices) <= largest[:, None]
        inequalities = self.inequalities(states, own, values, tie)
        return RowSystem(choices, allowed, *inequalities, self.max_regulators, 1)

    def inequalities(self, states: I64, own: int, values: I64, tie: str) -> tuple[I64, I64]:
        """One inequality for each state, which is strict if a tie would give the wrong value."""
        inputs = np.column_stack([self.scale * states, np.full(len(states), -1)])
        return signs_giving(inputs, values, at_tie(states[:, own], tie))

    def strict(self, rows: I8, own_columns: I64, ties: Sequence[str]) -> I8:
        """Rows, by gene and network, that act the same with whole thresholds and ties off."""
        if set(ties) == {"off"} and not self.half_steps:
            return rows
        rows, can_tie = rows.copy(), rows[:, :, -1] % self.scale == 0
        rows[:, :, -1] //= self.scale
        for gene, (own, tie) in enumerate(zip(own_columns, ties, strict=True)):
            if tie == "on":
                rows[gene, :, -1] -= can_tie[gene]
            elif tie == "keep":
                rows[gene, :, own] += can_tie[gene]
        return rows
