"""Weigh sparse signed rows by Markov chains, where they are too many to sum. See `posterior`.

Changing one term at a time seldom leads from one good row to another. So each chain first
searches for good rows by itself, and later also jumps between those. The chains share nothing
but arithmetic, so one that misses a good row disagrees with the rest.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from math import log

import numpy as np

from basinet.rows.posterior import TYPICAL_ROWS, Likelihood, RowPosterior, RowPrior
from basinet.rows.posterior_kernels import EMPTY, keep_best, to_chances
from basinet.runtime.arrays import F64, I64
from basinet.runtime.deadline import check_cancelled
from basinet.statistics import CHAINS, RUNS, from_halves

Row = tuple[int, ...]
"""Terms, in order."""

_SWEEPS_PER_WIDTH, _ROWS_PER_WIDTH, _BEST_TERMS = 8, 4, 128
_CELLS_KEPT = 1 << 23


class Neighbours:
    """The posterior weights of rows. It remembers them, as chains often return to a *stem*."""

    def __init__(self, likelihood: Likelihood, prior: RowPrior) -> None:
        self._likelihood, self.prior, self.room = likelihood, prior, prior.room
        self.required = prior.required_terms()
        self._log_odds = prior.log_odds(np.flatnonzero(prior.odds))
        self._optional = prior.log_odds(prior.terms(prior.optional))
        self._heap = np.empty(min(_BEST_TERMS, prior.odds.size))
        self._terms = np.empty(len(self._log_odds), np.int64)
        self._chances: dict[Row, tuple[F64, F64]] = {}
        self._padding = (EMPTY,) * prior.cap
        self._logs: dict[Row, float] = {}
        self._best: dict[Row, tuple[I64, F64]] = {}

    def padded(self, rows: Sequence[Row]) -> I64:
        return np.array([row + self._padding[len(row) :] for row in rows])

    def logs(self, rows: Sequence[Row]) -> F64:
        """The log weight of each row."""
        if new := [row for row in rows if row not in self._logs]:
            terms = self.padded(new)
            fits = self._likelihood.extended(terms, len(self.prior.odds))[:, 0]
            logs = fits + self._log_odds[terms].sum(axis=1)
            self._logs.update(zip(new, logs.tolist(), strict=True))
        return np.array([self._logs[row] for row in rows])

    def _filled(self, stem: Row) -> tuple[F64, F64, I64]:
        """By term, the log likelihood and odds of filling the stem's open place; and the stem."""
        terms = self.padded([stem])
        logs: F64 = self._likelihood.extended(terms, 0)[0]
        if lacking := [either for either in self.required if set(either).isdisjoint(stem)]:
            logs[EMPTY] = -np.inf
            return logs, self.prior.log_odds(lacking[0]), terms[0]
        # A row's terms can fill its places in many ways, and these must count as one.
        logs[EMPTY] += log(self.room + len(self.required) - len(stem))
        return logs, self._optional, terms[0]

    def chances(self, stem: Row) -> tuple[F64, F64]:
        """Each term's chance of filling the stem's open place, and their running sum."""
        if stem not in self._chances:
            if len(self._chances) * len(self._log_odds) > _CELLS_KEPT:
                self._chances.clear()
            weights, offered, terms = self._filled(stem)
            to_chances(weights, offered, terms, sums := np.empty_like(weights))
            self._chances[stem] = weights, sums
        return self._chances[stem]

    def best_terms(self, stem: Row) -> tuple[I64, F64]:
        """The likeliest terms to add to the stem, and the log weights of those rows."""
        if stem not in self._best:
            logs, offered, row = self._filled(stem)
            terms = self._terms[: keep_best(logs, offered, row, self._heap, self._terms)].copy()
            self._best[stem] = terms, logs[terms] + sum(map(self._log_odds.item, stem))
        return self._best[stem]


def _row(places: list[int]) -> Row:
    return tuple(sorted(places)[places.count(EMPTY) :])


