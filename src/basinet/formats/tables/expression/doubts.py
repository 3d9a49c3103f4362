"""Roles that a name leaves open, which options or the cells settle, or else a refusal."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np

from basinet.errors import InputError
from basinet.formats.tables.expression.columns import Column, called, having
from basinet.formats.tables.expression.measurements import Reading
from basinet.formats.tables.expression.roles import role_of
from basinet.formats.tables.expression.times import is_time, read_times
from basinet.formats.tables.table import is_number, label_of, plain
from basinet.model.settings import split_names
from basinet.runtime.arrays import F64

_OPTIONS = {"time_column": "time", "pseudotime": "pseudotime", "branch": "condition"}
_SPREAD = re.compile(r"(.+)[_.]S[DE]")
_MEAN = re.compile(r"[\W_]*(mean|av(era)?ge?|median)[\W_]*", re.I)


def settle_roles(columns: Sequence[Column], reading: Reading, *, fills: bool = True) -> None:
    """Leave at most one clock, or pseudotimes, and no "maybe" that the cells bear out.

    With `fills`, a blank label repeats the one above, as a spreadsheet saves a merged cell.
    """
    clocks = _clocks(columns)
    is_chosen = not reading.options.keys().isdisjoint(("time_column", "pseudotime"))
    for other in () if is_chosen else clocks[1:]:
        if not np.array_equal(np.sign(_steps(other)), np.sign(_steps(clocks[0]))):
            raise InputError(
                f"{clocks[0].name} and {other.name} both look like clocks, and disagree. Pick one "
                "with --time-column"
            )
    for one in (*clocks, *having(columns, "pseudotime")) if clocks or is_chosen else ():
        one.role = "time" if not is_chosen and one is clocks[0] else "technical"
    for one in filter(_holds_labels, having(columns, "maybe_condition", "maybe_replicate")):
        one.role = one.role.removeprefix("maybe_")
    for option, role in _OPTIONS.items():
        value = reading.options.get(option, ())
        for name in split_names(value) if option == "pseudotime" or not value else [value]:
            # Beside a sample sheet, the column is in one of the two.
            if "design" not in reading.options or plain(name) in (plain(c.name) for c in columns):
                called(columns, name).role = role
                reading.used.update({option} - {"branch"})  # That has its effect only on pools.
    if fills and not having(columns, "cell", "pseudotime"):
        for one in having(columns, "condition", "replicate"):
            filled: Iterator[str] = accumulate(one.cells, lambda above, cell: cell or above)
            one.values = list(filled)


def _times(column: Column) -> F64:
    return np.array(read_times(column.cells) if all(map(is_time, set(column.cells))) else [])


def _steps(column: Column) -> F64:
    return np.diff(_times(column))


def counts_up(column: Column) -> bool:
    """Whether the cells are times that only rise or start again, as no series of bits does."""
    times = _times(column)
    rises = (np.diff(times) >= 0) | (times[1:] == times[:1])
    return bool(len(set(times)) > 1 and not set(times) <= {0, 1} and rises.all())


def _clocks(columns: Sequence[Column]) -> list[Column]:
    """Beside a sure clock, T or h is one only if it tells the same times in another unit."""
    sure = sorted(having(columns, "time"), key=lambda one: one.name.lower() == "step")
    maybe = list(filter(counts_up, having(columns, "maybe_time")))
    if not sure:
        return [one for one in maybe if one.name != "T" or not (_steps(one) * 4 % 1).any()]
    if not maybe or np.count_nonzero(theirs := _steps(sure[0])) < 2:
        return sure
    unit = theirs / np.abs(theirs).max()
    return sure + [c for c in maybe if np.allclose(_steps(c) / abs(_steps(c)).max(), unit, 0.02)]


def _holds_labels(column: Column) -> bool:
    """Rep and Run are also genes, and a treatment of 0 or 1 may be an input."""
    labels, name = list(filter(None, column.cells)), column.name.lower()
    if not all(map(is_number, labels)) or name not in ("rep", "run", "treatment"):
        return True
    if set(labels) <= {"0", "1"}:
        half = len(labels) // 2
        return name == "rep" and half > 1 and labels == ["0"] * half + ["1"] * half
    numbers = set(map(str, range(len(set(labels)) + 1)))
    return name == "treatment" or (
        numbers >= {*labels} and 2 * len({*labels}) <= len(column.values)
    )


def _only_ends_like_a_spread(column: Column, genes: Sequence[Column]) -> bool:
    """PGRP_SD is a gene, unless a column PGRP or PGRP_mean, or another spread, stands beside it."""
    if not (found := _SPREAD.fullmatch(column.name)) or role_of(found[1]):
        return False
    others = (_MEAN.sub("", one.name) for one in genes if one is not column)
    return not any(name.lower() == found[1].lower() or _SPREAD.fullmatch(name) for name in others)


def doubtful(genes: list[Column], levels: F64, *, has_clock: bool) -> Iterator[tuple[Column, str]]:
    """The columns of numbers that look like a clock or a label, and why. `levels` is by gene."""
    for one in having(genes, "no_gene", "p_value", "cluster"):
        if not _only_ends_like_a_spread(one, genes):
            yield one, "is not named like a gene"
    for one in () if has_clock else filter(counts_up, having(genes, "maybe_time")):
        yield one, "counts up"
    is_round = (np.rint(levels * 4) == levels * 4).all(axis=1)
    stands_out = 2 * is_round.sum() <= len(genes)
    is_round[0] |= (abs(np.diff(levels[0], 2)) < 1e-8).all()
    for at in np.flatnonzero(is_round & ((levels != 0) & (levels != 1)).any(axis=1)).tolist():
        values, may_be_time = levels[at], not has_clock and genes[at].role == "maybe_time"
        leads = not has_clock and at == 0 and len(genes) > 1
        if not (stands_out or leads or may_be_time) or len(values) < (4 if values[0] else 3):
            continue
        counts, steps = np.unique(values, return_counts=True)[1], np.diff(values)
        rises = steps[values[1:] != values[0]]
        if len(counts) > 2 and rises.min() >= 0 and (not has_clock or np.ptp(rises) == 0):
            yield genes[at], "counts up and starts again" if steps.min() < 0 else "counts up"
        elif len(counts) > 1 and counts.min() > 1 and (stands_out or may_be_time):
            in_blocks = np.count_nonzero(steps) < len(counts)
            in_turns = (values[len(counts) :] == values[: -len(counts)]).all()
            if may_be_time or counts.min() > 3 or (len(values) > 5 and (in_blocks or in_turns)):
                yield genes[at], "has a few round values that repeat"


def refuse_misspelt(labels: Sequence[str]) -> None:
    """WT and wt are two things only if each has a whole set of rows, as genotypes AA and Aa may."""
    counts, first = Counter(labels), dict[str, str]()
    for label in counts:
        other = first.setdefault(label_of(label), label)
        if other != label and not counts[other] == counts[label] > 1:
            raise InputError(
                f"{other!r} and {label!r} look like one name. Spell them alike, or apart"
            )
