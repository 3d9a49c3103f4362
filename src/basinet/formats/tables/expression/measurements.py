"""What every layout is read into, and the options that the reading must account for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from basinet.errors import InputError, listing
from basinet.formats.tables.expression.columns import Column
from basinet.formats.tables.table import plain
from basinet.model.network import Note
from basinet.model.settings import split_names
from basinet.options import flag

_NEEDS = {
    "replicates": "no samples of one series or condition share a time",
    "repeated_genes": "no gene is listed twice",
    "branch": "there is no pseudotime",
    "most_variable": "there are not more genes than that",
}


@dataclass
class Measurements:
    """Levels by sample and gene, and the columns that say what each sample is.

    `levels` may be a sparse matrix until cells are pooled.
    """

    genes: list[str]
    levels: Any
    about: list[Column]
    names: Sequence[str] = ()
    titles: Sequence[str] = ()  # second names, which GEO gives
    places: Sequence[int] = ()  # the samples' lines, if the order of the file is theirs
    headings: Sequence[int] = ()
    in_any_order: bool = True
    is_declared: bool = False  # Samples that are described alike are then replicates.
    genes_in_rows: bool = False
    are_cells: bool = False
    are_cycles: bool = False


@dataclass
class Reading:
    """The options given for some tables, those that had an effect, and the notes on one table."""

    options: Mapping[str, Any]
    notes: list[Note] = field(default_factory=list)
    _used: set[str] = field(default_factory=set)
    _sought: dict[str, dict[str, bool]] = field(default_factory=dict)

    def use(self, name: str) -> Any:
        """The option's value, or None, where it has its effect."""
        self._used.add(name)
        return self.options.get(name)

    def seek(self, option: str, name: str, *, found: bool) -> None:
        """Record whether a table has something that an option names. One of the tables must."""
        sought = self._sought.setdefault(option, {})
        sought[name] = found or sought.get(name, False)

    def ignored(self, names: Sequence[str]) -> set[str]:
        """Those of these columns or rows that the user set aside."""
        wanted = split_names(self.use("ignore") or ())
        by_plain = {plain(name): name for name in names} if wanted else {}
        for name in wanted:
            self.seek("ignore", name, found=plain(name) in by_plain)
        return {by_plain[plain(name)] for name in wanted if plain(name) in by_plain}

    def note(self, text: str, *, suspicious: bool = False) -> None:
        self.notes.append(Note(text, suspicious))

    def set_aside(self, what: str, names: Iterable[str]) -> None:
        if shown := [name[:60] or "one with no name" for name in names]:
            self.note(f"Set aside, as {what}: {listing(shown)}.")

    def refuse_unused(self) -> None:
        for option, sought in self._sought.items():
            if absent := [name for name, found in sought.items() if not found]:
                raise InputError(f"{flag(option)} names {listing(absent, 4)}, which no table has")
        for name in sorted(self.options.keys() - self._used):
            why = _NEEDS.get(name, "a table of this layout does not take it")
            raise InputError(f"{flag(name)} would have no effect: {why}")
