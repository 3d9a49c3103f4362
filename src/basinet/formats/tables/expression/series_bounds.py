"""Where each series of a table starts and ends. One is never joined to another."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from basinet.errors import InputError, listing
from basinet.formats.tables.expression.measurements import Reading
from basinet.formats.tables.expression.samples import Sample
from basinet.runtime.arrays import F64

Run = tuple[int, ...]


def grouped(keys: Iterable[object]) -> list[list[int]]:
    """The positions of each distinct key, in order of first appearance."""
    groups: dict[object, list[int]] = defaultdict(list)
    for at, key in enumerate(keys):
        groups[key].append(at)
    return list(groups.values())


def means_of(levels: F64, groups: Sequence[Sequence[int]]) -> F64:
    """The mean of each group of rows, or NaN where all of them are missing."""
    rows = levels[[row for group in groups for row in group]]
    starts, known = np.cumsum([0, *map(len, groups)])[:-1], ~np.isnan(rows)
    sums, counts = (np.add.reduceat(a, starts) for a in (np.where(known, rows, 0), 1.0 * known))
    means: F64 = sums / np.where(counts, counts, np.nan)
    return means


def stacked(tables: Sequence[tuple[Sequence[str], F64]]) -> tuple[list[str], F64]:
    """The genes that all tables have, copy by copy, and their levels in all samples."""
    if len(tables) == 1:
        return list(tables[0][0]), tables[0][1]
    columns = [
        {(genes[at], copy): at for same in grouped(genes) for copy, at in enumerate(same)}
        for genes, _ in tables
    ]
    if not (keys := [key for key in columns[0] if all(key in one for one in columns)]):
        raise InputError("the tables have no gene in common")
    pairs = zip(tables, columns, strict=True)
    parts = [levels[:, [at[key] for key in keys]] for (_, levels), at in pairs]
    return [gene for gene, _ in keys], np.vstack(parts)


def _alike(samples: Sequence[Sample]) -> list[list[int]]:
    """Samples with no place in time are like no other."""
    return grouped(
        s.identity if s.step is not None or s.steady else at for at, s in enumerate(samples)
    )


def arrange(
    levels: F64, samples: list[Sample], reading: Reading, *, in_any_order: bool, is_declared: bool
) -> tuple[F64, list[Sample], tuple[Run, ...]]:
    """The levels and samples once replicates are settled, and the series that they form."""
    how = reading.options.get("replicates")
    if not is_declared:
        samples = _with_passes_apart(samples, in_any_order=in_any_order)
    alike = _alike(samples)
    if how == "mean":
        levels, samples = _averaged(levels, samples, reading)
    elif len(alike) < len(samples) and (how or is_declared):
        reading.use("replicates")
        reading.note("Samples that are described alike are replicates, paired in the order given.")
        for group in alike:
            for copy, at in enumerate(group, 1):
                label = f"{samples[at].replicate}.{copy}".lstrip(".")
                samples[at] = samples[at]._replace(replicate=label)
    elif any(sample.replicate for sample in samples):
        reading.use("replicates")
    courses = grouped(at if s.steady else s.identity[1:] for at, s in enumerate(samples))
    runs = tuple(tuple(sorted(run, key=lambda at: samples[at].step or 0)) for run in courses)
    _check_steps(samples, runs, reading)
    return levels, samples, runs


def _with_passes_apart(samples: Sequence[Sample], *, in_any_order: bool) -> list[Sample]:
    """Where time starts again, or after a break, the samples get a condition of their own."""
    apart = list(samples)
    for group in grouped(sample.identity[1:] for sample in samples):
        steps = [samples[at].step or 0 for at in group]
        if samples[group[0]].steady or (in_any_order and not _are_passes(steps)):
            continue
        passes = list(_passes(samples, group))
        for number, run in enumerate(passes if len(passes) > 1 else (), 1):
            for at in run:
                name = f"{samples[at].condition} #{number}".lstrip()
                apart[at] = samples[at]._replace(condition=name)
    return apart


def _are_passes(steps: Sequence[float]) -> bool:
    """Whether time rises, and each time that it falls starts again and rises."""
    falls = [at for at in range(1, len(steps)) if steps[at] < steps[at - 1]]
    return all(steps[at] == steps[0] < steps[min(at + 1, len(steps) - 1)] for at in falls)


def _passes(samples: Sequence[Sample], group: Sequence[int]) -> Iterator[list[int]]:
    run = [group[0]]
    for before, after in pairwise(group):
        first, last, step = (samples[at].step or 0 for at in (run[0], before, after))
        if step < last and not samples[before].ends_series and (step > first or len(run) == 1):
            raise InputError(
                f"time goes back from {last:g} to {step:g}. Sort the samples by time or, if a new "
                "series starts there, add a column called series"
            )
        if step < last or samples[before].ends_series:
            yield run
            run = []
        run.append(after)
    yield run


def _averaged(levels: F64, samples: list[Sample], reading: Reading) -> tuple[F64, list[Sample]]:
    """Samples with no times are matched by their place in each replicate."""
    samples = list(samples)
    for run in grouped(sample.identity[1:] for sample in samples):
        for place, at in enumerate(run):
            if not samples[at].is_timed and samples[at].replicate:
                samples[at] = samples[at]._replace(step=place)
    merged = [sample._replace(replicate="") for sample in samples]
    groups = _alike(merged)
    if len(groups) < len(samples):
        reading.use("replicates")
        reading.note(f"{len(samples):,} samples were averaged into {len(groups):,}.")
    rank = {key: at for at, key in enumerate(dict.fromkeys(s.identity[1:] for s in merged))}
    groups.sort(key=lambda same: (rank[merged[same[0]].identity[1:]], merged[same[0]].step or 0))
    return means_of(levels, groups), [merged[same[0]] for same in groups]


def _check_steps(samples: Sequence[Sample], runs: Sequence[Run], reading: Reading) -> None:
    steps = ((samples[a].step, samples[b].step) for run in runs for a, b in pairwise(run))
    pairs = [(a, b) for a, b in steps if a is not None and b is not None]
    repeated = [f"{before:g}" for before, after in pairs if before == after]
    if 3 * len(repeated) > len(pairs):
        raise InputError(
            "many time points repeat. If these are replicates, use --replicates mean or series, or "
            "add a column called replicate that tells them apart"
        )
    if repeated:
        which = listing(dict.fromkeys(repeated))
        text = f"These times repeat, and each sample counts as a step: {which}."
        reading.note(f"{text} --replicates mean would average them.", suspicious=True)
    alone = [samples[run[0]] for run in runs if len(run) == 1 and not samples[run[0]].steady]
    if not pairs and len({one.step for one in alone if one.is_timed}) > 1:
        label = ", ".join(filter(None, [alone[0].condition, alone[0].replicate]))
        raise InputError(
            f"no two samples have the same condition and replicate (one has {label[:60]!r}), so "
            "none form a series. Name the column that differs in each with --ignore"
        )
    if alone and pairs:
        which = listing(one.condition or one.replicate or "one with no name" for one in alone)
        reading.note(f"These series have one sample, and so show no change: {which}.")
    sizes = {float(f"{step:.3g}") for step in {after - before for before, after in pairs} - {0}}
    if len(sizes) > 1 and samples[0].is_timed:
        text = f"Time steps are uneven, from {min(sizes):g} to {max(sizes):g}."
        reading.note(f"{text} In a series of 0 and 1, each counts as one step.")
