"""What every result has: its certainty, its provenance, and the ways to get it out."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from basinet.model.network import Network
from basinet.version import __version__

if TYPE_CHECKING:
    import pandas as pd

    from basinet.views.page import Page

FORMAT = 1
"""The version of the JSON layout."""

Certainty = Literal["exact", "sampled", "partial"]
Json = dict[str, Any]


@dataclass(frozen=True, kw_only=True, repr=False)
class Result(ABC):
    """Frozen data. `print` shows what the command would, and a notebook shows tables."""

    command: ClassVar[str]
    network: Network
    certainty: Certainty = "exact"
    options: Mapping[str, object] = field(default_factory=dict)
    seed: int | None = None

    @property
    def genes(self) -> tuple[str, ...]:
        """The genes, in the order of every state."""
        return self.network.genes

    def to_dict(self) -> Json:
        """The object that `--json` prints."""
        return {
            "format": FORMAT,
            "command": self.command,
            "genes": list(self.genes),
            "certainty": self.certainty,
            "provenance": {
                "version": __version__,
                "options": {"fix": dict(self.network.fixed), **self.options},
                "seed": self.seed,
                "input_hash": self.network.digest,
            },
            **self._fields(),
        }

    def to_frame(self) -> "pd.DataFrame":
        """The main table, which `-o FILE.csv` writes."""
        import pandas as pd

        header, *rows = self.rows()
        return pd.DataFrame(rows, columns=list(header))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write `.json` or `.csv`. The file appears whole or not at all."""
        import_module("basinet.views.export").save(self, path)

    @abstractmethod
    def rows(self) -> Iterator[Sequence[object]]:
        """The main table's header, then its rows."""

    @abstractmethod
    def _fields(self) -> Json:
        """The JSON fields particular to this command."""

    def page(self) -> "Page":
        """The finding and its tables, ready to be shown."""
        page: Page = import_module(f"basinet.views.{self.command}").describe(self)
        return page

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.network.name}, {self.certainty}>"

    def __str__(self) -> str:
        return self.page().to_text()

    def _repr_html_(self) -> str:
        return self.page().to_html()


def states_cell(states: Iterable[str]) -> str:
    """States as one cell. The brackets stop a spreadsheet from reading 0110 as 110."""
    return f"[{' '.join(states)}]"
