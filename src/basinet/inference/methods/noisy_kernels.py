"""The kernel behind the noisy likelihood: the forward algorithm, for all candidates at once.

Over a *block* of a few transitions, a candidate's bits form one of a few *patterns*. The target's
moves are multiplied out once for each pattern, and every candidate then looks up its own.
The basal inputs 1, 0 and -1 go side by side in lanes, of which a fourth is idle.
"""

from typing import NamedTuple

import numpy as np

from basinet.inference.methods.lane_kernels import Lanes, full_like, load, store
from basinet.rows.posterior_kernels import EMPTY
from basinet.runtime.arrays import F64, I64, U8, Flags
from basinet.runtime.jit import helper, kernel

LANES = 4
_STEPS_PER_RESCALING = 40  # A step keeps at least 1 in 4,000, so these keep more than `_SMALL`².
_SMALL = 1e-100

Moves = tuple[Lanes, Lanes, Lanes, Lanes]
"""The weights of the target's moves 0→0, 0→1, 1→0 and 1→1."""


class Observed(NamedTuple):
    """One target's transitions, and the chances that they are weighed by.

    `reaches[down, up, off, on, c]` is the chance that `down` inhibitors and `up` activators,
    `off` and `on` of them measured as 1, add up to at least c. That axis has 0 at its middle.
    """

    regulators: U8  # by transition and gene, as measured
    block: int
    patterns: U8  # by block and gene, with the first transition in the lowest bit
    restarts: Flags  # by transition: whether it starts a series
    target: int
    degrading: int  # 1 if the target needs input to stay on
    evidence: F64  # by transition, and the target's true values before and after
    reaches: F64
    flip: float
    basal: float
    driven: float  # the log weight of following no row
    power: float  # to which the likelihood is raised


class ForwardScratch(NamedTuple):
    """Working memory for the forward algorithm."""

    offsets: I64  # by transition: where in `reaches` the row has its 0
    moves: F64  # by pattern: its `Moves` over the present block
    forward: F64  # by the target's true value, and then candidate and lane on one axis
    shrunk: F64  # on that axis: how many factors of `_SMALL` were taken out of `forward`


@kernel
def fit_extended(data: Observed, rows: I64, first: int, scratch: ForwardScratch, fits: F64) -> None:
    """The log likelihood of each row plus each term from entry `first` on, and then alone."""
    candidates, own_column = data.regulators.shape[1] - first, 2 * (data.target - first)
    for row in range(len(rows)):
        own, out = _look_up_row(data, rows[row], scratch.offsets), fits[row]
        for case in range(5):  # One call serves all, as each would be compiled in whole.
            if case < 2:
                weight, sign, start, count = own, 2 * case - 1, case, candidates
            elif case < 4:  # The target as its own candidate.
                weight, sign, start = 2 * case - 5, 0, own_column + case - 2
                count = int(own_column >= 0 and not own)
            else:
                weight, sign, start, count = own, 0, len(out) - 1, 1
            if count:
                _follow(data, weight, sign, first if sign else 0, count, scratch)
                _log_totals(data, scratch, count, out[start:])


@helper
def _look_up_row(data: Observed, row: I64, offsets: I64) -> int:
    """Find the row's chances at each transition, and return the target's weight on itself."""
    size, width = len(data.reaches), data.reaches.shape[4]
    own = 0
    for step in range(len(offsets)):
        offsets[step] = width // 2
    for term in row:
        if term >> 1 == data.target:
            own = 2 * (term & 1) - 1
        elif term != EMPTY:
            stride = width if term & 1 else width * size
            for step in range(len(offsets)):
                offsets[step] += stride * (size * size + data.regulators[step, term >> 1])
    return own


