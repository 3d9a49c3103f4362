"""MaBoSS's `.bnd` with its `.cfg`. The rates, and not `logic`, define the dynamics."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from basinet.errors import InputError, hint, listing
from basinet.formats.gene_names import check_name, claim_gene
from basinet.formats.models.maboss_config import read_config
from basinet.formats.models.maboss_syntax import Words, unexpected
from basinet.formats.models.rate_logic import Implied, implied_logic
from basinet.formats.text import decode, located, read_bytes
from basinet.model.network import Network, Note
from basinet.model.rates import DOWN, LOGIC, UP, Call, Formula, Rates
from basinet.model.stored import Stored

_Formulas = dict[str, Formula]
_NODE = re.compile(r"^\s*node\s+\w+\s*(\{|//|/\*|$)", re.I | re.M)
_FROM_LOGIC: _Formulas = {
    UP: (LOGIC, 1.0, 0.0, Call("?", 3)),
    DOWN: (LOGIC, 0.0, 1.0, Call("?", 3)),
}


def read_maboss(text: str, source: str) -> Network:
    """The model of which `text`, from the path `source`, is either file. The other is beside it."""
    path = Path(source)
    name = path.name.removesuffix(".gz")
    if name.lower().endswith(".cfg") or not (name.lower().endswith(".bnd") or _NODE.search(text)):
        other = _network_beside(path, source)
        network = _read(_text(other), other.name, text, source)
    elif found := _beside(path, [f"{Path(name).stem}.cfg", f"{name}.cfg"]):
        network = _read(text, source, _text(other := found), found.name)
    else:
        return _read(text, source, None, f"{Path(name).stem}.cfg")
    notes = (Note(f"Read with {other.name}."), *network.notes)
    return network.replace(notes=notes, sources=(other.absolute(),))


def _text(path: Path) -> str:
    return decode(read_bytes(path, path.name), path.name)


def _beside(path: Path, names: list[str]) -> Path | None:
    spellings = (
        path.with_name(name[:-4] + suffix + packed)
        for name in names
        for suffix in (name[-4:], name[-4:].upper())
        for packed in ("", ".gz")
    )
    return next((one for one in spellings if one.is_file()), None)


def _network_beside(config: Path, source: str) -> Path:
    """The `.bnd` of the same name, or else the only one: a model often has several `.cfg`."""
    name = Path(config.name.removesuffix(".gz")).stem.removesuffix(".bnd") + ".bnd"
    if found := _beside(config, [name]):
        return found
    if len(others := sorted(config.parent.glob("*.bnd"))) == 1:
        return others[0]
    choices = f" It could belong to {listing(one.name for one in others)}." if others else ""
    raise InputError(
        f"{source} holds MaBoSS's settings, and no nodes.{choices} Put its network beside it, "
        f"as {name}"
    )


def _read(text: str, source: str, config: str | None, config_source: str) -> Network:
    lines, written = _nodes(Words(text, source))
    rates = read_config(config or "", config_source, lines)
    lacking = (
        f"and there is no {config_source} to give it. Put that beside it, or name the .cfg in "
        "place of the .bnd"
        if config is None
        else f"to which {config_source} gives no value"
    )
    formulas: dict[str, _Formulas] = {}
    implied: dict[str, Implied] = {}
    for node, line in lines.items():
        with located(source, line):
            try:
                formulas[node] = _in_order(_with_both_rates(written[node]))
                _check_names(formulas[node], lines, rates, lacking)
                implied[node] = implied_logic(node, formulas[node], rates.parameters)
            except InputError as error:
                raise InputError(f"in node {node}, {error}") from None
    two_way = tuple(node for node in lines if implied[node].two_way)
    rates = replace(rates, formulas=formulas, two_way=two_way)
    notes = [_kept(rates), *_notes(written, two_way)]
    if config is None:
        notes.append(Note(f"There is no {config_source}, so every gene starts at random."))
    rules = {node: one.rule for node, one in implied.items()}
    outputs = tuple(node for node in rules if rates.internal and node not in rates.internal)
    stored = Stored(_starts(rates), outputs=outputs, rates=rates)
    return Network(rules, name=source, notes=notes, stored=stored)


def _nodes(words: Words) -> tuple[dict[str, int], dict[str, _Formulas]]:
    """Each node's line and formulas."""
    lines: dict[str, int] = {}
    nodes: dict[str, _Formulas] = {}
    with words.locating():
        while word := words.peek():
            is_block = word.lower() == "node" and words.take()
            node = check_name(words.name())
            claim_gene(lines, node, words.line)
            if node in nodes:
                raise InputError(f"{node} is defined twice")
            if is_block:
                nodes[node] = _block(words)
            elif words.skip(":"):
                nodes[node] = {LOGIC: words.formula()}
                words.skip(";")
            else:
                raise unexpected("'node NAME { ... }'", word)
    if not nodes:
        raise InputError(f"{words.source} holds no nodes")
    return lines, nodes


