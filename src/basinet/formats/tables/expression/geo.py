"""A GEO series matrix. Its samples come in no order, and are described in free text."""

import re
from collections import Counter
from collections.abc import Sequence

from basinet.errors import InputError
from basinet.formats.tables.expression.columns import Column, of_rows
from basinet.formats.tables.expression.headers import ABOUT_SAMPLES, MAYBE_REPLICATE, REPLICATE
from basinet.formats.tables.expression.layouts import genes_in_rows
from basinet.formats.tables.expression.measurements import Measurements, Reading
from basinet.formats.tables.expression.times import is_time
from basinet.formats.tables.table import TableFile

_TIME_FIELD = re.compile(
    r"time.*|(sampl|collect|harvest|treatment|incubation)\w*.time.*|(hour|day|minute)s?\b.*", re.I
)


def is_series_matrix(text: str) -> bool:
    return text.lstrip('"').startswith("!Series_")


def read_matrix(file: TableFile, reading: Reading) -> Measurements:
    """The levels, with what the first channel's characteristics say of each sample."""
    rows = file.rows("\t")
    body = [row for row in rows if not row.cells[0].startswith("!")]
    if len(body) < 2:
        raise InputError(
            "this is a GEO series matrix whose table is empty, as is usual for sequencing. The "
            "levels are in the series' supplementary files"
        )
    samples = list(filter(None, body[0].cells[1:]))
    data = genes_in_rows(of_rows(body), reading, samples)
    if len(data.names) != len(samples):
        raise InputError("its table does not have a column for each sample")
    data.titles = samples
    fields: dict[str, list[str]] = {}
    for row in rows:
        cells = [row.cell(at + 1) for at in range(len(samples))] if row.cells[0][:1] == "!" else []
        if row.cells[0] == "!Sample_title":
            data.titles = cells
        for at, cell in enumerate(cells if row.cells[0] == "!Sample_characteristics_ch1" else ()):
            key, _, value = cell.partition(":")
            if value:
                fields.setdefault(key.strip(), [""] * len(samples))[at] = value.strip()
    data.about = _described(fields, reading)
    return data


def _groups(values: Sequence[str]) -> bool:
    """A shared baseline may be alone, but most samples are not."""
    sizes = list(Counter(values).values())
    return len(sizes) > 1 and 2 * sizes.count(1) < len(values)


def _described(fields: dict[str, list[str]], reading: Reading) -> list[Column]:
    """Samples are of one series if they agree in every other field that groups them at all."""
    ignored = reading.ignored(list(fields))
    clocks = [name for name in fields if _TIME_FIELD.fullmatch(name) and name not in ignored]
    if chosen := reading.options.get("time_column"):
        return [Column(name, cells) for name, cells in fields.items() if name == chosen] + _labels(
            fields, {chosen, *ignored}
        )
    for name in clocks:
        if all(map(is_time, fields[name])) and len(set(fields[name])) > 1:
            return [Column("time", fields[name]), *_labels(fields, {name, *ignored})]
    return []


def _labels(fields: dict[str, list[str]], taken: set[str]) -> list[Column]:
    roles: dict[str, list[list[str]]] = {}
    for name, cells in fields.items():
        if name not in taken and _groups(cells) and not ABOUT_SAMPLES.fullmatch(name):
            repeats = REPLICATE.fullmatch(name) or MAYBE_REPLICATE.fullmatch(name)
            roles.setdefault("replicate" if repeats else "condition", []).append(cells)
    return [
        Column(
            role, [", ".join(cell or "-" for cell in cells) for cells in zip(*lists, strict=True)]
        )
        for role, lists in roles.items()
    ]
