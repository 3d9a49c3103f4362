"""Expression tables: which cells are genes' levels, and where each series starts."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from basinet.errors import InputError, listing
from basinet.formats.checks import check_name
from basinet.formats.table import Row, is_number, read_number
from basinet.formats.text import located
from basinet.model.network import Note
from basinet.model.series import Series

Layout = Literal["rows", "columns"]

_UNIT = r"s|sec|seconds?|m|min|mins|minutes?|h|hr|hrs|hours?|d|days?"
_TIME = re.compile(
    rf"(time[\s_]?(point|step)?s?|(hour|minute|day|second)s?|step)([\s_.]*[(\[]?({_UNIT})[)\]]?)?",
    re.I,
)
_INDEX = re.compile(r"|(sample|array)s?([\s_]?(id|name|number))?|index|unnamed: ?\d+", re.I)
_SERIES = re.compile(r"(series|replicate|experiment|condition|trajectory)([\s_]?id)?|rep|run", re.I)
_GENE = re.compile(r"genes?([\s_.]?(symbol|name|id))?|symbol|probe([\s_]?id)?|orf", re.I)
_MOMENT = re.compile(rf"(?:t|tp|time|s|sample|day)?[\s_]?(-?\d+(?:\.\d+)?)\s?(?:{_UNIT})?", re.I)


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
    if (genes_in or _layout(header, rows, source)) == "rows":
        header, *rows = _transposed(header, rows)
    columns = _Columns(header, rows, source)
    runs = tuple(columns.runs())
    notes = [*columns.notes, *columns.spacing_notes(runs)]
    return Series(tuple(columns.genes), columns.levels(), runs, source, tuple(notes))


def _layout(header: Row, rows: Sequence[Row], source: str) -> Layout:
    corner, labels = header.cells[0], [row.cells[0] for row in rows]
    if _GENE.fullmatch(corner):
        return "rows"
    if sum(map(is_number, labels)) > len(labels) / 2:
        if all(is_number(cell) for cell in header.cells if cell):
            raise InputError(f"{source}, line {header.line}: a header must name the genes")
        return "columns"
    across, down = (
        all(map(_MOMENT.fullmatch, filter(None, names))) for names in (header.cells[1:], labels)
    )
    if across != down:
        return "rows" if across else "columns"
    named = any(kind.fullmatch(c) for c in header.cells if c for kind in (_TIME, _INDEX, _SERIES))
    if named:
        return "columns"
    raise InputError(
        f"{source}: it is not clear whether {listing(labels, most=3)} are genes or samples. "
        "Say so with --genes-in rows or --genes-in columns"
    )


def _transposed(header: Row, rows: Sequence[Row]) -> list[Row]:
    """Columns of numbers become samples. A sample's "line" is then its column's number."""
    numeric = [c for c in range(1, len(header.cells)) if any(is_number(r.cell(c)) for r in rows)]
    moments = [_MOMENT.fullmatch(header.cells[column]) for column in numeric]
    names = Row(0, ["time" if all(moments) else "", *(row.cells[0] for row in rows)])
    samples = [
        Row(column + 1, [moment[1] if moment else "", *(row.cell(column) for row in rows)])
        for column, moment in zip(numeric, moments, strict=True)
    ]
    return [names, *samples]


class _Columns:
    """What each column is, in a table with a row for each sample."""

    def __init__(self, header: Row, rows: Sequence[Row], source: str) -> None:
        self._rows, self._source = rows, source
        self._place = "line" if header.line else "column"
        self.genes: dict[str, int] = {}
        self.notes: list[Note] = []
        self._times: list[float] | None = None
        self._counter: list[float] | None = None
        self._labels: list[list[str]] = []
        for position in range(max(len(row.cells) for row in (header, *rows))):
            with located(source, header.line):
                self._add(header.cell(position), position, [row.cell(position) for row in rows])
        if not self.genes or not rows:
            raise InputError(f"{source} has no column of expression levels")

    def _add(self, name: str, position: int, cells: list[str]) -> None:
        numeric = any(map(is_number, cells))
        if _TIME.fullmatch(name) or (position == 0 and name in "tT" and _counts_up(cells, name)):
            self._times = self._times or _moments(cells)
        elif _SERIES.fullmatch(name) and (name.lower() not in ("rep", "run") or _are_labels(cells)):
            self._labels.append(cells)
        elif not name and position and numeric:
            raise InputError(f"column {position + 1} has numbers but no name")
        elif _INDEX.fullmatch(name) or (position == 0 and _counts_up(cells, "")):
            self._counter = self._counter or _moments(cells)
        elif not numeric:
            self.notes.append(Note(f"The column {name} holds no numbers, and is not read."))
        elif self.genes.setdefault(check_name(name), position) != position:
            raise InputError(f"{name} appears twice. Average or rename its measurements")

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
            cause = "a level is missing. Fill it in, or leave out the gene" if missing else error
            place = f"{self._place} {row.line}, gene {list(self.genes)[column]}"
            raise InputError(f"{self._source}, {place}: {cause}") from None

    def runs(self) -> Iterator[tuple[int, ...]]:
        """A series ends with its label, where time starts again, or else at an empty line."""
        groups: dict[tuple[str, ...], list[int]] = {}
        for sample in range(len(self._rows)):
            groups.setdefault(tuple(cells[sample] for cells in self._labels), []).append(sample)
        gaps = [below.line - row.line for row, below in pairwise(self._rows)]
        usual_gap, clock = min(gaps, default=1), self._times or self._counter
        by_gaps = self._place == "line" and not self._times and not self._labels
        for samples in groups.values():
            run = samples[:1]
            for before, after in pairwise(samples):
                if (clock and clock[after] < clock[before]) or (
                    by_gaps and gaps[before] > usual_gap
                ):
                    yield tuple(run)
                    run = []
                run.append(after)
            yield tuple(run)

    def spacing_notes(self, runs: Sequence[Sequence[int]]) -> Iterator[Note]:
        if self._times is None:
            return
        times = self._times
        steps = Counter(
            float(f"{times[b] - times[a]:.3g}") for run in runs for a, b in pairwise(run)
        )
        if 3 * steps[0] > steps.total():
            raise InputError(
                f"{self._source}: many time points repeat. If these are replicates, "
                "add a column called replicate that tells them apart"
            )
        if len(steps) > 1:
            yield Note(
                f"Time steps are uneven, from {min(steps):g} to {max(steps):g}. "
                "Each counts as one step.",
                suspicious=True,
            )


def _moments(cells: Sequence[str]) -> list[float] | None:
    matches = [_MOMENT.fullmatch(cell.replace(",", ".")) for cell in cells]
    return [float(match[1]) for match in matches if match] if all(matches) else None


def _counts_up(cells: Sequence[str], name: str) -> bool:
    """Whether a first column is a clock. Without a clock's name, it must be 0, 1, 2 or 1, 2, 3."""
    moments = _moments(cells) or []
    steps = [after - before for before, after in pairwise(moments) if after != moments[0]]
    if name:
        return len(steps) > 1 and min(steps) > 0 and len(set(moments)) > 2
    return len(set(moments)) > 3 and moments[0] in (0, 1) and set(steps) == {1}


def _are_labels(cells: Sequence[str]) -> bool:
    """Rep and Run are also genes, whose levels are fractions or just 0 and 1."""
    return set(cells) - {"0", "1"} != set() and not any("." in cell for cell in cells)
