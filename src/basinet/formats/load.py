"""Find a file by path or by name, and hand a model to the reader for its format."""

import os
import re
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path

from basinet.api import public
from basinet.errors import InputError
from basinet.formats.models import aeon, booleannet
from basinet.formats.models.bnet import read_bnet
from basinet.formats.models.options import ModelOptions, refuse_unused
from basinet.formats.models.sif import read_sif
from basinet.formats.models.weights import read_weights
from basinet.formats.models.xml import root_name
from basinet.formats.sources import locate, origin_fields, warn_of
from basinet.formats.tables.table import TableFile
from basinet.formats.text import ZIP, content_lines, decode, read_bytes, unzipped
from basinet.model.network import Network

_MABOSS = re.compile(r"node\s+\w+\s*(\{.*)?|\$\w+\s*=.*;|\w+\.istate\s*=.*", re.I | re.S)
_WEIGHTS_HEADER = re.compile(r'"?(target|source|regulator)s?"?\t.*\t', re.I)
_LINES_SNIFFED = 10_000


@public
def load(
    model: str | os.PathLike[str], *, rule: str | None = None, targets_in: str | None = None
) -> Network:
    """Read a model from a file in any of the formats, or by the name of a bundled example.

    An option that the file needs and lacks, or that has no effect on it, raises `InputError`.

    Returns
    -------
    Network
        The genes and their rules, with `notes` on how the file was read.

    Examples
    --------
    >>> load("mammalian").genes[:3]
    ('CycD', 'Rb', 'E2F')
    """
    return load_each([model], rule=rule, targets_in=targets_in)[0]


def load_each(models: Sequence[str | os.PathLike[str]], **options: str | None) -> list[Network]:
    """Read models that share the options of `load`. Each option must serve one of them."""
    names = [os.fspath(model) for model in models]
    readings = [ModelOptions(options) for _ in names]
    networks = list(map(_load, names, readings))
    refuse_unused(readings, " or ".join(names))
    for network in networks:
        warn_of(network.notes, stacklevel=4)
    return networks


def _load(name: str, reading: ModelOptions) -> Network:
    path = locate(name, "model")
    data = read_bytes(path, name)
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in (".bnd", ".cfg"):
        raise _maboss(name)
    if suffix not in _READERS:
        raise InputError(
            f"{name} is not in a format that basinet reads. Models end in {' '.join(_READERS)}"
        )
    network = _READERS[suffix](data, name, reading)
    return network.replace(**origin_fields(path, name, reading.used, network.notes))


def _by_content(data: bytes, source: str, reading: ModelOptions) -> Network:
    text = decode(_graph_in(data, source) if data.startswith(ZIP) else data, source)
    if text.lstrip().startswith("<"):
        return _read_xml(text, source)
    return _read_lines(text, source, reading)


_TEXTS = (".bnet", ".txt", ".xml", ".sbml", ".ginml", ".zginml", ".aeon", ".booleannet")
_READERS: dict[str, Callable[[bytes, str, ModelOptions], Network]] = {
    **dict.fromkeys(_TEXTS, _by_content),  # People give these one another's extensions.
    ".sif": lambda data, source, reading: read_sif(
        decode(data, source), source, reading.use("rule")
    ),
    **dict.fromkeys(
        (".csv", ".tsv", ".xlsx", ".xls"),
        lambda data, source, reading: read_weights(TableFile.of(data, source), reading),
    ),
}
"""By extension: from a file's bytes, its name and the options to its network."""


def _graph_in(archive: bytes, source: str) -> bytes:
    for name, content in unzipped(archive, source).items():
        if name.rpartition("/")[2] in ("regulatoryGraph.ginml", "ginml"):
            return content
    raise InputError(f"{source} is a zip archive with no regulatory graph of GINsim in it")


def _read_xml(text: str, source: str) -> Network:
    if (root := root_name(text, source)) == "sbml":
        from basinet.formats.models.sbml import read_sbml

        return read_sbml(text, source)
    if root == "gxl":
        from basinet.formats.models.ginml import read_ginml

        return read_ginml(text, source)
    raise InputError(f"{source} is XML of the kind <{root[:60]}>, and neither SBML-qual nor GINML")


def _read_lines(text: str, source: str, reading: ModelOptions) -> Network:
    """Tell the format from the first line that can belong to only one."""
    for _, line in islice(content_lines(text), _LINES_SNIFFED):
        if booleannet.RULE.match(line):
            return booleannet.read_booleannet(text, source)
        if aeon.RULE.match(line) or aeon.REGULATION.fullmatch(line):
            return aeon.read_aeon(text, source)
        if _WEIGHTS_HEADER.match(line) and "," not in line:
            return read_weights(TableFile(source, text), reading)
        if _MABOSS.fullmatch(line):
            raise _maboss(source)
    return read_bnet(text, source)


def _maboss(source: str) -> InputError:
    return InputError(
        f"{source} is a MaBoSS file, in which rates and not logic define the dynamics. "
        "That is not supported: export the model as .bnet or SBML-qual"
    )
