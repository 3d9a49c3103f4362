"""Delimited text as spreadsheets save it: any separator, titles above the header, empty rows."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

from basinet.errors import InputError

_SEPARATORS = ",;\t|"
_FORMULA = tuple("=+-@\t\r")
_NUMBER = re.compile(r"[-+]?([0-9]{1,99}[.,]?[0-9]{0,99}|[.,][0-9]{1,99})([eE][-+]?[0-9]{1,3})?")
_GROUPED_OR_DECIMAL = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")
_SIGNS = str.maketrans(dict.fromkeys("\N{MINUS SIGN}\N{EN DASH}", "-"))


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]

    def cell(self, position: int) -> str:
        """Spreadsheets may drop a row's empty last cells."""
        return self.cells[position] if position < len(self.cells) else ""


def plain(name: str) -> str:
    """A header without the letter case and spacing that people vary."""
    return re.sub(r"[\s_-]+", "", name).casefold()


def read_table(
    text: str, source: str, find_header: Callable[[Sequence[Row]], int | None]
) -> list[Row]:
    """The header and the rows below it, or no rows if no separator reveals a header.

    `find_header` is shown all rows and answers with the header's position among them.
    """
    readings = (_rows(text, source, separator) for separator in _SEPARATORS if separator in text)
    tables = [rows[header:] for rows in readings if (header := find_header(rows)) is not None]
    # Under a wrong separator, such as a decimal comma, a row of data can pass for a header.
    return min(tables, key=lambda table: (table[0].line, -len(table[0].cells)), default=[])


def _rows(text: str, source: str, separator: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        rows = [
            Row(reader.line_num, [_as_written(cell.strip()) for cell in cells]) for cells in reader
        ]
    except csv.Error as error:
        raise InputError(f"{source}, line {reader.line_num}: {error}") from None
    filled = [row for row in rows if any(row.cells) and not row.cells[0].startswith("#")]
    margin = min((next(i for i, cell in enumerate(row.cells) if cell) for row in filled), default=0)
    return [Row(row.line, row.cells[margin:]) for row in filled]


def frame_rows(frame: Any) -> list[Row]:
    """A DataFrame as the table that it would be saved as, index included."""
    flat = frame.reset_index(
        allow_duplicates=True, names=[name or "" for name in frame.index.names]
    )
    cells = flat.astype(object).where(flat.notna(), "").to_numpy().tolist()
    rows = (
        [str(int(c) if isinstance(c, bool) else c).strip() for c in row]
        for row in [flat.columns, *cells]
    )
    return [Row(line, row) for line, row in enumerate(rows, start=1) if any(row)]


def inert(cell: object) -> object:
    """Stop a spreadsheet from running a name as a formula. Reading undoes it."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA) else cell


def _as_written(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell.startswith(_FORMULA, 1) else cell


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell.translate(_SIGNS)) is not None


def read_number(cell: str, what: str) -> Fraction:
    """The exact value of a decimal, written with a point or a comma."""
    try:
        return _number(cell)
    except InputError as error:
        raise InputError(f"{what} is {cell[:60]!r}, which {error}") from None


@lru_cache(maxsize=4096)  # A large matrix repeats a few values.
def _number(cell: str) -> Fraction:
    text = cell.translate(_SIGNS)
    if not _NUMBER.fullmatch(text):
        raise InputError("is not a number")
    if _GROUPED_OR_DECIMAL.fullmatch(text):
        raise InputError(
            "could be thousands or a decimal. "
            f"Write {text.replace(',', '')} or {text.replace(',', '.')}"
        )
    return Fraction(text.replace(",", "."))
