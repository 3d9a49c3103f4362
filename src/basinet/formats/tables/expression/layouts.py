"""Which columns and rows are genes, samples, roles or annotation, in each of three layouts."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from basinet.errors import InputError, listing
from basinet.formats.gene_names import usable_name
from basinet.formats.tables.expression import headers as names
from basinet.formats.tables.expression.columns import (
    Column,
    Table,
    called,
    is_missing,
    matching,
    refuse_misspelt,
)
from basinet.formats.tables.expression.headers import is_called
from basinet.formats.tables.expression.measurements import Measurements, Reading
from basinet.formats.tables.expression.roles import counts_up, doubt_about, roles_of
from basinet.formats.tables.expression.sample_names import has_time
from basinet.formats.tables.expression.series_bounds import grouped
from basinet.formats.tables.table import is_number
from basinet.model.settings import split_names

_ENOUGH = 200  # names, to tell genes from samples
_ROW_NAMES = re.compile(r"|u?id|name|yorf|accession", re.I)
_NUMBERED = re.compile(r"(s|sample)[\s_]?\d+", re.I)
_P_VALUES = re.compile(rf"(?<![a-z])({names.P_VALUE.replace(' ', '.?')})(?![a-z])", re.I)


def measure(table: Table, reading: Reading, listed: Sequence[str]) -> Measurements:
    """The table's levels, whatever its layout. `listed` has the names in a sample sheet."""
    ignored = reading.ignored([column.name for column in table.columns])
    reading.set_aside("asked", sorted(ignored))
    reading.set_aside("lines with no levels", ("".join(row.cells) for row in table.headings))
    table = table._replace(columns=[one for one in table.columns if one.name not in ignored])
    if not table.columns:
        raise InputError("no column is left")
    table = _without_sums(table, reading)
    layout = reading.use("genes_in")
    genes = None if layout == "columns" else _gene_column(table, reading)
    if genes and _is_long(table, genes, reading):
        return _long(table, genes, reading)
    if not layout and not (genes and reading.options.get("gene_column")):
        layout = _layout(table, listed)
    in_columns = layout == "columns"
    data = _samples_in_rows(table, reading) if in_columns else genes_in_rows(table, reading, listed)
    if not (data.are_cycles or "values" in reading.options) and _look_like_cycles(table, data):
        doubt = "These look like Ct values, of which a higher one is less RNA, but nothing says so."
        reading.note(f"{doubt} If they are, use --values ct.", suspicious=True)
    return data


def _look_like_cycles(table: Table, data: Measurements) -> bool:
    """A qPCR machine writes Undetermined where there was no signal within its 40 or so cycles."""
    if not np.isnan(data.levels).any() or ((data.levels < 5) | (data.levels > 50)).any():
        return False
    return any(cell.lower().startswith("undet") for one in table.columns for cell in one.cells)


def _without_sums(table: Table, reading: Reading) -> Table:
    """A last row called Total, Mean or the like is neither a gene nor a sample."""
    first, end = table.columns[0].cells, len(table.lines)
    while end > 1 and names.SUMMARY.fullmatch(first[end - 1]):
        end -= 1
    reading.set_aside("rows that sum up the others", first[end:])
    return table.take(range(end))


def _gene_column(table: Table, reading: Reading) -> Column | None:
    """Unless it is the first, it must hold names, since Clone or Locus could be a gene."""
    if name := reading.use("gene_column"):
        return called(table.columns, name)
    found = matching(table.columns, names.GENE, names.MAYBE_GENE)
    is_first = names.GENE.fullmatch(table.columns[0].name)
    return next((c for c in found if not c.is_numeric or (is_first and c is found[0])), None)


def _is_long(table: Table, genes: Column, reading: Reading) -> bool:
    """Whether there is a row for each gene and sample."""
    others = [one for one in table.columns if one.name and one is not genes]
    repeats = 2 * len(set(genes.cells)) <= len(genes.cells)
    if reading.options.keys() & {"time_column", "level_column"} or matching(others, names.TIME):
        return repeats or genes.name.lower() != "name"
    return repeats and bool(matching(others, names.SAMPLE, names.MAYBE_TIME))


