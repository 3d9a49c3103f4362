"""What the headers of an expression table mean."""

import re
from collections.abc import Sequence
from itertools import pairwise

from basinet.formats.tables.expression.times import UNIT
from basinet.formats.tables.table import Row, is_number

TIME = re.compile(
    r"([a-z]+[\s_.-])?(time([\s_.-]?(point|step))?|hour|minute|day|week|second)s?([\s_./(\[,-]\D*)?|"
    rf"step|t[\s_.]*([(\[].*[)\]]|(?<=[\s_./])({UNIT}))|time({UNIT})",
    re.I,
)
MAYBE_TIME = re.compile(r"t|h|hrs?|mins?|secs?|[hd]p[ifat]|[zc]t|age", re.I)  # T is also a gene.
INDEX = re.compile(r"|(sample|array)s?([\s_]?(id|name|number))?|index|unnamed: ?\d+", re.I)
SERIES = re.compile(
    r"(series|(bio\w*|tech\w*)[\s_.-]?rep(licate)?|replicate|experiment|condition|trajectory)"
    r"([\s_.]?(id|no\.?|number|#))?",
    re.I,
)
MAYBE_SERIES = re.compile(
    r"rep|run|genotype|strain|treatment|group|cell[\s_.]?line|donor|patient|subject", re.I
)
REMARK = re.compile(r"batch|(cell.cycle.)?(phase|stage)|(comment|note|remark|description)s?", re.I)
STATISTIC = re.compile(
    r"(adj\.?)?[pq][\s_.-]?(val(ue)?|adj)|fdr|log2?[\s_.]?(fc|fold[\s_]?change)|fold[\s_]?change|"
    r"basemean|lfcse|stat|(gene[\s_]?)?length|start|end|chr(om(osome)?)?|cluster|gweight",
    re.I,
)
GENE_IF_TEXT = re.compile(r"variable|target([\s_]?name)?|species|protein", re.I)
ROW_NAMES = re.compile(r"|u?id|name|yorf|accession", re.I)
GENE = re.compile(
    r"(genes?|probe(\s?set)?|clone|transcript|feature|locus|ensembl(.gene)?|hgnc)"
    r"([\s_.]?(symbol|name|id))?|symbol|orf|id_ref",
    re.I,
)
SUMMARY = re.compile(r"(grand )?total|sum|mean|average|median|st(d|d?ev)", re.I)
_ROWS_SEARCHED, _SETTINGS_ABOVE = 10_000, 30
_MISSING = re.compile(r"|#?n/a|na|nan|nd|n\.[ad]\.|null|none|--?|[?.]", re.I)


def is_missing(cell: str) -> bool:
    return _MISSING.fullmatch(cell) is not None


def find_header(rows: Sequence[Row]) -> int | None:
    """The first row that is as wide as the numbers below it, unless a wider one names its columns.

    Headings and rows with no levels are passed over, so that neither makes data a header.
    """
    full = [at for at, row in enumerate(rows[:_ROWS_SEARCHED]) if not _is_thin(row)]
    found = next(
        (
            place
            for place, (at, below) in enumerate(pairwise(full))
            if _heads(rows[at], rows[below])
        ),
        None,
    )
    if found is None:
        return next((at for at, pair in enumerate(pairwise(rows[:2])) if _heads(*pair)), None)
    width = _filled(rows[full[found]])
    # Lines such as "Date,2020" may come first.
    for at in full[found + 1 : found + _SETTINGS_ABOVE]:
        if _filled(rows[at]) > width + 1 and any(map(_is_known, rows[at].cells)):
            return at
    if any(map(_is_known, rows[full[found]].cells)):
        return full[found]
    # If the row above is as full, this one is no header but a row of units or the like.
    return full[found - (found > 0 and _filled(rows[full[found - 1]]) >= max(width, 3))]


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _is_thin(row: Row) -> bool:
    return bool(row.cells[0]) and all(map(is_missing, row.cells[1:]))


def _is_known(name: str) -> bool:
    return bool(name) and any(kind.fullmatch(name) for kind in (TIME, GENE, INDEX))


def _heads(row: Row, below: Row) -> bool:
    numbers = sum(map(is_number, below.cells))
    named = numbers - is_number(below.cells[0])  # R gives its row names no header.
    return bool(numbers) and _filled(row) >= max(named, 1) and len(below.cells) > 1
