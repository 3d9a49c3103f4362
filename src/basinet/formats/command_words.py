"""Keyword arguments as the words of a command."""

from collections.abc import Iterator, Mapping
from pathlib import PurePath

from basinet.model.intervention import Intervention


def as_arguments(options: Mapping[str, object]) -> Iterator[str]:
    """Keyword arguments as a command takes them. A file loses its folder, which may name a user."""
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if value is True:
            yield flag
        elif isinstance(value, Mapping):
            yield from as_arguments({name: str(Intervention(value))})
        elif isinstance(value, list | tuple):
            yield from as_arguments({name: ",".join(map(str, value))})
        elif value is not None and value is not False and value != "":
            yield from (flag, value.name if isinstance(value, PurePath) else str(value))
