"""Where each series of a table starts and ends. One is never joined to another."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from basinet.errors import InputError, listing
from basinet.model.network import Note

Run = tuple[int, ...]
Levels = NDArray[np.float64]


class Timing(NamedTuple):
    """By sample: what names its series, its time, and whether a break follows it.

    Unless they come from a clock or have units, times may be mere numbers of samples.
    """

    labels: Sequence[str]
    times: Sequence[float] | None
    breaks: Sequence[bool]
    is_clock: bool
    in_any_order: bool = False
    has_units: bool = False


def arrange(
    levels: Levels, timing: Timing, replicates: str | None
) -> tuple[Levels, tuple[Run, ...], Sequence[float], list[Note]]:
    """The samples' levels, the series that they form, their real times, and any notes.

    Samples of one time are steps, unless `replicates` makes a mean or series of them.
    """
    runs, times = list(_find_runs(timing)), timing.times
    if times is None:
        return levels, tuple(runs), (), []
    if replicates:
        moments = [[list(same) for _, same in groupby(run, times.__getitem__)] for run in runs]
        if replicates == "mean":
            levels, runs, times = _averaged(levels, moments, times)
        else:
            runs = [
                tuple(same[copy] for same in its_moments if copy < len(same))
                for its_moments in moments
                for copy in range(max(map(len, its_moments)))
            ]
    notes = list(_check_steps(times, runs, is_clock=timing.is_clock))
    return levels, tuple(runs), times if timing.is_clock or timing.has_units else (), notes


def _find_runs(timing: Timing) -> Iterator[Run]:
    """A series ends with its label, where time starts again, or at a break."""
    groups: dict[str, list[int]] = {}
    for sample, label in enumerate(timing.labels):
        groups.setdefault(label, []).append(sample)
    times = timing.times
    for samples in groups.values():
        if times and timing.in_any_order and not _is_passes([times[at] for at in samples]):
            samples.sort(key=times.__getitem__)
        run = samples[:1]
        for before, after in pairwise(samples):
            if timing.breaks[before] or (times and _starts_again(times, run, after)):
                yield tuple(run)
                run = []
            run.append(after)
        yield tuple(run)


def _is_passes(times: list[float]) -> bool:
    """Whether the same rising times come round again and again."""
    once = sorted(set(times))
    return len(once) > 1 and times == once * (len(times) // len(once))


def _starts_again(times: Sequence[float], run: Sequence[int], sample: int) -> bool:
    if times[sample] >= times[run[-1]]:
        return False
    if times[sample] > times[run[0]] or len(run) == 1:
        raise InputError(
            f"time goes back from {times[run[-1]]:g} to {times[sample]:g}. Sort the samples by "
            "time or, if a new series starts there, add a column called series"
        )
    return True


def mean_of_known(levels: Levels, sizes: Sequence[int], axis: int) -> Levels:
    """The mean of each run of so many rows or columns, or NaN if all of them are missing."""
    starts, known = np.cumsum([0, *sizes])[:-1], ~np.isnan(levels)
    sums, counts = (
        np.add.reduceat(a, starts, axis) for a in (np.where(known, levels, 0), 1.0 * known)
    )
    means: Levels = sums / np.where(counts, counts, np.nan)
    return means


def _averaged(
    levels: Levels, moments: list[list[list[int]]], times: Sequence[float]
) -> tuple[Levels, list[Run], list[float]]:
    groups = list(chain.from_iterable(moments))
    means = mean_of_known(levels[list(chain.from_iterable(groups))], list(map(len, groups)), 0)
    ends = np.cumsum([0, *map(len, moments)]).tolist()
    return (
        means,
        [tuple(range(*span)) for span in pairwise(ends)],
        [times[same[0]] for same in groups],
    )


def _check_steps(times: Sequence[float], runs: Sequence[Run], *, is_clock: bool) -> Iterator[Note]:
    pairs = [(times[a], times[b]) for run in runs for a, b in pairwise(run)]
    repeated = [f"{before:g}" for before, after in pairs if before == after]
    if 3 * len(repeated) > len(pairs):
        raise InputError(
            "many time points repeat. If these are replicates, use --replicates mean or series, or "
            "add a column called replicate that tells them apart"
        )
    if repeated:
        which = listing(dict.fromkeys(repeated))
        text = f"These times repeat, and each sample counts as a step: {which}."
        yield Note(f"{text} --replicates mean would average them.", suspicious=True)
    steps = Counter(float(f"{after - before:.3g}") for before, after in pairs if before != after)
    if len(steps) > 1 and is_clock:
        text = f"Time steps are uneven, from {min(steps):g} to {max(steps):g}."
        yield Note(f"{text} Each counts as one step.", suspicious=True)
