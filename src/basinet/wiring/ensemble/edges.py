"""What an ensemble says about each edge."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from basinet.json_values import Json
from basinet.model.attractor import Cycle
from basinet.runtime.arrays import I8, I64
from basinet.statistics import Share
from basinet.wiring.ensemble.edge_kernels import count_edges
from basinet.wiring.ensemble.mandatory_edges import EdgeProof, ForcedBy
from basinet.wiring.ensemble.network_family import NetworkFamily
from basinet.wiring.ensemble.targets import StatePair


class Edge(NamedTuple):
    """Shares of the networks, and what is proven. `mandatory` is None where that is undecided.

    `written` is the sign in the model (0 for both), or None if the model lacks the edge.
    `by_fixed_points` is whether the fixed points alone force the edge, and so under any updating.
    """

    regulator: str
    target: str
    present: Share | None
    inhibit: Share | None
    activate: Share | None
    effective: Share | None
    baseline: float
    written: int | None
    proof: EdgeProof | None
    counterexample: int | None
    by_fixed_points: bool | None

    @property
    def frequency(self) -> float | None:
        return self.present and self.present.share

    @property
    def sign(self) -> int:
        """That of at least nine in ten of the networks with the edge, or else 0."""
        inhibit, activate = (share.share if share else 0 for share in (self.inhibit, self.activate))
        return 1 if activate > 9 * inhibit else -1 if inhibit > 9 * activate else 0

    @property
    def mandatory(self) -> bool | None:
        return True if self.proof else None if self.counterexample is None else False

    @property
    def forced_by(self) -> ForcedBy | None:
        return self.proof and self.proof.forced_by

    def to_dict(self) -> Json:
        shares = {"inhibit": self.inhibit, "activate": self.activate, "effective": self.effective}
        return {
            "regulator": self.regulator,
            "target": self.target,
            "frequency": self.frequency,
            "low": self.present and self.present.low,
            "high": self.present and self.present.high,
            **{name: share and share._asdict() for name, share in shares.items()},
            "baseline": self.baseline,
            "written": self.written is not None,
            "written_sign": self.written,
            "mandatory": self.mandatory,
            "forced_by": self.forced_by,
            "by_fixed_points": self.by_fixed_points,
            "forcing_steps": self.proof and steps_json(self.proof.steps),
            "unavoidable": self.proof and cycles_json(self.proof.extra),
            "counterexample": self.counterexample,
        }


def steps_json(steps: Sequence[StatePair]) -> list[list[str]]:
    return [list(step) for step in steps]


def cycles_json(cycles: Sequence[Cycle]) -> list[Json]:
    return [cycle.to_dict() for cycle in cycles]


def tally(family: NetworkFamily, networks: I8) -> I64:
    """By kind, gene and regulator: the networks with the edge, each sign, and any effect."""
    genes, _, entries = networks.shape
    counts = np.zeros((genes, 3, entries - 1), np.int64)
    scratch = np.zeros((2, entries), np.int64)
    networks = np.ascontiguousarray(networks)
    for rows, strict, its_counts in zip(networks, family.strict(networks), counts, strict=True):
        count_edges(rows, strict, scratch[0], scratch[1], its_counts)
    inhibit, activate, effective = counts.swapaxes(0, 1)
    return np.stack([inhibit + activate, inhibit, activate, effective])


def written_signs(family: NetworkFamily) -> Iterator[dict[str, int]]:
    """For each rewired gene, the regulators that the model's rule names."""
    for gene in family.rewired:
        rule = family.model.rules.get(gene)
        yield rule.written_signs() if rule else {}
