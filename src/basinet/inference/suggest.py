"""Which interaction should be tested next?"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from math import isnan, nan
from typing import Any, NamedTuple, cast

import numpy as np

from basinet.errors import InputError
from basinet.inference.data import Data
from basinet.inference.infer import infer
from basinet.inference.knowledge import VALUES
from basinet.inference.methods import Exact, Job
from basinet.inference.result import Inference
from basinet.model.series import Series
from basinet.result import Json, Result
from basinet.rows.chains import Frequencies
from basinet.runtime.arrays import F64, Flags
from basinet.runtime.farm import Farm
from basinet.runtime.progress import tracked
from basinet.runtime.workers import OutOfTimeError


class Outcome(NamedTuple):
    """`score`, from the exact method, is how much of the target's row would then be known."""

    value: int
    probability: float
    score: float | None


class Suggestion(NamedTuple):
    """`information` is in bits: the entropy of the outcomes.

    If sampled, each outcome's probability is within `error` at 95%.
    """

    regulator: str
    target: str
    information: float
    baseline: float
    error: float | None
    outcomes: tuple[Outcome, ...]


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Suggestions(Result):
    command = "suggest"
    inference: Inference
    by: str
    induced: Mapping[int, F64]  # by target, as in `inference`: scores by regulator and value

    @property
    def subject(self) -> Series:
        return self.inference.series

    @cached_property
    def _order(self) -> list[tuple[int, float]]:
        """Each connection whose outcome is open, as a cell of the matrix, with its information."""
        size = len(self.genes)
        information, best = np.zeros((2, size, size))
        is_open = np.zeros((size, size), np.bool_)
        for target, found in self.inference.findings.items():
            if found.frequencies is not None and not self.inference.problem.lacks(target).all():
                shares = found.frequencies.shares
                information[target] = (shares * np.log2(1 / np.maximum(shares, 1e-300))).sum(axis=1)
                is_open[target] = self._outcomes(target).sum(axis=1) > 1
                best[target] = np.nan_to_num(self.induced.get(target, 0 * shares)).max(axis=1)
        cells = np.flatnonzero(is_open)
        keys = [-information.flat[cells].round(12), -best.flat[cells]]
        cells = cells[np.lexsort(keys if self.by == "score" else keys[::-1])]
        return list(zip(cells.tolist(), information.flat[cells].tolist(), strict=True))

    def _outcomes(self, target: int) -> Flags:
        found = self.inference.findings[target]
        if found.possible is not None:
            return found.possible.not_ruled_out
        allowed: Flags = self.inference.problem.allowed[target] & (found.baseline > 0)[:, None]
        return allowed

    @property
    def count(self) -> int:
        return len(self._order)

    def best_first(self) -> Iterator[Suggestion]:
        """The suggestions, made only as they are asked for."""
        genes, outcomes_of = self.inference.problem.genes, cache(self._outcomes)
        for cell, information in self._order:
            target, regulator = divmod(cell, len(genes))
            found = self.inference.findings[target]
            every_share, errors, _ = cast(
                Frequencies, found.frequencies
            )  # Or it would not be open.
            shares = every_share[regulator].tolist()
            scores = (
                self.induced[target][regulator].tolist() if target in self.induced else [nan] * 3
            )
            outcomes = tuple(
                Outcome(value, share, None if isnan(score) else score)
                for value, share, score, possible in zip(
                    VALUES.tolist(), shares, scores, outcomes_of(target)[regulator], strict=True
                )
                if possible
            )
            yield Suggestion(
                genes[regulator],
                genes[target],
                information,
                float(found.baseline[regulator]),
                None if errors is None else float(errors[regulator]),
                outcomes,
            )

    @cached_property
    def suggestions(self) -> tuple[Suggestion, ...]:
        return tuple(self.best_first())

    def rows(self) -> Iterator[Sequence[object]]:
        names = ("inhibit", "none", "activate")
        yield *Suggestion._fields[:-1], *names, *(f"{name}_score" for name in names)
        for *line, outcomes in self.best_first():
            by_value = {outcome.value: outcome for outcome in outcomes}
            three = [by_value.get(value, Outcome(value, 0.0, None)) for value in (-1, 0, 1)]
            yield *line, *(one.probability for one in three), *(one.score for one in three)

    def _fields(self) -> Json:
        return {
            "method": self.inference.method,
            "notes": list(self.inference.notes),
            "unconverged": self.inference.unconverged,
            "without_rows": sorted(self.inference.conflicts),
            "suggestions": [
                {**one._asdict(), "outcomes": [outcome._asdict() for outcome in one.outcomes]}
                for one in self.best_first()
            ],
        }


def suggest(
    series: Data,
    *,
    by: str = "information",
    jobs: int | None = None,
    timeout: float | None = None,
    progress: bool = False,
    **options: Any,
) -> Suggestions:
    """Rank the connections by what testing one would teach. Other options are those of `infer`.

    `by="score"`, for the exact method, ranks by the best outcome's induced-connection score.

    >>> best = suggest("budding-yeast-series", method="exact", target="Cdh1", by="score")
    >>> best.suggestions[0].target
    'Cdh1'
    """
    if by not in ("information", "score"):
        raise InputError(f"by can be information or score, not {by!r}")
    if by == "score" and options.get("method") != "exact":
        raise InputError("only the exact method gives scores: add --method exact")
    workers = Farm(jobs, timeout)
    inference = infer(series, jobs=jobs, timeout=timeout, progress=progress, **options)
    return suggestions_from(inference, workers, by=by, progress=progress)


def suggestions_from(
    inference: Inference, workers: Farm, *, by: str = "information", progress: bool = False
) -> Suggestions:
    fitted = [target for target, found in inference.findings.items() if found.possible]
    parts = list(inference.problem.parts(pool=bool(inference.options["pool"])))
    exact, induced = Exact(Job(parts, inference.seed or 0, workers, progress), 0, len(fitted)), {}
    with suppress(OutOfTimeError), workers:
        scored = workers.each(lambda target: exact.gene(target).induced_scores(), fitted)
        for target, scores in tracked(scored, "Scoring outcomes", len(fitted), shown=progress):
            induced[target] = scores
    return Suggestions(
        certainty=inference.certainty if len(induced) == len(fitted) else "partial",
        options={**inference.options, "by": by},
        seed=inference.seed,
        other_sources=inference.other_sources,
        inference=inference,
        by=by,
        induced=induced,
    )
