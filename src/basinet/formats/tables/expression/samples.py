"""What each sample is: its time, condition, replicate and clamps."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from basinet.errors import InputError, hint, listing
from basinet.formats.tables.expression.columns import Column, is_missing, refuse_misspelt
from basinet.formats.tables.expression.headers import ABOUT_SAMPLES
from basinet.formats.tables.expression.measurements import Measurements, Reading
from basinet.formats.tables.expression.roles import Roles, labels_of
from basinet.formats.tables.expression.sample_names import Name, Names, read_names
from basinet.formats.tables.expression.times import is_steady, is_time, read_times
from basinet.model.intervention import Intervention
from basinet.model.settings import split_names

_CLAMP = re.compile(r"([^=]+?)\s*=\s*(?:(0|ko|off)|1|oe|on)", re.I)


class Sample(NamedTuple):
    """One sample. Its `step` puts it in order, and is its time if it `is_timed`."""

    step: float | None
    is_timed: bool = False
    steady: bool = False
    condition: str = ""
    replicate: str = ""
    clamp: Intervention = Intervention()
    ends_series: bool = False

    @property
    def identity(self) -> tuple[object, ...]:
        """All that tells it from another sample."""
        return self.step, self.steady, self.condition, self.replicate, self.clamp


def describe(data: Measurements, roles: Roles, reading: Reading) -> list[Sample]:
    """The samples as their columns describe them and, where those are silent, their names."""
    count = data.levels.shape[0]
    clock = _given_times(reading, count) or (roles.time and _clock(roles.time, data, reading))
    is_labelled = bool(roles.condition or roles.replicate)
    named = Names("words", [Name()] * count)
    if roles.pseudotime:
        clock = ["0"] * count
    elif not clock:
        named = _by_name(data, reading, is_labelled=is_labelled)
        for one in roles.rest if named.kind != "times" else ():
            if not one.is_numeric and len(set(one.cells)) > 1 and all(map(is_time, one.cells)):
                raise InputError(f"{one.name} holds times. Name it with --time-column or --ignore")
    elif data.names and not (is_labelled or data.is_declared or "times" in reading.options):
        with suppress(InputError):
            if (found := read_names(data.titles or data.names)).kind == "times":
                named = found
    cells = clock or [part.time for part in named.parts]
    timed = {at: cell for at, cell in enumerate(cells) if cell and not is_steady(cell)}
    steps = dict(zip(timed, read_times(list(timed.values())), strict=True))
    fills = not (data.is_declared or data.are_cells)
    conditions = labels_of(roles.condition, fills=fills) or [part.condition for part in named.parts]
    replicates = labels_of(roles.replicate, fills=fills) or [part.replicate for part in named.parts]
    clamps = _clamps(labels_of(roles.clamp, fills=False) or [""] * count, data, reading)
    refuse_misspelt(conditions)
    refuse_misspelt(replicates)
    ends = _ends(data, at_empty_lines=not (clock or is_labelled))
    is_timed = bool(clock) or named.kind == "times"
    samples = [
        Sample(steps.get(at), is_timed, is_steady(cells[at]), *labels)
        for at, labels in enumerate(zip(conditions, replicates, clamps, ends, strict=True))
    ]
    if not data.are_cells and not roles.pseudotime:
        _refuse_unread_groups(samples, roles.rest, data, is_labelled=is_labelled or any(ends))
    reading.set_aside("annotation", (one.name for one in roles.spare + roles.rest))
    return samples


def _given_times(reading: Reading, count: int) -> list[str]:
    if (given := reading.use("times")) is None:
        return []
    cells = split_names(given if isinstance(given, str) else map(str, given))
    if not cells or not all(is_time(cell) or is_steady(cell) for cell in cells):
        raise InputError(f"times must be like 0,10,20 or 0h,1h,2h, not {listing(cells, 4)!r}")
    if len(cells) == 1 and is_steady(cells[0]):
        return cells * count
    if len(cells) != count:
        raise InputError(f"{count:,} samples have levels, and {len(cells):,} times")
    return cells


def _clock(column: Column, data: Measurements, reading: Reading) -> Sequence[str]:
    reading.use("time_column")
    for cell in dict.fromkeys(column.cells):
        if not (is_time(cell) or is_steady(cell)):
            at = column.cells.index(cell)
            place = f"of {data.names[at]}" if data.names else f"of sample {at + 1}"
            raise InputError(
                f"the time {f'on line {data.places[at]}' if data.places else place} is "
                f"{cell[:60]!r}, which is not one. Write a number, such as 2 or 2h, or steady"
            )
    return column.cells


def _by_name(data: Measurements, reading: Reading, *, is_labelled: bool) -> Names:
    """With no clock, the names must give the order, or else plainly leave it to the file."""
    if data.are_cells:
        raise InputError(
            "these are cells in no order, which are no time course. Name the column that orders "
            "them with --pseudotime or --time-column"
        )
    names, found = data.titles or data.names, Names("words", [Name()] * data.levels.shape[0])
    try:
        if any(names):
            found = read_names(names, numbers_are_times=data.in_any_order)
        if data.titles and found.kind != "times":
            raise InputError("they, like the characteristics, show no time course")
    except InputError as error:
        if data.in_any_order or not is_labelled:
            raise InputError(
                f"the sample names {listing(names, 4)} cannot be read: {error}. {_way_on(reading)}"
            ) from None
    if found.kind == "times":
        times, conditions, replicates = (len(set(part)) for part in zip(*found.parts, strict=True))
        reading.note(
            f"The sample names give times: {times:,}; conditions: {conditions:,}; replicates: "
            f"{replicates:,}."
        )
    else:
        order = "the file" if found.kind == "words" else "the numbers in their names"
        reading.note(
            f"No times are given, so the samples are taken to be in the order of {order}.",
            suspicious=found.kind == "words"
            and data.in_any_order
            and "genes_in" not in reading.options,
        )
    return found


def _way_on(reading: Reading) -> str:
    if draft := reading.options.get("draft_design"):
        return f"Correct the draft in {draft}, and give it with --design"
    return (
        "Describe the samples in a sheet, with --design (--draft-design writes a draft of it), "
        "or give each one's time with --times"
    )


def _clamps(cells: Sequence[str], data: Measurements, reading: Reading) -> list[Intervention]:
    clamps = {cell: _clamp(cell) for cell in dict.fromkeys(cells)}
    genes = set(data.genes)
    if unknown := [gene for clamp in clamps.values() for gene in clamp if gene not in genes]:
        reading.note(f"Clamped, but not measured: {listing(dict.fromkeys(unknown))}.")
        by_case = {gene.casefold(): gene for gene in data.genes}
        if typo := next((gene for gene in unknown if gene.casefold() in by_case), None):
            raise InputError(f"the clamped {typo} is no gene. {hint(typo, data.genes)}")
    return [clamps[cell] for cell in cells]


def _clamp(cell: str) -> Intervention:
    held: dict[str, int] = {}
    for part in re.split(r"\s*[,;]\s*", cell):
        if is_missing(part) or part.upper() == "WT":
            continue
        found = _CLAMP.fullmatch(part)
        if not found or found[1] in held:
            raise InputError(f"the clamp {cell[:60]!r} is not like G3=0 or A=0,B=1")
        held[found[1]] = 0 if found[2] else 1
    return Intervention(held)


def _ends(data: Measurements, *, at_empty_lines: bool) -> list[bool]:
    """Whether a heading follows each sample, or more empty lines than is usual."""
    if data.in_any_order:
        return [False] * int(data.levels.shape[0])
    spans, headings = [range(*pair) for pair in pairwise(data.places)], set(data.headings)
    usual = min(map(len, spans), default=1)
    ends = (not headings.isdisjoint(s) or (at_empty_lines and len(s) > usual) for s in spans)
    return [*ends, False]


def _refuse_unread_groups(
    samples: Sequence[Sample], unread: Sequence[Column], data: Measurements, *, is_labelled: bool
) -> None:
    """A column with no role must not be all that tells two series apart."""
    in_file_order = not is_labelled and not any(one.is_timed or one.condition for one in samples)
    repeats = any(a.identity == b.identity for a, b in pairwise(samples))
    may_restart = not (repeats or data.is_declared)
    for column in unread:
        sizes = Counter(column.cells)
        if ABOUT_SAMPLES.fullmatch(column.name) or not column.makes_groups:
            continue
        blocks = 1 + sum(a != b for a, b in pairwise(column.cells))
        alike = {one.identity for one in samples if one.is_timed and not one.steady}
        apart = {
            (one.identity, cell)
            for one, cell in zip(samples, column.cells, strict=True)
            if one.identity in alike
        }
        restarts = blocks == len(sizes) and may_restart
        if "" not in sizes and (
            (in_file_order and blocks == len(sizes)) or (len(apart) > len(alike) and not restarts)
        ):
            raise InputError(
                f"{column.name} puts the samples in groups ({listing(sizes, 3)}). If each is a "
                "series, call it condition or replicate. If not, name it with --ignore"
            )
