"""Read the levels that users give to genes, against a network."""

import re
from collections.abc import Collection, Iterable, Mapping

from basinet.errors import InputError, hint
from basinet.model.arc_cuts import check_cut, with_cuts
from basinet.model.intervention import ArcCut, Clamp, Intervention
from basinet.model.network import Network

Settings = Mapping[str, Clamp] | str
"""Levels by gene, as a mapping or as text such as `A=0,B=1..2`, or a name that the file stores."""
Cuts = Mapping[str, int] | Mapping[tuple[str, str], int] | str
"""The level that each arc passes on, as text such as `A:B=0`, or by `A:B` or `(A, B)`."""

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
        clamps = merged(network, settings.items())
        return {gene: clamps[gene] for gene in sorted(clamps, key=network.place)}
    mutants = network.stored.mutants
    names, items = split_stored(settings, mutants)
    pairs = [pair for name in names for pair in mutants[name].items()]
    return merged(network, [*pairs, *(read_setting(item, "mutant", mutants) for item in items)])


def read_setting(item: str, kind: str, stored: Collection[str]) -> tuple[str, Clamp]:
    """One GENE=LEVEL. The advice for a mistake names the `stored` things of this `kind`."""
    if found := SETTING.fullmatch(item):
        gene, low, high = found.groups()
        return gene, int(low) if high is None else (int(low), int(high))
    if stored and "=" not in item:
        raise InputError(
            f"{item!r} is neither GENE=LEVEL nor a {kind} that the file stores. "
            f"{hint(item, stored)}"
        )
    raise InputError(f"{item!r} is not of the form GENE=0 or GENE=1, or GENE=2 or GENE=1..2")


def merged(network: Network, pairs: Iterable[tuple[str, Clamp]]) -> dict[str, Clamp]:
    """The clamps, checked. A range of all levels is kept, as it says to leave the gene free."""
    clamps: dict[str, Clamp] = {}
    for gene, given in pairs:
        one = dict(network.check_clamps({gene: given})).get(gene, (0, network.max_level(gene)))
        if clamps.setdefault(gene, one) != one:
            both = sorted(str(Intervention({"": each}))[1:] for each in (clamps[gene], one))
            raise InputError(f"{gene} is set to both {both[0]} and {both[1]}")
    return clamps


def read_mutant(
    network: Network, fix: Settings | None, cut: Cuts | None = None
) -> tuple[dict[str, Clamp], tuple[ArcCut, ...]]:
    """The clamps, and any new cuts. `fix` may name stored mutants that have both."""
    stored, named = network.stored.rule_mutants, list[str]()
    if isinstance(fix, str):
        named, others = split_stored(fix, [*stored, *network.stored.mutants])
        fix = ",".join(name for name in [*named, *others] if name not in stored)
    clamps, cuts = list(read_settings(network, fix or {}).items()), _read_cuts(network, cut or {})
    for name in filter(stored.__contains__, named):
        if stored[name].conditional:
            raise InputError(f"the mutant {name} clamps a gene only at times, which basinet cannot")
        clamps += stored[name].clamps.items()
        cuts += stored[name].cuts
    levels: dict[tuple[str, str], int] = {}
    for regulator, target, level in cuts:
        if levels.setdefault((regulator, target), level) != level:
            raise InputError(f"the arc {regulator}:{target} is cut at two levels")
    new = (check_cut(network, one) for one in dict.fromkeys(cuts) if one not in network.cuts)
    return merged(network, clamps), tuple(new)


def _read_cuts(network: Network, cuts: Cuts) -> list[ArcCut]:
    if isinstance(cuts, str):
        return [_read_cut(network, item) for item in split_names(cuts)]
    names = (arc if isinstance(arc, str) else ":".join(arc) for arc in cuts)
    pairs = zip(names, cuts.values(), strict=True)
    return [_read_cut(network, f"{name}={level}") for name, level in pairs]


def _read_cut(network: Network, item: str) -> ArcCut:
    """A gene's name may have a colon of its own, so the arc is split where both sides are genes."""
    found = SETTING.fullmatch(item)
    if not found or found[3] or ":" not in found[1]:
        raise InputError(f"{item!r} is not a cut arc. A:B=0 makes the rule of B read A as 0")
    parts = found[1].split(":")
    splits = [(":".join(parts[:at]), ":".join(parts[at:])) for at in range(1, len(parts))]
    arcs = [(regulator.strip(), target.strip()) for regulator, target in splits]
    known = [arc for arc in arcs if {*arc} <= {*network.genes}]
    if len(known) > 1:
        raise InputError(f"{found[1]} could be an arc from {known[0][0]} or from {known[1][0]}")
    return ArcCut(*(known or arcs)[0], int(found[2]))


def clamp(
    network: Network,
    fix: Settings | None,
    inputs: int | None,
    cut: Cuts | None = None,
    *,
    needs_rules: bool = True,
) -> Network:
    """Apply the `fix`, `inputs` and `cut` options. A gene clamped by name keeps that clamp.

    Every analysis starts here, so this is where rates that no rule stands for are refused.
    """
    if not isinstance(network, Network):
        raise InputError(f"expected a Network, not {network!r}. Read one with basinet.load()")
    if inputs not in (None, 0, 1):
        raise InputError(f"inputs can be 0 or 1, not {inputs!r}")
    levels: dict[str, Clamp] = {}
    if inputs is not None:
        levels = {gene: inputs for gene in network.free_inputs if gene not in network.clamps}
    fixed, cuts = read_mutant(network, fix, cut)
    clamped = with_cuts(network.fix(levels | fixed) if levels or fixed else network, cuts)
    for regulator, target, _ in _read_cuts(network, cut or {}):
        if target in clamped.fixed:
            raise InputError(
                f"--cut {regulator}:{target} has no effect: {target} is clamped, so its rule "
                "is not used. Leave out the cut, or the clamp"
            )
    if needs_rules:
        clamped.require_rules()
    return clamped
