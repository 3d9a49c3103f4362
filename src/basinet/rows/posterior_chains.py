"""Weigh sparse signed rows by Markov chains, where they are too many to sum. See `posterior`.

Changing one term at a time seldom leads from one good row to another. So each chain first
searches for good rows by itself, and later also jumps between those. The chains share nothing
but arithmetic, so one that misses a good row disagrees with the rest.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, combinations, pairwise
from math import log

import numpy as np

from basinet.rows.posterior import TYPICAL_ROWS, Likelihood, RowPosterior, RowPrior
from basinet.rows.posterior_chain_kernels import Chain, KnownStems, advance, keep_best, to_chances
from basinet.rows.posterior_kernels import EMPTY
from basinet.runtime.arrays import F64, I64
from basinet.runtime.deadline import check_cancelled
from basinet.statistics import CHAINS, RUNS, from_halves

Row = tuple[int, ...]
"""Terms, in order."""

_SWEEPS_PER_WIDTH, _ROWS_PER_WIDTH, _BEST_TERMS = 8, 4, 128
_CELLS_KEPT, _STEMS_KEPT = 1 << 22, 1 << 13


class Neighbours:
    """The posterior weights of rows. It remembers them, as chains often return to a *stem*."""

    def __init__(self, likelihood: Likelihood, prior: RowPrior) -> None:
        self._likelihood, self.prior, self.room = likelihood, prior, prior.room
        self.required = prior.required_terms()
        self.places = self.room + len(self.required)
        self._log_odds = prior.log_odds(np.flatnonzero(prior.odds))
        self._optional = prior.log_odds(prior.terms(prior.optional))
        self._padding = (EMPTY,) * prior.cap
        self._logs: dict[Row, float] = {}
        self._best: dict[Row, tuple[I64, F64]] = {}
        most, terms = min(_CELLS_KEPT // len(self._log_odds) + 1, _STEMS_KEPT), len(self._log_odds)
        table, stems = np.full(2 * _STEMS_KEPT, EMPTY), np.empty((most, prior.cap), np.int64)
        self.known, self._count = KnownStems(table, stems, np.empty((most, terms))), 0

    def padded(self, rows: Sequence[Row]) -> I64:
        return np.array([row + self._padding[len(row) :] for row in rows], np.int64)

    def logs(self, rows: Sequence[Row]) -> F64:
        """The log weight of each row."""
        if new := [row for row in rows if row not in self._logs]:
            terms = self.padded(new)
            fits = self._likelihood.extended(terms, len(self.prior.odds))[:, 0]
            logs = fits + self._log_odds[terms].sum(axis=1)
            self._logs.update(zip(new, logs.tolist(), strict=True))
        return np.array([self._logs[row] for row in rows])

    def _offered(self, stem: Row) -> F64:
        """By term, the log odds of filling the stem's open place. Required terms come first."""
        if lacking := [either for either in self.required if set(either).isdisjoint(stem)]:
            offered = self.prior.log_odds(lacking[0])
            offered[EMPTY] = -np.inf
        else:  # A row's terms can fill its places in many ways, and these must count as one.
            offered = self._optional.copy()
            offered[EMPTY] = log(self.places - len(stem))
        return offered

    def learn_stem(self, stem: I64, at: int) -> None:
        """Make a stem `known`, at this place of the table. If there is no room, forget all."""
        table, stems, chances = self.known
        if self._count == len(stems):
            table[:], self._count = EMPTY, 0
            return
        logs = self._likelihood.extended(stem[None], 0)[0]
        to_chances(logs, self._offered(_row(stem.tolist())), stem, chances[self._count])
        table[at], stems[self._count] = self._count, stem
        self._count += 1

    def best_terms(self, stems: Sequence[Row]) -> dict[Row, tuple[I64, F64]]:
        """For these stems at least: the likeliest terms to add, and the log weights of the rows."""
        if new := [stem for stem in dict.fromkeys(stems) if stem not in self._best]:
            rows = self.padded(new)
            logs, heap = self._likelihood.extended(rows, 0), min(_BEST_TERMS, self.prior.odds.size)
            keep_best(logs, np.array(list(map(self._offered, new))), rows, np.empty(heap))
            owners, terms = np.nonzero(logs > -np.inf)
            weights = logs[owners, terms] + self._log_odds[rows].sum(axis=1)[owners]
            bounds = owners.searchsorted(np.arange(len(new) + 1)).tolist()
            for stem, (start, stop) in zip(new, pairwise(bounds), strict=True):
                self._best[stem] = terms[start:stop], weights[start:stop]
        return self._best


