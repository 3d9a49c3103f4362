"""Read the levels that users give to genes, as clamps or as states, against a network."""

import re
from collections.abc import Collection, Iterable, Mapping

from basinet.errors import InputError, hint, listing
from basinet.model.intervention import Clamp, Intervention, levels_in
from basinet.model.network import Network

Settings = Mapping[str, Clamp] | str
"""Levels by gene, as a mapping or as text such as `A=0,B=1..2`, or a name that the file stores."""

SETTING = re.compile(r"(.+?)\s*=\s*([0-9]{1,3})(?:\s*\.\.\s*([0-9]{1,3}))?")


def split_names(names: str | Iterable[str]) -> list[str]:
    """The items of a comma-separated list."""
    items = names.split(",") if isinstance(names, str) else names
    return [item.strip() for item in items if item.strip()]


def split_stored(text: str, stored: Iterable[str]) -> tuple[list[str], list[str]]:
    """The `stored` names in a comma-separated list, and its other items. Names may hold commas."""
    spelled = {tuple(split_names(name)): name for name in stored}
    longest = max(map(len, spelled), default=0)
    items, names, others, at = tuple(split_names(text)), [], [], 0
    while at < len(items):
        runs = (items[at : at + size] for size in range(longest, 0, -1))
        if run := next(filter(spelled.__contains__, runs), None):
            names.append(spelled[run])
        else:
            others.append(items[at])
        at += len(run) if run else 1
    return names, others


def read_settings(network: Network, settings: Settings) -> dict[str, Clamp]:
    """Levels or ranges by gene, checked against the network. Text may name stored mutants."""
    if not isinstance(settings, str):
        clamps = _merged(network, settings.items())
        return {gene: clamps[gene] for gene in sorted(clamps, key=network.place)}
    mutants = network.stored.mutants
    names, items = split_stored(settings, mutants)
    pairs = [pair for name in names for pair in mutants[name].items()]
    return _merged(network, [*pairs, *(_setting(item, "mutant", mutants) for item in items)])


def _setting(item: str, kind: str, stored: Collection[str]) -> tuple[str, Clamp]:
    if found := SETTING.fullmatch(item):
        gene, low, high = found.groups()
        return gene, int(low) if high is None else (int(low), int(high))
    if stored and "=" not in item:
        raise InputError(
            f"{item!r} is neither GENE=LEVEL nor a {kind} that the file stores. "
            f"{hint(item, stored)}"
        )
    raise InputError(f"{item!r} is not of the form GENE=0 or GENE=1, or GENE=2 or GENE=1..2")


def _merged(network: Network, pairs: Iterable[tuple[str, Clamp]]) -> dict[str, Clamp]:
    """The clamps, checked. A range of all levels is kept, as it says to leave the gene free."""
    clamps: dict[str, Clamp] = {}
    for gene, given in pairs:
        one = dict(network.check_clamps({gene: given})).get(gene, (0, network.max_level(gene)))
        if clamps.setdefault(gene, one) != one:
            both = sorted(str(Intervention({"": each}))[1:] for each in (clamps[gene], one))
            raise InputError(f"{gene} is set to both {both[0]} and {both[1]}")
    return clamps


def clamp(
    network: Network, fix: Settings | None, inputs: int | None, *, needs_rules: bool = True
) -> Network:
    """Apply the `fix` and `inputs` options. A gene clamped by name keeps that clamp.

    Every analysis starts here, so this is where rates that no rule stands for are refused.
    """
    if not isinstance(network, Network):
        raise InputError(f"expected a Network, not {network!r}. Read one with basinet.load()")
    if inputs not in (None, 0, 1):
        raise InputError(f"inputs can be 0 or 1, not {inputs!r}")
    levels: dict[str, Clamp] = {}
    if inputs is not None:
        levels = {gene: inputs for gene in network.free_inputs if gene not in network.clamps}
    levels |= read_settings(network, fix or {})
    clamped = network.fix(levels) if levels else network
    if needs_rules:
        clamped.require_rules()
    return clamped


def read_state(network: Network, state: Settings) -> dict[str, int]:
    """Every gene's level, from digits, settings or a stored start.

    Genes that are not named are off. A clamp then moves its gene to the nearest level it allows.
    """
    given, levels = _starting_levels(network, state), {}
    for gene in network.genes:
        possible = network.possible_levels(gene)
        choices = sorted({min(max(one, possible[0]), possible[-1]) for one in given.get(gene, [0])})
        if len(choices) > 1:
            raise InputError(
                f"the start lets {gene} be {' or '.join(map(str, choices))}, and a trajectory "
                f"needs one state. Give it one level, as {gene}={choices[-1]}, after any name"
            )
        levels[gene] = choices[0]
    return levels


def left_open(network: Network, state: Settings | None) -> tuple[str, ...]:
    """The free genes that a stored start lets have any level, and `read_state` takes as off."""
    if not isinstance(state, str) or not split_stored(state, network.stored.starts)[0]:
        return ()
    given = _starting_levels(network, state)
    return tuple(gene for gene in network.free if gene not in given)


def _starting_levels(network: Network, state: Settings) -> Mapping[str, Iterable[int]]:
    """The levels that each gene that is named may have. Settings override a stored start."""
    starts, stored = network.stored.starts, dict[str, tuple[int, ...]]()
    pairs: Iterable[tuple[str, Clamp]]
    if isinstance(state, str):
        names, items = split_stored(state, starts)
        if not names and "=" not in state and (not starts or state.strip().isdigit()):
            pairs = _digits(network, state).items()
        else:
            pairs = [_setting(item, "start", starts) for item in items]
        for gene, levels in (pair for name in names for pair in starts[name].items()):
            if stored.setdefault(gene, levels) != levels and gene not in dict(pairs):
                raise InputError(f"the starts {listing(names)} disagree on {gene}")
    else:
        pairs = state.items()
    return {**stored, **{gene: levels_in(one) for gene, one in _merged(network, pairs).items()}}


def _digits(network: Network, state: str) -> dict[str, int]:
    digits = state.strip()
    allowed = set("0123456789" if network.max_levels else "01")
    if set(digits) - allowed or len(digits) != len(network.genes):
        each = "digit" if network.max_levels else "0 or 1"
        raise InputError(
            f"{state!r} is not a state of {network.name}. Give one {each} for each of its "
            f"{len(network.genes)} genes, or the genes that are on, as {network.genes[0]}=1"
        )
    return network.levels(digits)
