"""Read a folder of networks, and refuse one that is no longer one sample."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from basinet.api import public
from basinet.errors import InputError, listing
from basinet.formats.load import load_each
from basinet.formats.models.networks_record import networks_of
from basinet.formats.models.weights_folder import FORMAT, RECORD, SPARSEST, file_digest
from basinet.formats.provenance import origin_fields, warn_of
from basinet.formats.text import read_bytes
from basinet.json_values import Json
from basinet.model.network import Note
from basinet.model.networks import (
    HasNetworks,
    ManyNetworks,
    Networks,
    RewiredNetworks,
    as_networks,
)

_NUMBERED = re.compile(r"network-([0-9]{1,9})(-chain|-search)?(\.(?:csv|bnet|sbml))")
_WITHOUT_RECORD = (
    f"To read the files as they now are, delete the hidden file {RECORD}. The folder then has no "
    "original model, and its clamps are constant rules"
)


@public
def load_networks(folder: str | os.PathLike[str]) -> Networks:
    """Read a folder that `--networks` or `save_networks` wrote.

    Parameters
    ----------
    folder : str or path
        The folder. Its `sparsest.csv` is not one of the networks.

    Returns
    -------
    Networks
        A sequence of networks, which `check`, `screen` and `fates` take in place of one.

    Examples
    --------
    >>> import tempfile
    >>> from basinet import ensemble, load
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     ensemble(load("mammalian"), size=3).save_networks(folder)
    ...     len(load_networks(folder))
    3
    """
    path, name = Path(folder), os.fspath(folder)
    files, stray = _sorted_out(path, name)
    if (path / RECORD).exists():
        networks, notes = _from_record(path, name, files), []
    else:
        networks, notes = _from_files(path, name, files), [*_gaps(files)]
    if stray:
        notes.append(Note(f"These were not read as networks: {listing(stray)}.", suspicious=True))
    fields = origin_fields(path, str(path.resolve()), {}, [*networks.notes, *notes])
    fields["sources"] = (*fields["sources"], *(path.absolute() / file for file in [*files, RECORD]))
    warn_of(notes)
    return replace(networks, template=networks.template.replace(**fields))


NetworksLike = ManyNetworks | str | os.PathLike[str]


def read_networks(given: NetworksLike) -> Networks:
    """Many networks from a folder, a result or a list."""
    if isinstance(given, str | os.PathLike) and Path(given).is_dir():
        return load_networks(given)
    if isinstance(given, HasNetworks | Iterable) and not isinstance(given, str | Mapping):
        return as_networks(given)
    raise InputError(f"expected a Network, not {given!r}. Read one with basinet.load()")


def _sorted_out(path: Path, name: str) -> tuple[list[str], list[str]]:
    """The networks' files by number, and the other files that are not hidden."""
    try:
        names = sorted(one.name for one in path.iterdir())
    except OSError as error:
        raise InputError(f"cannot read the folder {name}: {error.strerror}") from None
    found = [one for one in names if one[0] != "." and one != SPARSEST]
    files = sorted(filter(_NUMBERED.fullmatch, found), key=_number)
    if not files:
        raise InputError(
            f"{name} is a folder with no file named like network-00001.csv, .bnet or .sbml. Give "
            "a model's file, or a folder that `ensemble` or `infer` wrote with --networks"
        )
    return files, [one for one in found if not _NUMBERED.fullmatch(one)]


def _number(file: str) -> int:
    return int(Path(file).stem.split("-")[1])


def _from_record(path: Path, name: str, files: list[str]) -> RewiredNetworks:
    """The record has every rule, and is far quicker to read. The files must still match it."""
    content = _content(path / RECORD, name)
    digests: dict[str, str] = content["files"]
    changed = (
        file
        for file in files
        if file in digests and file_digest(read_bytes(path / file, file)) != digests[file]
    )
    faults = {
        "missing": sorted(digests.keys() - files),
        "added": [file for file in files if file not in digests],
        "changed": list(changed),
    }
    if found := [f"{fault}: {listing(its, 3)}" for fault, its in faults.items() if its]:
        raise InputError(f"{name} is not as it was written ({'; '.join(found)}). {_WITHOUT_RECORD}")
    return networks_of(content)


def _content(path: Path, name: str) -> Json:
    """The record holds many networks, so the limit on one model's size does not apply."""
    try:
        record: Any = json.loads(path.read_bytes())
        if record["format"] > FORMAT:
            raise InputError(
                f"{name} was written by a later release of basinet. Upgrade to read it"
            )
        if record["digest"] == file_digest(json.dumps(content := record["content"]).encode()):
            return dict(content)
    except InputError:
        raise
    except OSError, ValueError, TypeError, KeyError, RecursionError:
        pass
    raise InputError(
        f"the record of the networks in {name} is damaged or unreadable. {_WITHOUT_RECORD}"
    )


def _from_files(path: Path, name: str, files: list[str]) -> RewiredNetworks:
    kinds = {_NUMBERED.sub(r"\2\3", file): file for file in reversed(files)}
    if len(kinds) > 1:
        raise InputError(
            f"{name} mixes networks that were written in different ways, such as "
            f"{listing(sorted(kinds.values()))}. Keep each sample in a folder of its own"
        )
    drawn = _NUMBERED.sub(r"\2", files[0]).removeprefix("-") or "unknown"
    return RewiredNetworks.of(load_each([path / file for file in files]), drawn=drawn)


def _gaps(files: list[str]) -> Iterator[Note]:
    if (last := _number(files[-1])) > len(files):
        yield Note(
            f"The files are numbered up to {last:,}, and the folder has {len(files):,}. If some "
            "were removed for what they predict, the shares are biased.",
            suspicious=True,
        )
