"""Write results to files, whole or not at all."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from types import MappingProxyType

from basinet.errors import InputError
from basinet.formats.table import csv_lines
from basinet.formats.weights import weights_text
from basinet.model.network import Network
from basinet.result import Result
from basinet.runtime.files import check_destination, explaining, replacing, replacing_bytes
from basinet.runtime.memory import collector_paused
from basinet.views.figures.catalog import check_figure, draw


def json_text(result: Result) -> str:
    with collector_paused():
        return json.dumps(result.to_dict()) + "\n"


def result_rows(result: Result) -> Iterator[Sequence[object]]:
    """A table has no place for a footnote, so a result that is not exact says so on every row."""
    rows = result.rows()
    if result.certainty == "exact":
        return rows
    return chain([(*next(rows), "certainty")], ((*row, result.certainty) for row in rows))


def _page_text(result: Result) -> Iterable[str]:
    from basinet.views.html.document import page_text  # It needs Matplotlib.

    return [page_text(result)]


_TEXTS: dict[str, Callable[[Result], Iterable[str]]] = {
    ".json": lambda result: [json_text(result)],
    ".csv": lambda result: csv_lines(result_rows(result)),
    ".html": _page_text,
}
_PICTURES: dict[str, dict[str, None]] = {  # With no date, the same result gives the same file.
    ".svg": {"Date": None},
    ".pdf": {"CreationDate": None},
    ".png": {},
}


def check_output(path: Path, command: str, figure: str | None, sources: Iterable[Path]) -> None:
    """Call it before long work."""
    check_destination(path, [*_TEXTS, *_PICTURES], sources)
    if path.suffix.lower() in _PICTURES:
        check_figure(command, figure)
    elif figure:
        raise InputError(f"a figure is written as {' or '.join(_PICTURES)}, not to {path}")


def save(result: Result, path: str | os.PathLike[str], figure: str | None = None) -> None:
    path = Path(path)
    check_output(path, result.command, figure, result.sources)
    if (suffix := path.suffix.lower()) in _TEXTS:
        with replacing(path) as file:
            file.writelines(_TEXTS[suffix](result))
    else:
        with replacing_bytes(path, durable=False) as picture:
            draw(result, figure).savefig(picture, format=suffix[1:], metadata=_PICTURES[suffix])


def check_folder(folder: Path) -> None:
    with explaining(folder):
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"cannot write networks to {folder}: it must be a new or empty folder")


def save_networks(
    networks: Iterable[Network], folder: Path, named: Mapping[str, Network] = MappingProxyType({})
) -> None:
    check_folder(folder)
    with explaining(folder):
        folder.mkdir(parents=True, exist_ok=True)
    numbered = ((f"network-{at:05}", network) for at, network in enumerate(networks, start=1))
    for name, network in chain(named.items(), numbered):
        with replacing(folder / f"{name}.csv") as file:
            file.write(weights_text(network))
