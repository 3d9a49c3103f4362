"""What every result has: its certainty, its provenance, and the ways to get it out."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Protocol

from basinet.errors import explaining_memory
from basinet.model.network import Network, Note
from basinet.version import __version__

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from basinet.views.text.page import Page

FORMAT = 1
"""The version of the JSON layout."""

Certainty = Literal["exact", "sampled", "partial"]
Json = dict[str, Any]


def json_header(
    command: str,
    genes: Sequence[str] = (),
    certainty: Certainty = "exact",
    options: Json | None = None,
    seed: int | None = None,
    input_hash: str | None = None,
) -> Json:
    """The fields that every JSON object has."""
    return {
        "format": FORMAT,
        "command": command,
        "genes": list(genes),
        "certainty": certainty,
        "provenance": {
            "version": __version__,
            "options": options or {},
            "seed": seed,
            "input_hash": input_hash,
        },
    }


class Subject(Protocol):
    """What was analysed: a network, or time series."""

    @property
    def name(self) -> str: ...
    @property
    def genes(self) -> tuple[str, ...]: ...
    @property
    def notes(self) -> tuple[Note, ...]: ...

    @property
    def digest(self) -> str: ...
    @property
    def sources(self) -> tuple[Path, ...]: ...


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Result(ABC):
    """Frozen data. `print` shows what the command would, and a notebook shows tables."""

    command: ClassVar[str]
    view: ClassVar[str] = ""  # the module in `views`, if it is not named as the command
    certainty: Certainty = "exact"
    options: Mapping[str, object] = field(default_factory=dict)
    seed: int | None = None
    other_sources: tuple[Path, ...] = ()

    @property
    @abstractmethod
    def subject(self) -> Subject: ...

    @property
    def genes(self) -> tuple[str, ...]:
        """The genes, in the order of every state."""
        return self.subject.genes

    @property
    def sources(self) -> tuple[Path, ...]:
        """The files that were read, which `save` never replaces."""
        return self.subject.sources + self.other_sources

    @property
    def warnings(self) -> tuple[str, ...]:
        """What looked like a mistake in the files that were read."""
        return tuple(note.text for note in self.subject.notes if note.suspicious)

    def _options(self) -> Json:
        return dict(self.options)

    @explaining_memory()
    def to_dict(self) -> Json:
        """The object that `--json` prints."""
        fields = self.lazy_dict().items()
        return {name: list(part) if isinstance(part, Iterator) else part for name, part in fields}

    def lazy_dict(self) -> Json:
        """`to_dict`, with iterators in place of the lists that may be very long."""
        shared = json_header(
            self.command,
            self.genes,
            self.certainty,
            self._options(),
            self.seed,
            self.subject.digest,
        )
        return shared | {"warnings": list(self.warnings)} | self._fields()

    @explaining_memory()
    def to_frame(self) -> "pd.DataFrame":
        """The main table, which `-o FILE.csv` writes."""
        import pandas as pd

        header, *rows = self.rows()
        return pd.DataFrame(rows, columns=list(header))

    @explaining_memory()
    def plot(self, figure: str | None = None, **options: Any) -> "Figure":
        """The main figure, or the one of this name, as a Matplotlib figure."""
        drawn: Figure = import_module("basinet.views.figures.catalog").draw(self, figure, **options)
        return drawn

    @explaining_memory()
    def save(self, path: str | os.PathLike[str], *, figure: str | None = None) -> None:
        """Write `.json`, `.csv`, `.html`, or a figure as `.svg`, `.pdf` or `.png`.

        The file appears whole or not at all.
        """
        import_module("basinet.views.export").save(self, path, figure)

    @abstractmethod
    def rows(self) -> Iterator[Sequence[object]]:
        """The main table's header, then its rows."""

    @abstractmethod
    def _fields(self) -> Json:
        """The JSON fields particular to this command."""

    def page(self) -> "Page":
        """The finding and its tables, ready to be shown."""
        page: Page = import_module(f"basinet.views.text.{self.view or self.command}").describe(self)
        return page

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.subject.name}, {self.certainty}>"

    def __str__(self) -> str:
        return self.page().to_text()

    def _repr_html_(self) -> str:
        return self.page().to_html()


@dataclass(frozen=True, kw_only=True, repr=False)
class ModelResult(Result):
    """A result about a network."""

    network: Network

    @property
    def subject(self) -> Network:
        return self.network

    def _options(self) -> Json:
        return {"fix": dict(self.network.fixed), **self.options}


def states_cell(states: Iterable[str]) -> str:
    """States as one cell. The brackets stop a spreadsheet from reading 0110 as 110."""
    return f"[{' '.join(states)}]"
