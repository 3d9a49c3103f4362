"""The kernel behind the noisy likelihood: the forward algorithm, for all candidates at once."""

from typing import NamedTuple

import numpy as np

from basinet.rows.posterior_kernels import EMPTY
from basinet.runtime.arrays import F64, I64, U8, Flags
from basinet.runtime.jit import helper, kernel

_STEPS_PER_RESCALING = 24
_FLOOR = 1e-100  # Far below anything that counts, and far above the slow subnormal numbers.


class Observed(NamedTuple):
    """One target's transitions."""

    regulators: U8  # by transition and gene, as measured
    evidence: F64  # by transition, and the target's true values before and after
    restarts: Flags  # by transition: whether it starts a series
    target: int
    needs: I64  # by the target's true value: the input that makes it 1
    flip: float


class ForwardScratch(NamedTuple):
    """Working memory for the forward algorithm."""

    reaches: F64  # by transition and c: the chance that the row's sum is at least c
    forward: F64  # by the target's true value, and candidate


@kernel
def fit_extended(
    data: Observed, reaches: F64, rows: I64, first: int, scratch: ForwardScratch, logs: F64
) -> None:
    """The log likelihood by basal input (-1, 0, 1), row and term; the row alone is last.

    `reaches[down, up, off, on, c]` is the chance that `down` inhibitors and `up` activators,
    `off` and `on` of them measured as 1, add up to at least c. That axis has 0 at its middle.
    """
    genes, own_column = data.regulators.shape[1], 2 * (data.target - first)
    for row in range(len(rows)):
        own = _look_up_row(data, reaches, rows[row], scratch.reaches)
        for basal in range(-1, 2):
            out = logs[basal + 1, row]
            for sign in range(2):
                if first < genes:
                    _follow(data, basal, own, 2 * sign - 1, first, scratch, out[sign:EMPTY:2])
                if own_column >= 0 and not own:
                    _follow(
                        data, basal, 2 * sign - 1, 0, 0, scratch, out[own_column + sign :: len(out)]
                    )
            _follow(data, basal, own, 0, 0, scratch, out[EMPTY :: len(out)])


@helper
def _look_up_row(data: Observed, reaches: F64, row: I64, by_transition: F64) -> int:
    """Fill in the row's chances at each transition, and return the target's weight on itself."""
    own = 0
    for step in range(len(by_transition)):
        down = up = off = on = 0
        for term in row:
            if term >> 1 == data.target:
                own = 2 * (term & 1) - 1
            elif term != EMPTY:
                measured, activates = data.regulators[step, term >> 1], term & 1
                down, off = down + 1 - activates, off + (1 - activates) * measured
                up, on = up + activates, on + activates * measured
        for level in range(by_transition.shape[1]):
            by_transition[step, level] = reaches[down, up, off, on, level]
    return own


@helper
def _follow(
    data: Observed, basal: int, own: int, sign: int, first: int, scratch: ForwardScratch, logs: F64
) -> None:
    """Sum over the target's true values, for the row plus each candidate from `first` on."""
    off, on = scratch.forward[0, : len(logs)], scratch.forward[1, : len(logs)]
    for column in range(len(logs)):
        off[column], on[column] = 1.0, 0.0
    middle, scale = scratch.reaches.shape[1] // 2, 0.0
    needs = (middle + data.needs[0] - basal, middle + data.needs[1] - basal - own)
    for step in range(len(data.restarts)):
        a = _moves(data, scratch.reaches, step, needs, sign, data.flip)
        b = _moves(data, scratch.reaches, step, needs, sign, 1 - data.flip)
        measured = data.regulators[step, first:]
        for column in range(len(logs)):
            was_off, was_on, is_on = off[column], on[column], measured[column] != 0
            off[column] = was_off * (b[0] if is_on else a[0]) + was_on * (b[2] if is_on else a[2])
            on[column] = was_off * (b[1] if is_on else a[1]) + was_on * (b[3] if is_on else a[3])
        if step % _STEPS_PER_RESCALING == _STEPS_PER_RESCALING - 1:
            scale += _rescale(off, on)
    for column in range(len(logs)):
        logs[column] = np.log(max(off[column] + on[column], _FLOOR**3)) + scale


@helper
def _moves(
    data: Observed, reaches: F64, step: int, needs: tuple[int, int], sign: int, active: float
) -> tuple[float, float, float, float]:
    """The weights of 0→0, 0→1, 1→0 and 1→1, if the candidate is on with chance `active`."""
    rises = (1 - active) * reaches[step, needs[0]] + active * reaches[step, needs[0] - sign]
    stays = (1 - active) * reaches[step, needs[1]] + active * reaches[step, needs[1] - sign]
    evidence = data.evidence
    low, up = (1 - rises) * evidence[step, 0, 0], rises * evidence[step, 0, 1]
    down, high = (1 - stays) * evidence[step, 1, 0], stays * evidence[step, 1, 1]
    if data.restarts[step]:  # The last series' final value says nothing about this one's first.
        return low + down, up + high, low + down, up + high
    return low, up, down, high


@helper
def _rescale(off: F64, on: F64) -> float:
    total = off.sum() + on.sum()
    inverse = 1 / total
    for column in range(len(off)):
        off[column] = max(off[column] * inverse, _FLOOR)
        on[column] = max(on[column] * inverse, _FLOOR)
    return float(np.log(total))
