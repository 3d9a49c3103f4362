"""Expression tables: which cells are genes' levels, and which say when they were measured."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from basinet.errors import InputError, listing
from basinet.formats.checks import check_name
from basinet.formats.runs import Run, check_steps, find_runs
from basinet.formats.table import Row, is_number, read_number
from basinet.formats.text import located
from basinet.formats.times import UNIT, is_time, read_labels, read_times
from basinet.model.network import Note
from basinet.model.series import Series

Layout = Literal["rows", "columns"]

_TIME = re.compile(
    r"time[\s_]?(point|step)?s?|(hour|minute|day|second)s?|step|"
    rf"(time[\s_]?(point)?s?|t)[\s_.]*([(\[].*[)\]]|(?<=[\s_.e])({UNIT}))",
    re.I,
)
_MAYBE_TIME = re.compile(r"t|h|hrs?|mins?|secs?|[hd]p[ifat]|[zc]t", re.I)  # T is also a gene.
_INDEX = re.compile(r"|(sample|array)s?([\s_]?(id|name|number))?|index|unnamed: ?\d+", re.I)
_SERIES = re.compile(r"(series|replicate|experiment|condition|trajectory)([\s_]?id)?", re.I)
_MAYBE_SERIES = re.compile(r"rep|run", re.I)
_GENE = re.compile(r"genes?([\s_.]?(symbol|name|id))?|symbol|probe([\s_]?id)?|orf", re.I)


def find_header(rows: Sequence[Row]) -> int | None:
    """The first row that is as wide as the next one, which is mostly numbers."""
    for position, (row, below) in enumerate(pairwise(rows)):
        numbers, names = sum(map(is_number, below.cells)), sum(map(bool, row.cells))
        if numbers and names >= max(numbers - 1, 1) and len(below.cells) > 1:
            # If the row above is as full, this one is no header but a row of units or the like.
            above = sum(map(bool, rows[position - 1].cells)) if position else 0
            return position - (above >= max(names, 3))
    return None


def read_series(table: Sequence[Row], source: str, genes_in: Layout | None) -> Series:
    """The series in a table whose first row is its header."""
    if len(table) < 2:
        raise InputError(
            f"{source} is not an expression table, which has a header such as 'time,A,B' "
            "and then a row of numbers for each sample"
        )
    header, *rows = table
    if all(len(row.cells) == len(header.cells) + 1 and row.cells[-1] for row in rows):
        header = Row(header.line, ["", *header.cells])  # R leaves out the corner.
    rows = [row for row in rows if row.cells != header.cells]  # Pasted blocks repeat it.
    if not header.cell(0) and _GENE.fullmatch(header.cell(1)):  # Row numbers, from pandas or R.
        header, *rows = (Row(row.line, row.cells[1:]) for row in (header, *rows))
    with located(source, header.line):
        layout = genes_in or _layout(header, rows)
    if layout == "rows":
        header, *rows = _transposed(header, rows)
    columns = _Columns(header, rows, source)
    levels = columns.levels()
    with located(source, 0):
        runs = columns.runs()
    return Series(tuple(columns.genes), levels, runs, source, tuple(columns.notes))


def _layout(header: Row, rows: Sequence[Row]) -> Layout:
    if not rows:
        return "columns"
    corner, labels = header.cells[0], [row.cells[0] for row in rows]
    if _GENE.fullmatch(corner):
        return "rows"
    kinds = (_TIME, _INDEX, _SERIES)
    if any(kind.fullmatch(name) for name in header.cells if name for kind in kinds):
        return "columns"
    if all(is_number(name) for name in header.cells if name) and any(map(is_number, labels)):
        raise InputError("a header must name the genes")
    measured = [name for at, name in enumerate(header.cells) if at and is_number(rows[0].cell(at))]
    across = bool(measured) and all(map(is_time, measured))
    down = sum(map(is_time, labels)) > len(labels) / 2
    # Genes may be called S1 or T2, but hardly by bare numbers.
    if down and not (across and all(map(is_number, measured))):
        return "columns"
    if across and not down:
        return "rows"
    raise InputError(
        f"it is not clear whether {listing(labels, most=3)} are genes or samples. "
        "Say so with --genes-in rows or --genes-in columns"
    )


def _transposed(header: Row, rows: Sequence[Row]) -> list[Row]:
    """Columns become samples, and a sample's "line" is its column's number.

    Columns before the first numbered sample, or else before the first numbers, are annotations.
    """
    numeric = [c for c in range(1, len(header.cells)) if any(is_number(r.cell(c)) for r in rows)]
    numbered = [column for column in numeric if re.search(r"\d", header.cells[column])]
    first = min(numbered if 2 * len(numbered) > len(numeric) else numeric, default=1)
    samples = [
        Row(column + 1, [header.cells[column], *(row.cell(column) for row in rows)])
        for column in range(first, max(numeric, default=0) + 1)
        if header.cells[column] or column in numeric
    ]
    labels = "time" if all(is_time(sample.cells[0]) for sample in samples) else ""
    return [Row(0, [labels, *(row.cells[0] for row in rows)]), *samples]


class _Columns:
    """What each column is, in a table with a row for each sample."""

    def __init__(self, header: Row, rows: Sequence[Row], source: str) -> None:
        self._rows, self._source = rows, source
        self._place = "line" if header.line else "column"
        self.genes: dict[str, int] = {}
        self.notes: list[Note] = []
        self._clocks: list[list[str]] = []
        self._indexes: list[list[str]] = []
        self._labels: list[list[str]] = []
        for position in range(max(len(row.cells) for row in (header, *rows))):
            with located(source, header.line):
                self._add(header.cell(position), position, [row.cell(position) for row in rows])
        if not self.genes or not rows:
            raise InputError(f"{source} has no column of expression levels")

    def _add(self, name: str, position: int, cells: list[str]) -> None:
        numeric = any(map(is_number, cells))
        if _TIME.fullmatch(name) or (_MAYBE_TIME.fullmatch(name) and _steps_up(cells)):
            self._clocks.append(cells)
        elif _SERIES.fullmatch(name) or (_MAYBE_SERIES.fullmatch(name) and _are_labels(cells)):
            self._labels.append(list(accumulate(cells, _or_above)))
        elif not name and position and numeric:
            raise InputError(f"column {position + 1} has numbers but no name")
        elif (_INDEX.fullmatch(name) or not (position or numeric)) and any(cells):
            self._indexes.append(cells)
        elif numeric:
            self._add_gene(name, position, cells)
        elif name:
            self.notes.append(Note(f"The column {name} holds no numbers, and is not read."))

    def _add_gene(self, name: str, position: int, cells: list[str]) -> None:
        if self.genes.setdefault(check_name(name), position) != position:
            raise InputError(f"{name} appears twice. Average or rename its measurements")
        if position == 0 and len(set(steps := _steps_up(cells))) == 1:
            if len(steps) < len(cells) - 1:
                raise InputError(
                    f"{name} counts up and starts again. If it is a clock, call it time"
                )
            doubt = f"{name} rises in equal steps, and was read as a gene. If not, call it time."
            self.notes.append(Note(doubt, suspicious=True))

    def levels(self) -> NDArray[np.float64]:
        levels = np.empty((len(self._rows), len(self.genes)))
        for sample, row in enumerate(self._rows):
            cells = [row.cell(position) for position in self.genes.values()]
            try:
                levels[sample] = cells
            except ValueError:
                levels[sample] = np.nan
            for column in np.flatnonzero(~np.isfinite(levels[sample])).tolist():
                levels[sample, column] = self._level(row, column, cells[column])
        return levels

    def _level(self, row: Row, column: int, cell: str) -> float:
        try:
            return float(read_number(cell, "a level"))
        except InputError as error:
            missing = cell.lower() in ("", "na", "n/a", "nan", "null", "none")
            cause = "a level is missing. Fill it in, or delete the gene" if missing else error
            place = f"{self._place} {row.line}, gene {list(self.genes)[column]}"
            raise InputError(f"{self._source}, {place}: {cause}") from None

    def runs(self) -> tuple[Run, ...]:
        """Without a clock or a series column, the samples' names and empty lines are the guide."""
        labels, times = self._labels, self._clock()
        breaks = [False] * len(self._rows)
        if times is None and not labels and self._place == "line":
            gaps = [below.line - row.line for row, below in pairwise(self._rows)]
            usual = min(gaps, default=1)
            breaks = [gap > usual for gap in gaps]
        for index in self._indexes[::-1] if times is None and not labels else ():
            if named := read_labels(index):
                labels, times = [named.series], named.times
                break
        keys = [tuple(cells[sample] for cells in labels) for sample in range(len(self._rows))]
        runs = tuple(find_runs(keys, times, breaks))
        doubts = list(check_steps(times, runs)) if times else []
        self.notes += doubts if self._clocks else []  # Sample numbers need not be evenly spaced.
        return runs

    def _clock(self) -> list[float] | None:
        for row, cell in zip(self._rows, self._clocks[0] if self._clocks else (), strict=False):
            if not is_time(cell):
                raise InputError(
                    f"the time on {self._place} {row.line} is {cell!r}, which is not one"
                )
        return read_times(self._clocks[0]) if self._clocks else None


def _or_above(above: str, cell: str) -> str:
    """A spreadsheet saves a merged cell's value in its first row only."""
    return cell or above


def _steps_up(cells: Sequence[str]) -> list[float]:
    """The steps of a column that only rises or starts again, as no series of 0 and 1 can."""
    times = read_times(cells) or []
    steps = [after - before for before, after in pairwise(times) if after != times[0]]
    return steps if len(set(times)) > 2 and min(steps) > 0 else []


def _are_labels(cells: Sequence[str]) -> bool:
    """Rep and Run are also genes, whose levels are fractions or just 0 and 1."""
    return bool(set(cells) - {"0", "1"}) and not any("." in cell for cell in cells)
