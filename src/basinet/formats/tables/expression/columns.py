"""A table as named columns, from a file or a DataFrame."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from basinet.errors import InputError, hint
from basinet.formats.tables.expression.headers import GENE, HEADER_ROWS, SAMPLE, TIME, is_called
from basinet.formats.tables.expression.times import is_time
from basinet.formats.tables.table import (
    LARGEST_NUMBER,
    Row,
    is_number,
    label_of,
    plain,
    read_number,
)
from basinet.runtime.arrays import F64

_ROWS_SEARCHED, _SETTINGS_ABOVE = 10_000, 30
_NUMBER = int | float | np.number | np.bool_
_MISSING = re.compile(r"|#?n/a|na|nan|nd|n\.[ad]\.|null|none|--?|[?.]|undet\w*|no c[tq]", re.I)
_LIKE_A_NUMBER = re.compile(
    r"[<>~]? ?[-+\N{MINUS SIGN}\N{EN DASH}]?[.,]?\d[\d.,'\s]*(e[-+]?\d+)?%?", re.I
)


def is_missing(cell: str) -> bool:
    return _MISSING.fullmatch(cell) is not None


@dataclass(frozen=True, eq=False)
class Column:
    """A file's cells; or a DataFrame's numbers, or its text, which is never read as levels."""

    name: str
    values: Sequence[str] | F64
    is_text: bool = False

    @cached_property
    def cells(self) -> Sequence[str]:
        if isinstance(self.values, np.ndarray):
            return ["" if x != x else repr(x).removesuffix(".0") for x in self.values.tolist()]
        return self.values

    @cached_property
    def has_numbers(self) -> bool:
        if isinstance(self.values, np.ndarray):
            return not np.isnan(self.values).all()
        return any(map(_LIKE_A_NUMBER.fullmatch, self.values))

    @cached_property
    def is_numeric(self) -> bool:
        """Whether most of the first cells that are filled are numbers."""
        if isinstance(self.values, np.ndarray) or not self.has_numbers:
            return self.has_numbers
        filled = [cell for cell in self.values[:200] if not is_missing(cell)]
        return 2 * sum(bool(_LIKE_A_NUMBER.fullmatch(cell)) for cell in filled) >= len(filled)

    @property
    def repeats(self) -> bool:
        return len(set(self.cells)) < len(self.cells)

    @property
    def makes_groups(self) -> bool:
        """Whether it puts the rows in groups. A shared baseline may be alone, but most are not."""
        sizes = list(Counter(self.cells).values())
        return len(sizes) > 1 and 2 * sizes.count(1) < len(self.cells)

    def take(self, rows: Sequence[int]) -> "Column":
        if isinstance(self.values, np.ndarray):
            return Column(self.name, self.values[list(rows)])
        return Column(self.name, [self.values[row] for row in rows], self.is_text)


class Table(NamedTuple):
    """Columns, each row's line in the file, and the lines of the headings between rows."""

    columns: list[Column]
    lines: Sequence[int]
    headings: Sequence[Row] = ()

    def take(self, rows: Sequence[int]) -> "Table":
        if len(rows) == len(self.lines):
            return self
        columns = [column.take(rows) for column in self.columns]
        return self._replace(columns=columns, lines=[self.lines[row] for row in rows])

    def levels(self, column: Column, genes: Sequence[str] = ()) -> F64:
        """The column as numbers, and NaN where missing. `genes` names the rows, if they are."""
        if column.is_text and column.has_numbers:
            raise InputError(
                f"{column.name} holds text. Convert it with pandas.to_numeric, or use --ignore"
            )
        values = column.values
        with suppress(ValueError):
            if not isinstance(values, np.ndarray) and "_" not in "".join(values):
                values = np.array([float(cell or "nan") for cell in values])
            if isinstance(values, np.ndarray) and not (np.abs(values) >= LARGEST_NUMBER).any():
                return values
        levels = np.empty(len(values))
        for row, cell in enumerate(column.cells):
            try:
                levels[row] = _level(cell)
            except InputError as error:
                gene = f"{genes[row]}, column {column.name}" if genes else column.name
                raise InputError(f"line {self.lines[row]}, gene {gene}: {error}") from None
        return levels


def _level(cell: str) -> float:
    try:  # Faster than suppress, for each cell.
        if abs(level := float(cell)) < LARGEST_NUMBER and "_" not in cell:
            return level
    except ValueError:
        pass
    return np.nan if is_missing(cell) else float(read_number(cell, "a level"))


def refuse_misspelt(labels: Sequence[str]) -> None:
    """WT and wt are two things only if each has a whole set of rows, as genotypes AA and Aa may."""
    counts, first = Counter(labels), dict[str, str]()
    for label in counts:
        other = first.setdefault(label_of(label), label)
        if other != label and not counts[other] == counts[label] > 1:
            raise InputError(
                f"{other!r} and {label!r} look like one name. Spell them alike, or apart"
            )


def called(columns: Sequence[Column], name: str) -> Column:
    """The column that an option names."""
    found = [one for one in columns if one.name == name]
    if not (found := found or [one for one in columns if plain(one.name) == plain(name)]):
        raise InputError(f"there is no column {name}. {hint(name, [one.name for one in columns])}")
    return found[0]


