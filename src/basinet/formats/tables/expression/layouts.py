"""Tables with genes in rows, or a row for each gene and time, as a row for each sample."""

import re
from collections.abc import Sequence
from typing import Literal

from basinet.errors import InputError, hint, listing
from basinet.formats.gene_names import usable_name
from basinet.formats.tables.expression.headers import (
    GENE,
    GENE_IF_TEXT,
    INDEX,
    MAYBE_SERIES,
    ROW_NAMES,
    SERIES,
    STATISTIC,
    TIME,
    is_missing,
)
from basinet.formats.tables.expression.times import is_time, read_times
from basinet.formats.tables.table import Row, is_number, plain
from basinet.model.network import Note

Layout = Literal["rows", "columns"]

_DATE = re.compile(r"\d\d?-(Mar|Sep|Oct|Dec)(-\d+)?|\d{4}-\d\d-\d\d( 00:00:00)?", re.I)


def _gene_column(header: Row, rows: Sequence[Row]) -> int | None:
    """Unless it is the first, it must hold names, since Clone or Locus could be a gene."""
    if GENE.fullmatch(header.cell(0)):
        return 0
    named = (
        at
        for kind in (GENE, GENE_IF_TEXT)
        for at, name in enumerate(header.cells)
        if kind.fullmatch(name)
    )
    return next((at for at in named if not any(is_number(r.cell(at)) for r in rows[:20])), None)


def layout_of(header: Row, rows: Sequence[Row]) -> Layout:
    labels, genes = [row.cell(0) for row in rows], _gene_column(header, rows)
    if genes == 0:
        return "rows"
    if any(kind.fullmatch(name) for name in header.cells if name for kind in (TIME, INDEX, SERIES)):
        return "columns"
    if genes is not None:
        return "rows"
    if all(is_number(name) for name in header.cells if name) and any(map(is_number, labels)):
        raise InputError("a header must name the genes")
    measured = [name for at, name in enumerate(header.cells) if at and is_number(rows[0].cell(at))]
    across = bool(measured) and all(map(is_time, measured))
    down = sum(is_time(label) or is_missing(label) for label in labels) > len(labels) / 2
    # Genes may be called S1 or T2, but hardly by bare numbers.
    if down and not (across and all(map(is_number, measured))):
        return "columns"
    if across and not down:
        bare = all(map(is_number, measured)) and read_times(measured[:1]) != [0]
        if bare and not ROW_NAMES.fullmatch(header.cell(0)):
            raise InputError(
                "this could be a header of times, or a gene's levels. If it is the header, say "
                "--genes-in rows. If not, add one"
            )
        return "rows"
    raise InputError(
        f"it is not clear whether {listing(labels, most=3)} are genes or samples. "
        "Say so with --genes-in rows or --genes-in columns"
    )


def is_long(header: Row, rows: Sequence[Row]) -> bool:
    return _gene_column(header, rows) is not None and any(map(TIME.fullmatch, header.cells))


def pivoted(header: Row, rows: Sequence[Row]) -> list[Row]:
    """From a row for each gene and time. A sample's "line" is the first that mentions it."""
    genes = _gene_column(header, rows) or 0
    kinds = (TIME, SERIES, MAYBE_SERIES)
    keys = [at for at, name in enumerate(header.cells) if any(k.fullmatch(name) for k in kinds)]
    others = (
        at
        for at, name in enumerate(header.cells)
        if at not in (genes, *keys) and not INDEX.fullmatch(name)
    )
    values = [at for at in others if any(is_number(row.cell(at)) for row in rows)]
    if len(values) != 1:
        found = listing(header.cells[at] for at in values) or "none"
        raise InputError(f"a table of genes and times needs one column of levels, and has {found}")
    samples: dict[tuple[str, ...], tuple[int, dict[str, str]]] = {}
    for row in rows:
        key, gene = tuple(map(row.cell, keys)), row.cell(genes)
        if gene in (levels := samples.setdefault(key, (row.line, {}))[1]):
            raise InputError(
                f"line {row.line} gives {gene[:60]!r} a second level at that time. Add a column "
                "called replicate"
            )
        levels[gene] = row.cell(values[0])
    names = list(dict.fromkeys(row.cell(genes) for row in rows))
    if len(names) * len(samples) > 10 * len(rows):
        raise InputError(
            "the genes were measured at different times, so there are no whole samples"
        )
    labels = ["time" if TIME.fullmatch(header.cells[at]) else "series" for at in keys]
    body = (
        Row(line, [*key, *(its.get(name, "") for name in names)])
        for key, (line, its) in samples.items()
    )
    return [Row(header.line, [*labels, *names]), *body]


