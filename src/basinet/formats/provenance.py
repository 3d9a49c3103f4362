"""Where a model or series comes from: a path or an example, and the record of that."""

import contextlib
import os
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from basinet.bundled import EXAMPLES, Kind
from basinet.errors import InputError, ModelWarning, hint
from basinet.formats.command_words import as_arguments
from basinet.model.network import Note

# `@public` wraps each function by means of `contextlib`.
_NOT_THE_CALLER = f"{Path(__file__).parents[1]}{os.sep}", contextlib.__file__.removesuffix(".py")


def locate(name: str, kind: Kind) -> Path:
    """The path of a bundled example of this kind, or else the name as a path."""
    if example := EXAMPLES.get(name):
        if example.kind != kind:
            raise InputError(f"{name} is a {example.kind}, and a {kind} is needed here")
        return example.path
    if not Path(name).suffix and not os.path.lexists(name):
        choices = [example.name for example in EXAMPLES.values() if example.kind == kind]
        raise InputError(f"{name} is neither a file nor a bundled example. {hint(name, choices)}")
    return Path(name)


def warn_of(notes: Sequence[Note]) -> None:
    """Issue one `ModelWarning` if any of the notes is suspicious."""
    if doubts := [note.text for note in notes if note.suspicious]:
        more = f" The result, or `info`, lists {len(doubts) - 1} more." if doubts[1:] else ""
        warnings.warn(doubts[0] + more, ModelWarning, skip_file_prefixes=_NOT_THE_CALLER)


def origin_fields(
    path: Path, name: str, options: dict[str, Any], notes: Sequence[Note]
) -> dict[str, Any]:
    """The fields of a network or series that tell where it came from.

    Results get passed on, so they never name a file's folder, which may name its owner.
    """
    short = Path(name).name
    return {
        "name": short,
        "notes": tuple(replace(note, text=note.text.replace(name, short)) for note in notes),
        "sources": (path.absolute(),),
        "origin": (short, *as_arguments(options)),
    }
