"""Find a file by path or by name, and hand a model to the reader for its format."""

import os
import re
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path

from basinet.api import public
from basinet.errors import InputError
from basinet.formats.models import aeon, booleannet, cnet
from basinet.formats.models.bnet import read_bnet
from basinet.formats.models.booleanised import named_as_bits, with_levels
from basinet.formats.models.maboss import read_maboss
from basinet.formats.models.reading_options import ModelOptions, refuse_unused
from basinet.formats.models.rule_lists import (
    EQUATION,
    only_sets_values,
    read_equations,
    read_rule_table,
    rule_table,
)
from basinet.formats.models.sif import read_sif
from basinet.formats.models.weights import read_weights
from basinet.formats.models.xml import root_name
from basinet.formats.provenance import locate, origin_fields, warn_of
from basinet.formats.tables.table import TableFile, plain
from basinet.formats.tables.workbook import is_workbook
from basinet.formats.text import ZIP, content_lines, decode, read_bytes
from basinet.model.network import Network

_MABOSS = re.compile(r"node\s+\w+\s*(\{.*|/[/*].*)?|\$\w+\s*=.*;|\w+\.istate\s*=.*", re.I | re.S)
_WEIGHTS_HEADER = re.compile(r'"?(target|source|regulator)s?"?\t.*\t', re.I)
_WEIGHTS_CSV_HEADER = re.compile(r"target,.*,threshold,tie(,rule)?$")
_COMMA_FIRST = re.compile(r'(?!"?"?,)[^\t;,]*\s*,')
_SHOWS_MODEL = re.compile(
    r"[&|!~^(<=${]|->|\b(and|or|not)\s|^\.v\s|^\W*(target|source|regulator|gene|node)s?\b",
    re.I | re.M,
)
_LINES_SNIFFED = 10_000

_Reader = Callable[[bytes, str, ModelOptions], Network]
"""From a file's bytes, its name and the options to its network."""