@helper
def _follow(
    data: Observed, own: int, sign: int, first: int, count: int, scratch: ForwardScratch
) -> None:
    """Sum over the target's true values, for the row plus each candidate from `first` on."""
    off, on, table = scratch.forward[0], scratch.forward[1], scratch.moves
    zero = full_like(load(off, 0, LANES), 0.0)
    one, steps, mask = full_like(zero, 1.0), len(data.restarts), 255 if sign else 0
    for at in range(0, count * LANES, LANES):
        store(off, at, one)
        store(on, at, zero)
        store(scratch.shrunk, at, zero)
    for start in range(0, steps, data.block):
        stop = min(start + data.block, steps)
        _put(table, 0, (one, zero, zero, one))
        for step in range(start, stop):
            known = 1 << (step - start) if sign else 1  # With no candidate, all patterns are alike.
            for bit in range(abs(sign), -1, -1):
                active = 1 - data.flip if bit else data.flip
                moves = _moves(data, scratch.offsets[step], step, own, sign, active)
                _extend(table, known, known * bit, moves)
        patterns = data.patterns[start // data.block, first:]
        for column in range(count):
            was_off, was_on = load(off, column * LANES, LANES), load(on, column * LANES, LANES)
            low, up, down, high = _get(table, patterns[column] & mask)
            store(off, column * LANES, was_off * low + was_on * down)
            store(on, column * LANES, was_off * up + was_on * high)
        if stop == steps or stop % _STEPS_PER_RESCALING < data.block:
            _rescale(off, on, scratch.shrunk, count * LANES)


@helper
def _get(table: F64, pattern: int) -> Moves:
    at = 4 * LANES * pattern
    low, up = load(table, at, LANES), load(table, at + LANES, LANES)
    return low, up, load(table, at + 2 * LANES, LANES), load(table, at + 3 * LANES, LANES)


@helper
def _put(table: F64, pattern: int, moves: Moves) -> None:
    for move in range(4):
        store(table, (4 * pattern + move) * LANES, moves[move])


@helper
def _extend(table: F64, known: int, offset: int, moves: Moves) -> None:
    """Follow each of the first `known` patterns by one step, and put the result at `offset`."""
    low, up, down, high = moves
    for pattern in range(known):
        a, b, c, d = _get(table, pattern)
        longer = a * low + b * down, a * up + b * high, c * low + d * down, c * up + d * high
        _put(table, pattern + offset, longer)


@helper
def _moves(data: Observed, offset: int, step: int, own: int, sign: int, active: float) -> Moves:
    """The target's moves in one step, if the candidate is on with chance `active`."""
    evidence = data.evidence
    # With the first lane's basal input of 1, a sum of 0 switches the target on.
    rises = _reach(data, offset, sign, active)
    stays = _reach(data, offset - 1 + data.degrading - own, sign, active)
    low, up = evidence[step, 0, 0] * (1.0 - rises), evidence[step, 0, 1] * rises
    down, high = evidence[step, 1, 0] * (1.0 - stays), evidence[step, 1, 1] * stays
    if data.restarts[step]:  # The last series' final value says nothing about this one's first.
        return low + down, up + high, low + down, up + high
    return low, up, down, high


@helper
def _reach(data: Observed, offset: int, sign: int, active: float) -> Lanes:
    without, helped = load(data.reaches, offset, LANES), load(data.reaches, offset - sign, LANES)
    return (1 - active) * without + active * helped


@helper
def _rescale(off: F64, on: F64, shrunk: F64, count: int) -> None:
    """Each lane has its own scale, as the best may be any number of times the worst."""
    for at in range(count):
        total = off[at] + on[at]
        once, twice = total < _SMALL, total < _SMALL**2
        factor = (1 / _SMALL if once else 1.0) * (1 / _SMALL if twice else 1.0)
        off[at], on[at] = off[at] * factor, on[at] * factor
        shrunk[at] += (1.0 if once else 0.0) + (1.0 if twice else 0.0)


@helper
def _log_totals(data: Observed, scratch: ForwardScratch, count: int, out: F64) -> None:
    """Sum over basal inputs and following no row, and put the logs in every other place."""
    off, on, shrunk = scratch.forward[0], scratch.forward[1], scratch.shrunk
    known = driven = -1.0
    for column in range(count):
        at = column * LANES
        least, total = min(shrunk[at], shrunk[at + 1], shrunk[at + 2]), 0.0
        for lane in range(3):
            behind = shrunk[at + lane] - least
            chance = 1 - data.basal if lane == 1 else data.basal / 2
            chance *= 1.0 if behind == 0 else _SMALL if behind == 1 else 0.0
            total += chance * (off[at + lane] + on[at + lane])
        shift = least * np.log(_SMALL)
        if least != known:
            known, driven = least, np.exp(data.driven - shift)
        fit = shift + np.log(total + driven) if driven < np.inf else data.driven
        out[2 * column] = data.power * fit
