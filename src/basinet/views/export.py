"""Write results to files, whole or not at all."""

import csv
import json
import os
from collections.abc import Callable, Iterable, Mapping
from itertools import chain
from pathlib import Path
from types import MappingProxyType
from typing import TextIO

from basinet.errors import InputError
from basinet.formats.table import inert
from basinet.formats.weights import weights_text
from basinet.model.network import Network
from basinet.result import Result
from basinet.runtime.files import check_destination, explaining, replacing
from basinet.runtime.memory import collector_paused


def json_text(result: Result) -> str:
    with collector_paused():
        return json.dumps(result.to_dict()) + "\n"


def _write_json(result: Result, file: TextIO) -> None:
    file.write(json_text(result))


def _write_csv(result: Result, file: TextIO) -> None:
    """A table has no place for a footnote, so a result that is not exact says so on every row."""
    header, *rows = result.rows()
    mark = [] if result.certainty == "exact" else [result.certainty]
    writer = csv.writer(file)
    writer.writerow([*map(inert, header), *(["certainty"] if mark else [])])
    writer.writerows([*map(inert, row), *mark] for row in rows)


WRITERS: dict[str, Callable[[Result, TextIO], None]] = {".json": _write_json, ".csv": _write_csv}


def save(result: Result, path: str | os.PathLike[str]) -> None:
    path = Path(path)
    check_destination(path, WRITERS, result.sources)
    with replacing(path) as file:
        WRITERS[path.suffix.lower()](result, file)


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
