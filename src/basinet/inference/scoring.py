"""Score a ranking against known edges. Ties share their credit, so no order among them helps."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from basinet.errors import InputError, hint, listing
from basinet.formats.tables.edges import read_edges
from basinet.formats.tables.records import Records, describe
from basinet.inference.prior_knowledge import NONE, read_effect
from basinet.json_values import Json, attributes_as_json
from basinet.runtime.arrays import F64, Flags

TOPS = (5, 10, 15, 20, 25)


class Truth(NamedTuple):
    """The known edges, and those that cannot be scored because a name is not among the genes."""

    edges: Flags  # by target and regulator
    directed: bool
    unknown: tuple[str, ...]  # names that are not among the genes
    unscored: tuple[tuple[str, str], ...] = ()
    is_database: bool = False  # Then most names were never measured, and none is misspelt.

    def notes(self, measured: Collection[str]) -> Iterator[str]:
        """What is left out of the scores. A name that was never measured may be misspelt."""
        if self.unscored:
            yield (
                f"The scores leave out {len(self.unscored):,} of the known edges, as these are "
                f"not among the genes: {listing(self.unknown)}."
            )
        name = next((name for name in self.unknown if name not in measured), None)
        if name and not self.is_database:
            yield f"{listing([name])} is not a gene of the series. {hint(name, sorted(measured))}"


@dataclass(frozen=True)
class Score:
    """How well a ranking finds the known edges.

    By chance, every true-positive rate and the average precision are `chance`, and AUROC 0.5.
    """

    known: int
    candidates: int
    true_positive_rate: dict[int, float]
    average_precision: float
    auroc: float | None

    @property
    def chance(self) -> float:
        """The share of candidates that are known edges."""
        return self.known / self.candidates

    def to_dict(self) -> Json:
        by_chance = dict.fromkeys(("true_positive_rate", "average_precision"), self.chance)
        return attributes_as_json(self, vars(self)) | {"chance": by_chance | {"auroc": 0.5}}


def read_truth(truth: Records, genes: Sequence[str]) -> Truth:
    """The known edges in a table. A sign of 0 or `none` is no edge, nor is a self-connection."""
    records, directed, is_database = read_edges(truth)
    index = {gene: position for position, gene in enumerate(genes)}
    edges = np.zeros((len(genes), len(genes)), np.bool_)
    unscored: set[tuple[str, str]] = set()
    for record in records:
        regulator, target, *sign = record.values
        with record.located():
            present = not any(sign) or NONE not in read_effect(sign[0])
        if not present:
            continue
        if regulator not in index or target not in index:
            unscored.add((regulator, target))
        elif regulator != target:
            edges[index[target], index[regulator]] = True
    if not edges.any():
        raise InputError(f"{describe(truth)} has no edge between two of {listing(genes, most=5)}")
    unknown = sorted({name for record in records for name in record.values[:2]} - index.keys())
    return Truth(edges, directed, tuple(unknown), tuple(sorted(unscored)), is_database)


def score(presence: F64, truth: Truth, targets: Flags | None = None) -> dict[str, Score]:
    """The scores of the `directed` and `undirected` rankings by `presence`.

    `presence` goes by target and regulator. Pairs are ranked by the sum of both directions.
    Only what concerns `targets` is scored, and a ranking with no known edge is left out.
    """
    edges = truth.edges
    asked = ~np.eye(len(edges), dtype=np.bool_) & (True if targets is None else targets[:, None])
    pairs = np.triu(asked & asked.T)
    rankings = {
        "directed": (presence[asked], edges[asked] & truth.directed),
        "undirected": ((presence + presence.T)[pairs], (edges | edges.T)[pairs]),
    }
    return {
        kind: _score(values, known) for kind, (values, known) in rankings.items() if known.any()
    }


def _score(values: F64, known: Flags) -> Score:
    values = -values.round(12)
    distinct, sizes = np.unique(values, return_counts=True)
    hits = np.bincount(np.searchsorted(distinct, values[known]), minlength=len(distinct))
    ranked, found, misses = sizes.cumsum(), hits.cumsum(), sizes - hits
    outranked = misses.sum() - misses.cumsum() + misses / 2
    return Score(
        known=int(found[-1]),
        candidates=len(values),
        true_positive_rate={
            top: float(np.interp(top, np.append(0, ranked[:top]), np.append(0, found[:top]))) / top
            for top in TOPS
            if top <= len(values)
        },
        average_precision=float(hits @ (found / ranked) / found[-1]),
        auroc=float(hits @ outranked / (found[-1] * misses.sum())) if misses.any() else None,
    )
