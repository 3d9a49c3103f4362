"""Expression tables in any layout, turned into one with a row for each sample."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

from basinet.api import public
from basinet.errors import InputError, listing
from basinet.formats.sources import locate, origin_fields, warn_of
from basinet.formats.tables.expression import geo
from basinet.formats.tables.expression.columns import Columns
from basinet.formats.tables.expression.headers import GENE, INDEX, SUMMARY, find_header
from basinet.formats.tables.expression.layouts import (
    Layout,
    is_long,
    layout_of,
    pivoted,
    transposed,
    width_of,
)
from basinet.formats.tables.expression.series_bounds import arrange
from basinet.formats.tables.expression.times import Samples, read_times
from basinet.formats.tables.table import Row, frame_rows, is_number, open_file
from basinet.formats.text import located
from basinet.frames import DataFrame
from basinet.model.experiment import Series
from basinet.model.network import Note
from basinet.model.settings import split_names

_CHOICES = {
    "genes_in": ("rows", "columns"),
    "replicates": ("mean", "series"),
    "repeated_genes": ("mean", "first"),
}


@public
def load_series(
    series: str | os.PathLike[str] | DataFrame,
    *,
    genes_in: Layout | None = None,
    gene_column: str | None = None,
    sheet: str | None = None,
    times: str | Sequence[float] | None = None,
    replicates: Literal["mean", "series"] | None = None,
    repeated_genes: Literal["mean", "first"] | None = None,
) -> Series:
    """Read expression over time from a table, a DataFrame, or the name of a bundled example.

    The options settle what a table leaves open. Most tables need none.

    Returns
    -------
    Series
        The `genes`, their `levels` by sample, the samples' `times`, and the `runs` of samples
        that form each series.

    Examples
    --------
    >>> load_series("budding-yeast-series")
    <Series budding-yeast-series: 11 genes, 13 samples in 1 series>
    """
    options = {name: value for name, value in locals().items() if name != "series"}
    for name, choices in _CHOICES.items():
        if options[name] not in (None, *choices):
            raise InputError(f"{name} can be {' or '.join(choices)}, not {options[name]!r}")
    if isinstance(series, str | os.PathLike):
        source = os.fspath(series)
        path = locate(source, "series")
        file, samples = open_file(path, source), None
        if geo.is_series_matrix(file.text):
            table, samples = geo.read_matrix(file, needs_times=times is None)
        else:
            table = file.table(find_header, sheet)
        loaded = _read(table, source, options, samples)
        loaded = replace(loaded, **origin_fields(path, source, options, loaded.notes))
    elif hasattr(series, "columns"):
        loaded = _read(frame_rows(series), "the DataFrame", options)
    else:
        raise InputError(f"expected a path or a DataFrame, not {type(series).__name__}")
    warn_of(loaded.notes)
    return loaded


def _given_times(given: str | Sequence[float]) -> list[float]:
    cells = split_names(given if isinstance(given, str) else map(str, given))
    if not (times := read_times(cells)):
        raise InputError(f"times must be like 0,10,20 or 0h,1h,2h, not {listing(cells, 4)!r}")
    return times


def _read(
    table: Sequence[Row], source: str, options: dict[str, Any], samples: Samples | None = None
) -> Series:
    """The series in a table whose first row is its header."""
    header, rows = _tidied(table, source)
    notes: list[Note] = []
    header, rows = _without_summaries(header, rows, notes)
    with located(source, header.line):
        if is_long(header, rows):
            header, *rows = pivoted(header, rows)
        elif options["gene_column"] or (options["genes_in"] or layout_of(header, rows)) == "rows":
            header, *rows = transposed(header, rows, options["gene_column"], notes)
    columns = Columns(header, rows, source, options["repeated_genes"])
    levels = columns.levels()
    with located(source, 0):
        if options["times"] is not None:
            times = _given_times(options["times"])
            samples = Samples(samples.series if samples else columns.series_labels(), times)
        if samples and not len(samples.times) == len(samples.series) == len(levels):
            raise InputError(
                f"{len(levels):,} samples have levels, and {len(samples.times):,} times"
            )
        timing = columns.timing(samples)
        levels, runs, clock, remarks = arrange(levels, timing, options["replicates"])
    notes += [*columns.notes, *remarks]
    return Series(tuple(columns.genes), levels, runs, source, tuple(notes), times=tuple(clock))


def _tidied(table: Sequence[Row], source: str) -> tuple[Row, list[Row]]:
    header, *rows = table or [Row(0, [])]
    rows = [row for row in rows if row.cells != header.cells]  # Pasted blocks repeat it.
    if not rows:
        raise InputError(
            f"{source} is not an expression table, which has a header such as 'time,A,B' "
            "and then a row of numbers for each sample"
        )
    if all(len(row.cells) == len(header.cells) + 1 for row in rows) and any(
        r.cells[-1] for r in rows
    ):
        header = Row(header.line, ["", *header.cells])  # R leaves out the corner.
    numbered = all(is_number(row.cells[0]) for row in rows) and not is_number(rows[0].cell(1))
    if GENE.fullmatch(header.cell(1)) and (
        not header.cell(0) or (numbered and INDEX.fullmatch(header.cell(0)))
    ):
        header, *rows = (Row(row.line, row.cells[1:]) for row in (header, *rows))  # Row numbers.
    return header, rows


def _without_summaries(header: Row, rows: list[Row], notes: list[Note]) -> tuple[Row, list[Row]]:
    """A last row or column called Total, Mean or the like is neither a gene nor a sample."""
    dropped, width = [], width_of(header)
    while len(rows) > 1 and SUMMARY.fullmatch(rows[-1].cell(0)):
        dropped.append(rows.pop().cell(0))
    while width > 2 and SUMMARY.fullmatch(header.cells[width - 1]) and not is_long(header, rows):
        width -= 1
        dropped.append(header.cells[width])
    if width < width_of(header):
        header, *rows = (Row(row.line, row.cells[:width]) for row in (header, *rows))
    if dropped:
        notes.append(Note(f"Left out, as they sum up the others: {listing(dropped)}."))
    return header, rows
