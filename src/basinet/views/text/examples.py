"""How `examples` reads."""

import os
from collections.abc import Sequence
from pathlib import Path

from basinet.bundled import Example
from basinet.errors import InputError
from basinet.json_values import Json, as_json
from basinet.result import FORMAT, provenance_of
from basinet.runtime.files import replacing
from basinet.views.text.finding_and_tables import Page, Table


def describe(examples: Sequence[Example]) -> Page:
    """The table of bundled examples."""
    rows = [(example.name, example.description, example.citation) for example in examples]
    return Page(
        "Any of these names can stand for MODEL or SERIES. `basinet examples NAME` prints one.",
        [Table("Bundled examples", ("Name", "Content", "Source"), "<<<", rows)],
    )


def to_dict(examples: Sequence[Example]) -> Json:
    """The object that `examples --json` prints."""
    header = {"format": FORMAT, "command": "examples", "genes": [], "certainty": "exact"}
    return header | {"provenance": provenance_of({}), "warnings": [], "examples": as_json(examples)}


def write_out(example: Example, path: Path) -> None:
    """Copy an example. A file already there may be someone's edited model, so it is kept."""
    if path.suffix.lower() != example.suffix:
        raise InputError(f"cannot write {path}: {example.name} is a {example.suffix} file")
    if os.path.lexists(path):
        raise InputError(f"cannot write {path}: it exists already")
    with replacing(path) as file:
        file.write(example.path.read_text(encoding="utf-8"))
