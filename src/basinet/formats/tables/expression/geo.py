"""A GEO series matrix. Its samples come in no order, and are described in free text."""

import re

from basinet.errors import InputError
from basinet.formats.tables.expression.columns import Column, called, matching, of_rows
from basinet.formats.tables.expression.headers import (
    ABOUT_SAMPLES,
    MAYBE_REPLICATE,
    REPLICATE,
    is_called,
)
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


def _described(fields: dict[str, list[str]], reading: Reading) -> list[Column]:
    """Samples are of one series if they agree in every other field that groups them at all."""
    ignored = reading.ignored(list(fields))
    columns = [Column(name, cells) for name, cells in fields.items() if name not in ignored]
    clocks = [c for c in matching(columns, _TIME_FIELD) if all(map(is_time, c.cells))]
    clocks = [one for one in clocks if len(set(one.cells)) > 1]
    if chosen := reading.options.get("time_column"):
        clocks = [called(columns, chosen)]
    if not clocks:
        return []
    about = [Column(chosen or "time", clocks[0].cells)]
    for one in columns:
        if one is not clocks[0] and one.makes_groups and not ABOUT_SAMPLES.fullmatch(one.name):
            role = "replicate" if is_called(one.name, REPLICATE, MAYBE_REPLICATE) else "condition"
            about.append(Column(role, [cell or "-" for cell in one.cells]))
    return about
