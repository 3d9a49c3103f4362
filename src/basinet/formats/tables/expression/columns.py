"""In a table with a row for each sample: which columns are genes, and which tell the time."""

from collections.abc import Collection, Sequence
from itertools import accumulate, groupby, pairwise

import numpy as np
from numpy.typing import NDArray

from basinet.errors import InputError, listing
from basinet.formats.gene_names import check_name
from basinet.formats.tables.expression.headers import (
    GENE,
    INDEX,
    MAYBE_SERIES,
    MAYBE_TIME,
    REMARK,
    SERIES,
    TIME,
    is_missing,
)
from basinet.formats.tables.expression.series_bounds import Timing, mean_of_known
from basinet.formats.tables.expression.times import (
    Samples,
    is_time,
    read_labels,
    read_times,
    times_with_units,
)
from basinet.formats.tables.table import LARGEST_NUMBER, Row, is_number, read_number
from basinet.formats.text import located
from basinet.model.network import Note


class Columns:
    """The columns of a table, sorted into genes, clocks and labels.

    A header on line 0 marks a transposed table, in which all but the first column are genes.
    """

    def __init__(self, header: Row, rows: Sequence[Row], source: str, repeats: str | None) -> None:
        """`repeats` says what to do about a gene that is there twice."""
        self._source, self._transposed = source, not header.line
        self._repeats_chosen = bool(repeats)
        self._repeats = repeats or ("mean" if self._transposed else None)  # Rows are often probes.
        self._place = "column" if self._transposed else "line"
        self.rows = [row for row in rows if self._transposed or not _is_heading(row, header)]
        self._headings = {row.line for row in rows} - {row.line for row in self.rows}
        self.genes: dict[str, list[int]] = {}
        self.notes: list[Note] = []
        self._clocks: list[list[str]] = []
        self._indexes: list[list[str]] = []
        self._labels: list[list[str]] = []
        self._unread: list[str] = []
        self._texts: dict[str, list[str]] = {}
        named = (at for at, name in enumerate(header.cells) if TIME.fullmatch(name))
        self._named_clock = next(([row.cell(at) for row in self.rows] for at in named), None)
        width = max(len(row.cells) for row in (header, *self.rows))
        if width * len(self.rows) > 10 * sum(len(row.cells) for row in self.rows):
            raise InputError(f"{source} is no table: its rows differ too much in length")
        for at in range(width):
            with located(source, header.line):
                self._add(header.cell(at), at, [row.cell(at) for row in self.rows])
        with located(source, header.line):
            self._check_names()
        if not self.genes:
            raise InputError(f"{source} has no expression levels")
        self._note_oddities()

    def _add(self, name: str, position: int, cells: list[str]) -> None:
        numeric = any(map(is_number, cells))
        if self._transposed and position:
            self._add_row(name, position, cells)
        elif TIME.fullmatch(name) or (MAYBE_TIME.fullmatch(name) and self._could_be_clock(cells)):
            self._unread += [name] if self._clocks else []
            self._clocks.append(cells)
        elif _names_series(name, cells):
            self._labels.append(list(accumulate(cells, _or_above)))
        elif not name and position and numeric:
            raise InputError(f"column {position + 1} has numbers but no name")
        elif REMARK.fullmatch(name) and (position or not numeric):
            self._unread.append(name)
        elif (INDEX.fullmatch(name) or not (position or numeric)) and any(cells):
            self._indexes.append(cells)
            self._texts[name or "the first column"] = cells
        elif numeric:
            self._add_gene(name, position, cells)
        elif name:
            self._unread.append(name)
            self._texts[name] = cells

    def _add_row(self, name: str, position: int, cells: list[str]) -> None:
        """With genes in rows, a second header may give times or series."""
        if position == 1 and (TIME.fullmatch(name) or GENE.fullmatch(name)) and _steps_up(cells):
            self._clocks = [cells]
        elif SERIES.fullmatch(name):
            self._labels.append(list(accumulate(cells, _or_above)))
        elif any(map(is_number, cells)):
            self.genes.setdefault(name, []).append(position)
        else:
            self._unread.append(name)

    def _could_be_clock(self, cells: list[str]) -> bool:
        """Beside a real clock, it is one only if it tells the same times in another unit."""
        if not (steps := _steps_up(cells)) or self._named_clock is None:
            return bool(steps)
        theirs = _steps_up(self._named_clock)
        return len(theirs) == len(steps) and np.allclose(
            np.divide(steps, theirs), steps[0] / theirs[0], rtol=0.02
        )

    def _add_gene(self, name: str, position: int, cells: list[str]) -> None:
        is_first = not self.genes and not self._clocks and self._named_clock is None
        self.genes.setdefault(name, []).append(position)
        if not is_first or not (steps := _steps_up(cells)):
            return
        if len(steps) < len(cells) - 1 and (
            len(set(steps)) == 1 or 2 * len(set(cells)) <= len(cells)
        ):
            raise InputError(f"{name} counts up and starts again. If it is a clock, call it time")
        if len(set(steps)) == 1 and (position == 0 or len(steps) > 3):
            doubt = f"{name} rises in equal steps, and was read as a gene. If not, call it time."
            self.notes.append(Note(doubt, suspicious=True))

    def _check_names(self) -> None:
        repeated = [repr(name[:60]) for name, places in self.genes.items() if len(places) > 1]
        if repeated and not self._repeats:
            raise InputError(
                f"the header has {listing(repeated, 4)} more than once. It must name each column's "
                "gene. If a gene was measured twice, use --repeated-genes mean or first"
            )
        if not self._repeats_chosen and _are_blocks(self.genes.values()):
            raise InputError(
                "all genes are listed again, as in blocks. Give each series its own file or, to "
                "average the blocks, use --repeated-genes mean"
            )
        for name in self.genes:
            check_name(name)

    def _note_oddities(self) -> None:
        if self._unread:
            self.notes.append(
                Note(f"These hold no levels, and are not read: {listing(self._unread)}.")
            )
        if repeated := [gene for gene, places in self.genes.items() if len(places) > 1]:
            how = "the mean of them" if self._repeats == "mean" else "the first"
            text = f"For genes listed more than once, {how} is used (see --repeated-genes)"
            self.notes.append(Note(f"{text}: {listing(repeated)}.", suspicious=True))

    def levels(self) -> NDArray[np.float64]:
        """By sample and gene. A missing one is NaN."""
        most = 1 if self._repeats == "first" else None
        columns = [(gene, at) for gene, places in self.genes.items() for at in places[:most]]
        levels = np.array([self._levels_in(row, columns) for row in self.rows])
        if len(columns) > len(self.genes):
            levels = mean_of_known(levels, list(map(len, self.genes.values())), 1)
        if missing := int(np.isnan(levels).sum()):
            genes = np.array(list(self.genes))[np.isnan(levels).any(axis=0)]
            text = f"Levels that are missing: {missing:,}, of {listing(genes.tolist(), 6)}."
            self.notes.append(Note(f"{text} What depends on one is left out."))
        return levels

    def _levels_in(self, row: Row, columns: Sequence[tuple[str, int]]) -> list[float]:
        levels = []
        for gene, at in columns:
            try:
                levels.append(_level(row.cell(at)))
            except InputError as error:
                place = f"{self._place} {row.line}, gene {gene}"
                raise InputError(f"{self._source}, {place}: {error}") from None
        return levels

    def series_labels(self) -> list[str]:
        return ["\n".join(cells[at] for cells in self._labels) for at in range(len(self.rows))]

    def timing(self, given: Samples | None) -> Timing:
        """Without a clock or a series column, the samples' names and empty lines are the guide."""
        spans = [range(row.line, below.line) for row, below in pairwise(self.rows)]
        breaks = [not self._headings.isdisjoint(span) for span in [*spans, ()]]
        if given:
            return Timing(*given, breaks, is_clock=True, in_any_order=True)
        labels, times = self.series_labels(), self._clock()
        has_units = False
        if times is None and not self._labels and not self._transposed:
            usual = min(map(len, spans), default=1)
            breaks = [len(span) > usual or one for span, one in zip(spans, breaks, strict=False)]
        for index in self._indexes[::-1] if times is None and not self._labels else ():
            if named := read_labels(index):
                labels, times = named
                has_units = times_with_units(index) is not None
                break
        if times is None and not self._labels and not any(breaks):
            self._refuse_unnamed_series()
        # Columns get sorted as text, which puts 12h before 2h.
        shuffled = self._transposed and len(set(times or ())) == len(self.rows)
        return Timing(labels, times, breaks, bool(self._clocks), shuffled, has_units)

    def _refuse_unnamed_series(self) -> None:
        for name, cells in self._texts.items():
            sizes = [len(list(same)) for _, same in groupby(cells)]
            if all(cells) and 1 < len(sizes) == len(set(cells)) and min(sizes) > 1:
                raise InputError(
                    f"{name} puts the samples in groups ({listing(dict.fromkeys(cells), 3)}). If "
                    "each is a series, call it series. If not, add a time column or use --times"
                )

    def _clock(self) -> list[float] | None:
        for row, cell in zip(self.rows, self._clocks[0] if self._clocks else (), strict=False):
            if not is_time(cell):
                raise InputError(
                    f"the time on {self._place} {row.line} is {cell[:60]!r}, which is not one. If "
                    "that is a gene, use --genes-in rows"
                )
        return read_times(self._clocks[0]) if self._clocks else None