def transposed(
    header: Row, rows: Sequence[Row], gene_column: str | None, notes: list[Note]
) -> list[Row]:
    """Columns become samples, and a sample's "line" is its column's number.

    Columns before the first numbered sample, or else before the first numbers, are annotations.
    """
    named_by = _named_by(header, rows, gene_column)
    _refuse_mixed_series(header, rows, named_by)
    if max(map(width_of, rows)) > len(header.cells):
        raise InputError("some rows have more cells than the header")
    if len(header.cells) * len(rows) > 10 * sum(len(row.cells) for row in rows):
        raise InputError("nearly all rows are far shorter than the header")
    columns = (at for at in range(1, len(header.cells)) if at != named_by)
    with_numbers = [at for at in columns if any(is_number(row.cell(at)) for row in rows)]
    numeric = [at for at in with_numbers if not STATISTIC.fullmatch(header.cells[at])]
    numbered = [at for at in numeric if re.search(r"\d", header.cells[at])]
    first = min(numbered if 2 * len(numbered) > len(numeric) else numeric, default=1)
    last, measured = max(numeric, default=0), set(numeric)
    statistics = [at for at in with_numbers if at not in measured]
    while re.search(r"\d", header.cell(last + 1)) and all(
        is_missing(r.cell(last + 1)) for r in rows
    ):
        last += 1  # A sample that failed altogether.
    rows, names = _genes(rows, named_by, notes)
    if len(numeric) == 1 and 2 * len(set(names)) <= len(names):
        raise InputError(
            "there is a row for each gene and sample, so one column must be called time"
        )
    samples = [
        Row(at + 1, [header.cells[at], *(row.cell(at) for row in rows)])
        for at in range(first, last + 1)
        if at != named_by and at not in statistics and (header.cells[at] or at in measured)
    ]
    if others := sorted({*range(first), *statistics} - {named_by}):
        skipped = listing(header.cells[at] or "one with no name" for at in others)
        text = f"These columns are read as annotations, and --gene-column can pick one: {skipped}."
        notes.append(Note(text, suspicious=any(at in measured for at in others)))
    labels = "time" if all(is_time(sample.cells[0]) for sample in samples) else ""
    return [Row(0, [labels, *names]), *samples]


def width_of(row: Row) -> int:
    return next((len(row.cells) - at for at, cell in enumerate(reversed(row.cells)) if cell), 0)


def _refuse_mixed_series(header: Row, rows: Sequence[Row], named_by: int) -> None:
    for at, name in enumerate(header.cells):
        if SERIES.fullmatch(name) or MAYBE_SERIES.fullmatch(name):
            pairs = {(row.cell(named_by), row.cell(at)) for row in rows}
            if len(pairs) > len(dict(pairs)):
                raise InputError(
                    f"a gene has a row for each {name}. Give each {name} its own file, or its own "
                    "columns with names such as WT_0h"
                )


def _named_by(header: Row, rows: Sequence[Row], gene_column: str | None) -> int:
    """By default the first column, unless it holds no names and another is called gene."""
    if gene_column is None:
        firsts = [row.cell(0) for row in rows]
        are_names = len(set(firsts)) == len(firsts) and not all(map(is_number, firsts))
        return 0 if are_names else _gene_column(header, rows) or 0
    if plain(gene_column) not in (names := list(map(plain, header.cells))):
        raise InputError(f"there is no column {gene_column}. {hint(gene_column, header.cells)}")
    return names.index(plain(gene_column))


def _genes(rows: Sequence[Row], column: int, notes: list[Note]) -> tuple[list[Row], list[str]]:
    """The rows that name a gene, and their names."""
    named = [row for row in rows if not is_missing(usable_name(row.cell(column)))]
    names = [usable_name(row.cell(column)) for row in named]
    if unnamed := len(rows) - len(named):
        notes.append(Note(f"Rows that name no gene are not read: {unnamed:,}.", suspicious=True))
    if changed := [
        name for name, row in zip(names, named, strict=True) if name != row.cell(column)
    ]:
        notes.append(Note(f"Each , ( ) or = in a name became _, as in {listing(changed, 3)}."))
    if dates := list(filter(_DATE.fullmatch, names)):
        doubt = (
            f"A spreadsheet seems to have turned these genes' names into dates: {listing(dates)}."
        )
        notes.append(Note(doubt, suspicious=True))
    return named, names
