"""The sample sheet, which says what each sample is, and a draft of one."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from basinet.errors import InputError, hint
from basinet.formats.tables.expression import headers
from basinet.formats.tables.expression.columns import Column, matching, of_frame, of_rows
from basinet.formats.tables.expression.measurements import Measurements, Reading
from basinet.formats.tables.expression.roles import roles_of
from basinet.formats.tables.expression.sample_names import best_reading, stem
from basinet.formats.tables.table import Row, csv_lines, open_file
from basinet.formats.text import located


class Sheet(NamedTuple):
    """The `names` of the samples to be read, and the columns `about` them."""

    names: Sequence[str]
    about: list[Column]


def read_sheet(design: Any, reading: Reading) -> Sheet:
    """A file or a DataFrame. Its samples are in the column `sample`, or else in the first."""
    is_file = isinstance(design, str | os.PathLike)
    if not is_file and not hasattr(design, "columns"):
        raise InputError(f"--design must be a path or a DataFrame, not {type(design).__name__}")
    rows = open_file(design).table(_find_header, refuse_errors=True, spaces=True) if is_file else []
    with located(os.fspath(design) if is_file else "the sample sheet", 0):
        if is_file and len(rows) < 2:
            raise InputError(
                "a sample sheet needs the header sample,time and a row for each sample"
            )
        table = of_rows(rows) if is_file else of_frame(design)
        if table.headings:
            raise InputError(
                f"line {table.headings[0].line} gives no time. Fill it in or delete it"
            )
        named = [one for one in matching(table.columns, headers.SAMPLE, headers.CELL) if one.name]
        names = (named or table.columns)[0]
        ignored = reading.ignored([one.name for one in table.columns]) | {names.name, ""}
        about = [one for one in table.columns if one.name not in ignored]
        roles = roles_of(about, reading)
        if not (roles.time or roles.pseudotime):
            raise InputError("it needs a column called time, in which a steady state is steady")
        # A sheet for nf-core has a row for each lane of a sample.
        read = [one.cells for one in about if one not in roles.rest]
        first: dict[str, int] = {}
        for row, name in enumerate(names.cells):
            if any(cells[first.setdefault(name, row)] != cells[row] for cells in read):
                raise InputError(f"line {table.lines[row]} describes {name[:60]!r} a second way")
    return Sheet(list(first), [one.take(list(first.values())) for one in about])


def _find_header(rows: Sequence[Row]) -> int | None:
    kinds = (headers.TIME, headers.PSEUDOTIME, headers.SAMPLE, headers.CONDITION)
    wide = [at for at, row in enumerate(rows[:100]) if sum(map(bool, row.cells)) > 1]
    known = (at for at, row in enumerate(rows[:100]) if len(row.cells) > 1 and any(
        kind.fullmatch(cell) for cell in row.cells if cell for kind in kinds
    ))  # fmt: skip
    return next(known, wide[0] if wide else None)


def _loosely(name: str) -> str:
    """Without a file's folder and extension, and whatever R does to a column's name."""
    name = re.sub(r"^X(?=\d)", "", stem(re.split(r"[/\\]", name)[-1]))
    return re.sub(r"[\s_.-]", ".", name).casefold()


def with_sheet(data: Measurements, sheet: Sheet, reading: Reading) -> Measurements:
    """Only the samples that the sheet names, in the order of the table."""
    exact, loose = defaultdict[str, set[int]](set), defaultdict[str, set[int]](set)
    for at, name in (*enumerate(data.names), *enumerate(data.titles)):
        exact[name].add(at)
        loose[_loosely(name)].add(at)
    rows: dict[int, int] = {}
    for row, name in enumerate(sheet.names):
        found = exact.get(name) or loose.get(_loosely(name), set())
        reading.seek("design", name, found=bool(found))
        if len(found) > 1 or any(rows.setdefault(at, row) != row for at in found):
            raise InputError(f"{name[:60]!r} is not the name of just one sample. Rename them")
    if not rows:
        first = sheet.names[0]
        raise InputError(
            f"it has no sample of the sheet, such as {first}. {hint(first, data.names)}"
        )
    reading.set_aside(
        "not in the sample sheet", (n for at, n in enumerate(data.names) if at not in rows)
    )
    reading.set_aside("the sample sheet replaces them", (one.name for one in data.about))
    kept = sorted(rows)
    return replace(
        data,
        levels=data.levels[kept],
        about=[one.take([rows[at] for at in kept]) for one in sheet.about],
        names=[data.names[at] for at in kept],
        titles=(),
        places=(),
        in_any_order=True,
        is_declared=True,
    )


def write_draft(tables: Sequence[Measurements], path: Path) -> None:
    """A sheet with the best reading of each name, and a blank where there is none."""
    rows: list[Sequence[str]] = [("sample", "time", "condition", "replicate", "clamp", "title")]
    for data in tables:
        if not data.names:
            raise InputError("--draft-design needs a table that names its samples")
        given = {one.name: one.cells for one in data.about}
        for at, part in enumerate(best_reading(data.titles or data.names)):
            said = {**part._asdict(), "clamp": "", "title": data.titles[at] if data.titles else ""}
            cells = (given[role][at] if role in given else text for role, text in said.items())
            rows.append((data.names[at], *cells))
    width = 6 if any(data.titles for data in tables) else 5
    try:
        with path.open("x", encoding="utf-8", newline="") as file:
            file.writelines(csv_lines(row[:width] for row in rows))
    except FileExistsError:
        raise InputError(
            f"{path} exists, and a draft replaces no file. Give it with --design"
        ) from None
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}") from None