def _level(cell: str) -> float:
    try:
        if abs(level := float(cell)) < LARGEST_NUMBER and "_" not in cell:
            return level
    except ValueError:
        pass
    return np.nan if is_missing(cell) else float(read_number(cell, "a level"))


def _is_heading(row: Row, header: Row) -> bool:
    """A title between blocks, or a footnote: one cell of text. It is no sample."""
    filled = [cell for cell in row.cells if cell]
    return len(filled) == 1 < len(header.cells) and not (
        is_time(filled[0]) or is_missing(filled[0])
    )


def _are_blocks(places: Collection[list[int]]) -> bool:
    """Whether every gene comes once before any comes again."""
    return (
        len(places) > 1
        and all(len(one) > 1 for one in places)
        and max(one[0] for one in places) < min(one[1] for one in places)
    )


def _or_above(above: str, cell: str) -> str:
    """A spreadsheet saves a merged cell's value in its first row only."""
    return cell or above


def _steps_up(cells: Sequence[str]) -> list[float]:
    """The steps of a column that only rises or starts again, as no series of 0 and 1 can."""
    times = read_times(cells) or []
    steps = [after - before for before, after in pairwise(times) if after != times[0]]
    return steps if len(set(times)) > 2 and min(steps) > 0 else []


def _names_series(name: str, cells: Sequence[str]) -> bool:
    """Rep and Run are also genes, and a treatment of 0 or 1 may be an input."""
    if not MAYBE_SERIES.fullmatch(name):
        return bool(SERIES.fullmatch(name))
    labels = list(accumulate(cells, _or_above))
    if not all(map(is_number, filter(None, labels))):
        return True
    if set(labels) <= {"0", "1"}:
        half = len(labels) // 2
        return name.lower() == "rep" and half > 1 and labels == ["0"] * half + ["1"] * half
    numbers = set(map(str, range(len(set(labels)) + 1)))
    return numbers.issuperset(labels) and 2 * len(set(labels)) <= len(labels)
