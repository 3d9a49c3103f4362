"""A list of mutants: one to a line, as `A=0,B=1`, or a table of genes and values."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

from basinet.errors import InputError
from basinet.formats.tables.records import require_records
from basinet.formats.tables.table import open_file, plain, read_bit
from basinet.formats.text import located, split_lines
from basinet.model.network import Network
from basinet.model.settings import Settings, read_settings

Mutants: TypeAlias = str | os.PathLike[str] | Iterable[Settings]
"""A file, or each mutant's clamps."""

_WORDS = {"ko": "0", "knockout": "0", "oe": "1", "overexpression": "1"}
_AFTER_A_VALUE = re.compile(r"(=\s*[01])(?:[;\s,]+|$)")


def read_mutants(mutants: Mutants, network: Network) -> list[dict[str, int]]:
    """Each mutant's clamps, checked against the network."""
    if not isinstance(mutants, str | os.PathLike):
        return [read_settings(network, settings) for settings in mutants]
    source, found = os.fspath(mutants), []
    text = open_file(mutants).lines()
    for line, settings in _lines(text) if _has_settings(text) else _table(mutants):
        with located(source, line):
            found.append(read_settings(network, settings))
    return found


def _has_settings(text: str) -> bool:
    return re.search(r"=[ \t]*\w", text) is not None


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Lines above the first mutant are a title."""
    started = False
    for number, line in enumerate(split_lines(text), start=1):
        content = line.partition("#")[0].replace('"', "").strip(" \t,;")
        started |= _has_settings(content)
        if started and content:
            yield number, _AFTER_A_VALUE.sub(r"\1,", content)


def _table(path: str | os.PathLike[str]) -> Sequence[tuple[int, str]]:
    """Rows that share a name under `mutant` are one mutant."""
    mutants: dict[object, tuple[int, str]] = {}
    for record in require_records(path, "gene", "value", optional="mutant"):
        gene, value, name = record.values
        with record.located():
            if (bit := read_bit(value) or _WORDS.get(plain(value))) is None:
                raise InputError(f"{gene} can be 0 or 1, not {value[:60]!r}")
        line, settings = mutants.get(plain(name) or record.line, (record.line, ""))
        mutants[plain(name) or record.line] = line, f"{settings},{gene}={bit}"
    return list(mutants.values())
