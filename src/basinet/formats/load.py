"""Find a model or a series by path or by name, and hand it to the reader for its format."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from basinet.bundled import EXAMPLES, Kind
from basinet.errors import InputError, ModelWarning, hint
from basinet.formats.bnet import read_bnet
from basinet.formats.table import frame_rows, read_table
from basinet.formats.text import read_text
from basinet.formats.weights import read_weights
from basinet.model.network import Network, Note

if TYPE_CHECKING:
    import pandas as pd

    from basinet.formats.series import Layout
    from basinet.model.series import Series

_READERS = {".bnet": read_bnet, ".txt": read_bnet, ".csv": read_weights, ".tsv": read_weights}


def load(model: str | os.PathLike[str]) -> Network:
    """Read a model from a `.bnet` or weights file, or by the name of a bundled example.

    >>> load("mammalian").genes[:3]
    ('CycD', 'Rb', 'E2F')
    """
    name = os.fspath(model)
    path = _locate(name, "model")
    text = read_text(path, name)
    if (reader := _READERS.get(path.suffix.lower())) is None:
        raise InputError(
            f"{name} is not in a format that basinet reads. Logical rules end in .bnet or .txt, "
            "and weights in .csv or .tsv"
        )
    network = reader(text, name).read_from(path.absolute())
    _warn(network.notes)
    return network


def load_series(
    series: "str | os.PathLike[str] | pd.DataFrame", *, genes_in: "Layout | None" = None
) -> "Series":
    """Read expression over time from a table, a DataFrame, or the name of a bundled example.

    `genes_in` settles the layout of a table in which both sides could be the genes.

    >>> load_series("budding-yeast-series")
    <Series budding-yeast-series: 11 genes, 13 samples in 1 series>
    """
    from basinet.formats.series import find_header, read_series  # It needs NumPy.

    if genes_in not in (None, "rows", "columns"):
        raise InputError(f"genes_in can be rows or columns, not {genes_in!r}")
    if isinstance(series, str | os.PathLike):
        name = os.fspath(series)
        path = _locate(name, "series")
        table = read_table(read_text(path, name), name, find_header)
        loaded = replace(read_series(table, name, genes_in), sources=(path.absolute(),))
    elif hasattr(series, "columns"):
        loaded = read_series(frame_rows(series), "the DataFrame", genes_in)
    else:
        raise InputError(f"expected a path or a DataFrame, not {type(series).__name__}")
    _warn(loaded.notes)
    return loaded


def _locate(name: str, kind: Kind) -> Path:
    if example := EXAMPLES.get(name):
        if example.kind != kind:
            raise InputError(f"{name} is a {example.kind}, and a {kind} is needed here")
        return example.path
    if not Path(name).suffix and not os.path.lexists(name):
        choices = [example.name for example in EXAMPLES.values() if example.kind == kind]
        raise InputError(f"{name} is neither a file nor a bundled example. {hint(name, choices)}")
    return Path(name)


def _warn(notes: Sequence[Note]) -> None:
    if doubts := [note.text for note in notes if note.suspicious]:
        more = f" `info` lists {len(doubts) - 1} more like this." if doubts[1:] else ""
        warnings.warn(doubts[0] + more, ModelWarning, stacklevel=3)
