"""Kernels for the Markov chains over sparse rows. See `posterior` for terms.

A row has its terms in order, and then `EMPTY`. A *stem* is a row with one place open.
"""

from typing import NamedTuple

import numpy as np

from basinet.rows.posterior_kernels import EMPTY, locate
from basinet.runtime.arrays import F64, I64, Flags
from basinet.runtime.jit import helper, kernel


class KnownStems(NamedTuple):
    """Each term's chance of filling a stem's open place, for the stems met so far."""

    table: I64  # by hash: a stem's number, or `EMPTY`. Its size is a power of 2
    stems: I64
    chances: F64


class Chain(NamedTuple):
    """A Gibbs sampler over one row's `places`: first the required ones, and then the optional."""

    places: I64
    row: I64  # the terms of the places
    required: Flags  # by entry
    landmarks: I64  # the rows to jump between, in order
    weights: F64  # by landmark, adding up to 1
    luck: F64  # by sweep: a number for each place's step, then for each's shuffle, and for the jump
    visited: I64  # by sweep: the row that it ends in
    shares: F64  # by half of the sweeps, and term: the sum of its chances


@kernel
def advance(chain: Chain, known: KnownStems, step: int) -> tuple[int, int]:
    """Go on from a step, to the end or to a `row` that is no known stem.

    Returns that step and where the stem belongs in the table, which is `EMPTY` at the end. A sweep
    first jumps if it can, and then redraws each place among all terms, which adds, drops or swaps.
    """
    places, sweeps, width = chain.places, len(chain.luck), len(chain.places) + 1
    while step < sweeps * width:
        sweep, place = step // width, step % width - 1
        if place >= 0:
            places[place] = EMPTY
        _as_row(places, chain.row)
        if place >= 0:
            at = _find(known, chain.row)
            if known.table[at] == EMPTY:
                return step, at
            chances, shares = known.chances[known.table[at]], chain.shares[2 * sweep // sweeps]
            for term in range(len(chances)):  # Every term counts, and not just the one drawn.
                shares[term] += chances[term]
            drawn = locate(chances, chain.luck[sweep, place])
            places[place] = drawn if drawn < len(chances) - 1 else EMPTY
        elif step == 0 or _is_among(chain.row, chain.landmarks):  # A Gibbs step within that set.
            _jump(chain, chain.luck[sweep])
        _as_row(places, chain.visited[sweep])
        step += 1
    return step, EMPTY


@helper
def _as_row(places: I64, row: I64) -> None:
    count = 0
    for term in places:
        if term != EMPTY:
            at = count
            while at and row[at - 1] > term:
                row[at] = row[at - 1]
                at -= 1
            row[at] = term
            count += 1
    for at in range(count, len(row)):
        row[at] = EMPTY


@helper
def _compare(one: I64, other: I64) -> int:
    for at in range(len(one)):
        if one[at] != other[at]:
            return int(one[at] - other[at])
    return 0


@helper
def _find(known: KnownStems, stem: I64) -> int:
    mask, at = len(known.table) - 1, 0
    for term in stem:
        at = (at * 40_503 + term + 1) & mask
    while known.table[at] != EMPTY and _compare(known.stems[known.table[at]], stem):
        at = (at + 1) & mask
    return at


@helper
def _is_among(row: I64, rows: I64) -> bool:
    low, high = 0, len(rows)
    while low < high:
        middle = (low + high) // 2
        order = _compare(rows[middle], row)
        if order == 0:
            return True
        low, high = (middle + 1, high) if order < 0 else (low, middle)
    return False


@helper
def _jump(chain: Chain, luck: F64) -> None:
    """Go to a landmark, and put its optional terms in random places."""
    places, row = chain.places, chain.landmarks[locate(chain.weights, luck[-1])]
    first = 0
    for term in row:
        if term != EMPTY and chain.required[term >> 1]:
            places[first] = term
            first += 1
    filled = first
    for term in row:
        if filled < len(places) and (term == EMPTY or not chain.required[term >> 1]):
            other = first + int(luck[len(places) + filled] * (filled - first + 1))
            places[filled] = places[other]
            places[other] = term
            filled += 1


@kernel
def to_chances(logs: F64, offered: F64, stem: I64, chances: F64) -> None:
    """Turn the log likelihoods of terms into their chances of joining the stem."""
    peak, total = _offer(logs, offered, stem), 0.0
    for term in range(len(logs)):
        chances[term] = np.exp(logs[term] - peak)
        total += chances[term]
    for term in range(len(logs)):
        chances[term] /= total


@kernel
def keep_best(logs: F64, offered: F64, stems: I64, best: F64) -> None:
    """For each stem, rule out all but the weightiest terms: as many as `best` holds, and ties."""
    for number in range(len(stems)):
        own = logs[number]
        _offer(own, offered, stems[number])
        own[EMPTY] = -np.inf
        for place in range(len(best)):
            best[place] = -np.inf
        for weight in own:
            if weight > best[0]:
                _replace_least(best, weight)
        for term in range(len(own)):
            own[term] = own[term] if own[term] >= best[0] else -np.inf


@kernel
def grow(stems: I64, logs: F64, beams: I64, noise: F64, keys: F64, picks: I64, grown: I64) -> None:
    """Draw rows for each search, by weight and with no replacement, and list them best first.

    `beams` has the numbers of each search's stems, and `logs` their weights with each term.
    `noise` has a Gumbel number for each weight that is read. A row drawn twice is listed once.
    """
    used, width = 0, logs.shape[1]
    for search in range(len(beams)):
        drawn = 0
        for stem in beams[search]:
            for term in range(width if stem != EMPTY else 0):
                if logs[stem, term] > -np.inf:
                    key = logs[stem, term] + noise[used]
                    drawn = _insert(keys, picks, drawn, key, stem * width + term)
                    used += 1
        rows, count = grown[search], 0
        for pick in picks[:drawn]:
            stem = pick // width
            stems[stem, -1] = pick % width  # A stem's last place is empty.
            _as_row(stems[stem], rows[count])
            stems[stem, -1] = EMPTY
            is_new = True
            for other in range(count):
                is_new = is_new and _compare(rows[other], rows[count]) != 0
            count += is_new
        if count < len(rows):
            rows[count, 0] = EMPTY


@helper
def _insert(keys: F64, picks: I64, count: int, key: float, pick: int) -> int:
    """Keep the picks with the highest keys, in order. Returns how many there are."""
    if count == len(keys) and key <= keys[-1]:
        return count
    at = min(count, len(keys) - 1)
    while at and keys[at - 1] < key:
        keys[at], picks[at] = keys[at - 1], picks[at - 1]
        at -= 1
    keys[at], picks[at] = key, pick
    return min(count + 1, len(keys))


@helper
def _replace_least(heap: F64, weight: float) -> None:
    place, child = 0, 1
    while child < len(heap):
        child += child + 1 < len(heap) and heap[child + 1] < heap[child]
        if heap[child] >= weight:
            break
        heap[place], place, child = heap[child], child, 2 * child + 1
    heap[place] = weight


@helper
def _offer(logs: F64, offered: F64, stem: I64) -> float:
    """Add the log odds on offer, and return the peak. An entry is in a row at most once."""
    for term in stem:
        if term != EMPTY:
            logs[term] = logs[term ^ 1] = -np.inf
    peak = -np.inf
    for term in range(len(logs)):
        logs[term] += offered[term]
        peak = max(peak, logs[term])
    return peak
