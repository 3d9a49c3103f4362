"""An experiment as independent courses, in which repeated measurements count once."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from basinet.model.experiment import Series
from basinet.runtime.arrays import F64, Flags

Run = tuple[int, ...]

_ALIKE, _FEWEST_TO_COMPARE = 0.5, 4
_FEWEST_TO_TEST, _SHUFFLES, _MOST_TESTED = 8, 199, 400


@dataclass(frozen=True, eq=False)
class Courses:
    """Time courses and steady states, end to end. Arrays go by sample, and then gene.

    A steady state is a course of one sample.
    """

    levels: F64  # transformed, and interpolated where missing
    observed: Flags  # measured, and not clamped
    clamped: Flags
    steps: F64  # the time since the last sample, in short steps; infinite at a course's start
    signedness: F64  # by gene: from 0 for abundances to 1 for log ratios
    lookalikes: tuple[tuple[int, ...], ...]  # first samples, from 1, of undeclared replicates

    @property
    def spans(self) -> list[slice]:
        """The samples of each course."""
        starts = np.flatnonzero(np.isinf(self.steps)).tolist()
        return [slice(*ends) for ends in pairwise([*starts, len(self.steps)])]


def courses_of(series: Series, *, steady_end: bool = False) -> Courses:
    """The courses of an experiment, with replicates averaged, be they declared or evident."""
    declared = averaged(series, series.courses())
    groups = _alike(declared)
    merged = averaged(declared, groups)
    runs = list(merged.runs)
    if steady_end:
        runs += [run[-1:] for run in runs if run[1:]]
    samples = [sample for run in runs for sample in run]
    levels, signedness = transformed(merged.interpolated()[samples])
    return Courses(
        levels=levels,
        observed=~(merged.missing | merged.clamped)[samples],
        clamped=merged.clamped[samples],
        steps=_steps(merged, runs),
        signedness=signedness,
        lookalikes=tuple(tuple(run[0] + 1 for run in group) for group in groups if group[1:]),
    )


def with_clamps_applied(series: Series) -> Series:
    """The experiment with each clamped gene at its lowest level, or its highest.

    A clamp is about a gene's activity, which its transcript need not show.
    """
    levels = series.levels.copy()
    ends = np.fmin.reduce(levels, axis=0), np.fmax.reduce(levels, axis=0)
    for sample, gene in np.argwhere(series.clamped).tolist():
        is_on = series.clamps[sample][series.genes[gene]] != 0
        levels[sample, gene] = is_on if series.is_binary else ends[is_on][gene]
    return replace(series, levels=levels)


def transformed(levels: F64) -> tuple[F64, F64]:
    """Levels with their noise evened out, and how far each gene's are signed.

    Noise grows with abundance, which a square root undoes, while log ratios need nothing. This
    passes smoothly from one to the other as the table reaches below 0.
    """
    scaled = _scaled(levels)
    below = 4 * np.maximum(-scaled.min(axis=0), 0)
    below = np.maximum(below, below.mean())
    return scaled / np.maximum(scaled**2 + below**2, 1e-300) ** 0.25, np.minimum(below, 1)


def _scaled(values: F64) -> F64:
    scaled: F64 = values / np.maximum(np.abs(values).max(axis=0), np.finfo(float).tiny)
    return scaled


def standardised(values: F64) -> F64:
    """Columns with mean 0 and variance 1, or all 0 if they do not vary."""
    scaled = _scaled(values)
    centred = scaled - scaled.mean(axis=0)
    spread = centred.std(axis=0)
    varies = spread > 1e-9
    result: F64 = centred * varies / np.where(varies, spread, 1)
    return result


def averaged(series: Series, groups: Sequence[Sequence[Run]]) -> Series:
    """One run for each group, in which the first sample at each time has the mean of all.

    Bits go by majority, and at a tie by the first.
    """
    levels, runs = series.levels.copy(), []
    for group in groups:
        by_time = defaultdict(list)
        for run in group:
            for time, sample in zip(_clock(series, run), run, strict=True):
                by_time[time].append(sample)
        runs.append(tuple(by_time[time][0] for time in sorted(by_time)))
        for samples in (samples for samples in by_time.values() if samples[1:]):
            mean = np.ma.masked_invalid(series.levels[samples]).mean(axis=0).filled(np.nan)
            if series.is_binary:
                mean = np.where(mean == 0.5, np.nan_to_num(levels[samples[0]]), mean.round())
            levels[samples[0]] = mean
    return replace(series, levels=levels, runs=tuple(runs), replicates=())


def _is_timed(series: Series, run: Run) -> bool:
    return all(series.times[sample] is not None for sample in run)


def _clock(series: Series, run: Run) -> tuple[float, ...]:
    """The times of the run's samples, or else their places."""
    if _is_timed(series, run):
        return tuple(series.times[sample] or 0.0 for sample in run)
    return tuple(range(len(run)))


