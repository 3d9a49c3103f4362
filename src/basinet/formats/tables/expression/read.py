"""An experiment from tables in any layout, with every column, row and option accounted for.

Each layout only gives `Measurements`: levels, and a sheet of columns about the samples. The steps
from there to a `Series` are the same for all.
"""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import compress
from pathlib import Path
from typing import Any, Literal

import numpy as np

from basinet.api import public
from basinet.errors import InputError, check_at_least, listing
from basinet.formats.provenance import locate, origin_fields, warn_of
from basinet.formats.tables.expression import cells, geo, midas, qpcr, sample_sheet, transcriptomes
from basinet.formats.tables.expression.columns import find_header, of_frame, of_rows
from basinet.formats.tables.expression.layouts import measure
from basinet.formats.tables.expression.measurements import Measurements, Reading, merge_genes
from basinet.formats.tables.expression.samples import describe
from basinet.formats.tables.expression.series_bounds import arrange
from basinet.formats.tables.table import open_file
from basinet.frames import AnnData, DataFrame
from basinet.model.experiment import Series
from basinet.model.intervention import Intervention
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


def load_tables(sources: Sequence[Source], **options: Any) -> list[Series]:
    """Several tables under the same options, which are scaled and filtered together."""
    shared = Reading(_checked(options), used=set())
    design = shared.use("design")
    sheet = None if design is None else sample_sheet.read_sheet(design, shared)
    listed = sheet.names if sheet else ()
    tables = [_open(one, replace(shared, notes=[*shared.notes]), listed) for one in sources]
    if draft := shared.use("draft_design"):
        sample_sheet.write_draft(tables, Path(draft))
    if sheet:
        tables = sample_sheet.described(tables, sheet)
    for data in tables:
        with data.reading.naming():
            _settle(data)
    if counts := [data for data in tables if data.values == "counts"]:
        with counts[0].reading.naming():
            transcriptomes.scale_for_depth(counts)
    loaded = list(map(_series, tables))
    if "most_variable" in shared.options:
        loaded = transcriptomes.most_variable(loaded, shared)
    shared.refuse_unused()
    for one in loaded:
        warn_of(one.notes)
    return loaded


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


def _open(given: Source, reading: Reading, listed: Sequence[str]) -> Measurements:
    """Hand a source to the reader of its format."""
    file, rows, has_cells = None, [], hasattr(given, "obs_names")
    if isinstance(given, str | os.PathLike):
        reading.source = os.fspath(given)
        reading.files = [(path := locate(reading.source, "series"), reading.source)]
        if not (has_cells := path.suffix.lower() == ".h5ad"):
            file = open_file(path, reading.source)
    elif has_cells or hasattr(given, "columns"):
        reading.source = "the AnnData" if has_cells else "the DataFrame"
    else:
        raise InputError(f"expected a path or a DataFrame, not {type(given).__name__}")
    is_geo = file and file.text.lstrip('"').startswith("!Series_")
    if file and not is_geo:
        rows = file.table(find_header, reading.use("sheet") if file.sheets else None, spaces=True)
    with reading.naming():
        if file and is_geo:
            return geo.read_matrix(file.rows("\t"), reading)
        if has_cells:
            return cells.of_anndata(cells.open_h5ad(path) if reading.files else given, reading)
        table, headings = of_rows(rows) if file else (of_frame(given), [])
        if midas.is_midas(table):
            return midas.read_midas(table, reading)
        return measure(table, headings, reading, listed)


def _settle(data: Measurements) -> None:
    """Settle what each sample is, and what its numbers mean."""
    if 0 in data.levels.shape:
        raise InputError("it has no expression levels")
    data.samples = describe(data)
    data.values = data.reading.use("values") or data.values
    if not data.values and transcriptomes.are_counts(data.levels):
        data.values = "counts"
    cells.pool(data)
    if data.values == "ct":
        qpcr.negate(data)
    merge_genes(data)


def _series(data: Measurements) -> Series:
    with (reading := data.reading).naming():
        runs = arrange(data)
    if (gaps := np.isnan(data.levels)).any():
        text = f"{gaps.sum():,}, of {listing(compress(data.genes, gaps.any(axis=0)), 6)}"
        reading.note(f"Levels that are missing: {text}. What depends on one is left out.")
    _, are_timed, steady, conditions, replicates, clamps = zip(*data.samples, strict=True)
    return Series(
        tuple(data.genes),
        data.levels,
        runs,
        times=tuple(one.step if one.is_timed and not one.steady else None for one in data.samples),
        steady=steady,
        conditions=conditions,
        replicates=replicates,
        clamps=tuple(map(cache(lambda held: Intervention(dict(held))), clamps)),
        order_assumed=tuple(not is_timed for is_timed in are_timed),
        **_origin(reading),
    )


def _origin(reading: Reading) -> dict[str, Any]:
    """The fields of a series that tell where it came from, and how to read it again."""
    if not reading.files:
        return {"name": reading.source, "notes": tuple(reading.notes)}
    options = {name: value for name, value in reading.options.items() if name != "draft_design"}
    sheets = []
    if (design := options.get("design")) is not None:
        sheets = [Path(design).absolute()] if isinstance(design, str | os.PathLike) else []
        options["design"] = sheets[0] if sheets else "DESIGN"
    fields = origin_fields(*reading.files[-1], options, reading.notes)
    names = [Path(name).name for _, name in reading.files]
    sources = (*(path.absolute() for path, _ in reading.files), *sheets)
    origin = (*names[:-1], *fields["origin"])
    return fields | {"name": ", ".join(names), "sources": sources, "origin": origin}
