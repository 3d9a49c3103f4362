"""Excel workbooks, as rows of text."""

import re
from collections.abc import Iterator
from io import BytesIO

from basinet.errors import InputError
from basinet.formats.text import ZIP, unzipped

MOST_UNPACKED_BYTES, MOST_CELLS = 300_000_000, 10_000_000
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_COLUMN = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]+)""")
_ROW = re.compile(rb"""\sr\s*=\s*["'][A-Za-z]*0*(\d+)""")


def is_workbook(data: bytes) -> bool:
    return data.startswith((ZIP, _OLD_EXCEL))


def read_sheets(data: bytes, source: str) -> dict[str, Iterator[list[str]]]:
    """Each visible sheet's rows, from the first."""
    import python_calamine as calamine

    if data.startswith(ZIP):
        _check_extent(unzipped(data, source, MOST_UNPACKED_BYTES), source)
    try:
        book = calamine.CalamineWorkbook.from_filelike(BytesIO(data))
        shown = (
            s.name for s in book.sheets_metadata if s.visible == calamine.SheetVisibleEnum.Visible
        )
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for name in shown
        }
    except (KeyboardInterrupt, MemoryError):
        raise
    except BaseException:  # A panic in the reader is no `Exception`.
        raise InputError(
            f"{source} is damaged, locked, or no workbook. Save it as .xlsx or .csv"
        ) from None
    return {name: (list(map(_text, row)) for row in rows) for name, rows in sheets.items()}


def _check_extent(members: dict[str, bytes], source: str) -> None:
    """The reader fills in a sheet's whole rectangle, however few cells it has."""
    if "xl/workbook.xml" not in members:
        raise InputError(
            f"{source} is a zip archive, but no .xlsx workbook. Save it as .xlsx or .csv"
        )
    cells = 0
    for content in members.values():
        rows, letters = (
            max(set(p.findall(content)), key=_by_length, default=b"") for p in (_ROW, _COLUMN)
        )
        columns = sum((letter & 31) * 26**place for place, letter in enumerate(letters[:4][::-1]))
        cells += int(rows[:10] or 0) * columns
    if cells > MOST_CELLS:
        raise InputError(
            f"{source} spans more than the limit of {MOST_CELLS:,} cells. Look for a stray cell "
            "far from the table"
        )


def _by_length(text: bytes) -> tuple[int, bytes]:
    return len(text), text.upper()


def _text(cell: object) -> str:
    if isinstance(cell, bool) or (
        isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15
    ):
        return str(int(cell))
    return str(cell)
