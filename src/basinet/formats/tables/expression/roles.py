"""Which columns say what a sample is, and which columns of numbers may be no genes."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from basinet.errors import InputError
from basinet.formats.tables.expression import headers as names
from basinet.formats.tables.expression.columns import Column, called, matching
from basinet.formats.tables.expression.measurements import Reading
from basinet.formats.tables.expression.times import is_time, read_times
from basinet.formats.tables.table import is_number
from basinet.model.settings import split_names
from basinet.runtime.arrays import F64


class Roles(NamedTuple):
    """Columns by what they say of each sample. The `rest` have no role."""

    time: Column | None
    pseudotime: list[Column]
    condition: list[Column]
    replicate: list[Column]
    clamp: list[Column]
    spare: list[Column]  # further clocks
    rest: list[Column]


def roles_of(columns: Sequence[Column], reading: Reading) -> Roles:
    """Options name a column first. Otherwise its header does."""
    options = reading.options
    clocks, pseudotimes = _clocks(columns), matching(columns, names.PSEUDOTIME)
    time, pseudotime = None, []
    if "pseudotime" in options:
        pseudotime = [called(columns, name) for name in split_names(options["pseudotime"])]
    elif "time_column" in options:
        time = called(columns, options["time_column"])
    elif clocks:
        time = _one_clock(clocks)
    else:
        pseudotime = pseudotimes
    condition, replicate, clamp = label_columns(columns)
    if "branch" in options and (branch := called(columns, options["branch"])) not in condition:
        condition.append(branch)
    taken = {time, *pseudotime, *condition, *replicate, *clamp}
    spare = [one for one in clocks + pseudotimes if one not in taken]
    taken.update(spare)
    rest = [one for one in columns if one not in taken]
    return Roles(time, pseudotime, condition, replicate, clamp, spare, rest)


def label_columns(columns: Sequence[Column]) -> tuple[list[Column], list[Column], list[Column]]:
    """Those that give conditions, replicates and clamps."""
    condition = matching(columns, names.CONDITION)
    condition += filter(_holds_labels, matching(columns, names.MAYBE_CONDITION))
    replicate = matching(columns, names.REPLICATE)
    replicate += filter(_holds_labels, matching(columns, names.MAYBE_REPLICATE))
    return condition, replicate, matching(columns, names.CLAMP)


def labels_of(columns: Sequence[Column], *, fills: bool) -> list[str]:
    """What the columns say of each sample, together. Empty if there are none."""
    cells = (_filled_down(one) if fills else one.cells for one in columns)
    return [", ".join(filter(None, parts)) for parts in zip(*cells, strict=True)]


def _filled_down(column: Column) -> list[str]:
    """A spreadsheet saves a merged cell's value in its first row only."""
    cells = list(column.cells)
    for at in range(1, len(cells)):
        cells[at] = cells[at] or cells[at - 1]
    return cells


def _steps(column: Column) -> F64:
    return np.diff(read_times(column.cells) if all(map(is_time, set(column.cells))) else [])


def counts_up(column: Column) -> bool:
    """Whether the cells are times that only rise or start again, as no series of bits does."""
    if not all(map(is_time, cells := set(column.cells))) or len(cells) < 2:
        return False
    times = read_times(column.cells)
    return not set(times) <= {0, 1} and all(b >= a or b == times[0] for a, b in pairwise(times))


def _clocks(columns: Sequence[Column]) -> list[Column]:
    """Beside a sure clock, T or h is one only if it tells the same times in another unit."""
    sure = sorted(matching(columns, names.TIME), key=lambda one: one.name.lower() == "step")
    maybe = [one for one in matching(columns, names.MAYBE_TIME) if counts_up(one)]
    if not sure:
        return [one for one in maybe if one.name != "T" or _are_round(_steps(one))]
    if not maybe or not (theirs := _steps(sure[0])).any():
        return sure
    unit = theirs / np.abs(theirs).max()
    return sure + [c for c in maybe if np.allclose(_steps(c) / abs(_steps(c)).max(), unit, 0.02)]


def _one_clock(clocks: Sequence[Column]) -> Column:
    for other in clocks[1:]:
        if not np.array_equal(np.sign(_steps(other)), np.sign(_steps(clocks[0]))):
            raise InputError(
                f"{clocks[0].name} and {other.name} both look like clocks, and disagree. Pick one "
                "with --time-column"
            )
    return clocks[0]


def _holds_labels(column: Column) -> bool:
    """Rep and Run are also genes, and a treatment of 0 or 1 may be an input."""
    labels = _filled_down(column)
    if not all(map(is_number, filter(None, labels))):
        return True
    if column.name.lower() not in ("rep", "run"):
        return column.name.lower() != "treatment" or not set(labels) <= {"0", "1"}
    if set(labels) <= {"0", "1"}:
        half = len(labels) // 2
        return column.name.lower() == "rep" and half > 1 and labels == ["0"] * half + ["1"] * half
    numbers = set(map(str, range(len(set(labels)) + 1)))
    return numbers.issuperset(labels) and 2 * len(set(labels)) <= len(labels)


def _are_round(values: F64) -> bool:
    return bool((values * 4 % 1 == 0).all())


def doubt_about(genes: Sequence[str], levels: F64, *, has_clock: bool) -> Iterator[tuple[int, str]]:
    """The columns, by position, that look like a clock or a label, and why. `levels` is by gene."""
    for at, gene in enumerate(genes):
        if names.NO_GENE.fullmatch(gene):
            yield at, "is not named like a gene"
        elif gene == "T" and not has_clock and counts_up(Column(gene, levels[at])):
            yield at, "counts up"
    is_round = (levels * 4 % 1 == 0).all(axis=1)
    stands_out = 2 * is_round.sum() <= len(genes)
    is_round[:1] |= np.allclose(np.diff(levels[:1], 2), 0)
    for at in np.flatnonzero(is_round & ~np.isin(levels, (0, 1)).all(axis=1)).tolist():
        values = levels[at]
        may_be_time = not has_clock and bool(names.MAYBE_TIME.fullmatch(genes[at]))
        leads = not has_clock and at == 0 and len(genes) > 1
        if not (stands_out or leads or may_be_time) or len(values) < (4 if values[0] else 3):
            continue
        counts, steps = np.unique(values, return_counts=True)[1], np.diff(values)
        rises = steps[values[1:] != values[0]]
        if len(counts) > 2 and rises.min() >= 0 and (not has_clock or np.ptp(rises) == 0):
            yield at, "counts up and starts again" if steps.min() < 0 else "counts up"
        elif len(counts) > 1 and counts.min() > 1 and (stands_out or may_be_time):
            in_blocks = np.count_nonzero(steps) < len(counts)
            in_turns = (values[len(counts) :] == values[: -len(counts)]).all()
            if may_be_time or counts.min() > 3 or (len(values) > 5 and (in_blocks or in_turns)):
                yield at, "has a few round values that repeat"
