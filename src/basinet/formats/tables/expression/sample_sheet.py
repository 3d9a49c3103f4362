"""The sample sheet, which says what each sample is, and a draft of one."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from basinet.errors import InputError, hint
from basinet.formats.tables.expression import headers
from basinet.formats.tables.expression.columns import Column, matching, of_frame, of_rows
from basinet.formats.tables.expression.measurements import Measurements, Reading
from basinet.formats.tables.expression.roles import label_columns, labels_of, roles_of
from basinet.formats.tables.expression.sample_names import best_reading, stem
from basinet.formats.tables.expression.series_bounds import stacked
from basinet.formats.tables.table import Row, csv_lines, open_file
from basinet.formats.text import located
from basinet.runtime.arrays import F64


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
        if is_file and not any(any(row.cells[1:]) for row in rows[1:]):
            raise InputError("a sample sheet needs the header sample,time and each sample's time")
        table = of_rows(rows) if is_file else of_frame(design)
        if table.headings:
            raise InputError(
                f"line {table.headings[0].line} gives no time. Fill it in or delete it"
            )
        ignored = reading.ignored([one.name for one in table.columns])
        named = matching(table.columns, headers.SAMPLE, headers.CELL)
        names = next((c for c in named if c.name and c.name not in ignored), table.columns[0])
        ignored |= {names.name, ""}
        about = [one for one in table.columns if one.name not in ignored]
        roles = roles_of(about, reading)
        if not (roles.time or roles.pseudotime):
            raise InputError("it needs a column called time, in which a steady state is steady")
        for one in roles.condition + roles.replicate:
            filled = list(filter(None, one.cells))
            if one.cells[0] and 1 < len(set(filled)) == len(filled) < len(one.cells):
                raise InputError(f"{one.name} has blanks, as under merged cells. Fill them in")
        # A sheet for nf-core has a row for each lane of a sample.
        read = [one.cells for one in about if one not in roles.rest]
        first: dict[str, int] = {}
        for row, name in enumerate(names.cells):
            if not name:
                raise InputError(
                    f"line {table.lines[row]} names no sample. Fill it in or delete it"
                )
            if any(cells[first.setdefault(name, row)] != cells[row] for cells in read):
                raise InputError(f"line {table.lines[row]} describes {name[:60]!r} a second way")
    return Sheet(list(first), [one.take(list(first.values())) for one in about])


def _find_header(rows: Sequence[Row]) -> int | None:
    kinds = (headers.TIME, headers.PSEUDOTIME, headers.SAMPLE, headers.CONDITION)
    wide = [at for at, row in enumerate(rows[:100]) if len(row.cells) > 1]
    known = (at for at in wide if any(c and headers.is_called(c, *kinds) for c in rows[at].cells))
    return next(known, next((at for at in wide if any(rows[at].cells[1:])), None))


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
        is_vague = len(found) > 1 and not (name in exact and "replicates" in reading.options)
        if is_vague or any(rows.setdefault(at, row) != row for at in found):
            raise InputError(
                f"{name[:60]!r} is not the name of just one sample. Rename them or, if they are "
                "replicates, use --replicates mean or series"
            )
    if not rows:
        first = sheet.names[0]
        raise InputError(
            f"it has no sample of the sheet, such as {first}. {hint(first, data.names)} The "
            "sheet's names are in its column called sample, or else in the first"
        )
    reading.set_aside(
        "not in the sample sheet", (n for at, n in enumerate(data.names) if at not in rows)
    )
    kept, own = sorted(rows), {} if data.titles else _left_to_table(data, sheet)
    replaced = (one.name for one in data.about if one not in own)
    reading.set_aside("the sample sheet replaces them", replaced)
    return replace(
        data,
        levels=data.levels[kept],
        about=[one.take([rows[at] for at in kept]) for one in sheet.about]
        + [Column(one.name, cells).take(kept) for one, cells in own.items()],
        names=[data.names[at] for at in kept],
        titles=(),
        places=(),
        in_any_order=True,
        is_declared=True,
    )


def _left_to_table(data: Measurements, sheet: Sheet) -> dict[Column, Sequence[str]]:
    """The table's conditions, replicates and clamps, where the sheet has no such column."""
    pairs = zip(label_columns(data.about), label_columns(sheet.about), strict=True)
    return {
        one: labels_of([one], fills=not (data.are_cells or headers.CLAMP.fullmatch(one.name)))
        for own, said in pairs
        for one in (() if said else own)
    }


def as_one(tables: Sequence[Measurements], reading: Reading) -> Measurements:
    """Tables that one sheet describes, side by side, with the genes that all of them have."""
    if any(one.are_cells for one in tables):
        raise InputError("one sheet describes the cells of several files. Join them in one file")
    kinds = {
        (one.are_cycles, _are_bits(one.levels), *(column.name for column in one.about))
        for one in tables
    }
    if len(kinds) > 1:
        raise InputError("the tables differ in their columns or kind of levels. Make them alike")
    genes, levels = stacked([(one.genes, one.levels) for one in tables])
    odd = {gene for one in tables for gene in one.genes}.difference(genes)
    reading.set_aside("not in every table", sorted(odd))
    about = zip(*(one.about for one in tables), strict=True)
    return replace(
        tables[0],
        genes=genes,
        levels=levels,
        about=[Column(same[0].name, [c for one in same for c in one.cells]) for same in about],
        names=[name for one in tables for name in one.names],
    )


def _are_bits(levels: F64) -> bool:
    return bool(np.isin(np.nan_to_num(levels), (0, 1)).all())


def write_draft(tables: Sequence[Measurements], path: Path, reading: Reading) -> None:
    """A sheet with the best reading of each sample, and a blank where there is none."""
    rows: list[Sequence[str]] = [("sample", "time", "condition", "replicate", "clamp", "title")]
    for data in tables:
        if not data.names:
            raise InputError("--draft-design needs a table that names its samples")
        roles, blank = roles_of(data.about, reading), [""] * len(data.names)
        times, conditions, replicates = zip(*best_reading(data.titles or data.names), strict=True)
        rows += zip(
            data.names,
            roles.time.cells if roles.time else times,
            labels_of(roles.condition, fills=not data.are_cells) or conditions,
            labels_of(roles.replicate, fills=not data.are_cells) or replicates,
            labels_of(roles.clamp, fills=False) or blank,
            data.titles or blank,
            strict=True,
        )
    rows = list(dict.fromkeys(rows))
    if twice := [name for name, count in Counter(row[0] for row in rows[1:]).items() if count > 1]:
        raise InputError(f"no sheet can tell apart the samples called {twice[0]}. Rename them")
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
