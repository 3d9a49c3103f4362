"""What an ensemble says about each edge."""

from typing import NamedTuple

import numpy as np

from basinet.json_values import Json, as_json, attributes_as_json
from basinet.runtime.arrays import I8, I64
from basinet.statistics import Share
from basinet.wiring.ensemble.edge_kernels import count_edges
from basinet.wiring.ensemble.mandatory_edges import EdgeProof, ForcedBy
from basinet.wiring.ensemble.network_family import NetworkFamily


class Edge(NamedTuple):
    """The shares of the networks that have an edge, and what is proven. None is undecided.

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
        return self.present.share if self.present else None

    @property
    def sign(self) -> int:
        """The sign in at least nine in ten of the networks with the edge, or else 0."""
        inhibit, activate = (share.share if share else 0 for share in (self.inhibit, self.activate))
        return int(activate > 9 * inhibit) - int(inhibit > 9 * activate)

    @property
    def mandatory(self) -> bool | None:
        if self.proof is None and self.counterexample is None:
            return None
        return self.proof is not None

    @property
    def forced_by(self) -> ForcedBy | None:
        return self.proof.forced_by if self.proof else None

    def to_dict(self) -> Json:
        frequency, low, high = self.present or (None, None, None)
        return {
            **attributes_as_json(self, ("regulator", "target")),
            "frequency": frequency,
            "low": low,
            "high": high,
            **attributes_as_json(self, ("inhibit", "activate", "effective", "baseline")),
            "written": self.written is not None,
            "written_sign": self.written,
            **attributes_as_json(self, ("mandatory", "forced_by", "by_fixed_points")),
            "forcing_steps": as_json(self.proof.steps) if self.proof else None,
            "unavoidable": as_json(self.proof.extra) if self.proof else None,
            "counterexample": self.counterexample,
        }


def edge_counts(family: NetworkFamily, networks: I8) -> I64:
    """By gene, regulator and kind: the networks with the edge, each sign, and any effect."""
    genes, _, entries = networks.shape
    counts = np.zeros((genes, 3, entries - 1), np.int64)
    scratch = np.zeros((2, entries), np.int64)
    networks = np.ascontiguousarray(networks)
    for rows, strict, its_counts in zip(networks, family.strict(networks), counts, strict=True):
        count_edges(rows, strict, scratch[0], scratch[1], its_counts)
    inhibit, activate, effective = counts.swapaxes(0, 1)
    return np.stack([inhibit + activate, inhibit, activate, effective], axis=-1)
