"""From what the user passes to the series that an analysis works on."""

import os
from collections.abc import Iterable, Sequence

from basinet.errors import InputError
from basinet.formats.tables.expression.read import load_series
from basinet.frames import DataFrame
from basinet.model.experiment import Segments, Series, joined
from basinet.model.settings import split_names

OneSeries = Series | DataFrame | str | os.PathLike[str]
Data = OneSeries | Sequence[OneSeries]
Names = str | Iterable[str]


def tables_of(data: Data) -> list[Series]:
    """Each of the tables given, read if it is not yet."""
    given = list(data) if isinstance(data, Sequence) and not isinstance(data, str) else [data]
    if not given:
        raise InputError("no series was given")
    return [part if isinstance(part, Series) else load_series(part) for part in given]


def gather(data: Data, genes: Names, segments: Segments | None) -> tuple[Series, frozenset[str]]:
    """The chosen genes and segments as one `Series`, and every gene that was measured."""
    parts = tables_of(data)
    measured = frozenset(gene for part in parts for gene in part.genes)
    if chosen := set(split_names(genes)):
        for part in parts:
            for gene in sorted(chosen):
                part.check_gene(gene)
        parts = [part.select([gene for gene in part.genes if gene in chosen]) for part in parts]
    series = joined(parts)
    return series.cut(segments) if segments else series, measured
