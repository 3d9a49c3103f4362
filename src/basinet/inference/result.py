"""What inference finds. All three methods give this one type."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import import_module
from itertools import takewhile
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from basinet.errors import InputError, listing
from basinet.inference.dynamics import Selection
from basinet.inference.findings import Flip, GeneFindings
from basinet.inference.knowledge import ACTIVATE, INHIBIT, NONE, VALUES
from basinet.inference.methods import CAPS, Job, solver_for
from basinet.inference.problem import Problem, Transition
from basinet.inference.scoring import Score, Truth, score
from basinet.model.network import Network
from basinet.model.rules import ThresholdRule
from basinet.model.series import Series
from basinet.result import Json, Result
from basinet.rows.chains import CONVERGED
from basinet.runtime.arrays import F64, I64
from basinet.runtime.farm import Farm

Status = Literal["determined", "partial", "undetermined"]
_STATUSES: dict[int, Status] = {1: "determined", 2: "partial", 3: "undetermined"}


class Connection(NamedTuple):
    """Three frequencies, each within `error` if sampled, and the prior's own chance of an edge.

    `possible` lists the values, of -1, 0 and 1, that some consistent row has.
    """

    regulator: str
    target: str
    inhibit: float | None
    none: float | None
    activate: float | None
    baseline: float
    status: Status | None = None
    fragile: bool | None = None
    error: float | None = None
    possible: tuple[int, ...] | None = None
    explanation: tuple[Transition, ...] | None = None
    undone_by: Flip | None = None

    @property
    def leaning(self) -> int:
        """The likelier sign."""
        return 1 if (self.activate or 0) > (self.inhibit or 0) else -1

    def to_dict(self) -> Json:
        fields = self._asdict()
        if self.possible is not None:
            fields["possible"] = list(self.possible)
        if self.explanation is not None:
            fields["explanation"] = _listed(self.explanation)
            fields["undone_by"] = self.undone_by._asdict() if self.undone_by else None
        return fields


class RankedPair(NamedTuple):
    """The score is the sum of the two directions' frequencies of an edge."""

    genes: tuple[str, str]
    score: float
    baseline: float


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Inference(Result):
    """`findings` go by target, as numbered in `problem`. The properties present them by name."""

    command = "infer"
    series: Series
    method: str
    problem: Problem
    findings: Mapping[int, GeneFindings]
    selection: Selection | None
    estimates: Mapping[str, float]
    learned: Any  # what the method took from all genes together
    notes: tuple[str, ...]
    truth: Truth | None

    @property
    def subject(self) -> Series:
        return self.series

    @cached_property
    def presence(self) -> F64:
        """The frequency of an edge by target and regulator, as in `problem`. NaN is unknown."""
        presence = np.full((len(self.genes),) * 2, np.nan)
        for target, found in self.findings.items():
            if found.frequencies is not None:
                presence[target] = found.frequencies.shares[:, [INHIBIT, ACTIVATE]].sum(axis=1)
        return presence

    @cached_property
    def _order(self) -> I64:
        solved = np.repeat(
            np.isin(np.arange(len(self.genes)), list(self.findings)), len(self.genes)
        )
        order = np.argsort(-self.presence.ravel().round(12), kind="stable")
        return order[solved[order]]

    def likeliest(self) -> Iterator[Connection]:
        """Every connection, likeliest first, made only as it is asked for."""
        return (self._connection(*divmod(cell, len(self.genes))) for cell in self._order.tolist())

    @cached_property
    def connections(self) -> tuple[Connection, ...]:
        return tuple(self.likeliest())

    def determined(self) -> list[Connection]:
        """Those that the data leave one value."""
        return [self._connection(t, r) for t, found in self.findings.items() for r in found.forced]

    def narrowed(self) -> list[Connection]:
        """Those that the data leave two values of three."""
        cells = (
            (target, regulator)
            for target, found in self.findings.items()
            if found.possible
            for regulator in np.flatnonzero(found.possible.not_ruled_out.sum(axis=1) == 2).tolist()
        )
        return [self._connection(*cell) for cell in cells if self.problem.allowed[cell].all()]

    def likely(self) -> list[Connection]:
        """Those between two genes that are likelier than not, and than the prior makes them."""
        above = takewhile(lambda c: c.none is not None and c.none < 0.5, self.likeliest())
        return [
            c for c in above if c.regulator != c.target and 1 - (c.none or 0) > c.baseline + 1e-9
        ]

    def connection(self, regulator: str, target: str) -> Connection:
        return self._connection(*self._cell(regulator, target))

    def _cell(self, regulator: str, target: str) -> tuple[int, int]:
        genes = self.problem.genes
        row, column = (genes.index(self.series.check_gene(gene)) for gene in (target, regulator))
        if row not in self.findings:
            raise InputError(f"{target} was not among the targets")
        return row, column

    def given(self, regulator: str, target: str, value: int) -> GeneFindings:
        """The target's findings if this connection were known. What was learned stays as it is."""
        if self.selection:
            raise InputError("outcomes cannot be followed under max_attractors or min_basin")
        cell, allowed = self._cell(regulator, target), self.problem.allowed.copy()
        allowed[cell] &= value == VALUES
        cap = self.problem.cap
        if cap is None and self.method != "exact":  # A required regulator would raise the default.
            cap = CAPS[self.method] + int((~self.problem.allowed[cell[0], :, NONE]).sum())
        known = replace(self.problem, allowed=allowed, cap=cap)
        parts = list(known.parts(pool=bool(self.options["pool"])))
        with Farm() as workers:
            solver = solver_for(self.method, Job(parts, self.seed or 0, workers, progress=False))
            solver.learned = self.learned
            return workers.call(lambda: solver.solve(cell[0]))

    def _connection(self, target: int, regulator: int) -> Connection:
        found, genes = self.findings[target], self.problem.genes
        names, baseline = (genes[regulator], genes[target]), float(found.baseline[regulator])
        if found.frequencies is None:
            return Connection(*names, None, None, None, baseline)
        inhibit, none, activate = found.frequencies.shares[regulator].tolist()
        errors, possible = found.frequencies.errors, None
        if found.possible is not None and not found.possible.undecided[regulator].any():
            possible = tuple(VALUES[found.possible.found[regulator]].tolist())
        explanation, _, fragile, undone_by = found.determinations.get(regulator) or [None] * 4
        if possible and explanation is None:
            fragile = False
        return Connection(
            *names,
            inhibit,
            none,
            activate,
            baseline,
            _STATUSES[len(possible)] if possible else None,
            fragile,
            None if errors is None else float(errors[regulator]),
            possible,
            explanation,
            undone_by,
        )

    def best_pairs(self) -> Iterator[RankedPair]:
        """Equation 11 of Higa et al. A gene with no frequencies adds nothing to a pair's score."""
        baselines = np.zeros_like(self.presence)
        for target, found in self.findings.items():
            baselines[target] = found.baseline * (found.frequencies is not None)
        a, b = np.triu_indices(len(self.genes), 1)
        scores, baselines = (m[a, b] + m[b, a] for m in (np.nan_to_num(self.presence), baselines))
        genes = self.problem.genes
        for pair in np.argsort(-scores.round(12), kind="stable").tolist():
            yield RankedPair(
                (genes[a[pair]], genes[b[pair]]), float(scores[pair]), float(baselines[pair])
            )

    @cached_property
    def ranking(self) -> tuple[RankedPair, ...]:
        return tuple(self.best_pairs())

    def _by_gene(self) -> Iterator[tuple[str, GeneFindings]]:
        named = {self.problem.genes[target]: found for target, found in self.findings.items()}
        return ((gene, named[gene]) for gene in self.genes if gene in named)

    @property
    def row_counts(self) -> dict[str, int | None] | None:
        """The exact method's number of consistent rows, where it could count them."""
        return (
            {gene: found.rows for gene, found in self._by_gene()}
            if self.method == "exact"
            else None
        )

    @property
    def conflicts(self) -> dict[str, tuple[Transition, ...]]:
        """For each gene with no row, a minimal set of transitions that cannot hold together."""
        return {
            gene: found.conflicts[0].transitions
            for gene, found in self._by_gene()
            if found.rows == 0
        }

    @property
    def left_out(self) -> dict[str, list[tuple[Transition, ...]]]:
        """With pooling: for each gene, a conflict within each series that it cannot fit."""
        return {
            gene: [clash.transitions for clash in found.conflicts.values()]
            for gene, found in self._by_gene()
            if found.conflicts and self.options["pool"]
        }

    @property
    def not_minimal(self) -> list[str]:
        """Genes with an explanation or conflict that holds, but that the solver could not trim."""
        return sorted(gene for gene, found in self._by_gene() if not found.minimal)

    @property
    def rhat(self) -> dict[str, float]:
        """The convergence check of each gene whose frequencies come from Markov chains."""
        checks = ((gene, f.frequencies.rhat) for gene, f in self._by_gene() if f.frequencies)
        return {gene: rhat for gene, rhat in checks if rhat is not None}

    @property
    def unconverged(self) -> list[str]:
        return sorted(gene for gene, rhat in self.rhat.items() if rhat >= CONVERGED)

    @cached_property
    def scores(self) -> dict[str, Score] | None:
        """Against `truth`: for the `undirected` ranking and, if the truth is, the `directed`."""
        asked = np.isin(np.arange(len(self.genes)), list(self.findings))
        return score(np.nan_to_num(self.presence), self.truth, asked) if self.truth else None

    def networks(self) -> Iterator[Network]:
        """One consistent network for each of `samples`, uniform like the rows it is made of."""
        draws = {gene: found.draws for gene, found in self._by_gene() if found.draws is not None}
        if missing := [gene for gene in self.genes if gene not in draws]:
            raise InputError(
                f"no row was drawn for {listing(missing)}. Whole networks need --method exact and "
                "--samples, without --pool or --target, and a consistent row for every gene"
            )
        genes = self.problem.genes
        ties = dict(
            zip(genes, np.where(self.problem.degrading, "off", "keep").tolist(), strict=True)
        )
        return (
            Network(
                {
                    gene: ThresholdRule(
                        dict(zip(genes, VALUES[row].tolist(), strict=True)), 0, ties[gene]
                    )
                    for gene, row in zip(draws, rows, strict=True)
                }
            )
            for rows in zip(*draws.values(), strict=True)
        )

    def save_networks(self, folder: str | os.PathLike[str]) -> None:
        """Write `networks` as weights files, into a folder that is new or empty."""
        import_module("basinet.views.export").save_networks(self.networks(), Path(folder))

    def rows(self) -> Iterator[Sequence[object]]:
        columns = Connection._fields.index("possible")
        yield Connection._fields[:columns]
        yield from (connection[:columns] for connection in self.likeliest())

    def _fields(self) -> Json:
        scores = {kind: one.to_dict() for kind, one in (self.scores or {}).items()}
        return {
            "method": self.method,
            "notes": list(self.notes),
            "estimates": dict(self.estimates),
            "rows": self.row_counts,
            "dynamics": self.selection and self.selection.to_dict(),
            "conflicts": {gene: _listed(conflict) for gene, conflict in self.conflicts.items()},
            "left_out": {
                gene: [{"series": one[0].series, "conflict": _listed(one)} for one in conflicts]
                for gene, conflicts in self.left_out.items()
            },
            "not_minimal": self.not_minimal,
            "rhat": {gene: rhat if rhat < np.inf else None for gene, rhat in self.rhat.items()},
            "unconverged": self.unconverged,
            "scores": scores or None,
            "connections": [connection.to_dict() for connection in self.likeliest()],
            "ranking": [
                {**pair._asdict(), "genes": list(pair.genes)} for pair in self.best_pairs()
            ],
        }


def _listed(transitions: Sequence[Transition]) -> list[Json]:
    return [transition._asdict() for transition in transitions]