@public
def load(
    model: str | os.PathLike[str],
    *,
    rule: str | None = None,
    targets_in: str | None = None,
    format: str | None = None,
    bitwise: bool = False,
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
    return load_each([model], rule=rule, targets_in=targets_in, format=format, bitwise=bitwise)[0]


def load_each(
    models: Sequence[str | os.PathLike[str]], *, bitwise: bool | None = False, **options: str | None
) -> list[Network]:
    """Read models that share the options of `load`. Each option must serve one of them."""
    names = [os.fspath(model) for model in models]
    readings = [ModelOptions(dict(options)) for _ in names]
    # Of two models, `format` is for those whose extension says nothing, or else for the first.
    suffixes = [_suffix(locate(name, "model")) for name in names]
    untold = [suffix == ".txt" or suffix not in _BY_EXTENSION for suffix in suffixes]
    for at, reading in enumerate(readings):
        if not (untold[at] if any(untold) else at == 0):
            reading.given["format"] = None
    networks = [_load(*one, bitwise=bool(bitwise)) for one in zip(names, readings, strict=True)]
    refuse_unused(readings, " or ".join(names))
    for network in networks:
        warn_of(network.notes)
    return networks


def _load(name: str, reading: ModelOptions, *, bitwise: bool) -> Network:
    if (path := locate(name, "model")).is_dir():
        raise InputError(
            f"{name} cannot be read as one model: it is a folder. Name one of its files. Only "
            "check, screen, fates and Python's load_networks take a folder of networks"
        )
    data = read_bytes(path, name)
    network = _reader(path, reading)(data, name, reading)
    if (groups := named_as_bits(network)) and not bitwise:
        network = with_levels(network, groups)
    used = {**reading.used, "bitwise": bitwise and bool(groups)}
    fields = origin_fields(path, name, used, network.notes)
    return network.replace(**fields | {"sources": (*fields["sources"], *network.sources)})


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _reader(path: Path, reading: ModelOptions) -> _Reader:
    if reading.given.get("format"):
        return _BY_FORMAT[str(reading.use("format"))]
    return _BY_EXTENSION.get(_suffix(path), _by_content_alone)


def _by_content_alone(data: bytes, source: str, reading: ModelOptions) -> Network:
    """With no extension to vouch for it, a file must show that it holds a model."""
    if is_workbook(data):
        return _read_table(data, source, reading)
    if not data.startswith(ZIP) and not _SHOWS_MODEL.search(decode(data, source)):
        raise InputError(
            f"{source} is not in a format that basinet can tell. Name it with --format "
            f"({', '.join(_BY_FORMAT)}), or end its name in {' '.join(_BY_EXTENSION)}"
        )
    return _by_content(data, source, reading)


def _by_content(data: bytes, source: str, reading: ModelOptions) -> Network:
    if data.startswith(ZIP):
        from basinet.formats.models.ginsim_archive import read_archive

        return read_archive(data, source)
    text = decode(data, source)
    if text.lstrip().startswith("<"):
        return _read_xml(text, source)
    return _read_lines(text, source, reading)


def _read_table(data: bytes, source: str, reading: ModelOptions) -> Network:
    file = TableFile.of(data, source)
    table = rule_table(file)
    # The weights file has a column `rule` too, and allows more names.
    if table and {plain(cell) for cell in table[0].cells[:2]} != {"target", "rule"}:
        return read_rule_table(table, source)
    return read_weights(file, reading)


def _read_rules(data: bytes, source: str, _: ModelOptions) -> Network:
    """Genes beside their rules, under any separator, with or without a header."""
    file = TableFile.of(data, source)
    first = next(content_lines(file.text), (0, ""))[1]
    if not _COMMA_FIRST.match(first) and (table := rule_table(file, certain=True)):
        return read_rule_table(table, source)
    return read_bnet(file.text, source)


def _read_markup(data: bytes, source: str, reading: ModelOptions) -> Network:
    if data.startswith(ZIP):
        return _by_content(data, source, reading)
    return _read_xml(decode(data, source), source)


def _of_text(read: Callable[[str, str], Network]) -> _Reader:
    return lambda data, source, _: read(decode(data, source), source)


_BY_FORMAT: dict[str, _Reader] = {
    "bnet": _read_rules,
    "booleannet": _of_text(booleannet.read_booleannet),
    "cellcollective": _of_text(read_equations),
    "boolode": _read_rules,
    "cnet": _of_text(cnet.read_cnet),
    "aeon": _of_text(aeon.read_aeon),
    "maboss": _of_text(read_maboss),
    **dict.fromkeys(("sbml", "ginml"), _read_markup),
    "sif": lambda data, source, reading: read_sif(
        decode(data, source), source, reading.use("rule")
    ),
    "weights": lambda data, source, reading: read_weights(TableFile.of(data, source), reading),
}
_TEXTS = (".bnet", ".txt", ".xml", ".sbml", ".ginml", ".zginml", ".aeon", ".booleannet", ".cnet")
_BY_EXTENSION: dict[str, _Reader] = {
    **dict.fromkeys(_TEXTS, _by_content),  # People give these one another's extensions.
    **dict.fromkeys((".bnd", ".cfg"), _BY_FORMAT["maboss"]),
    ".sif": _BY_FORMAT["sif"],
    **dict.fromkeys((".csv", ".tsv", ".xlsx", ".xls"), _read_table),
}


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
            return read_maboss(text, source)
        if cnet.SIZE.fullmatch(line):
            return cnet.read_cnet(text, source)
    return _read_rule_list(text, source, reading)


def _read_rule_list(text: str, source: str, reading: ModelOptions) -> Network:
    """Tell the format from what parts the first gene from its rule."""
    first = next(content_lines(text), (0, ""))[1]
    if EQUATION.fullmatch(first) and "\t" not in first.partition("=")[0].strip():
        if only_sets_values(text):
            raise InputError(
                f"{source} only sets values, which could be constant rules or BooleanNet's "
                "starting values. If they are rules, give --format cellcollective"
            )
        return read_equations(text, source)
    if _WEIGHTS_CSV_HEADER.match(first):
        return read_weights(TableFile(source, text), reading)
    if not _COMMA_FIRST.match(first):
        if table := rule_table(file := TableFile(source, text)):
            return read_rule_table(table, source)
        if "\t" in first and rule_table(file, certain=True):
            raise InputError(
                f"{source} has two columns of names, which could be arcs, or genes and their "
                "rules. If they are rules, give --format boolode"
            )
    return read_bnet(text, source)
