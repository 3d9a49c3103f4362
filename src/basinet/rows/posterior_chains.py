"""Weigh sparse signed rows by Markov chains, where they are too many to sum. See `posterior`.

Changing one term at a time seldom leads from one good row to another. So each chain first
searches for good rows by itself, and later also jumps between those. The chains share nothing
but arithmetic, so one that misses a good row disagrees with the rest.

Rows are arrays, as in `posterior_chain_kernels`: threads gain only from long calls to kernels.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import batched, combinations
from math import log

import numpy as np

from basinet.rows import posterior_chain_kernels as kernels
from basinet.rows.posterior import TYPICAL_ROWS, Likelihood, RowPosterior, RowPrior
from basinet.rows.posterior_kernels import EMPTY
from basinet.runtime.arrays import F64, I64
from basinet.runtime.deadline import check_cancelled
from basinet.statistics import RUNS, from_halves

_SWEEPS_PER_WIDTH, _MOST_WIDTH, _ROWS_PER_WIDTH, _BEST_TERMS = 8, 256, 4, 128
_CELLS_KEPT, _STEMS_KEPT = 1 << 22, 1 << 13


class Neighbours:
    """The posterior weights of rows, and of those with one more term.

    It remembers the chances of each *stem*, as chains often return to one.
    """

    def __init__(self, likelihood: Likelihood, prior: RowPrior) -> None:
        self._likelihood, self.prior, self.required = likelihood, prior, prior.required_terms()
        self.places = prior.room + len(self.required)
        self._log_odds = prior.log_odds(np.flatnonzero(prior.odds))
        self._optional = prior.log_odds(prior.terms(prior.optional))
        self._count = 0

    @cached_property
    def known(self) -> kernels.KnownStems:
        """The stems met so far. A guide meets none."""
        terms = len(self._log_odds)
        most = min(_CELLS_KEPT // terms + 1, _STEMS_KEPT)
        table, stems = np.full(2 * _STEMS_KEPT, EMPTY), np.empty((most, self.prior.cap), np.int64)
        return kernels.KnownStems(table, stems, np.empty((most, terms)))

    def logs(self, rows: I64) -> F64:
        """The log weight of each row."""
        fits = self._likelihood.extended(rows, len(self.prior.odds))[:, 0]
        return np.asarray(fits + self._log_odds[rows].sum(axis=1))

    def best_logs(self, stems: I64) -> F64:
        """The log weight of each stem with each optional term, or -inf for all but the best."""
        logs = self._likelihood.extended(stems, 0)
        heap = np.empty(min(_BEST_TERMS, self.prior.odds.size))
        kernels.keep_best(logs, self._optional, stems, heap)
        logs += self._log_odds[stems].sum(axis=1, keepdims=True)
        return logs

    def learn_stem(self, stem: I64, at: int) -> None:
        """Make a stem `known`, at this place of the table. If there is no room, forget all."""
        table, stems, chances = self.known
        if self._count == len(stems):
            table[:], self._count = EMPTY, 0
            return
        logs = self._likelihood.extended(stem[None], 0)[0]
        kernels.to_chances(
            logs, self._offered({*stem.tolist()} - {EMPTY}), stem, chances[self._count]
        )
        table[at], stems[self._count] = self._count, stem
        self._count += 1

    def _offered(self, stem: set[int]) -> F64:
        """By term, the log odds of filling the stem's open place. Required terms come first."""
        if lacking := [either for either in self.required if stem.isdisjoint(either)]:
            offered = self.prior.log_odds(lacking[0])
            offered[EMPTY] = -np.inf
        else:  # A row's terms can fill its places in many ways, and these must count as one.
            offered = self._optional.copy()
            offered[EMPTY] = log(self.places - len(stem))
        return offered


def _as_rows(rows: Iterable[Iterable[int]], cap: int) -> I64:
    terms = (sorted(term for term in row if term != EMPTY) for row in rows)
    return np.array([row + [EMPTY] * (cap - len(row)) for row in terms], np.int64)