def _block(words: Words) -> _Formulas:
    formulas: _Formulas = {}
    words.expect("{")
    while not words.skip("}"):
        name = "@" + words.name()
        words.expect("=")
        if name in formulas:
            raise InputError(f"{name[1:60]} is given twice")
        if words.peek().startswith('"') and name not in (UP, DOWN, LOGIC):
            words.take()
        else:
            formulas[name] = words.formula()
        words.expect(";")
    return formulas


def _with_both_rates(formulas: _Formulas) -> _Formulas:
    unset = _FROM_LOGIC if LOGIC in formulas else dict.fromkeys((UP, DOWN), (0.0,))
    return formulas | {name: formulas.get(name, unset[name]) for name in (UP, DOWN)}


def _in_order(formulas: _Formulas) -> _Formulas:
    """The logic, the rates and what they use, each after those that it names."""
    uses: dict[str, list[str]] = {}
    pending = [name for name in (DOWN, UP, LOGIC) if name in formulas]
    while pending:
        if (name := pending.pop()) not in formulas:
            raise InputError(f"{name[:60]} is used, but not defined")
        if name not in uses:
            uses[name] = [s for s in formulas[name] if isinstance(s, str) and s[0] == "@"]
            pending += uses[name]
    try:
        return {name: formulas[name] for name in TopologicalSorter(uses).static_order()}
    except CycleError as error:
        raise InputError(f"{error.args[1][0][:60]} is defined by itself") from None


def _check_names(formulas: _Formulas, nodes: Mapping[str, int], rates: Rates, lacking: str) -> None:
    for name in (step for one in formulas.values() for step in one if isinstance(step, str)):
        if name[0] == "$" and name not in rates.parameters:
            raise InputError(f"a rate needs {name[:60]}, {lacking}")
        if name[0] not in "$@" and name not in nodes:
            raise InputError(f"{name[:60]} is used, but is no node. {hint(name, nodes)}")


def _starts(rates: Rates) -> dict[str, dict[str, tuple[int, ...]]]:
    """The distribution as a stored start, if all that it does is to settle some genes."""
    levels: dict[str, tuple[int, ...]] = {}
    for nodes, chances in rates.start:
        seen = [tuple(sorted(set(column))) for column in zip(*chances, strict=True)]
        if len(set(chances.values())) > 1 or len(chances) != 2 ** sum(len(s) - 1 for s in seen):
            return {}
        levels |= {node: values for node, values in zip(nodes, seen, strict=True) if not values[1:]}
    return {"initial": levels} if levels else {}


def _kept(rates: Rates) -> Note:
    started = sum(len(group.nodes) for group in rates.start)
    joint = [f"[{', '.join(group.nodes)}]" for group in rates.start if group.nodes[1:]]
    kept = ["the rates"]
    if started:
        jointly = f" (jointly for {listing(joint)})" if joint else ""
        kept.append(f"the starting distribution of {started} of the genes{jointly}")
    if rates.max_time is not None:
        kept.append(f"max_time {rates.max_time:g}")
    if rates.internal:
        kept.append(f"the internal nodes ({listing(rates.internal)})")
    return Note(
        "The rules say where the rates are positive, and not how fast a gene moves. "
        f"Also stored: {'; '.join(kept)}."
    )


def _notes(written: Mapping[str, _Formulas], two_way: tuple[str, ...]) -> Iterator[Note]:
    for node, formulas in written.items():
        used = {UP, DOWN, LOGIC}.union(*(map(str, one) for one in formulas.values()))
        if idle := [name[1:] for name in formulas if name not in used]:
            yield Note(
                f"In node {node}, {listing(idle)} has no effect, here or in MaBoSS, which reads "
                "logic, rate_up and rate_down.",
                suspicious=True,
            )
    if two_way:
        yield Note(
            f"{listing(two_way)} can both rise and fall in the same conditions. The rule shown "
            "only says where a change is possible, so most analyses refuse it. fates does not."
        )
