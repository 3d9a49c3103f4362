"""Small tables with named columns: prior knowledge, gene groups and known edges."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from basinet.errors import InputError
from basinet.formats.tables.table import Row, frame_rows, open_file, plain, read_bit
from basinet.formats.text import located
from basinet.frames import DataFrame

Records = str | os.PathLike[str] | DataFrame | Mapping[str, str] | Iterable[Sequence[object]]
"""A file, a DataFrame with the file's columns, or the rows themselves."""

_SYNONYMS = {
    "regulator": ("source", "from", "tf"),
    "target": ("to",),
    "effect": ("sign", "constraint", "value", "status", "edge"),
    "allowed": ("allow", "permitted"),
    "group": ("phase",),
    "gene": ("symbol",),
}
_DENIALS = ("no", "none", "forbidden", "absent")


class Record(NamedTuple):
    """A row's values, and its place for messages."""

    source: str
    line: int
    values: tuple[str, ...]

    def located(self) -> AbstractContextManager[None]:
        return located(self.source, self.line)


def path_of(records: Records | None) -> Path | None:
    """The file, if the records are in one."""
    return Path(records).absolute() if isinstance(records, str | os.PathLike) else None


def read_records(
    records: Records, *columns: str, optional: str = "", blank: int = 0
) -> list[Record] | None:
    """Each row's values in `columns`, then in `optional` or ''. None if a column is missing.

    The last `blank` of the columns may have empty cells.
    """
    wanted = [*columns, optional] if optional else list(columns)

    def positions(header: Row) -> list[int | None]:
        names = [plain(cell).removesuffix("s") for cell in header.cells]
        spellings = (
            [plain(name), *(s.removesuffix("s") for s in _SYNONYMS.get(name, ()))]
            for name in wanted
        )
        return [next((names.index(s) for s in known if s in names), None) for known in spellings]

    def find_header(rows: Sequence[Row]) -> int | None:
        fitting = (at for at, row in enumerate(rows) if None not in positions(row)[: len(columns)])
        return next(fitting, None)

    source = describe(records)
    if isinstance(records, str | os.PathLike):
        table = open_file(records).table(find_header, refuse_errors=True)
    else:
        table = list(_given_rows(records, wanted))
    if find_header(table) is None:
        return None
    at = positions(table[0])
    if optional and at[-1] is None:
        _refuse_unread_denials(table, at, optional, source)
    rows = [
        Record(source, row.line, tuple("" if p is None else row.cell(p) for p in at))
        for row in table[1:]
    ]
    needed = columns[: len(columns) - blank]
    for record in rows:
        if not all(record.values[: len(needed)]):
            with record.located():
                raise InputError(f"every row needs a value for {', '.join(needed)}")
    return rows


def _refuse_unread_denials(
    table: Sequence[Row], read: Sequence[int | None], optional: str, source: str
) -> None:
    """A row that says "no edge" must not count as one."""
    for at, name in enumerate(table[0].cells):
        cells = (row.cell(at) for row in table[1:])
        denies = (read_bit(cell) == "0" or plain(cell) in _DENIALS for cell in cells)
        if name and plain(name) != "confidence" and at not in read and any(denies):
            raise InputError(
                f"{source}: the column {name} may say which rows hold. If so, call it {optional}, "
                "and if not, remove it"
            )


def require_records(records: Records, *columns: str, optional: str = "") -> list[Record]:
    """The records of a table, which is refused if a column is missing."""
    rows = read_records(records, *columns, optional=optional)
    if rows is None:
        raise InputError(f"{describe(records)} needs a header with the columns {','.join(columns)}")
    return rows


def describe(records: Records) -> str:
    """What messages call the records."""
    return os.fspath(records) if isinstance(records, str | os.PathLike) else "the table"


def _given_rows(records: object, header: list[str]) -> Iterator[Row]:
    if hasattr(records, "columns"):
        yield from frame_rows(records)
        return
    items = records.items() if isinstance(records, Mapping) else records
    yield Row(0, header)
    for number, item in enumerate(items, start=1):  # type: ignore[arg-type,var-annotated]
        yield Row(number, [str(cell) for cell in item])
