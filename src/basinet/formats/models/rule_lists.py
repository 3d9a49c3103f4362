"""Logical rules as equations, `A = B AND NOT C`, or as a table with a gene and its rule a row."""

import re
from collections.abc import Iterator, Sequence
from itertools import permutations

from basinet.errors import InputError
from basinet.formats.models.bnet import HEADER, OPERATOR, network_of, split_rule
from basinet.formats.tables.table import REMARKS, Row, TableFile, plain
from basinet.formats.text import content_lines, located
from basinet.model.network import Network
from basinet.model.rules.parser import is_name

EQUATION = re.compile(r"[^,=]+=.*", re.S)
_MOST_COLUMNS = 20
_LOOKS_LIKE_START = re.compile(r"true|false|random|[01]", re.I)


def read_equations(text: str, source: str) -> Network:
    """Cell Collective's `gene = rule`. A gene with no equation is an input."""
    return network_of(_equations(text, source), source)


def only_sets_values(text: str) -> bool:
    """Whether each equation could as well be one of BooleanNet's starting values."""
    ends = (line.rpartition("=")[2].strip() for _, line in content_lines(text))
    return all(map(_LOOKS_LIKE_START.fullmatch, ends))


def _equations(text: str, source: str) -> Iterator[tuple[int, str, str]]:
    for number, line in content_lines(text):
        gene, *rules = (part.strip() for part in line.split("="))
        with located(source, number):
            if len(rules) != 1 or rules[0].lower() == "random":
                raise InputError(f"expected 'gene = rule', but found {line[:60]!r}")
            if not is_name(gene):
                raise InputError(f"{gene[:60]!r} cannot be a gene's name")
            if gene.endswith("'"):
                raise InputError(f"{gene} could be a gene, or a next value. Leave out the '")
        yield number, gene, rules[0]


def rule_table(file: TableFile, *, certain: bool = False) -> list[Row]:
    """The header and rows of a table of rules, or none if the file is not one.

    Without a header, two columns of bare names could be arcs, so they count only if `certain`.
    """

    def first_rule(rows: Sequence[Row]) -> int | None:
        pairs = rows and all(len(_filled(row.cells)) == 2 for row in rows)
        return 0 if pairs and (certain or any(OPERATOR.search(r.cells[1]) for r in rows)) else None

    if table := file.table(_find_header, refuse_errors=True):
        return table
    rows = file.table(first_rule, refuse_errors=True)
    return rows and [Row(0, ["gene", "factors"]), *rows]


def read_rule_table(table: Sequence[Row], source: str) -> Network:
    """The network in what `rule_table` found, such as BoolODE's `Gene` and `Rule`."""
    return network_of(_rows(table, source), source)


def _filled(cells: Sequence[str]) -> list[str]:
    last = max((at for at, cell in enumerate(cells) if cell), default=-1)
    return list(cells[: last + 1])


def _rule_columns(header: Row) -> list[int]:
    """The columns of the gene, the rule and any probability, or none if this is no such header.

    Remarks are passed over, as are the row numbers that R and pandas write under no name.
    """
    names = {at: plain(cell) for at, cell in enumerate(header.cells[:_MOST_COLUMNS]) if cell}
    columns = [at for at, name in names.items() if name.removesuffix("s") not in REMARKS]
    for order in permutations(columns) if len(columns) in (2, 3) else ():
        if HEADER.fullmatch(",".join(names[at] for at in order)):
            return list(order)
    return []


def _find_header(rows: Sequence[Row]) -> int | None:
    return next((at for at, row in enumerate(rows) if _rule_columns(row)), None)


def _rows(table: Sequence[Row], source: str) -> Iterator[tuple[int, str, str]]:
    header, *rows = table
    columns = _rule_columns(header)
    width = len(_filled(header.cells))
    for row in rows:
        # Unquoted, a rule such as maj(A, B, C) spills into further cells.
        cells = _filled([*map(row.cell, columns), *row.cells[width:]])
        with located(source, row.line):
            if any(row.cells[width:]) and columns[-1] < width - 1:
                raise InputError("this row has more cells than the header")
            if "," in row.cell(columns[0]):
                raise InputError(f"{cells[0][:60]!r} cannot be a gene's name")
            gene, rule = split_rule(", ".join(cells).partition("#")[0] or ", ".join(cells))
        yield row.line, gene, rule
