"""What the headers of an expression table mean."""

import re
from collections.abc import Sequence
from itertools import pairwise

from basinet.formats.table import Row, is_number
from basinet.formats.times import UNIT

TIME = re.compile(
    r"time[\s_]?(point|step)?s?|(hour|minute|day|second)s?|step|"
    rf"(time[\s_]?(point)?s?|t)[\s_.]*([(\[].*[)\]]|(?<=[\s_.e])({UNIT}))",
    re.I,
)
MAYBE_TIME = re.compile(r"t|h|hrs?|mins?|secs?|[hd]p[ifat]|[zc]t", re.I)  # T is also a gene.
INDEX = re.compile(r"|(sample|array)s?([\s_]?(id|name|number))?|index|unnamed: ?\d+", re.I)
SERIES = re.compile(r"(series|replicate|experiment|condition|trajectory)([\s_]?id)?", re.I)
MAYBE_SERIES = re.compile(r"rep|run", re.I)
GENE = re.compile(
    r"(genes?|probe(\s?set)?|clone|transcript|feature|locus|ensembl(.gene)?|hgnc)"
    r"([\s_.]?(symbol|name|id))?|symbol|orf|id_ref",
    re.I,
)
SUMMARY = re.compile(r"(grand )?total|sum|mean|average|median|st(d|d?ev)", re.I)
_MISSING = {
    "",
    "na",
    "n/a",
    "#n/a",
    "n.a.",
    "nan",
    "null",
    "none",
    "nd",
    "n.d.",
    "-",
    "--",
    "?",
    ".",
}


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def find_header(rows: Sequence[Row]) -> int | None:
    """The first row that is as wide as the next one, which is mostly numbers."""
    for position, (row, below) in enumerate(pairwise(rows)):
        numbers, names = sum(map(is_number, below.cells)), sum(map(bool, row.cells))
        if numbers and names >= max(numbers - 1, 1) and len(below.cells) > 1:
            # If the row above is as full, this one is no header but a row of units or the like.
            above = sum(map(bool, rows[position - 1].cells)) if position else 0
            return position - (above >= max(names, 3))
    return None