def _row(places: list[int]) -> Row:
    return tuple(sorted(places)[places.count(EMPTY) :])


def _within(row: Row, prior: RowPrior) -> Iterator[Row]:
    """The row, and what is left without one or two terms, which may hold only each other."""
    optional = [term for term in row if not prior.required[term // 2]]
    for size in range(3):
        for dropped in combinations(optional, size):
            yield tuple(term for term in row if term not in dropped)


class _Search:
    """Grows rows from a root, a term at a time, from a weighted draw of `width` of each size."""

    def __init__(self, root: Row, width: int, random: np.random.Generator) -> None:
        self.beam, self.found, self._width, self._random = [root], {root}, width, random

    def grow(self, best: dict[Row, tuple[I64, F64]]) -> None:
        offers = [best[stem] for stem in self.beam]
        terms, logs = (np.concatenate(part) for part in zip(*offers, strict=True))
        stems = np.repeat(np.arange(len(offers)), [len(offer[0]) for offer in offers])
        keys, most = -logs - self._random.gumbel(size=len(logs)), _ROWS_PER_WIDTH * self._width
        drawn = keys.argpartition(min(most, len(keys)) - 1)[:most]
        drawn = drawn[keys[drawn].argsort()]
        pairs = zip(stems[drawn].tolist(), terms[drawn].tolist(), strict=True)
        grown = dict.fromkeys(tuple(sorted((*self.beam[at], term))) for at, term in pairs)
        self.found.update(grown)
        self.beam = list(grown)[: self._width]


def _complete(searches: Sequence[_Search], guide: Neighbours) -> None:
    """They go in step, since threads gain only from long calls to the likelihood."""
    while searches := [one for one in searches if len(one.beam[0]) < guide.places]:
        check_cancelled()
        best = guide.best_terms([stem for one in searches for stem in one.beam])
        for search in searches:
            search.grow(best)


def _walk(rows: Neighbours, landmarks: set[Row], sweeps: int, random: np.random.Generator) -> Chain:
    """A chain that has made its sweeps, from one of the landmarks."""
    prior, listed = rows.prior, sorted(landmarks)
    logs = rows.logs(listed)
    weights = np.exp(logs - logs.max())
    walk = Chain(
        places=np.full(rows.places, EMPTY),
        row=np.full(prior.cap, EMPTY),
        required=np.ascontiguousarray(prior.required),
        landmarks=rows.padded(listed),
        weights=weights / weights.sum(),
        luck=random.random((sweeps, 2 * rows.places + 1)),
        visited=np.empty((sweeps, prior.cap), np.int64),
        shares=np.zeros((2, prior.odds.size + 1)),
    )
    step, at = advance(walk, rows.known, 0)
    while at != EMPTY:
        check_cancelled()
        rows.learn_stem(walk.row, at)
        step, at = advance(walk, rows.known, step)
    return walk


def weigh_by_chains(
    rows: Neighbours,
    guide: Neighbours,
    sweeps: int,
    random: np.random.Generator,
    pivot: int | None = None,
) -> RowPosterior:
    """Frequencies from independent chains, of which the first quarter is discarded.

    The searches follow `guide`. Each is made once for every value of the entry `pivot`, which
    changes what the others mean.
    """
    prior, length = rows.prior, sweeps * 3 // 8
    pivots = prior.terms(prior.optional & (np.arange(len(prior.odds)) == pivot)).tolist()
    width, randoms = max(sweeps // _SWEEPS_PER_WIDTH, 1), random.spawn(RUNS)
    searches = [
        [
            _Search(_row([term, *(int(own.choice(one)) for one in rows.required)]), width, own)
            for term in ([EMPTY, *pivots] if prior.room else [EMPTY])
        ]
        for own in randoms
    ]
    _complete(list(chain(*searches)), guide)
    shares, typical = [], []
    for own, its_searches in zip(randoms, searches, strict=True):
        landmarks = set[Row]().union(*(one.found for one in its_searches))
        met = set(map(_row, _walk(rows, landmarks, sweeps - 2 * length, own).visited.tolist()))
        landmarks = landmarks.union(*(_within(row, prior) for row in met))
        walk = _walk(rows, landmarks, 2 * length, own)
        shares += list(walk.shares[:, :EMPTY] / length)
        typical.append(walk.visited[own.integers(2 * length, size=2 * TYPICAL_ROWS // CHAINS)])
    frequencies = from_halves(prior.by_value(np.array(shares)), length * prior.cap)
    return RowPosterior(frequencies, np.concatenate(typical))
