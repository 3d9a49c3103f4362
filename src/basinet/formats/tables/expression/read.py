"""Expression tables in any layout, turned into one with a row for each sample."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from basinet.errors import InputError, listing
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
from basinet.formats.tables.table import Row, TableFile, frame_rows, is_number
from basinet.formats.text import located
from basinet.model.experiment import Series
from basinet.model.intervention import split_names
from basinet.model.network import Note

_CHOICES = {
    "genes_in": ("rows", "columns"),
    "replicates": ("mean", "series"),
    "repeated_genes": ("mean", "first"),
}


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """What a table may leave open."""

    genes_in: Layout | None = None
    gene_column: str | None = None
    sheet: str | None = None
    times: str | Sequence[float] | None = None
    replicates: Literal["mean", "series"] | None = None
    repeated_genes: Literal["mean", "first"] | None = None

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in (None, *choices):
                raise InputError(f"{name} can be {' or '.join(choices)}, not {value!r}")

    def given_times(self) -> list[float] | None:
        if self.times is None:
            return None
        cells = split_names(self.times if isinstance(self.times, str) else map(str, self.times))
        if not (times := read_times(cells)):
            raise InputError(f"times must be like 0,10,20 or 0h,1h,2h, not {listing(cells, 4)!r}")
        return times


def read_file(file: TableFile, reading: TableOptions) -> Series:
    if geo.is_series_matrix(file.text):
        table, samples = geo.read_matrix(file, needs_times=reading.times is None)
        return _read(table, file.source, reading, samples)
    return _read(file.table(find_header, reading.sheet), file.source, reading)


def read_frame(frame: Any, reading: TableOptions) -> Series:
    return _read(frame_rows(frame), "the DataFrame", reading)


def _read(
    table: Sequence[Row], source: str, reading: TableOptions, samples: Samples | None = None
) -> Series:
    """The series in a table whose first row is its header."""
    header, rows = _tidied(table, source)
    notes: list[Note] = []
    header, rows = _without_summaries(header, rows, notes)
    with located(source, header.line):
        if is_long(header, rows):
            header, *rows = pivoted(header, rows)
        elif reading.gene_column or (reading.genes_in or layout_of(header, rows)) == "rows":
            header, *rows = transposed(header, rows, reading.gene_column, notes)
    columns = Columns(header, rows, source, reading.repeated_genes)
    levels = columns.levels()
    with located(source, 0):
        if times := reading.given_times():
            samples = Samples(samples.series if samples else columns.series_labels(), times)
        if samples and not len(samples.times) == len(samples.series) == len(levels):
            raise InputError(
                f"{len(levels):,} samples have levels, and {len(samples.times):,} times"
            )
        timing = columns.timing(samples)
        levels, runs, remarks = arrange(levels, timing, reading.replicates)
    return Series(tuple(columns.genes), levels, runs, source, (*notes, *columns.notes, *remarks))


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