def _alike(series: Series) -> list[list[Run]]:
    """The runs in groups, within which the genes rise and fall in step."""
    runs, comparable = series.runs, defaultdict(list)
    for at, run in enumerate(runs):
        if len(run) >= _FEWEST_TO_COMPARE:
            comparable[_clock(series, run), series.clamps[run[0]]].append(at)
    levels, leaders = transformed(series.interpolated())[0], np.arange(len(runs))
    for members in map(np.array, comparable.values()):
        changes = [standardised(np.diff(levels[list(runs[at])], axis=0)) for at in members]
        flat = np.reshape(changes, (len(members), -1))
        sizes = np.sqrt(np.maximum((flat**2).sum(axis=1), 1))
        # Among few numbers, a cosine must also be more than luck.
        close = flat @ flat.T / np.outer(sizes, sizes) > np.clip(3 / sizes, _ALIKE, 0.95)
        for first, second in members[np.argwhere(np.triu(close, 1))].tolist():
            leaders[leaders == leaders[second]] = leaders[first]
    groups = defaultdict(list)
    for run, leader in zip(runs, leaders.tolist(), strict=True):
        groups[leader].append(run)
    return list(groups.values())


def _steps(series: Series, runs: Sequence[Run]) -> F64:
    steps = {run: np.diff(_clock(series, run), prepend=-np.inf) for run in runs}
    timed = [step for run in runs if _is_timed(series, run) for step in steps[run][1:].tolist()]
    # People sample most closely where things change fastest, and that is the scale of the lags.
    unit = float(np.quantile(timed, 0.25)) if timed else 1.0
    return np.concatenate([steps[run] / (unit if _is_timed(series, run) else 1) for run in runs])


def without_assumed_order(series: Series) -> Series | None:
    """The experiment with its undeclared samples as steady states, if their order shows no time.

    Under shuffling, a course loses the likeness of neighbouring samples, or the correlation of
    genes with others a step later. Bits are exempt: a Boolean trajectory may jump anywhere.
    """
    assumed = [run for run in series.runs if run[1:] and series.order_assumed[run[0]]]
    samples = [sample for run in assumed for sample in run]
    if series.is_binary or len(samples) - len(assumed) < _FEWEST_TO_TEST:
        return None
    if _shows_time(series.interpolated(), assumed):
        return None
    apart = set(samples)
    runs = [run for run in series.runs if run not in assumed] + [(one,) for one in samples]
    steady = tuple(was or sample in apart for sample, was in enumerate(series.steady))
    unlinked = tuple("" if at in apart else name for at, name in enumerate(series.replicates))
    return replace(series, runs=tuple(sorted(runs)), steady=steady, replicates=unlinked)


def _shows_time(levels: F64, runs: Sequence[Run]) -> bool:
    samples = [sample for run in runs for sample in run][:_MOST_TESTED]
    labels = np.repeat(np.arange(len(runs)), list(map(len, runs)))[:_MOST_TESTED]
    scaled = standardised(levels[samples])
    likeness, starts = scaled @ scaled.T, np.flatnonzero(np.diff(labels) == 0)

    def signs(order: Sequence[int]) -> tuple[float, float]:
        before, after = np.take(order, starts), np.take(order, starts + 1)
        lagged = likeness[np.ix_(before, before)] * likeness[np.ix_(after, after)]
        return likeness[before, after].sum(), lagged.sum()

    random = np.random.default_rng(0)  # Fixed, so that no seed changes how a table is read.
    orders = (np.lexsort([random.random(len(labels)), labels]).tolist() for _ in range(_SHUFFLES))
    as_high = (np.array(list(map(signs, orders))) >= signs(range(len(labels)))).sum(axis=0)
    return bool((1 + as_high.min()) / (1 + _SHUFFLES) <= 0.025)
