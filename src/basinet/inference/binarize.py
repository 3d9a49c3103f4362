"""Expression levels as 0 and 1."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from basinet.api import public
from basinet.inference import cutoffs
from basinet.inference.series_input import Data, Names, gather
from basinet.model.experiment import Segments, Series
from basinet.result import Result


@dataclass(frozen=True, kw_only=True, repr=False)
class Binarized(Result):
    """Expression `levels`, and the `binary` series that `binarize` made of them.

    `binary` can be passed to `infer`. `flagged` genes show no real two levels.
    """

    command = "binarize"
    json_fields = ("method", "cutoffs", "flagged", "notes", "series")
    levels: Series
    binary: Series
    method: str
    cutoffs: Mapping[str, float]
    flagged: tuple[str, ...]

    @property
    def subject(self) -> Series:
        return self.levels

    @property
    def notes(self) -> list[str]:
        """Remarks on how the tables were read."""
        return [note.text for note in self.levels.notes]

    @cached_property
    def series(self) -> list[list[str]]:
        """Each series, as a list of states, with ? where a level is missing."""
        digits = np.where(self.binary.missing, ord("?"), ord("0") + (self.binary.levels > 0))
        states = [bytes(row).decode() for row in digits.astype(np.uint8)]
        return [[states[sample] for sample in run] for run in self.binary.runs]

    def table_rows(self) -> Iterator[Sequence[object]]:
        data = self.binary
        is_perturbed = any(data.steady) or any(data.clamps)  # Reading the table again needs them.
        yield "series", "sample", *(("time", "clamp") if is_perturbed else ()), *self.genes
        for number, (run, states) in enumerate(zip(self.binary.runs, self.series, strict=True), 1):
            for sample, state in zip(run, states, strict=True):
                time = sample if data.times[sample] is None else data.times[sample]
                design = ("steady" if data.steady[sample] else time, str(data.clamps[sample]))
                bits = (None if bit == "?" else int(bit) for bit in state)
                yield number, sample + 1, *(design if is_perturbed else ()), *bits


@public
def binarize(
    series: Data, *, method: str = "mean", segments: Segments | None = None, genes: Names = ()
) -> Binarized:
    """Turn expression levels into 0 and 1, at a cut-off for each gene.

    Cut-offs come from all samples in which the gene is not clamped, before `segments` are taken.

    Returns
    -------
    Binarized
        The `cutoffs`, each of the `series` as states, and the genes `flagged` as having no real
        two levels.

    Examples
    --------
    >>> import pandas as pd
    >>> binarize(pd.DataFrame({"A": [0.1, 0.2, 2.0, 2.1], "B": [5, 1, 1, 5]})).series
    [['01', '00', '10', '11']]
    """
    levels, _ = gather(series, genes, segments)
    limits = cutoffs.cutoffs(levels, method)
    lacking = cutoffs.lacks_two_levels(levels, limits)
    return Binarized(
        options={"method": method, "segments": levels.ranges()},
        levels=levels,
        binary=replace(levels, levels=cutoffs.bits(levels.levels, limits), origin=()),
        method=method,
        cutoffs=dict(zip(levels.genes, limits.tolist(), strict=True)),
        flagged=tuple(levels.genes[gene] for gene in np.flatnonzero(lacking)),
    )
