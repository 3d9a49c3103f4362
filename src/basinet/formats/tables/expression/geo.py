"""A GEO series matrix. Its samples come in no order, and tell their times in free text."""

import re
from collections import Counter
from collections.abc import Sequence

from basinet.errors import InputError, listing
from basinet.formats.tables.expression.times import Samples, read_times, times_with_units
from basinet.formats.tables.table import Row, TableFile

_TIME_FIELD = re.compile(
    r"time.*|(sampl|collect|harvest|treatment|incubation)\w*.time.*|(hour|day|minute)s?\b.*", re.I
)


def is_series_matrix(text: str) -> bool:
    return text.lstrip('"').startswith("!Series_")


def read_matrix(file: TableFile, *, needs_times: bool) -> tuple[list[Row], Samples | None]:
    rows = file.rows("\t")
    table = [row for row in rows if not row.cells[0].startswith("!")]
    if len(table) < 2:
        raise InputError(
            f"{file.source} is a GEO series matrix whose table is empty, as is usual for "
            "sequencing. The levels are in the series' supplementary files"
        )
    count = len(table[0].cells) - 1

    def described(key: str) -> list[list[str]]:
        lines = (row for row in rows if row.cells[0].startswith(key))
        return [[row.cell(at + 1) for at in range(count)] for row in lines]

    titles = next(iter(described("!Sample_title")), [""] * count)
    samples = times_with_units(titles) or _from_fields(described("!Sample_characteristics"), count)
    if samples is None and needs_times:
        raise InputError(
            f"{file.source} shows no time course: neither the samples' titles "
            f"({listing(titles, 3)}) nor their characteristics give times. If it is one, give each "
            "sample's with --times"
        )
    return table, samples


def _groups(values: Sequence[str]) -> bool:
    """A shared baseline may be alone, but most samples are not."""
    return 2 * list(Counter(values).values()).count(1) < len(values)


def _from_fields(lines: Sequence[Sequence[str]], count: int) -> Samples | None:
    """Samples are of one series if they agree in every other field that groups them at all."""
    fields: dict[str, list[str]] = {}
    for line in lines:
        for at, cell in enumerate(line):
            key, _, value = cell.partition(":")
            if value:
                fields.setdefault(key.strip(), [""] * count)[at] = value.strip()
    for name in filter(_TIME_FIELD.fullmatch, fields):
        if (times := read_times(fields[name])) and len(set(times)) > 1:
            others = [values for key, values in fields.items() if key != name and _groups(values)]
            labels = ["\n".join(values[at] for values in others) for at in range(count)]
            if len(set(zip(labels, times, strict=True))) > len(set(labels)):
                return Samples(labels, times)
    return None
