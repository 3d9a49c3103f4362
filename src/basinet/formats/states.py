"""Files of attractors: a table of 0 and 1, states as text, or what `attractors` wrote."""

import json
import os
import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from basinet.errors import InputError, listing
from basinet.formats.checks import check_name
from basinet.formats.table import Row, frame_rows, plain, read_table
from basinet.formats.text import located, read_text, split_lines

if TYPE_CHECKING:
    import pandas as pd

States: TypeAlias = "str | os.PathLike[str] | pd.DataFrame | Iterable[str | Sequence[str]]"
"""A file, a DataFrame with the file's columns, or each attractor's state or list of states."""

_GROUPING = ("attractor", "cycle")
_LABELS = ("", "name", "phenotype", "celltype", "label", "fate", "state", "step", "time", "phase")
_GENE_CORNERS = ("gene", "genes", "node", "nodes")
_BITS = {
    "0": "0",
    "1": "1",
    "0.0": "0",
    "1.0": "1",
    "false": "0",
    "true": "1",
    "off": "0",
    "on": "1",
}
_BARE_LINE = re.compile(r"[01\s,;\[\]\"]*")


class Listed(NamedTuple):
    """`genes` is None if the source does not name them."""

    genes: tuple[str, ...] | None
    attractors: list[tuple[str, ...]]


def read_states(states: States) -> Listed:
    if hasattr(states, "columns"):
        return _from_table(frame_rows(states), "the DataFrame")
    if not isinstance(states, str | os.PathLike):
        return Listed(None, [(one,) if isinstance(one, str) else tuple(one) for one in states])
    source = os.fspath(states)
    text = read_text(Path(states), source)
    if text.lstrip().startswith("{"):
        return _from_json(text, source)
    lines = [line.partition("#")[0] for line in split_lines(text)]
    if all(_BARE_LINE.fullmatch(line) for line in lines):
        return Listed(None, [found for line in lines if (found := _bit_strings(line))])
    return _from_table(read_table(text, source, _find_header), source)


def _bit_strings(text: str) -> tuple[str, ...]:
    return tuple(re.findall("[01]+", text))


def _from_json(text: str, source: str) -> Listed:
    try:
        result = json.loads(text)
        attractors = [tuple(attractor["states"]) for attractor in result["attractors"]]
        genes = tuple(map(check_name, result["genes"]))
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError(f"{source} is not what `basinet attractors --json` writes") from None
    if result.get("certainty", "exact") != "exact":
        raise InputError(f"{source} is {result['certainty']}, so it may lack some attractors")
    return Listed(genes, attractors)


def _find_header(rows: Sequence[Row]) -> int | None:
    return next((at for at, row in enumerate(rows) if any(row.cells[1:])), None)


def _from_table(table: list[Row], source: str) -> Listed:
    if len(table) < 2:
        raise InputError(f"{source} needs a header of genes, and then a row for each state")
    names = [plain(cell) for cell in table[0].cells]
    if {"states", "length"} <= set(names):
        return Listed(None, [_bit_strings(row.cell(names.index("states"))) for row in table[1:]])
    if names[0] in _GENE_CORNERS:
        columns = zip_longest(*(row.cells for row in table), fillvalue="")
        table = [Row(0, list(cells)) for cells in columns if any(cells)]
        table[0].cells[0], names = "name", ["name", *map(plain, table[0].cells[1:])]
    header, *rows = table
    grouping = next((at for at, name in enumerate(names) if name in _GROUPING), None)
    labels = [at for at, name in enumerate(names) if name in _LABELS or at == grouping]
    with located(source, header.line):
        genes = _gene_columns(header, labels)
    if grouping is None:
        _refuse_unmarked_cycles(header, rows, labels, source)
    attractors: dict[object, list[str]] = {}
    label: object = ""
    for number, row in enumerate(rows):
        with located(source, row.line):
            # A spreadsheet leaves the later rows of a merged label empty.
            label = number if grouping is None else row.cell(grouping) or label
            attractors.setdefault(label, []).append(_state(row, genes, len(names)))
    return Listed(tuple(genes), list(map(tuple, attractors.values())))


def _gene_columns(header: Row, labels: list[int]) -> dict[str, int]:
    genes: dict[str, int] = {}
    for at, name in enumerate(header.cells):
        if at not in labels and genes.setdefault(check_name(name), at) != at:
            raise InputError(f"{name} is listed twice")
    return genes


def _refuse_unmarked_cycles(header: Row, rows: list[Row], labels: list[int], source: str) -> None:
    """Without a column that groups them, rows are fixed points. Some tables suggest otherwise."""
    for at in labels:
        cells = [row.cell(at) for row in rows if row.cell(at)]
        timed = plain(header.cells[at]) in ("step", "time", "phase") and len(cells) > 1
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
        if row.cell(at).lower() not in _BITS:
            raise InputError(f"{gene} is {row.cell(at)[:60]!r}, but must be 0 or 1")
    return "".join(_BITS[row.cell(at).lower()] for at in genes.values())
