"""Find a model by path or by name, and hand it to the reader for its format."""

import os
import warnings
from pathlib import Path

from basinet.bundled import EXAMPLES
from basinet.errors import InputError, ModelWarning, hint
from basinet.formats.bnet import read_bnet
from basinet.formats.text import decode
from basinet.formats.weights import read_weights
from basinet.model.network import Network

MOST_BYTES = 50_000_000
_READERS = {".bnet": read_bnet, ".txt": read_bnet, ".csv": read_weights, ".tsv": read_weights}


def load(model: str | os.PathLike[str]) -> Network:
    """Read a model from a `.bnet` or weights file, or by the name of a bundled example.

    >>> load("mammalian").genes[:3]
    ('CycD', 'Rb', 'E2F')
    """
    name = os.fspath(model)
    path = EXAMPLES[name].path if name in EXAMPLES else Path(name)
    data = _read_bytes(path, name)
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        raise InputError(
            f"{name} is not in a format that basinet reads. Logical rules end in .bnet or .txt, "
            "and weights in .csv or .tsv"
        )
    text = decode(data) if data else ""
    if "\0" in text:
        raise InputError(f"{name} is not a text file. Save it as UTF-8")
    network = reader(text, name).read_from(path.absolute())
    if doubts := [note.text for note in network.notes if note.suspicious]:
        more = f" `info` lists {len(doubts) - 1} more like this." if doubts[1:] else ""
        warnings.warn(doubts[0] + more, ModelWarning, stacklevel=2)
    return network


def _read_bytes(path: Path, name: str) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except FileNotFoundError:
        advice = "" if path.suffix else f", and no bundled example. {hint(name, EXAMPLES)}"
        raise InputError(f"{name}: there is no such file{advice}") from None
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}") from None
    if len(data) > MOST_BYTES:
        raise InputError(f"{name} is larger than the limit of {MOST_BYTES // 10**6} MB")
    return data
