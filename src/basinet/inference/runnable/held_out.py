"""How well networks predict transitions that had no part in making them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from basinet.inference import cutoffs
from basinet.inference.runnable import guesses
from basinet.inference.runnable.rule_chain import draw_rules, forecasts, steps_of
from basinet.inference.runnable.rule_kernels import MISSING
from basinet.inference.runnable.training import Training
from basinet.inference.truth_scores import SIGNIFICANT
from basinet.runtime.arrays import F64, Flags
from basinet.runtime.progress import tracked

FOLDS = 4
_ENOUGH_BITS, _ENOUGH_TRANSITIONS = 1500, 20
_COUNTS = [8, 8]
_SHUFFLES = 1999

Pair = tuple[int, int]


class Accuracy(NamedTuple):
    """How well one predictor did on the bits that were held out.

    `right` is the share of bits that its likelier value matched, and `changes_right` that share
    among the bits that changed. `brier` is the mean squared error of its probabilities.
    """

    right: float
    changes_right: float | None
    brier: float


class HeldOut(NamedTuple):
    """The networks' predictions of one step, beside four that need no regulator.

    They are `better` if their Brier score beats all four, by a paired test over `transitions`.
    `own_past` knows how often each gene stays on and stays off, and `chance` how often it is on.
    `clock` knows only the time, and takes each gene for a wave.
    """

    better: bool
    p_value: float
    transitions: int
    whole_courses: bool
    networks: Accuracy
    nothing_changes: Accuracy
    own_past: Accuracy
    chance: Accuracy
    clock: Accuracy


class _Tested(NamedTuple):
    """Bits and predictions, by transition and gene."""

    before: F64
    after: F64
    scored: Flags
    networks: F64
    chance: F64
    own_past: F64  # and then by setting
    clock: F64  # likewise


def best_training(training: Training) -> tuple[Training, HeldOut | None]:
    """The way to draw networks, and its test. That is None if there is nothing to hold out.

    Genes that switch suit the graded model badly, so it gives way to the bits alone where those
    predict clearly better than both it and any guess.
    """
    whole_courses = len(training.courses()) >= FOLDS
    if (tested := _cross_validated(training, whole_courses=whole_courses)) is None:
        return training, None
    rival = replace(training, by_bits_alone=True)
    if training.method == "graded" and (
        other := _cross_validated(rival, whole_courses=whole_courses)
    ):
        gains = _errors(tested, tested.networks) - _errors(other, other.networks)
        test = _summary(other, whole_courses=whole_courses)
        if test.better and sign_flip_test(gains) <= SIGNIFICANT:
            return rival, test
    return training, _summary(tested, whole_courses=whole_courses)


def _cross_validated(training: Training, *, whole_courses: bool) -> _Tested | None:
    """Everything is fitted again for each fold, from the cut-offs on."""
    folds = list(_enough(training, _folds(training, whole_courses=whole_courses)))
    tried = (_test(training, pairs, number) for number, pairs in enumerate(folds, start=1))
    parts = list(filter(None, tracked(tried, "Predicting held-out steps", len(folds))))
    if not parts or not any(part.scored.any() for part in parts):
        return None
    return _Tested._make(map(np.concatenate, zip(*parts, strict=True)))


def _summary(tested: _Tested, *, whole_courses: bool) -> HeldOut:
    # A guess is given the setting that suits it best, so that tuning alone wins nothing.
    own_past, clock = (
        min(np.moveaxis(guess, 2, 0), key=lambda one: _errors(tested, one).sum())
        for guess in (tested.own_past, tested.clock)
    )
    rivals = tested.before, own_past, tested.chance, clock
    ours = _errors(tested, tested.networks)
    p_value = max(sign_flip_test(_errors(tested, rival) - ours) for rival in rivals)
    accuracies = (_accuracy(tested, one) for one in (tested.networks, *rivals))
    return HeldOut(p_value <= SIGNIFICANT, p_value, len(ours), whole_courses, *accuracies)


def _folds(training: Training, *, whole_courses: bool) -> Iterator[list[Pair]]:
    """Whole courses with their replicates, or else the same stretch of every course."""
    courses = training.courses()
    for fold in range(FOLDS):
        if whole_courses:
            yield [pair for runs in courses[fold::FOLDS] for run in runs for pair in pairwise(run)]
        else:
            yield [
                pair
                for runs in courses
                for run in runs
                for at, pair in enumerate(pairwise(run))
                if at * FOLDS // (len(run) - 1) == fold
            ]


def _enough(training: Training, folds: Iterator[list[Pair]]) -> Iterator[list[Pair]]:
    """Large data are slow to fit again, and their first folds are test enough."""
    transitions = 0
    for pairs in filter(None, folds):
        yield pairs
        transitions += len(pairs)
        if transitions >= max(_ENOUGH_BITS / training.problem.size, _ENOUGH_TRANSITIONS):
            return


def _test(training: Training, pairs: list[Pair], fold: int) -> _Tested | None:
    """Fit networks without the ends of these transitions, and predict each from its start."""
    hidden = [end for _, end in pairs]
    seen = training.without(hidden)
    if not seen.runs:
        return None
    evidence = training.evidence(seen)
    draws = draw_rules(evidence, _COUNTS, [training.problem.seed, fold])
    apart = replace(training.data, runs=tuple(pairs), steady=())
    limits = training.limits(seen)
    known, steps = steps_of(evidence.problem), steps_of(training.as_problem(apart, limits))
    bits = replace(training.data, levels=cutoffs.bits(training.data.levels, limits))
    blind = steps._replace(bits=steps.bits.copy(), follows=steps.follows & False)
    blind.bits[1][~steps.clamped[1]] = MISSING  # Under a schedule, later blocks would read them.
    before, after = steps.bits.astype(np.float64)
    return _Tested(
        before,
        after,
        guesses.scored(steps),
        np.mean([forecasts(blind, draw) for draw in draws], axis=0),
        guesses.by_chance(known, steps),
        guesses.by_own_past(known, steps),
        guesses.by_clock(bits, hidden),
    )


def _errors(tested: _Tested, predicted: F64) -> F64:
    """The squared error in each transition that has a bit to predict."""
    errors: F64 = ((predicted - tested.after) ** 2 * tested.scored).sum(axis=1)
    return errors[tested.scored.any(axis=1)]


def _accuracy(tested: _Tested, predicted: F64) -> Accuracy:
    right = np.heaviside(0.5 - np.abs(predicted - tested.after), 0.5)
    changed = tested.scored & (tested.before != tested.after)
    return Accuracy(
        float(right[tested.scored].mean()),
        float(right[changed].mean()) if changed.any() else None,
        float(_errors(tested, predicted).sum() / tested.scored.sum()),
    )


def sign_flip_test(gains: F64) -> float:
    """The chance of so large a sum, if each gain were as likely to be a loss."""
    random = np.random.default_rng(0)
    sums = np.array([random.choice((-1.0, 1.0), len(gains)) @ gains for _ in range(_SHUFFLES)])
    return float((1 + (sums >= gains.sum() - 1e-12).sum()) / (1 + _SHUFFLES))