def _within(row: Row, prior: RowPrior) -> Iterator[Row]:
    """The row, and what is left without one or two terms, which may hold only each other."""
    optional = [term for term in row if not prior.required[term // 2]]
    for size in range(3):
        for dropped in combinations(optional, size):
            yield tuple(term for term in row if term not in dropped)


def _search(guide: Neighbours, root: Row, width: int, random: np.random.Generator) -> set[Row]:
    """Grow rows from `root` a term at a time, from a weighted draw of `width` of each size."""
    beam, found = [root], {root}
    for _ in range(guide.room + len(guide.required) - len(root)):
        check_cancelled()
        offers = [guide.best_terms(stem) for stem in beam]
        terms, logs = (np.concatenate(part) for part in zip(*offers, strict=True))
        stems = np.array(beam, np.int64).repeat([len(offer[0]) for offer in offers], axis=0)
        drawn = np.argsort(-logs - random.gumbel(size=len(logs)))[: _ROWS_PER_WIDTH * width]
        longer = np.sort(np.concatenate([stems[drawn], terms[drawn, None]], axis=1))
        grown = dict.fromkeys(map(tuple, longer.tolist()))
        found.update(grown)
        beam = list(grown)[:width]
    return found


class _Chain:
    """A Gibbs sampler over one row's places: first the required ones, and then the optional."""

    def __init__(self, rows: Neighbours, random: np.random.Generator) -> None:
        self._rows, self._random = rows, random
        self._places: list[int] = []

    def learn(self, landmarks: set[Row]) -> None:
        """Take these as the rows to jump between, and go to one."""
        self._landmarks, self._listed = landmarks, sorted(landmarks)
        logs = self._rows.logs(self._listed)
        self._sums = np.exp(logs - logs.max()).cumsum()
        self._jump()

    def _jump(self) -> None:
        row = self._listed[self._sums.searchsorted(self._random.random() * self._sums[-1], "right")]
        required = [term for terms in self._rows.required for term in terms if term in row]
        optional = [term for term in row if term not in required]
        optional += [EMPTY] * (self._rows.room - len(optional))
        self._random.shuffle(optional)
        self._places = required + optional

    def sweep(self, stems: Counter[Row]) -> Row:
        """Redraw each place among all terms, which adds, drops or swaps. Count the stems."""
        check_cancelled()
        if _row(self._places) in self._landmarks:  # A Gibbs step within that set.
            self._jump()
        places = self._places
        for place, luck in enumerate(self._random.random(len(places)).tolist()):
            places[place] = EMPTY
            stems[stem := _row(places)] += 1
            sums = self._rows.chances(stem)[1]
            drawn = int(sums.searchsorted(luck * sums[-1], "right"))
            places[place] = drawn if drawn < len(sums) - 1 else EMPTY
        return _row(places)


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
    shares, typical = [], []
    for own in random.spawn(RUNS):
        chain, landmarks = _Chain(rows, own), set[Row]()
        for term in [EMPTY, *pivots] if prior.room else [EMPTY]:
            root = _row([term, *(int(own.choice(terms)) for terms in rows.required)])
            landmarks |= _search(guide, root, max(sweeps // _SWEEPS_PER_WIDTH, 1), own)
        chain.learn(landmarks)
        met = {chain.sweep(Counter()) for _ in range(sweeps - 2 * length)}
        chain.learn(landmarks.union(*(_within(row, prior) for row in met)))
        for _ in range(2):
            stems = Counter[Row]()
            visited = [chain.sweep(stems) for _ in range(length)]
            # Each step adds the chance of every term, and not just its draw.
            shares.append(sum(n * rows.chances(stem)[0] for stem, n in stems.items()) / length)
            typical += [visited[at] for at in own.integers(length, size=TYPICAL_ROWS // CHAINS)]
    frequencies = from_halves(prior.by_value(np.array(shares)[:, :EMPTY]), length * prior.cap)
    return RowPosterior(frequencies, rows.padded(typical))
