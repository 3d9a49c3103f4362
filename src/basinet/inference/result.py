"""What inference finds. All three methods give this one type."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

import numpy as np

from basinet.errors import InputError, python_errors
from basinet.formats.models.weights_folder import save_networks
from basinet.inference.calls import Check, correlations
from basinet.inference.connection import Connection, connection_of
from basinet.inference.contradictions import Contradiction
from basinet.inference.methods.dispatch import CAPS, resumed
from basinet.inference.methods.gene_findings import GeneFindings
from basinet.inference.pairs import (
    Association,
    RankedPair,
    affinity,
    associations,
    by_both_directions,
    by_score,
)
from basinet.inference.prior_knowledge import ACTIVATE, INHIBIT, NONE, VALUES
from basinet.inference.problem import Problem, Transition
from basinet.inference.ranking import Ranked, descending
from basinet.inference.robustness_filter import Selection
from basinet.inference.runnable.drawn import USUAL_SIZE, DrawnNetworks, draw_networks
from basinet.inference.runnable.thresholds import threshold_networks
from basinet.inference.runnable.training import Training
from basinet.inference.truth_scores import Score, Truth, score
from basinet.json_values import Json, as_json, attributes_as_json
from basinet.model.experiment import Series
from basinet.model.network import Network
from basinet.runtime.arrays import F64, Flags
from basinet.statistics import CONVERGED

_BASIS = ("method", "notes", "estimates", "dynamics", "contradictions")
_SHORTFALLS = ("conflicts", "not_minimal", "unconverged", "unsolved", "not_scored")
_WIDE_FAILURE = 1 / 3


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Inference(Ranked):
    """The connections that time series support, as `infer` finds them.

    `findings` go by target, as numbered in `problem`. The properties present them by name.
    `estimates` has the noise that was learned, and `dynamics` the outcome of `max_attractors` or
    `min_basin`. With `size`, `drawn` has runnable networks and their held-out predictions.
    """

    command = "infer"
    long_json_fields = ("connections", "ranking")
    series: Series
    method: str
    problem: Problem
    findings: Mapping[int, GeneFindings]
    dynamics: Selection | None
    estimates: Mapping[str, float]
    learned: Any  # what the method took from all genes together
    check: Check | None  # None for exact, or if time ran out
    contradictions: tuple[Contradiction, ...]
    notes: tuple[str, ...]
    truth: Truth | None
    training: Training
    drawn: DrawnNetworks | None = None

    @property
    def subject(self) -> Series:
        return self.series

    @cached_property
    def presence(self) -> F64:
        """The frequency of an edge by target and regulator, as in `problem`. NaN is unknown."""
        presence = np.full((len(self.genes),) * 2, np.nan)
        for target, found in self.findings.items():
            if found.frequencies is not None:
                shares = found.frequencies.shares
                presence[target] = shares[:, INHIBIT] + shares[:, ACTIVATE]
        return presence

    @cached_property
    def _weighed(self) -> list[int]:
        """The targets that have frequencies."""
        return sorted(target for target, found in self.findings.items() if found.frequencies)

    def likeliest(self) -> Iterator[Connection]:
        """Every connection, likeliest first, made only as it is asked for."""
        size, weighed = len(self.genes), self._weighed
        for cell in descending(self.presence[weighed].ravel().round(12)):
            yield self._connection(weighed[cell // size], cell % size)
        for target in sorted(self.findings.keys() - weighed):
            yield from (self._connection(target, regulator) for regulator in range(size))

    @property
    def count(self) -> int:
        """The number of connections: one from every gene to each target."""
        return len(self.genes) * len(self.findings)

    @cached_property
    def connections(self) -> tuple[Connection, ...]:
        """Every connection, likeliest first."""
        return tuple(self.likeliest())

    def determined(self) -> list[Connection]:
        """The connections that the data leave one value."""
        return [self._connection(t, r) for t, found in self.findings.items() for r in found.forced]

    def narrowed(self) -> list[Connection]:
        """The connections that the data leave two values of three."""
        return [
            self._connection(target, regulator)
            for target, found in self.findings.items()
            if found.possible
            for regulator in np.flatnonzero(
                (found.possible.not_ruled_out.sum(axis=1) == 2)
                & self.problem.allowed[target].all(axis=1)
            ).tolist()
        ]

    @property
    def model_fails(self) -> bool:
        """Whether so many genes have no consistent row that the others' rows cannot be trusted."""
        unfitted = sum(found.rows == 0 for found in self.findings.values())
        return unfitted >= _WIDE_FAILURE * len(self.findings)

    @cached_property
    def _disputed(self) -> Flags:
        disputed = np.zeros(self.presence.shape, np.bool_)
        for target, found in self.findings.items():
            if found.frequencies and found.frequencies.disputed is not None:
                disputed[target] = found.frequencies.disputed
        return disputed

    @cached_property
    def _called(self) -> Flags:
        if self.check:
            return self.check.passed(self.presence) & ~self._disputed
        called = np.zeros(self.presence.shape, np.bool_)
        for target, found in () if self.model_fails else self.findings.items():
            called[target, found.forced] = self.presence[target, found.forced] > 0
        return called

    def called(self) -> list[Connection]:
        """The directed edges that the data support, firmest first."""
        found = [self._connection(*cell) for cell in np.argwhere(self._called).tolist()]
        return sorted(found, key=lambda one: (one.q or 0, one.none))

    @cached_property
    def _asked(self) -> Flags:
        return np.isin(np.arange(len(self.genes)), list(self.findings))

    @property
    def _asked_pairs(self) -> Flags:
        return self._asked | self._asked[:, None]

    @cached_property
    def _correlations(self) -> F64:
        data = self.series.select(self.problem.genes)
        return correlations(data.interpolated()[[sample for run in data.runs for sample in run]])

    @cached_property
    def associated(self) -> tuple[Association, ...]:
        """The pairs that move together and have no called edge, likeliest first."""
        if self.check is None:
            return ()
        among = self._asked_pairs & ~(self._called | self._called.T)
        return associations(self.problem.genes, self.check.together, self._correlations, among)

    def likely(self) -> list[Connection]:
        """A shortlist: edges between two genes that are likelier than not, and than before."""
        above = takewhile(lambda c: c.none is not None and c.none < 0.5, self.likeliest())
        return [
            c for c in above if c.regulator != c.target and 1 - (c.none or 0) > c.baseline + 1e-9
        ]

    def connection(self, regulator: str, target: str) -> Connection:
        """The connection from one gene to another."""
        return self._connection(*self._cell(regulator, target))

    def _cell(self, regulator: str, target: str) -> tuple[int, int]:
        genes = self.problem.genes
        row, column = (genes.index(self.series.check_gene(gene)) for gene in (target, regulator))
        if row not in self.findings:
            raise InputError(f"{target} was not among the targets")
        return row, column

    def given(self, regulator: str, target: str, value: int) -> GeneFindings:
        """The target's findings if this connection were known. What was learned stays as it is."""
        if self.dynamics:
            raise InputError("outcomes cannot be followed under max_attractors or min_basin")
        cell, allowed = self._cell(regulator, target), self.problem.allowed.copy()
        allowed[cell] &= value == VALUES
        cap = self.problem.cap
        if cap is None and self.method == "noisy":  # A required regulator would raise the default.
            cap = CAPS[self.method] + int((~self.problem.allowed[cell[0], :, NONE]).sum())
        problem = replace(self.problem, cap=cap)
        return resumed(self.method, problem, allowed, self.learned, cell[:1]).solve(cell[0])

    def _connection(self, target: int, regulator: int) -> Connection:
        names = self.problem.genes[regulator], self.problem.genes[target]
        q = self.check.q.item(target, regulator) if self.check and target != regulator else None
        called = self._called.item(target, regulator)
        return connection_of(names, self.findings[target], regulator, q, called=called)

    @cached_property
    def _affinity(self) -> F64 | None:
        if self.method != "graded" or self.check is None:
            return None
        return affinity(self.presence, self.check, self._correlations)

    def best_pairs(self) -> Iterator[RankedPair]:
        """Every pair, best first.

        The score is the sum of both directions' frequencies, equation 11 of Higa et al. For graded
        it is the absolute correlation, plus the chance of an edge that also passes the check, plus
        half the chance that the two only move together. A gene with no frequencies adds nothing.
        """
        genes = self.problem.genes
        baselines = {target: self.findings[target].baseline for target in self._weighed}
        if self._affinity is None:
            ranked = by_both_directions(self.presence, self._weighed)
        else:
            ranked = by_score(self._affinity * self._asked_pairs)
        for a, b, pair_score in ranked:
            baseline = sum(baselines[t].item(r) for t, r in ((a, b), (b, a)) if t in baselines)
            yield RankedPair((genes[a], genes[b]), pair_score, float(baseline))

    @cached_property
    def ranking(self) -> tuple[RankedPair, ...]:
        """Every pair of genes, best first."""
        return tuple(self.best_pairs())

    def _by_gene(self) -> Iterator[tuple[str, GeneFindings]]:
        named = {self.problem.genes[target]: found for target, found in self.findings.items()}
        return ((gene, named[gene]) for gene in self.genes if gene in named)

    @property
    def rows(self) -> dict[str, int | None] | None:
        """The exact method's number of consistent rows, where it could count them."""
        if self.method != "exact":
            return None
        return {gene: found.rows for gene, found in self._by_gene()}

    row_counts = rows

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
            if found.conflicts and self.problem.pool
        }

    @property
    def unsolved(self) -> list[str]:
        """The targets that time, or the solver's limit, left with no answer."""
        return sorted(gene for gene, found in self._by_gene() if found.unsolved)

    @property
    def monte_carlo(self) -> bool:
        """Whether any frequency comes from random draws, and so has an `error`."""
        frequencies = (found.frequencies for found in self.findings.values())
        return any(one.errors is not None for one in filter(None, frequencies))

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
        """The genes whose chains disagree."""
        return sorted(gene for gene, rhat in self.rhat.items() if rhat >= CONVERGED)

    @cached_property
    def scores(self) -> dict[str, Score] | None:
        """Against `truth`: for the `undirected` ranking and, if the truth is, the `directed`."""
        if not self.truth:
            return None
        return score(
            np.fmax(self.presence, 0),
            self.truth,
            self._asked,
            pairs=self._affinity,
            correlation=self._correlations,
            regulators=self.problem.may_regulate,
        )

    @property
    def not_scored(self) -> Json | None:
        """The `genes` in `truth` that were not analysed, and the known `edges` that they are in."""
        return {"genes": self.truth.unknown, "edges": self.truth.unscored} if self.truth else None

    def networks(self) -> Iterator[Network]:
        """Runnable networks, which `check`, `screen` and `fates` take in place of a model.

        They have sparse nested canalising rules, and there are `size` of them, or else 100. With
        `samples`, they are instead the exact method's threshold networks, uniform like their rows.
        """
        if self.options["samples"] or self.dynamics:
            return iter(threshold_networks(self.genes, self.problem, self.findings))
        return iter((self.drawn or self._drawn_on_request).networks)

    @python_errors()
    def draw(self, size: int = USUAL_SIZE) -> DrawnNetworks:
        """Draw networks with nested canalising rules, and test them on held-out transitions."""
        return draw_networks(self.training, self.findings, self.check, size)

    @cached_property
    def _drawn_on_request(self) -> DrawnNetworks:
        return self.draw()

    def save_networks(self, folder: str | os.PathLike[str]) -> None:
        """Write `networks`, a file each, into a folder that is new or empty."""
        save_networks(self.networks(), Path(folder))

    def table_rows(self) -> Iterator[Sequence[object]]:
        columns = Connection._fields.index("possible")
        yield *Connection._fields[:columns], "q", "called", "disputed"
        for one in islice(self.likeliest(), self._most_listed):
            yield *one[:columns], one.q, one.called, one.disputed

    def caveats(self) -> Json:
        """The JSON fields that qualify the findings, and any suggestions made from them."""
        return attributes_as_json(self, _BASIS + _SHORTFALLS) | {
            "left_out": {
                gene: [{"series": one[0].series, "conflict": as_json(one)} for one in conflicts]
                for gene, conflicts in self.left_out.items()
            },
            "rhat": {gene: rhat if rhat < np.inf else None for gene, rhat in self.rhat.items()},
        }

    def _fields(self) -> Json:
        most = self._most_listed
        return self.caveats() | {
            "rows": self.rows,
            "model_fails": self.model_fails,
            "drawn": as_json(self.drawn),
            "associated": as_json(self.associated),
            "scores": as_json(self.scores or None),
            **self._cut_marks(),
            "connections": map(Connection.to_dict, islice(self.likeliest(), most)),
            "ranking": (
                {"genes": list(genes), "score": score, "baseline": baseline}
                for genes, score, baseline in islice(self.best_pairs(), most)
            ),
        }