def matching(columns: Sequence[Column], *kinds: re.Pattern[str]) -> list[Column]:
    """The columns whose names are of these kinds, kind by kind."""
    return [one for kind in kinds for one in columns if kind.fullmatch(one.name)]


def find_header(rows: Sequence[Row]) -> int | None:
    """The first row that is as wide as the numbers below it, unless a wider one names its columns.

    Headings and rows with no levels are passed over, so that neither makes data a header.
    """
    full = [at for at, row in enumerate(rows[:_ROWS_SEARCHED]) if not _is_thin(row)]
    heads = (_heads(rows[at], rows[below]) for at, below in pairwise(full))
    if (found := next((place for place, does in enumerate(heads) if does), None)) is None:
        return next((at for at, pair in enumerate(pairwise(rows[:2])) if _heads(*pair)), None)
    width = _filled(rows[full[found]])
    for at in full[found + 1 : found + _SETTINGS_ABOVE]:  # Lines such as "Date,2020" come first.
        if _filled(rows[at]) > width + 1 and _is_known(rows[at]):
            return at
    for at, below in pairwise(full[max(found - len(HEADER_ROWS), 0) : found + 1]):
        is_headed = is_called(rows[below].cells[0], *HEADER_ROWS)
        if is_headed and GENE.fullmatch(rows[at].cells[0]) and _filled(rows[at]) >= width:
            return at
    # If the row above is as full, this one is no header but a row of units or the like.
    while found and not _is_known(rows[full[found]]):
        if _filled(rows[full[found - 1]]) < max(width, 3):
            break
        found -= 1
    return full[found]


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _is_thin(row: Row) -> bool:
    return bool(row.cells[0]) and all(map(is_missing, row.cells[1:]))


def _is_known(row: Row) -> bool:
    return any(is_called(name, TIME, GENE, SAMPLE) for name in row.cells if name)


def _heads(row: Row, below: Row) -> bool:
    numbers = sum(map(is_number, below.cells))
    named = numbers - is_number(below.cells[0])  # R gives its row names no header.
    return bool(numbers) and _filled(row) >= max(named, 1) and len(below.cells) > 1


def of_rows(table: Sequence[Row]) -> Table:
    """The table whose header is the first row. Pasted blocks may repeat it."""
    header, *below = table or [Row(0, [])]
    rows, headings = list[Row](), list[Row]()
    for row in below:
        if row.cells != header.cells:
            (headings if _is_heading(row, header) else rows).append(row)
    if not rows:
        raise InputError(
            "this is not an expression table, which has a header such as 'time,A,B' "
            "and then a row of numbers for each sample"
        )
    names, widths = header.cells, [len(row.cells) for row in rows]
    if set(widths) == {len(names) + 1} and any(row.cells[-1] for row in rows):
        names = ["", *names]  # R leaves out the corner.
    if (width := max(*widths, len(names))) * len(rows) > 10 * sum(widths):
        raise InputError("this is no table: its rows differ too much in length")
    flat: list[str] = []
    for cells in (names, *(row.cells for row in rows)):
        flat += cells
        flat += [""] * (width - len(cells))
    columns = (flat[at::width] for at in range(width))
    filled = [Column(cells[0], cells[1:]) for cells in columns if any(cells)]
    return Table(filled, [row.line for row in rows], headings)


def _is_heading(row: Row, header: Row) -> bool:
    """A title between blocks, or a footnote: one cell of text."""
    if len(row.cells) - row.cells.count("") != 1 or len(header.cells) == 1:
        return False
    return not (is_time(cell := "".join(row.cells)) or is_missing(cell))


def of_frame(frame: Any) -> Table:
    """A DataFrame with its index, unless that only counts the rows."""
    if any(TIME.fullmatch(str(name)) for name in frame.columns.names):
        frame = frame.T
    if (
        frame.columns.nlevels > 1
    ):  # A level that is the same in all, as after a pivot, says nothing.
        parts = [part for part in zip(*frame.columns, strict=True) if len(set(part)) > 1]
        heads = ["_".join(map(str, head)) for head in zip(*parts, strict=True)]
        frame = frame.set_axis(heads or frame.columns.get_level_values(-1), axis=1)
    index = frame.index
    named = [(name or "", index.get_level_values(at)) for at, name in enumerate(index.names)]
    if index.names == [None] and index.dtype.kind == "i" and index.tolist() == [*range(len(index))]:
        named = []
    columns = [_typed(str(name).strip(), values) for name, values in (*named, *frame.items())]
    if not columns or not len(frame):
        raise InputError("it is empty")
    return Table(columns, range(1, len(frame) + 1))


def _typed(name: str, values: Any) -> Column:
    if values.dtype == object:
        values = values.infer_objects()
    if values.dtype.kind in "biuf":
        return Column(name, values.to_numpy(np.float64, na_value=np.nan))
    if values.dtype.kind == "m":  # As text, they would be times of day.
        minutes = values.to_numpy() / np.timedelta64(1, "m")
        return Column(name, [f"{x}min" if x == x else "" for x in minutes.tolist()])
    known = [None if gap else one for one, gap in zip(values, values.isna(), strict=True)]
    if values.dtype == object and all(isinstance(one, _NUMBER | None) for one in known):
        return Column(name, np.array(known, np.float64))
    return Column(name, ["" if one is None else str(one).strip() for one in known], is_text=True)
