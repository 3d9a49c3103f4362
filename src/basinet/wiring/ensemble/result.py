"""What `ensemble` finds."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import isfinite, prod
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from basinet.errors import InputError
from basinet.formats.models.folder import save_networks
from basinet.json_values import Json
from basinet.model.attractor import Cycle
from basinet.model.network import Network
from basinet.model.rules.rule import plain_number
from basinet.result import Result
from basinet.runtime.arrays import I8
from basinet.statistics import Share
from basinet.wiring.ensemble.bees import BeeRun
from basinet.wiring.ensemble.edges import Edge, cycles_json, steps_json
from basinet.wiring.ensemble.model_membership import Membership
from basinet.wiring.ensemble.network_family import NetworkFamily
from basinet.wiring.ensemble.search_space import GeneConflict
from basinet.wiring.ensemble.targets import Targets
from basinet.wiring.thresholds.weight_fitting import as_weights


class SparsestNetwork(NamedTuple):
    """The network with the fewest `edges` found. None has fewer than `lower_bound`."""

    rows: I8
    edges: int
    lower_bound: int

    @property
    def proven(self) -> bool:
        return self.edges == self.lower_bound


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Ensemble(Result):
    """`found` and `lacking` hold rows as `family` lays them out. Methods make them networks."""

    command = "ensemble"
    family: NetworkFamily
    exists: bool | None  # None if that is not known
    found: I8
    row_counts: Mapping[str, int | None] | None
    edges: tuple[Edge, ...]
    membership: Membership | None  # None if there is no model
    lacking: tuple[I8, ...]
    tried: int
    accepted: int
    by_chains: bool
    rhat: float | None
    runs: tuple[BeeRun, ...]
    sparsest: SparsestNetwork | None
    obstacles: Mapping[str, GeneConflict]
    unavoidable: tuple[Cycle, ...] | None
    timed_out: bool

    @property
    def subject(self) -> Targets:
        return self.family.targets

    @property
    def size(self) -> int:
        return int(self.found.shape[1])

    @property
    def acceptance(self) -> Share | None:
        """The share, of networks that make the transitions, that have no other attractor."""
        if self.tried and self.options["allow_extra"]:
            return Share(1, 1, 1)
        return Share.of(self.accepted, self.tried) if self.tried else None

    @property
    def network_count(self) -> tuple[int, int, int] | None:
        """The estimated number of networks, and the ends of its interval."""
        if self.exists is False:
            return 0, 0, 0
        counts = list((self.row_counts or {}).values())
        if self.acceptance is None or None in counts:
            return None
        estimate, low, high = (
            round(prod(filter(None, counts)) * Fraction(x)) for x in self.acceptance
        )
        return estimate, low, high

    @property
    def guarantee(self) -> str:
        """How far the frequencies stand for all networks within the bounds."""
        if self.row_counts is None:
            return "search"
        return "chain" if self.by_chains or None in self.row_counts.values() else "uniform"

    def edge(self, regulator: str, target: str) -> Edge:
        for edge in self.edges:
            if (edge.regulator, edge.target) == (regulator, target):
                return edge
        regulator, target = map(self.family.model.check_gene, (regulator, target))
        raise InputError(f"the ensemble says nothing about {regulator} -> {target}")

    def networks(self) -> Iterator[Network]:
        return map(self.family.network, self.found.swapaxes(0, 1))

    def counterexample(self, regulator: str, target: str) -> Network | None:
        """A network with the attractors and without this edge, if one is known."""
        number = self.edge(regulator, target).counterexample
        return None if number is None else self.family.network(self.lacking[number])

    def sparsest_network(self) -> Network | None:
        return self.sparsest and self.family.network(self.sparsest.rows)

    def save_networks(self, folder: str | os.PathLike[str]) -> None:
        """Write `networks`, and any sparsest, as weights files into a new or empty folder."""
        sparsest = self.sparsest_network()
        named = {"sparsest": sparsest} if sparsest else {}
        save_networks(self.networks(), Path(folder), named)

    def table_rows(self) -> Iterator[Sequence[object]]:
        kinds = ("frequency", "inhibit", "activate", "effective")
        ends = (f"{kind}{end}" for kind in kinds for end in ("", "_low", "_high"))
        proofs = ("mandatory", "forced_by", "by_fixed_points")
        yield "regulator", "target", *ends, "baseline", "written_sign", *proofs
        for edge in self.edges:
            shares = (edge.present, edge.inhibit, edge.activate, edge.effective)
            numbers = (number for share in shares for number in share or [None] * 3)
            proven = (edge.mandatory, edge.forced_by, edge.by_fixed_points)
            yield edge.regulator, edge.target, *numbers, edge.baseline, edge.written, *proven

    def _fields(self) -> Json:
        family, count, best = self.family, self.network_count, self.sparsest
        return {
            "method": self.options["method"],
            "bounds": family.bounds.to_dict(),
            "ties": dict(family.ties),
            "schedule": str(family.schedule),
            "model": self.membership and self.membership.to_dict(),
            "targets": cycles_json(family.targets.cycles),
            "kept": {gene: str(family.model.rule_of(gene)) for gene in family.kept},
            "exists": self.exists,
            "conflicts": {
                gene: {**obstacle._asdict(), "steps": steps_json(obstacle.steps)}
                for gene, obstacle in self.obstacles.items()
            },
            "unavoidable": self.unavoidable and cycles_json(self.unavoidable),
            "rows": self.row_counts and dict(self.row_counts),
            "guarantee": self.guarantee,
            "tried": self.tried,
            "accepted": self.accepted,
            "acceptance": self.acceptance and self.acceptance._asdict(),
            "network_count": count and dict(zip(("estimate", "low", "high"), count, strict=True)),
            "rhat": self.rhat if isfinite(self.rhat or 0) else None,
            "bees": self._bees() if self.row_counts is None else None,
            "sparsest": best
            and {
                **self._matrices(best.rows[:, None])[0],
                "edges": best.edges,
                "lower_bound": best.lower_bound,
                "proven": best.proven,
            },
            "edges": [edge.to_dict() for edge in self.edges],
            "counterexamples": self._matrices(np.stack(self.lacking, 1)) if self.lacking else [],
            "networks": self._matrices(self.found),
        }

    def _bees(self) -> Json:
        return {
            "runs": len(self.runs),
            "failures": len(self.runs) - self.size,
            "history": [
                {
                    "solved": run.rows is not None,
                    "iterations": run.iterations,
                    "fitness": [list(point) for point in run.history],
                }
                for run in self.runs
            ],
        }

    def _matrices(self, rows: I8) -> list[Json]:
        """Over all genes, the kept and the clamped included."""
        family, genes = self.family, self.genes
        wide = np.zeros((rows.shape[1], len(genes), len(genes)), np.int8)
        targets, regulators = (np.isin(genes, part) for part in (family.rewired, family.regulators))
        wide[:, np.outer(targets, regulators)] = (
            rows[:, :, :-1].swapaxes(0, 1).reshape(len(wide), targets.sum() * regulators.sum())
        )
        levels = np.zeros(wide.shape[:2], np.float64 if family.bounds.half_steps else np.int8)
        levels[:, targets] = rows[:, :, -1].T / family.bounds.scale
        matrices: list[list[Any]] = wide.tolist()
        thresholds = levels.tolist()
        for place, (weights, threshold) in self._unwired.items():
            for matrix, its_thresholds in zip(matrices, thresholds, strict=True):
                matrix[place], its_thresholds[place] = weights and list(weights), threshold
        pairs = zip(matrices, thresholds, strict=True)
        return [{"weights": matrix, "thresholds": levels} for matrix, levels in pairs]

    @cached_property
    def _unwired(self) -> dict[int, tuple[list[float] | None, float | None]]:
        """The other genes' rules as numbers under the ensemble's tie rule, where there are any."""
        family = self.family
        rows: dict[int, tuple[list[float] | None, float | None]] = {}
        for place, gene in enumerate(self.genes):
            if gene not in family.rewired:
                rule = as_weights(family.model, gene, family.ties[gene])
                numbers = list(map(plain_number, rule.numbers(self.genes))) if rule else None
                rows[place] = (numbers[:-1], numbers[-1]) if numbers else (None, None)
        return rows
