"""The grammar of sample names: one time, perhaps a replicate, and the rest as the condition."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from basinet.errors import InputError
from basinet.formats.tables.expression.headers import P_VALUE
from basinet.formats.tables.expression.times import NUMBER, PREFIX, UNIT, is_time, read_times

_FILE = re.compile(
    r"([._]?(aligned|sorted(bycoord)?|markdup|dedup|out)(?=[._]))*"
    r"(\.(bam|sam|cram|cel|txt|tsv|counts?|gz))+$",
    re.I,
)
_REPLICATE = re.compile(r"(?<![a-z])(?:(?:bio)?rep(?:licate)?[\s_.-]?|r)(\d+)(?!\d)", re.I)
_LAST = re.compile(r"\0(?:.*[\s_.-])?(\d{1,2}|[a-f])$", re.I)
# The 7.2 of MCF7.2h is no time, but R puts an X before 7.2h.
_START = r"(?:(?<![^\s_])-)?(?<!\d)(?<!\d[.,])(?:(?<![a-wyz])|(?!\d+[.,]\d))"
_TIME = re.compile(
    rf"{_START}{NUMBER}[\s_.]?(?:{UNIT})(?![a-z0-9])|"
    rf"(?<![a-z0-9])(?:{PREFIX})[\s_]?{NUMBER}(?:{UNIT})?(?![a-z0-9])",
    re.I,
)
_EITHER_SIDE = re.compile(r"\d[\s_.](day|week|hour)[\s_]\d", re.I)  # mouse 1 day 2
_BARE = re.compile(rf"(?<![\d.,]){NUMBER}(?=$|[\s_-])")
_SAMPLE_NUMBER = re.compile(r"(?:s|sample|array)?[\s_.-]?(\d{1,9})", re.I)
_LETTERED = re.compile(r"(?<=\d)[a-c]$")
_NO_COURSE = re.compile(r"(cell|dose|conc).*|[ACGT]{8,}", re.I)
_MEASURE = re.compile(
    r"(?<![a-z])([tfr]pk?m|cpm|counts?|raw|norm\w*|mean|avg|average|median|s[de]|sem|std?(ev)?|"
    rf"err(or)?|var|cv|ci|call|detection|flag|[pq]|{P_VALUE.replace(' ', '.?')}|(log2?|l)fc)"
    r"(?![a-z])",
    re.I,
)


class Name(NamedTuple):
    """What one name says. A part that it does not give is ""."""

    time: str = ""
    condition: str = ""
    replicate: str = ""


class Names(NamedTuple):
    """What all the names say. Unless their `kind` is times, a `time` only gives an order."""

    kind: Literal["times", "steps", "numbers", "words"]
    parts: list[Name]


def has_time(name: str) -> bool:
    return is_time(name) or _TIME.search(_REPLICATE.sub("", name)) is not None


def stem(name: str) -> str:
    """Without what an aligner adds to a file. The folder is kept, as it may be all that differs."""
    return _FILE.sub("", name)


def _split(name: str, time: re.Pattern[str], fixed: set[str]) -> Name:
    """A name with no time, or with two that are not `fixed` in all names, gets none."""
    replicate = "_".join(_REPLICATE.findall(name))
    rest = _REPLICATE.sub("", name)
    found = [one for one in time.finditer(rest) if one[0] not in fixed]
    when = found[0][0] if len(found) == 1 and not _EITHER_SIDE.search(rest) else ""
    rest = f"{rest[: found[0].start()]}\0{rest[found[0].end() :]}" if when else f"\0{rest}"
    if not replicate and (last := _LAST.search(rest)) and (when or last.start(1) > 1):
        replicate, rest = last[1], rest[: last.start(1)]
    return Name(when, re.sub(r"[\s_.,]*\0[\s_.,]*", "_", rest).strip(" _.,"), replicate)


def _parts(names: Sequence[str], time: re.Pattern[str]) -> list[Name]:
    stems = list(map(stem, names))
    fixed = set.intersection(*(set(time.findall(_REPLICATE.sub("", one))) for one in stems))
    parts = [_split(one, time, fixed) for one in stems]
    if len({part.condition for part in parts}) == 1:
        return [part._replace(condition="") for part in parts]
    return parts


def _dotted(times: Sequence[str]) -> bool:
    """Whether, as in 2.1, 2.2, 4.1, 4.2, what follows the point could count replicates."""
    wholes, digits = zip(*(time.partition(".")[::2] for time in times), strict=True)
    counted = set(digits) - {""}
    return (
        len(set(wholes)) > 1 and 0 < len(counted) < 9 and counted == {*"12345678"[: len(counted)]}
    )


def best_reading(names: Sequence[str]) -> list[Name]:
    """What each name seems to say, for a person to correct."""
    try:
        return read_names(names).parts
    except InputError:
        parts = [Name(one) for one in names] if all(map(is_time, names)) else _parts(names, _TIME)
    if len({part.condition for part in parts}) == len(parts):  # Mere names group nothing.
        parts = [part._replace(condition="") for part in parts]
    if not _dotted([part.time for part in parts]):
        return parts
    return [Name(p.time.partition(".")[0], p.condition, p.time.partition(".")[2]) for p in parts]


def read_names(names: Sequence[str], *, numbers_are_times: bool = False) -> Names:
    """The one reading that explains every name, or a refusal that gives the cause."""
    numbers = list(map(_SAMPLE_NUMBER.fullmatch, names))
    if all(numbers) and not (numbers_are_times and all(map(is_time, names))):
        return Names("numbers", [Name(number[1]) for number in numbers if number])
    if all(name.isalpha() and not _NO_COURSE.fullmatch(name) for name in names):
        if len({re.sub("(?<=[a-z])[A-F]$", "", name) for name in names}) < len(names):
            raise InputError("they look like replicates, and give no times")
        return Names("words", [Name()] * len(names))
    # In 0a, 0b, 1, 2, a letter tells apart the few samples that share a time.
    bare = [_LETTERED.sub("", name) for name in names]
    if all(map(is_time, bare)) and not all(map(_LETTERED.search, names)):
        found = Names("times", [Name(name) for name in bare])
    elif any(part.time for part in _parts(names, _TIME)):
        found = Names("times", _parts(names, _TIME))
    else:
        found = Names(
            "steps", _parts([re.sub(r"^(\d+)([a-f])$", r"\1_\2", n) for n in names], _BARE)
        )
    _check(names, found)
    return found


def _check(names: Sequence[str], found: Names) -> None:
    for name, part in zip(names, found.parts, strict=True):
        if not is_time(part.time) or _NO_COURSE.fullmatch(name if found.kind == "steps" else ""):
            raise InputError(f"{name[:60]!r} gives no time, or more than one")
    if _dotted([part.time for part in found.parts]):
        example = next(part.time for part in found.parts if "." in part.time)
        raise InputError(f"{example} could be a time, or a time and a replicate")
    times = {part.time.upper() for part in found.parts}
    if any(times == {f"{letter}{n + 1}" for n in range(len(times))} for letter in "DH"):
        raise InputError(f"{found.parts[0].time} could be a time, or a donor or well")
    courses: dict[str, set[float]] = defaultdict(set)
    for part, time in zip(found.parts, read_times([p.time for p in found.parts]), strict=True):
        courses[part.condition].add(time)
    sizes = Counter(part[1:] for part in found.parts)
    for name, part in zip(names, found.parts, strict=True):
        if found.kind == "steps" and min(courses[part.condition]) != 0:
            raise InputError(f"the number in {name[:60]!r} has no unit, and may be no time")
        if len(courses[part.condition]) == 1 < len(names) or 1 < len(names) < 1.5 * len(sizes):
            raise InputError(f"they do not show which form one series with {name[:60]!r}")
        if _MEASURE.search(part.condition):
            raise InputError(f"{name[:60]!r} may be another measure of a sample, and no sample")
