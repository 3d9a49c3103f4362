"""Files of attractors: a table of 0 and 1, states as text, or what `attractors` wrote."""

import json
import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import zip_longest
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from basinet.errors import InputError, listing
from basinet.formats.checks import check_name
from basinet.formats.table import (
    REMARKS,
    Row,
    frame_rows,
    is_number,
    label_of,
    open_file,
    plain,
    read_bit,
    read_number,
)
from basinet.formats.text import located, split_lines

if TYPE_CHECKING:
    import pandas as pd

States: TypeAlias = "str | os.PathLike[str] | pd.DataFrame | Iterable[str | Sequence[str]]"
"""A file, a DataFrame with the file's columns, or each attractor's state or list of states."""

_LABELS = (
    "",
    "attractor",
    "cycle",
    "name",
    "phenotype",
    "celltype",
    "label",
    "fate",
    "state",
    "step",
    "time",
    "phase",
)
_GENE_CORNERS = ("gene", "genes", "node", "nodes")
_NUMBERED_STATE = re.compile(r"(attr[a-z]*|state|phenotype|fixedpoint|fp)?\.?[0-9.]+")
_BARE_LINE = re.compile(r"[01\s,;\[\]\"]*")


class Listed(NamedTuple):
    """`genes` is None if the source does not name them. Only JSON records the rest."""

    genes: tuple[str, ...] | None
    attractors: list[tuple[str, ...]]
    schedule: str = "parallel"
    fixed: Mapping[str, int] = MappingProxyType({})


def read_states(states: States, known: Collection[str] = ()) -> Listed:
    """`known` are the genes of a model, if there is one."""
    if hasattr(states, "columns"):
        return _from_table(frame_rows(states), "the DataFrame", known)
    if not isinstance(states, str | os.PathLike):
        return Listed(None, [(one,) if isinstance(one, str) else tuple(one) for one in states])
    source = os.fspath(states)
    file = open_file(states)
    text = file.lines()
    if text.lstrip().startswith("{"):
        return _from_json(text, source)
    lines = [line.partition("#")[0] for line in split_lines(text)]
    if all(_BARE_LINE.fullmatch(line) for line in lines):
        return Listed(None, [found for line in lines if (found := _bit_strings(line))])
    one_column = [Row(at, [line.strip()]) for at, line in enumerate(lines, start=1) if line.strip()]
    return _from_table(file.table(_find_header) or one_column, source, known)


def _bit_strings(text: str) -> tuple[str, ...]:
    return tuple(re.findall("[01]+", text))


def _from_json(text: str, source: str) -> Listed:
    try:
        result = json.loads(text)
        attractors = [tuple(attractor["states"]) for attractor in result["attractors"]]
        genes = tuple(map(check_name, result["genes"]))
        options = result.get("provenance", {}).get("options", {})
        schedule, fixed = str(options.get("schedule", "parallel")), dict(options.get("fix", {}))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError(f"{source} is not what `basinet attractors --json` writes") from None
    if result.get("certainty", "exact") != "exact":
        raise InputError(f"{source} is {result['certainty']}, so it may lack some attractors")
    return Listed(genes, attractors, schedule, fixed)


def _find_header(rows: Sequence[Row]) -> int | None:
    return next((at for at, row in enumerate(rows) if any(row.cells[1:])), None)


def _from_table(table: list[Row], source: str, known: Collection[str]) -> Listed:
    if len(table) < 2:
        raise InputError(f"{source} needs a header of genes, and then a row for each state")
    names = [plain(cell) for cell in table[0].cells]
    if {"states", "length"} <= set(names):
        return Listed(None, [_bit_strings(row.cell(names.index("states"))) for row in table[1:]])
    if _has_genes_in_rows(table, known):
        columns = zip_longest(*(row.cells for row in table), fillvalue="")
        table = [Row(0, list(cells)) for cells in columns if any(cells)]
        table[0].cells[0] = ""
    header, *rows = table
    with located(source, header.line):
        labels = _label_columns(header, rows, known)
        genes = _gene_columns(header, labels.values())
    attractors = []
    for group in _grouped(rows, labels, source):
        states = []
        for row in group:
            with located(source, row.line):
                states.append(_state(row, genes, len(header.cells)))
        attractors.append(tuple(states))
    return Listed(tuple(genes), attractors)


def _has_genes_in_rows(table: list[Row], known: Collection[str]) -> bool:
    corner, *across = table[0].cells
    if corner:
        return plain(corner) in _GENE_CORNERS
    if known:
        return table[1].cells[0] in known
    return all(_NUMBERED_STATE.fullmatch(plain(name)) for name in across)


def _label_columns(header: Row, rows: list[Row], known: Collection[str]) -> dict[str, int]:
    """By plain name. Some of the names are also those of genes, such as Cycle."""
    names, labels = [plain(cell) for cell in header.cells], {}
    for at, name in enumerate(names):
        if (name not in _LABELS and name.removesuffix("s") not in REMARKS) or header.cells[
            at
        ] in known:
            continue
        all_bits = all(read_bit(row.cell(at)) for row in rows)
        if known or not all_bits or name in ("", "attractor", "step"):
            labels[name] = at
        elif "attractor" not in names:
            raise InputError(
                f"{header.cells[at]} could be a gene or a label. Name each row's attractor in a "
                "column called attractor, and any other column of 0 and 1 is read as a gene"
            )
    return labels


def _grouped(rows: list[Row], labels: dict[str, int], source: str) -> list[list[Row]]:
    """The rows of each attractor, in the order of their steps."""
    grouping = labels.get("attractor", labels.get("cycle"))
    if grouping is None:
        _refuse_unmarked_cycles(rows, labels, source)
        return [[row] for row in rows]
    groups: dict[str, list[Row]] = {}
    for row in rows:
        with located(source, row.line):
            if not row.cell(grouping):
                raise InputError("this row does not name its attractor. Every row must")
        groups.setdefault(label_of(row.cell(grouping)), []).append(row)
    step = labels.get("step", labels.get("time"))
    for group in groups.values():
        if step is not None and all(is_number(row.cell(step)) for row in group):
            group.sort(key=lambda row: read_number(row.cell(step), "a step"))
    return list(groups.values())


def _gene_columns(header: Row, labels: Collection[int]) -> dict[str, int]:
    genes: dict[str, int] = {}
    for at, name in enumerate(header.cells):
        if at not in labels and genes.setdefault(check_name(name), at) != at:
            raise InputError(f"{name} is listed twice")
    return genes


def _refuse_unmarked_cycles(rows: list[Row], labels: dict[str, int], source: str) -> None:
    """Without a column that groups them, rows are fixed points. Some tables suggest otherwise."""
    for name, at in labels.items():
        cells = [row.cell(at) for row in rows if row.cell(at)]
        timed = name in ("step", "time", "phase") and len(cells) > 1
        if timed or len(set(cells)) < len(cells):
            raise InputError(
                f"{source}: the states labelled {listing(dict.fromkeys(cells), 4)} could be fixed "
                "points or cycles. Give each state a row, and add a column called attractor, in "
                "which the states of one cycle share a name"
            )


def _state(row: Row, genes: dict[str, int], width: int) -> str:
    if any(row.cells[width:]):
        raise InputError("this row has more cells than the header")
    for gene, at in genes.items():
        if read_bit(row.cell(at)) is None:
            raise InputError(f"{gene} is {row.cell(at)[:60]!r}, but must be 0 or 1")
    return "".join(read_bit(row.cell(at)) or "" for at in genes.values())
