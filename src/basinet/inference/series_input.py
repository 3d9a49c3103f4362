"""From what the user passes to the series that an analysis works on."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from basinet.errors import InputError, listing
from basinet.formats.tables.expression.read import Source, load_tables
from basinet.formats.tables.gene_lists import read_gene_list
from basinet.model.experiment import Segments, Series, joined
from basinet.model.network import Note
from basinet.model.settings import split_names

OneSeries = Series | Source
Data = OneSeries | Sequence[OneSeries]
Names = str | Iterable[str]


def tables_of(data: Data) -> list[Series]:
    """Each of the tables given, read if it is not yet."""
    given = list(data) if isinstance(data, Sequence) and not isinstance(data, str) else [data]
    if not given:
        raise InputError("no series was given")
    read = iter(load_tables([part for part in given if not isinstance(part, Series)]))
    return [part if isinstance(part, Series) else next(read) for part in given]


def gather(
    data: Data, genes: Names | os.PathLike[str], segments: Segments | None
) -> tuple[Series, frozenset[str]]:
    """The chosen genes and segments as one `Series`, and every gene that was measured."""
    parts = tables_of(data)
    measured = frozenset(gene for part in parts for gene in (*part.genes, *part.unselected))
    _check_one_scale(parts)
    chosen, notes = chosen_genes(genes, measured)
    if chosen:
        for part in parts:
            if part.unselected:
                raise InputError("--genes and --most-variable both pick the genes. Use one")
            for gene in sorted(chosen):
                part.check_gene(gene)
        parts = [part.select([gene for gene in part.genes if gene in chosen]) for part in parts]
    series = joined(parts)
    series = replace(series, notes=(*series.notes, *notes))
    return series.cut(segments) if segments else series, measured


def _check_one_scale(parts: Sequence[Series]) -> None:
    """One cut-off serves all tables, and beside levels it would turn every 1 off."""
    if len(names := {part.is_binary: part.name for part in parts}) > 1:
        raise InputError(
            f"{names[True]} holds 0 and 1, and {names[False]} levels, so they are not on one "
            "scale. Binarise the levels first"
        )


def chosen_genes(
    genes: Names | os.PathLike[str], measured: Collection[str]
) -> tuple[set[str], list[Note]]:
    """The genes named, or the measured ones among those that a file lists."""
    names = [os.fspath(genes)] if isinstance(genes, os.PathLike) else split_names(genes)
    if len(names) != 1 or names[0] in measured:
        return set(names), []
    if not isinstance(genes, os.PathLike) and not os.path.lexists(names[0]):
        return set(names), []
    listed = read_gene_list(names[0], measured)
    absent = [gene for gene in listed if gene not in measured]
    text = f"Of the {len(listed):,} genes listed, these were not measured: {listing(absent)}."
    return set(listed) - set(absent), [Note(text, suspicious=True)] if absent else []