def _are_samples(labels: Sequence[str]) -> bool:
    """Whether most give a time, or a sample's number."""
    return 2 * sum(has_time(x) or bool(_NUMBERED.fullmatch(x)) for x in labels) > len(labels)


def _layout(table: Table, listed: Sequence[str]) -> str:
    first, *rest = table.columns
    heads = [one.name for one in rest if one.has_numbers]
    second_header = is_called(first.cells[0], names.TIME, names.GENE)
    is_result = len(matching(rest, names.ABOUT_GENES, names.QUANTITY)) > max(3, len(rest) / 2)
    if second_header or (is_result and not first.is_numeric) or not set(listed).isdisjoint(heads):
        return "rows"
    across = _are_samples(heads[:_ENOUGH])
    down = first.is_numeric or _are_samples(first.cells[:_ENOUGH]) or first.cells[0] in listed
    if names.GENE.fullmatch(first.name) or (names.TIME.fullmatch(first.name) and across > down):
        return "rows"
    kinds = (names.TIME, names.SAMPLE, names.CELL, names.CONDITION, names.REPLICATE, names.CLAMP)
    has_roles = any(one.name for one in matching(table.columns, *kinds, names.PSEUDOTIME))
    if any(not one.is_numeric for one in matching(rest, names.GENE)):
        return "rows"
    bare = across and all(map(is_number, heads))
    if has_roles and not (bare and not down and heads[0] == "0"):
        return "columns"
    if first.is_numeric and all(is_number(one.name) for one in table.columns if one.name):
        raise InputError("a header must name the genes")
    if bare and not down and heads[0] != "0" and not _ROW_NAMES.fullmatch(first.name):
        raise InputError(
            "the first line could be a header of times, or a gene's levels. If it is the header, "
            "say --genes-in rows. If not, add one"
        )
    if across != down:
        return "rows" if across else "columns"
    raise InputError(
        f"it is not clear whether {listing(first.cells, most=3)} are genes or samples. "
        "Say so with --genes-in rows or --genes-in columns"
    )


def _samples_in_rows(table: Table, reading: Reading) -> Measurements:
    for one in [one for one in matching(table.columns, names.CELL) if one.repeats]:
        # A cell that comes again was followed over time, or is a cell line.
        table.columns[table.columns.index(one)] = replace(one, name="series")
    sure = [called(table.columns, name) for name in split_names(reading.use("level_column") or ())]
    roles = roles_of([one for one in table.columns if one not in sure], reading)
    first = table.columns[0]
    labels = matching(roles.rest, names.CELL, names.SAMPLE)
    labels = [one for one in labels if one.name or one is first]
    if first in roles.rest and not first.has_numbers and any(first.cells):
        labels += [] if names.ABOUT_SAMPLES.fullmatch(first.name) else [first]
    aside = [one for one in matching(roles.rest, names.ABOUT_SAMPLES) if one is not first]
    if len(table.columns) > 2:
        aside += matching(roles.rest, names.SUMMARY)
    no_genes = {*labels, *aside, *(set(table.columns) - {*roles.rest, *sure})}
    genes = [one for one in table.columns if one.has_numbers and one not in no_genes]
    if unnamed := [one for one in genes if not one.name]:
        raise InputError(f"column {table.columns.index(unnamed[0]) + 1} has numbers but no name")
    levels = np.array([table.levels(one) for one in genes]).reshape(len(genes), len(table.lines))
    label = min(labels, key=lambda one: (one.is_numeric, not one.name), default=None)
    has_clock = bool(roles.time or roles.pseudotime or reading.options.keys() & {"times", "design"})
    has_clock |= bool(label and not label.is_numeric and has_time(label.cells[0]))
    for at, doubt in doubt_about([one.name for one in genes], levels, has_clock=has_clock):
        if genes[at] not in sure:
            raise InputError(
                f"the column {genes[at].name} {doubt}, so it may be no gene. If it is a clock, "
                "call it time or use --time-column. If it tells series apart, call it condition "
                "or replicate. Otherwise name it with --level-column, as a gene, or with --ignore"
            )
    unread = [one for one in roles.rest if one not in aside and not one.has_numbers]
    if len(genes) == 1 and not sure and (text := [c for c in unread if any(c.cells) and c.repeats]):
        raise InputError(
            f"{text[0].name} may name the genes of a long table. If so, say it with --gene-column. "
            f"If {genes[0].name} is the only gene, say that with --level-column"
        )
    read = {label, *genes}
    return Measurements(
        [one.name for one in genes],
        levels.T,
        [one for one in table.columns if one not in read],
        names=label.cells if label else (),
        places=table.lines,
        headings=[row.line for row in table.headings],
        in_any_order=False,
        are_cells=bool(matching(labels, names.CELL)),
        are_cycles=all(_says_cycles(one.name) for one in genes),
    )


