"""Times, as people write them in clock columns and in the names of samples."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from basinet.errors import InputError, listing

UNIT = r"seconds?|secs?|s|minutes?|mins?|m|hours?|hrs?|h|days?|d|weeks?|wks?"
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_NUMBER = r"(?<!\d)\d{1,30}(?:[.,]\d{1,30})?(?!\d)"
_PREFIX = r"(day|week|hour)|time|tp|t|sample|s"
_MINUS = r"(?:(?<![^\s_])-)?"
_PLAIN = re.compile(rf"(?:{_PREFIX})?[\s_]?(-?{_NUMBER}(?:e[-+]?\d\d?)?)\s?({UNIT})?", re.I)
_ON_A_CLOCK = re.compile(r"(?:(\d{1,9}) days?,? )?(\d{1,9}):(\d\d)(?::(\d\d(?:\.\d+)?))?")
_REPEAT_LETTER = re.compile(r"(?<=\d)[a-c]$", re.I)
_WITH_UNIT = re.compile(
    rf"{_MINUS}{_NUMBER}\s?(?:{UNIT})(?![a-z])|(?<![a-z])(?:time|tp|t|day ?|week ?)_?{_NUMBER}",
    re.I,
)


def _read(cell: str) -> tuple[float, int | None] | None:
    """A number, and the seconds in its unit if it has one."""
    if plain := _PLAIN.fullmatch(cell):
        number, unit = plain[2], plain[3] or plain[1]
        return float(number.replace(",", ".")), _SECONDS.get(unit[0].lower()) if unit else None
    if clock := _ON_A_CLOCK.fullmatch(cell):
        days, hours, minutes, seconds = (float(part or 0) for part in clock.groups())
        return (days * 24 + hours) * 60 + minutes + seconds / 60, 60
    with suppress(ValueError):
        return (
            datetime.fromisoformat(cell).replace(tzinfo=None) - datetime.min
        ).total_seconds() / 3600, 3600
    return None


def is_time(cell: str) -> bool:
    return _read(cell) is not None


def read_times(cells: Sequence[str]) -> list[float] | None:
    """All in the commonest unit, which bare numbers are taken to have. None if any is no time."""
    times = [time for cell in cells if (time := _read(cell))]
    units = Counter(unit for _, unit in times if unit)
    usual = max(units, key=units.__getitem__, default=1)
    return (
        [number * (unit or usual) / usual for number, unit in times]
        if len(times) == len(cells)
        else None
    )


class Samples(NamedTuple):
    """For each sample: what names its series, and its time or number within that."""

    series: list[str]
    times: list[float]


def times_with_units(labels: Sequence[str]) -> Samples | None:
    return _split(labels, _WITH_UNIT)


def _split(labels: Sequence[str], time: re.Pattern[str]) -> Samples | None:
    """Each label's one time, and the rest of it, if that leaves no sample alone."""
    if not labels or any(len(time.findall(label)) != 1 for label in labels):
        return None
    series = [time.sub("", label) for label in labels]
    times = read_times([time.findall(label)[0] for label in labels])
    return Samples(series, times) if times and min(Counter(series).values()) > 1 else None


def read_labels(labels: Sequence[str]) -> Samples | None:
    """What names such as `WT_0` or `2h_rep1` say. None if they say nothing about order."""
    if times := read_times(labels):
        return Samples([""] * len(labels), times)
    if sum(bool(re.search(r"\d", label)) for label in labels) <= len(labels) / 2:
        return None
    if found := times_with_units(labels) or _split(labels, re.compile(_NUMBER)):
        return found
    # Such as 0a, 0b, 1, 2: a letter tells apart the few samples that share a time.
    times = read_times([_REPEAT_LETTER.sub("", label) for label in labels])
    if times and times == sorted(times):
        return Samples([""] * len(labels), times)
    raise InputError(
        f"the sample names {listing(labels, most=4)} do not show which form one series. "
        "Name them like WT_0h, or give each one's time with --times"
    )