def _distinct(rows: I64) -> tuple[I64, I64]:
    """The distinct rows in order, and each row's number among them. NumPy's way is far slower."""
    order = np.lexsort(rows.T[::-1]) if rows.size else np.arange(len(rows))
    ordered, numbers = rows[order], np.empty_like(order)
    is_first = np.append(True, (ordered[1:] != ordered[:-1]).any(axis=1))
    numbers[order] = is_first.cumsum() - 1
    return ordered[is_first], numbers


def _within(row: list[int], prior: RowPrior) -> Iterator[list[int]]:
    """The row, and what is left without one or two terms, which may hold only each other."""
    optional = [term for term in row if term != EMPTY and not prior.required[term // 2]]
    for size in range(3):
        for dropped in combinations(optional, size):
            yield [term for term in row if term not in dropped]


def _search(guide: Neighbours, roots: I64, width: int, random: np.random.Generator) -> list[I64]:
    """The rows grown from each root, a term at a time, from `width` drawn of each size."""
    most, found = _ROWS_PER_WIDTH * width, [roots[:, None]]
    listed = [np.ones((len(roots), 1), np.bool_)]
    for _ in range(guide.prior.room):
        check_cancelled()
        beams = found[-1][:, :width]
        is_open = listed[-1][:, :width] & (beams[:, :, guide.places - 1] == EMPTY)
        numbers = np.full(is_open.shape, EMPTY)
        stems, numbers[is_open] = _distinct(beams[is_open])
        logs = guide.best_logs(stems)
        noise = random.gumbel(size=(logs > -np.inf).sum(axis=1)[numbers[is_open]].sum())
        found.append(np.full((len(roots), most, guide.prior.cap), EMPTY))
        scratch = np.empty(most), np.empty(most, np.int64)
        kernels.grow(stems, logs, numbers, noise, *scratch, found[-1])
        listed.append(found[-1][:, :, 0] != EMPTY)
    every, is_listed = np.concatenate(found, axis=1), np.concatenate(listed, axis=1)
    return [rows[kept] for rows, kept in zip(every, is_listed, strict=True)]


def _walk(
    rows: Neighbours, landmarks: I64, sweeps: int, random: np.random.Generator
) -> kernels.Chain:
    """A chain that has made its sweeps, from one of the landmarks."""
    prior, landmarks = rows.prior, _distinct(landmarks)[0]
    logs = rows.logs(landmarks)
    weights = np.exp(logs - logs.max())
    chain = kernels.Chain(
        places=np.full(rows.places, EMPTY),
        row=np.full(prior.cap, EMPTY),
        required=np.ascontiguousarray(prior.required),
        landmarks=landmarks,
        weights=weights / weights.sum(),
        luck=random.random((sweeps, 2 * rows.places + 1)),
        visited=np.empty((sweeps, prior.cap), np.int64),
        shares=np.zeros((2, prior.odds.size + 1)),
    )
    step, at = kernels.advance(chain, rows.known, 0)
    while at != EMPTY:
        check_cancelled()
        rows.learn_stem(chain.row, at)
        step, at = kernels.advance(chain, rows.known, step)
    return chain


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
    firsts = [EMPTY, *pivots] if prior.room else [EMPTY]
    roots = ([term, *(int(random.choice(one)) for one in rows.required)] for term in firsts * RUNS)
    width = min(max(sweeps // _SWEEPS_PER_WIDTH, 1), _MOST_WIDTH)
    found = _search(guide, _as_rows(roots, prior.cap), width, random)
    shares, typical = [], []
    for own in batched(found, len(firsts), strict=True):
        met = _distinct(_walk(rows, np.concatenate(own), sweeps - 2 * length, random).visited)[0]
        near = _as_rows((one for row in met.tolist() for one in _within(row, prior)), prior.cap)
        chain = _walk(rows, np.concatenate([*own, near]), 2 * length, random)
        shares += list(chain.shares[:, :EMPTY] / length)
        typical.append(chain.visited[random.integers(2 * length, size=TYPICAL_ROWS // RUNS)])
    frequencies = from_halves(prior.by_value(np.array(shares)), length * prior.cap)
    return RowPosterior(frequencies, np.concatenate(typical))