def _says_cycles(name: str) -> bool:
    """As in Dawn Ct, or 2h_Cq."""
    words = re.split(r"[\s_.()]+", name.strip(")"))
    return len(words) > 1 and any(map(names.CYCLES.fullmatch, (words[0], words[-1])))


def genes_in_rows(table: Table, reading: Reading, listed: Sequence[str]) -> Measurements:
    first = named = table.columns[0]
    if reading.options.get("gene_column") or first.is_numeric or first.repeats:
        named = _gene_column(table, reading) or first
    if named.is_numeric and has_time(named.name):
        raise InputError("no column names the genes. Add one, or pick it with --gene-column")
    for one in matching(table.columns, names.CONDITION, names.MAYBE_CONDITION, names.REPLICATE):
        if len(set(zip(named.cells, one.cells, strict=True))) > len(set(named.cells)):
            raise InputError(
                f"a gene has a row for each {one.name}. Give each {one.name} its own file, or its "
                "own columns with names such as WT_0h"
            )
    top = 0  # Further headers may give each sample's time, condition, replicate or clamp.
    while top < len(table.lines) - 1 and is_called(named.cells[top], *names.HEADER_ROWS):
        top += 1
    rows, genes = _gene_rows(named.cells, top, reading)
    body = table.take(rows)
    is_tested = any(_P_VALUES.search(one.name) for one in table.columns)
    aside = {named, *matching(table.columns if is_tested else (), names.STATISTIC)}
    kept = {
        whole: one
        for at, (whole, one) in enumerate(zip(table.columns, body.columns, strict=True))
        if whole is not named
        and (one.name in listed or (whole not in aside and _is_sample(one, at)))
    }
    others = [one.name for one in table.columns if one not in kept and one is not named]
    if others and not kept:
        raise InputError(
            f"it has no expression levels by sample, only {listing(others)}. Give a table with a "
            "column for each sample, such as the counts from which these were computed"
        )
    reading.set_aside("annotation", others)
    if listed:  # Only what the sheet names must be readable.
        kept = {key: one for key, one in kept.items() if one.name in listed or _reads(body, one)}
    if len(kept) == 1 and 2 * len(set(genes)) <= len(genes):
        raise InputError("there is a row for each gene and sample. Name its clock: --time-column")
    about = [
        Column("time" if names.GENE.fullmatch(role) else role, [one.cells[row] for one in kept])
        for row, role in enumerate(named.cells[:top])
    ]
    samples = [one.name for one in kept]
    if len(about) == 1 and len(set(samples)) < len(samples) and not counts_up(Column("", samples)):
        about.append(Column("condition", samples))
    levels = np.array([body.levels(one, genes) for one in kept.values()])
    levels = levels.reshape(len(kept), len(genes))
    cycles = all(map(_says_cycles, samples))
    return Measurements(genes, levels, about, samples, genes_in_rows=True, are_cycles=cycles)


def _reads(table: Table, column: Column) -> bool:
    with suppress(InputError):
        return table.levels(column) is not None
    return False


def _is_sample(column: Column, position: int) -> bool:
    """Any column of numbers is, unless its name plainly says otherwise."""
    kinds = (names.GENE, names.ABOUT_GENES, names.QUANTITY, names.SUMMARY)
    if is_called(column.name, *kinds) or _P_VALUES.search(column.name):
        return False
    if not position and is_called(column.name, names.SAMPLE, _ROW_NAMES):
        return False
    return column.is_numeric or has_time(column.name) or bool(_NUMBERED.fullmatch(column.name))


