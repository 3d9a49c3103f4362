"""An experiment from tables in any layout, with every column, row and option accounted for."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import Any, Literal

import numpy as np

from basinet.api import public
from basinet.errors import InputError, check_at_least, listing
from basinet.formats.gene_names import check_name, refuse_date_serials
from basinet.formats.provenance import locate, origin_fields, warn_of
from basinet.formats.tables.expression import cells, geo, midas, transcriptomes
from basinet.formats.tables.expression.columns import find_header, of_frame, of_rows
from basinet.formats.tables.expression.layouts import measure
from basinet.formats.tables.expression.measurements import Measurements, Reading
from basinet.formats.tables.expression.roles import roles_of
from basinet.formats.tables.expression.sample_sheet import (
    Sheet,
    as_one,
    read_sheet,
    with_sheet,
    write_draft,
)
from basinet.formats.tables.expression.samples import Sample, describe
from basinet.formats.tables.expression.series_bounds import arrange, grouped, means_of, stacked
from basinet.formats.tables.table import open_file
from basinet.frames import AnnData, DataFrame
from basinet.model.experiment import Series
from basinet.model.network import Note
from basinet.options import SERIES_READING, flag

Source = str | os.PathLike[str] | DataFrame | AnnData
_RIVALS = [("design", "times"), ("design", "draft_design"), ("times", "pseudotime")]
_RIVALS += [("time_column", "times"), ("time_column", "pseudotime")]


@public
def load_series(
    series: Source,
    *,
    design: str | os.PathLike[str] | DataFrame | None = None,
    draft_design: str | os.PathLike[str] | None = None,
    genes_in: Literal["rows", "columns"] | None = None,
    gene_column: str | None = None,
    time_column: str | None = None,
    level_column: str | Sequence[str] | None = None,
    ignore: str | Sequence[str] | None = None,
    sheet: str | None = None,
    times: str | Sequence[float] | None = None,
    pseudotime: str | Sequence[str] | None = None,
    branch: str | None = None,
    replicates: Literal["mean", "series"] | None = None,
    repeated_genes: Literal["mean", "first"] | None = None,
    values: Literal["levels", "counts", "ct"] | None = None,
    most_variable: int | None = None,
) -> Series:
    """Read an experiment from a table, a DataFrame, single cells, or a bundled example.

    The options settle what a table leaves open. Most tables need none, and one that would have no
    effect is refused.

    Returns
    -------
    Series
        The `genes`, their `levels` by sample, each sample's time, condition, replicate and clamps,
        the `runs` of samples that form each series, and `notes` on what was set aside.

    Examples
    --------
    >>> load_series("budding-yeast-series")
    <Series budding-yeast-series: 11 genes, 13 samples in 1 series>
    """
    options = {name: value for name, value in locals().items() if name != "series"}
    return load_tables([series], **options)[0]


@dataclass
class _Part:
    """One table on its way to being a series."""

    source: str
    files: list[tuple[Path, str]]  # each with its name as given
    reading: Reading
    data: Measurements
    samples: Sequence[Sample] = ()
    are_counts: bool = False


def load_tables(sources: Sequence[Source], **options: Any) -> list[Series]:
    """Several tables under the same options, which are scaled and filtered together."""
    shared = Reading(_checked(options))
    sheet = None if (design := shared.use("design")) is None else read_sheet(design, shared)
    parts = [_open(one, replace(shared, notes=[]), sheet.names if sheet else ()) for one in sources]
    if draft := shared.use("draft_design"):
        write_draft([part.data for part in parts], Path(draft), shared)
        parts[0].reading.note(f"A draft of the sample sheet is in {Path(draft).name}.")
    if sheet:
        parts = _under_sheet(parts, sheet)
    for part in parts:
        with _naming(part.source):
            _describe(part)
    _scale_for_depth([part for part in parts if part.are_counts])
    loaded = _most_variable([_series(part) for part in parts], shared)
    shared.refuse_unused()
    for one in loaded:
        warn_of(one.notes, stacklevel=5)
    return loaded


def _under_sheet(parts: list[_Part], sheet: Sheet) -> list[_Part]:
    """Tables of different samples are one experiment, so that a course may span them."""
    for part in parts:
        with _naming(part.source):
            part.data = with_sheet(part.data, sheet, part.reading)
    tables, first = [part.data for part in parts], parts[0]
    names = [name for data in tables for name in set(data.names)]
    if len(parts) == 1 or len(set(names)) < len(names):
        return parts
    first.reading.notes += [note for part in parts[1:] for note in part.reading.notes]
    source = listing((part.source for part in parts), most=3)
    files = [file for part in parts for file in part.files]
    with _naming(source):
        return [_Part(source, files, first.reading, as_one(tables, first.reading))]


def _checked(options: dict[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in options.items() if value is not None}
    for name, value in given.items():
        if isinstance(choices := SERIES_READING[name].kind, tuple) and value not in choices:
            raise InputError(f"{name} can be {' or '.join(choices)}, not {value!r}")
    check_at_least("most_variable", given.get("most_variable"), 1)
    for one, other in _RIVALS:
        if one in given and other in given:
            raise InputError(f"{flag(other)} would have no effect beside {flag(one)}")
    return given


@contextmanager
def _naming(source: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        joint = ", " if error.message.startswith("line ") else ": "
        raise InputError(source + joint + error.message) from None


def _open(given: Source, reading: Reading, listed: Sequence[str]) -> _Part:
    files, file, rows = [], None, []
    if isinstance(given, str | os.PathLike):
        files = [(path := locate(source := os.fspath(given), "series"), source)]
        file = None if path.suffix.lower() == ".h5ad" else open_file(path, source)
        if file and not geo.is_series_matrix(file.text):
            rows = file.table(
                find_header, reading.use("sheet") if file.sheets else None, spaces=True
            )
    elif hasattr(given, "obs_names") or hasattr(given, "columns"):
        source = "the AnnData" if hasattr(given, "obs_names") else "the DataFrame"
    else:
        raise InputError(f"expected a path or a DataFrame, not {type(given).__name__}")
    with _naming(source):
        if file and geo.is_series_matrix(file.text):
            data = geo.read_matrix(file, reading)
        elif not file and (files or hasattr(given, "obs_names")):
            data = cells.of_anndata(cells.open_h5ad(path) if files else given, reading)
        elif midas.is_midas(table := of_rows(rows) if file else of_frame(given)):
            data = midas.read_midas(table, reading)
        else:
            data = measure(table, reading, listed)
    return _Part(source, files, reading, data)


def _describe(part: _Part) -> None:
    """Settle what each sample is, and what its numbers mean."""
    data, reading = part.data, part.reading
    if 0 in data.levels.shape:
        raise InputError("it has no expression levels")
    roles = roles_of(data.about, reading)
    part.samples = samples = describe(data, roles, reading)
    values = reading.use("values") or ("ct" if data.are_cycles else None)
    is_large = len(data.genes) >= transcriptomes.LEAST_COUNTED_GENES
    part.are_counts = values == "counts" or (
        not values and is_large and transcriptomes.are_counts(data.levels)
    )
    if pools := cells.pooled(data, samples, roles.pseudotime, reading):
        (data.levels, part.samples), data.is_declared = pools, True
    if values == "ct":
        data.levels = -data.levels
        reading.note("These are Ct values, of which a higher one is less RNA. Each level is -Ct.")
    _merge_genes(data, reading)


def _merge_genes(data: Measurements, reading: Reading) -> None:
    """Leave one column for each gene that has a level."""
    is_known = ~np.isnan(data.levels).all(axis=0)
    reading.set_aside("they have no levels", compress(data.genes, ~is_known))
    data.genes, data.levels = list(compress(data.genes, is_known)), data.levels[:, is_known]
    if not (places := grouped(data.genes)):
        raise InputError("it has no expression levels")
    if repeated := [data.genes[same[0]] for same in places if len(same) > 1]:
        if not (how := reading.use("repeated_genes")):
            _refuse_repeats(data, places, repeated)
        data.genes = [data.genes[same[0]] for same in places]
        data.levels = means_of(data.levels.T, [s[:1] if how == "first" else s for s in places]).T
        text = f"For genes listed more than once, the {how or 'mean'} is used"
        reading.note(f"{text} (see --repeated-genes): {listing(repeated)}.", suspicious=True)
    refuse_date_serials(list(map(check_name, data.genes)))


def _refuse_repeats(data: Measurements, places: list[list[int]], repeated: list[str]) -> None:
    """Rows are often probes, which are averaged unless they come in blocks."""
    if not data.genes_in_rows:
        raise InputError(
            f"the header has {listing((repr(name[:60]) for name in repeated), 4)} more than once. "
            "It must name each column's gene. If a gene was measured twice, use --repeated-genes "
            "mean or first"
        )
    if 1 < len(places) == len(repeated) and places[-1][0] < min(same[1] for same in places):
        raise InputError(
            "all genes are listed again, as in blocks. Give each series its own file or, to "
            "average the blocks, use --repeated-genes mean"
        )


def _scale_for_depth(parts: Sequence[_Part]) -> None:
    if not parts:
        return
    with _naming(parts[0].source):
        counts = stacked([(part.data.genes, part.data.levels) for part in parts])[1]
        factors = transcriptomes.size_factors(counts)
    for part in parts:
        own, factors = np.split(factors, [len(part.samples)])
        part.data.levels = part.data.levels / own[:, None]
        part.reading.note(
            "The counts were scaled for sequencing depth by the median of ratios, with size "
            f"factors from {own.min():.3g} to {own.max():.3g}. --values levels turns that off."
        )


def _series(part: _Part) -> Series:
    data, reading = part.data, part.reading
    with _naming(part.source):
        levels, samples, runs = arrange(
            data.levels,
            list(part.samples),
            reading,
            in_any_order=data.in_any_order or "times" in reading.options,
            is_declared=data.is_declared,
        )
    if missing := int(np.isnan(levels).sum()):
        genes = listing((data.genes[at] for at in np.flatnonzero(np.isnan(levels).any(axis=0))), 6)
        reading.note(
            f"Levels that are missing: {missing:,}, of {genes}. What depends on one is left out."
        )
    series = Series(
        tuple(data.genes),
        levels,
        runs,
        part.source,
        tuple(reading.notes),
        times=tuple(sample.step if sample.is_timed else None for sample in samples),
        steady=tuple(sample.steady for sample in samples),
        conditions=tuple(sample.condition for sample in samples),
        replicates=tuple(sample.replicate for sample in samples),
        clamps=tuple(sample.clamp for sample in samples),
        order_assumed=tuple(not sample.is_timed for sample in samples),
    )
    if not part.files:
        return series
    options = {name: value for name, value in reading.options.items() if name != "draft_design"}
    sheets = []
    if (design := options.get("design")) is not None:
        sheets = [Path(design).absolute()] if isinstance(design, str | os.PathLike) else []
        options["design"] = sheets[0] if sheets else "DESIGN"
    fields = origin_fields(*part.files[-1], options, series.notes)
    for file in reversed(part.files[:-1]):
        other = origin_fields(*file, {}, ())
        fields |= {key: other[key] + fields[key] for key in ("sources", "origin")}
        fields["name"] = f"{other['name']}, {fields['name']}"
    fields["sources"] += tuple(sheets)
    return replace(series, **fields)


def _most_variable(tables: list[Series], reading: Reading) -> list[Series]:
    if not (count := reading.options.get("most_variable")):
        return tables
    genes, levels = stacked([(table.genes, table.levels) for table in tables])
    if count >= len(genes):
        return tables
    kept, scale = transcriptomes.most_variable(genes, levels, reading.use("most_variable"))
    note = Note(f"Of {len(genes):,} genes, the {count:,} that vary most in {scale} are used.")
    return [
        replace(
            table.select([gene for gene in table.genes if gene in kept]),
            notes=(*table.notes, note),
            origin=table.origin,
            unselected=frozenset(table.genes) - kept,
        )
        for table in tables
    ]
