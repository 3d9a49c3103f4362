"""The columns that may explain a gene: its regulators in several forms, decoys, and stimuli."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from basinet.inference.courses import Courses, standardised
from basinet.inference.methods.graded_kernels import DIRECT, HELD, RAMPED, TILE, Design
from basinet.inference.methods.lane_kernels import aligned_zeros
from basinet.rows.posterior_kernels import EMPTY
from basinet.runtime.arrays import F32, F64, I64

LAGS = (0.3, 1.2)
HALF_SATURATIONS = (1 / 3, 1, 3)
EFFECT_SPREAD, OFFSET_SPREAD = 0.7, 2.0
DECOY_SHIFTS = (0.08, 0.16, 0.5, 0.84, 0.92)
"""Shares of a course and its reverse. Most are small, so that a decoy keeps a lone pulse."""

LAGGED, SAME_TIME, FIRST_DECOY = range(3)
"""The kinds of column in the check."""

_MOST_PULSES = 24
_FEWEST_TO_SHIFT = 4


class Form(NamedTuple):
    """One way in which every regulator may act. See `Design` for its kind and group."""

    values: F64  # by sample and regulator
    action: int = RAMPED
    kind: int = 0
    group: int = 0


def ranking_forms(courses: Courses, levels: F64) -> list[Form]:
    """Each regulator after a short or a long lag, through three saturating curves."""
    return [
        Form(_saturated(delayed(levels, courses.steps, lag), courses.signedness, curve))
        for lag in LAGS
        for curve in range(len(HALF_SATURATIONS))
    ]


def rival_forms(courses: Courses, levels: F64) -> list[Form]:
    """Each regulator with a lag, at the same time, and as decoys that keep only its character."""
    # A gene that merely moves with another does not follow when that one is clamped.
    free = np.ma.masked_array(courses.levels, courses.clamped).mean(axis=0).filled(0)
    forms = [Form(np.where(courses.clamped, free, courses.levels), DIRECT, SAME_TIME)]
    # A steady state has no lag. There the two columns must be equal, so that neither is favoured.
    starts = np.isinf(courses.steps)
    levels = np.where((starts & np.roll(starts, -1))[:, None], courses.levels, levels)
    previous = np.arange(len(starts)) - ~starts  # A course's first sample stands for itself.
    forms.append(Form(levels[previous], HELD, LAGGED))
    # A decoy keeps each course's own mean, since conditions set genes apart with no regulation.
    means = np.zeros_like(levels)
    for span in courses.spans:
        if span.stop - span.start > 1:
            means[span] = levels[span].mean(axis=0)
    for decoy, share in enumerate(DECOY_SHIFTS):
        shifted = means + (levels - means)[_shifted(courses, share)]
        forms.append(Form(shifted[previous], HELD, FIRST_DECOY + decoy, group=1 + decoy))
    return forms


def _shifted(courses: Courses, share: float) -> I64:
    """For each sample, the one that stands in for it in a decoy.

    A course is followed by its reverse, so that shifting it round makes no jump. Steady states,
    and courses too short for that, change places with others of their length.
    """
    samples = np.arange(len(courses.steps))
    short: dict[int, list[list[int]]] = {}
    for span in courses.spans:
        own = samples[span].tolist()
        if len(own) < _FEWEST_TO_SHIFT:
            short.setdefault(len(own), []).append(own)
        else:
            shift = np.clip(round(2 * share * len(own)), 2, 2 * len(own) - 2)
            samples[span] = np.roll(own + own[::-1], shift)[: len(own)]
    for alike in short.values():
        shift = np.clip(round(share * len(alike)), 1, max(len(alike) - 1, 1))
        samples[np.array(alike)] = np.roll(alike, shift, axis=0)
    return samples


def delayed(levels: F64, steps: F64, lag: float) -> F64:
    """What follows the levels with this time constant, as a protein does its transcript."""
    kept = np.exp(-steps / lag)
    late = 1 + np.expm1(-steps / lag) * lag / steps
    result: F64 = late[:, None] * levels + (1 - kept - late)[:, None] * np.roll(levels, 1, axis=0)
    for sample in np.flatnonzero(kept).tolist():
        result[sample] += kept[sample] * result[sample - 1]
    return result


def _saturated(levels: F64, signedness: F64, curve: int) -> F64:
    """A Hill curve of abundances. Signed levels have no zero, and are bent about their mean."""
    squares = np.maximum(levels, 0) ** 4  # The levels are square roots.
    typical = np.maximum(levels.mean(axis=0), 1e-9) ** 2
    hill = squares / (squares + (HALF_SATURATIONS[curve] * typical) ** 2)
    scaled = standardised(levels)
    bent = (-np.logaddexp(0, -2 * scaled), scaled, np.logaddexp(0, 2 * scaled))[curve]
    return (1 - signedness) * standardised(hill) + signedness * standardised(bent)


def _stimuli(courses: Courses) -> F64:
    """By sample and kind: an initial offset, and then pulses from the start to some time."""
    elapsed = np.zeros(len(courses.steps))
    for span in courses.spans:
        elapsed[span][1:] = courses.steps[span][1:].cumsum()
    ends = np.unique(elapsed[elapsed > 0].round(6))
    if len(ends) > _MOST_PULSES:
        ends = ends[np.linspace(0, len(ends) - 1, _MOST_PULSES).round().astype(int)]
    pulses = (elapsed[:, None] > 0) & (elapsed.round(6)[:, None] <= ends)
    return np.column_stack([elapsed == 0, pulses]).astype(np.float64)


def _tiled(columns: F32, stimuli: F64) -> F32:
    parts = [columns[:, at : at + TILE] for at in range(0, columns.shape[1], TILE)]
    parts.append(stimuli.astype(np.float32))
    tiles = aligned_zeros((len(parts), len(columns), TILE), np.float32)
    for tile, part in zip(tiles, parts, strict=True):
        tile[:, : part.shape[1]] = part
    return tiles


def design_of(courses: Courses, forms: Sequence[Form]) -> Design:
    """The design in which each regulator has these forms."""
    samples, genes = courses.levels.shape
    levels = standardised(courses.levels)
    stimuli, numbers = _stimuli(courses), np.full(samples, EMPTY)
    timed = [span for span in courses.spans if span.stop - span.start > 1]
    for number, span in enumerate(timed):
        numbers[span] = number
    columns = [*(standardised(form.values) for form in forms), np.ones((samples, 1))]
    tiles = _tiled(np.hstack(columns, dtype=np.float32), stimuli)
    actions = [form.action for form in forms for _ in range(genes)]
    spreads = [EFFECT_SPREAD] * len(actions) + [OFFSET_SPREAD] * (1 + len(timed) * stimuli.shape[1])
    spare = len(tiles) * TILE - len(actions)
    kinds = np.array([form.kind for form in forms], np.int64)
    return Design(
        levels=np.ascontiguousarray(levels.T, np.float32),
        observed=np.ascontiguousarray((courses.observed & levels.any(axis=0)).T),
        steps=courses.steps,
        courses=numbers,
        columns=tiles,
        actions=np.array(actions + [HELD] * spare, np.float32).reshape(-1, TILE),
        stimuli=stimuli.shape[1],
        stiffness=np.array(spreads, np.float32) ** -2,
        kinds=kinds,
        groups=np.array([form.group for form in forms], np.int64),
        shares=1 / np.bincount(kinds)[kinds],
    )