def _gene_rows(labels: Sequence[str], top: int, reading: Reading) -> tuple[list[int], list[str]]:
    """The rows that name a gene, and those names."""
    ignored = reading.ignored(distinct := list(dict.fromkeys(labels[top:])))
    aside = ignored | {x for x in distinct if is_called(x, names.COUNTER, names.SUMMARY)}
    reading.set_aside("rows that are no genes", sorted(aside))
    usable = {x: name for x in distinct if not is_missing(name := usable_name(x))}
    named = {row: usable[labels[row]] for row in range(top, len(labels)) if labels[row] in usable}
    if unnamed := len(labels) - top - len(named):
        reading.note(f"Rows that name no gene are not read: {unnamed:,}.", suspicious=True)
    if changed := [name for label, name in usable.items() if name != label]:
        reading.note(f"Each , ( ) or = in a name became _, as in {listing(changed, 3)}.")
    rows = [row for row in named if labels[row] not in aside]
    return rows, [named[row] for row in rows]


def _first_rows(keys: Iterable[object]) -> list[int]:
    """For each row, the first that has its key."""
    first: dict[object, int] = {}
    return [first.setdefault(key, row) for row, key in enumerate(keys)]


def _long(table: Table, named: Column, reading: Reading) -> Measurements:
    rows, genes = _gene_rows(named.cells, 0, reading)
    for one in matching(table.columns, names.SAMPLE):  # such as a well with no template
        reading.set_aside("asked", sorted(ignored := reading.ignored(list(set(one.cells)))))
        genes = [g for g, row in zip(genes, rows, strict=True) if one.cells[row] not in ignored]
        rows = [row for row in rows if one.cells[row] not in ignored]
    refuse_misspelt(genes)
    at, table = table.columns.index(named), table.take(rows)
    others = table.columns[:at] + table.columns[at + 1 :]
    chosen = [called(others, name) for name in split_names(reading.use("level_column") or ())]
    cycles = matching(others, names.CYCLES)
    roles = roles_of([one for one in others if one not in chosen + cycles], reading)
    labels = matching(roles.rest, names.SAMPLE, names.CELL)
    aside = labels + matching(roles.rest, names.ABOUT_SAMPLES, names.ABOUT_GENES, names.GENE)
    values = chosen or [one for one in roles.rest + cycles if one.is_numeric and one not in aside]
    if len(values) != 1:
        raise InputError(
            "a table with a row for each gene and sample needs one column of levels, and has "
            f"{listing(one.name for one in values) or 'none'}. Pick it with --level-column or, if "
            "each column is a gene, say --genes-in columns"
        )
    # Where there is a clock, a name for each row only numbers the rows.
    label = [one for one in labels if one.repeats or not roles.time][-1:]
    about = [one for one in others if one not in roles.rest + cycles + values]
    reading.set_aside("annotation", (c.name for c in others if c not in about + label + values))
    columns = {gene: at for at, gene in enumerate(dict.fromkeys(genes))}
    places = np.array([columns[gene] for gene in genes], int)
    firsts = _first_rows(zip(*(one.cells for one in about + label), strict=True)) or [0] * len(
        genes
    )
    if len(set(keys := (np.array(firsts, int) * len(columns) + places).tolist())) < len(genes):
        copies = {row: copy for same in grouped(keys) for copy, row in enumerate(same)}
        if not reading.options.get("replicates"):
            row = min(row for row, copy in copies.items() if copy)
            raise InputError(
                f"line {table.lines[row]} gives {genes[row][:60]!r} a second level in one sample. "
                "Add a column called replicate, or use --replicates mean or series"
            )
        firsts = _first_rows((first, copies[row]) for row, first in enumerate(firsts))
    if len(columns) * len(heads := sorted(set(firsts))) > 10 * len(genes):
        raise InputError("the genes were measured at different times, so no sample is whole")
    levels = np.full((len(heads), len(columns)), np.nan)
    levels[np.searchsorted(heads, firsts), places] = table.levels(values[0], genes)
    return Measurements(
        list(columns),
        levels,
        [one.take(heads) for one in about],
        names=label[0].take(heads).cells if label else (),
        are_cycles=values[0] in cycles,
    )
