"""Lists of known edges: basinet's own, DREAM's and BEELINE's, and those of databases."""

import os
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from basinet.errors import InputError, hint
from basinet.formats.tables.named_columns import (
    Record,
    Records,
    describe,
    read_records,
    require_records,
)
from basinet.formats.tables.table import Row, open_file, read_bit, read_number

_DREAM_MARKS = {"0", "1", "-1", "+1", "+", "-", "+-", "?"}
_OMNIPATH_SIGNS = ("is_stimulation", "is_inhibition")


class Edges(NamedTuple):
    """Each record's values are a regulator, a target, and an effect or "" if none is given.

    A database lists far more genes than were measured, and each pair once.
    """

    records: list[Record]
    directed: bool = True
    is_database: bool = False

    def among(self, genes: Collection[str]) -> list[Record]:
        """The records that name only these genes."""
        return [one for one in self.records if one.values[0] in genes and one.values[1] in genes]

    def skipped(self, genes: Collection[str]) -> str:
        """A sentence on the edges that `among` leaves out. It is refused if that is all of them."""
        kept, source = len(self.among(genes)), self.records[0].source
        if not kept:
            name = next(name for name in self.records[0].values[:2] if name not in genes)
            raise InputError(
                f"{source} has no edge between two measured genes. It names {name[:60]}, for "
                f"one. {hint(name, sorted(genes))}"
            )
        return (
            f"Of the {len(self.records):,} edges of {PurePath(source).name}, "
            f"{len(self.records) - kept:,} are skipped, as they name a gene that was not measured."
        )


def read_edges(table: Records) -> Edges:
    """The edges of a table in any of the known layouts."""
    if not isinstance(table, str | os.PathLike) and not hasattr(table, "columns"):
        return Edges(require_records(table, "regulator", "target", optional="effect"))
    for names in (("source_genesymbol", "target_genesymbol"), ("regulator", "target")):
        if found := read_records(table, *names, *_OMNIPATH_SIGNS):
            return _database([_with_effect(one, _omnipath_effect(one)) for one in found])
    if (found := read_records(table, "regulator", "target", "effect", blank=1)) is not None:
        return Edges(found)
    for weight in ("weight", "mor"):
        if found := read_records(table, "regulator", "target", weight):
            return _database(list(_by_weight(found)))
    for names, sign, directed in (
        (("regulator", "target"), "effect", True),
        (("gene1", "gene2"), "type", True),  # BEELINE
        (("gene_a", "gene_b"), "effect", False),
    ):
        if (found := read_records(table, *names, optional=sign)) is not None:
            return Edges(found, directed)
    if isinstance(table, str | os.PathLike) and (
        rows := open_file(table).table(_dream_start, spaces=True)
    ):
        return _dream(rows, describe(table))
    raise InputError(
        f"{describe(table)} needs the header regulator,target (with an effect, for a prior) or "
        "gene_a,gene_b"
    )


def _with_effect(record: Record, effect: str) -> Record:
    return record._replace(values=(*record.values[:2], effect))


def _omnipath_effect(record: Record) -> str:
    stimulates, inhibits = (read_bit(cell) == "1" for cell in record.values[2:])
    if stimulates == inhibits:
        return "required"
    return "activates" if stimulates else "inhibits"


def _by_weight(records: Sequence[Record]) -> Iterator[Record]:
    """Weights such as 0.8 and 0.3, with none below 0, are strengths and tell no sign."""
    weights = []
    for record in records:
        with record.located():
            weights.append(read_number(record.values[2], "the weight"))
    positive = "activates" if min(weights) < 0 or set(weights) == {1} else "required"
    effects = {1: positive, 0: "none", -1: "inhibits"}
    for record, weight in zip(records, weights, strict=True):
        yield _with_effect(record, effects[(weight > 0) - (weight < 0)])


def _database(records: Sequence[Record]) -> Edges:
    """A pair that is listed with different effects is an edge of unknown sign."""
    by_pair: dict[tuple[str, ...], Record] = {}
    for record in records:
        if by_pair.setdefault(record.values[:2], record).values != record.values:
            by_pair[record.values[:2]] = _with_effect(record, "required")
    return Edges(list(by_pair.values()), is_database=True)


def _dream_start(rows: Sequence[Row]) -> int | None:
    fits = (len(row.cells) == 3 and row.cells[2] in _DREAM_MARKS for row in rows)
    return 0 if rows and all(fits) else None


def _dream(rows: Sequence[Row], source: str) -> Edges:
    """DREAM's files have no header. Their 1 is an edge of either sign, unless there is a -1."""
    records = [Record(source, row.line, tuple(row.cells)) for row in rows]
    if any(record.values[2] == "-1" for record in records):
        return Edges(records)
    return Edges([_with_effect(r, "required") if r.values[2] == "1" else r for r in records])
