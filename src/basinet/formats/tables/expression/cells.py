"""Single cells: AnnData, and pooling along a pseudotime or at each time."""

import re
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from basinet.errors import InputError, listing, missing_extra
from basinet.formats.gene_names import usable_name
from basinet.formats.tables.expression.columns import Column, Table, is_missing, of_frame
from basinet.formats.tables.expression.measurements import Measurements, Reading
from basinet.formats.tables.expression.samples import Sample
from basinet.formats.tables.expression.series_bounds import grouped, means_of
from basinet.runtime.arrays import F64

MOST_POOLS, LEAST_IN_POOL, MANY_AT_A_TIME = 20, 5, 10


def open_h5ad(path: Path) -> Any:
    """The file as an `AnnData`."""
    with warnings.catch_warnings(action="ignore"):  # They are about anndata's own versions.
        try:
            import anndata
        except ImportError:
            raise missing_extra("Reading .h5ad", "cells") from None
        try:
            return anndata.read_h5ad(path)
        except FileNotFoundError:
            raise InputError("there is no such file") from None
        except MemoryError:
            raise
        except Exception:  # HDF5 and anndata raise many kinds.
            raise InputError("it is damaged, or no .h5ad file") from None


def of_anndata(cells: Any, reading: Reading) -> Measurements:
    """The levels in `X`, with the columns of `obs`."""
    if cells.X is None or 0 in cells.shape:
        raise InputError("it has no levels in X")
    levels = cells.to_memory().X if cells.isbacked else cells.X
    levels = levels.tocsr() if hasattr(levels, "tocsr") else np.asarray(levels)
    if np.isinf(levels.data if hasattr(levels, "tocsr") else levels).any():
        raise InputError("X has levels that are infinite")
    names, *about = of_frame(cells.obs.rename_axis("cell")).columns
    ignored = reading.ignored([one.name for one in about])
    genes = cells.var_names
    if (column := reading.use("gene_column")) is not None:
        if column not in cells.var:
            raise InputError(f"var has no column {column}, but {listing(cells.var) or 'none'}")
        genes = cells.var[column]
    about = [one for one in about if one.name not in ignored]
    usable = [usable_name(str(gene)) for gene in genes]
    return Measurements(usable, levels, about, names.cells, genes_in_rows=True, are_cells=True)


def pooled(
    data: Measurements, samples: list[Sample], pseudotimes: Sequence[Column], reading: Reading
) -> tuple[F64, list[Sample]] | None:
    """The mean of each pool of cells, and what it is. None if the samples are not cells."""
    if pseudotimes:
        pools = list(_along_branches(data, samples, pseudotimes, reading))
        how = f"along {listing(one.name for one in pseudotimes)}"
    else:
        groups = grouped(sample.identity for sample in samples)
        timed = [len(same) for same in groups if samples[same[0]].step is not None]
        are_many = samples[0].is_timed and median(timed or [0]) >= MANY_AT_A_TIME
        are_many = are_many and "replicates" not in reading.options and not _are_stacked(samples)
        if not data.are_cells and not are_many:
            return None
        if reading.options.get("replicates") == "series":
            raise InputError("--replicates series would take unrelated cells for one time course")
        reading.use("replicates")
        groups.sort(key=lambda same: samples[same[0]].step or 0)
        pools, how = [(samples[same[0]], same) for same in groups], "at each time"
    used = len({cell for _, cells in pools for cell in cells})
    text = f"{used:,} cells or samples were averaged {how}, into {len(pools):,} pools."
    if used < len(samples):
        text += (
            f" Left out, as they are on no branch, or on too short a one: {len(samples) - used:,}."
        )
    reading.note(text)
    return np.array([_mean(data.levels, cells) for _, cells in pools]), [one for one, _ in pools]


def _are_stacked(samples: Sequence[Sample]) -> bool:
    """Whether series follow one another, each with the same times. Cells are sorted or shuffled."""
    for group in grouped(sample.identity[1:] for sample in samples):
        times = np.array([samples[at].step or 0 for at in group])
        steps = np.diff(times)
        restarts = times[1:][steps < 0]
        if len(restarts) and ((restarts == times.min()).all() or (steps > 0).mean() > 0.5):
            return True
    return any(sample.ends_series for sample in samples)


def _mean(levels: Any, cells: Sequence[int]) -> F64:
    rows = levels[cells].astype(np.float64)
    if hasattr(rows, "tocsr"):
        return np.asarray(rows.mean(axis=0)).ravel()
    mean: F64 = means_of(rows, [range(len(cells))])[0]
    return mean


def _along_branches(
    data: Measurements, samples: Sequence[Sample], columns: Sequence[Column], reading: Reading
) -> Iterator[tuple[Sample, list[int]]]:
    """Each column is a branch, or several. Pools are of equal size, but never split a tie."""
    stems = {re.sub(r"\d+$", "", column.name) for column in columns}
    if not reading.use("pseudotime") and len(stems) > 1:
        raise InputError(
            f"{listing(c.name for c in columns)} could each order the cells. Pick with --pseudotime"
        )
    has_branches, is_empty = bool(reading.use("branch")), True
    for column in columns:
        # Scanpy gives a cell that is cut off from the root an infinite pseudotime.
        finite = Column(column.name, ["" if c.lower() == "inf" else c for c in column.cells])
        times = Table([finite], data.places or range(1, len(samples) + 1)).levels(finite)
        for branch in grouped(sample.identity for sample in samples):
            first, cells = samples[branch[0]], np.array(branch)[~np.isnan(times[branch])]
            count = min(MOST_POOLS, len(cells) // LEAST_IN_POOL)
            if count < 2 or (has_branches and is_missing(first.condition)):
                continue
            name = ", ".join(filter(None, [column.name if columns[1:] else "", first.condition]))
            edges = np.quantile(times[cells], np.arange(1, count) / count)
            numbers = np.searchsorted(edges, times[cells])
            for number in np.unique(numbers):
                pool, is_empty = cells[numbers == number], False
                yield first._replace(step=float(times[pool].mean()), condition=name), pool.tolist()
    if is_empty:
        raise InputError(
            f"no branch has the {2 * LEAST_IN_POOL} cells that pooling needs. If these are "
            "samples, name their clock with --time-column"
        )
