"""Write a model as MaBoSS's `.bnd` and `.cfg`, with any rates that it came with."""

from collections.abc import Iterator, Mapping

from basinet.formats.models.basic_operators import plain_steps
from basinet.formats.models.maboss_syntax import formula_text, number_text
from basinet.model.network import Network
from basinet.model.rates import Rates, StartGroup
from basinet.model.rules.printer import infix

_Names = Mapping[str, str]
_DEFAULTS = Rates(max_time=50, settings={"time_tick": 0.5, "sample_count": 10_000})


def unit_rate_nodes(network: Network, names: _Names) -> Iterator[str]:
    """For each gene of a Boolean network, a node that follows its rule at rate 1."""
    for gene in network.genes:
        logic = infix(plain_steps(network, gene), names.__getitem__)
        yield (
            f"node {names[gene]} {{\n  logic = {logic};\n"
            "  rate_up = @logic ? 1 : 0;\n  rate_down = @logic ? 0 : 1;\n}\n\n"
        )


def maboss_files(network: Network, nodes: list[str], names: list[str]) -> tuple[str, str]:
    """The `.bnd` and the `.cfg`, given the node with unit rates and the name of each bit.

    Stored rates take the place of those nodes, unless a clamp settles the bit.
    """
    rates = network.stored.rates or _DEFAULTS
    own = {gene: network.bits(gene) for gene in network.genes}
    bits = [name for its in own.values() for name in its]
    if network.stored.rates:
        own = {gene: rates.nodes_of(gene, len(its)) for gene, its in own.items()}
    stored = [node for its in own.values() for node in its]
    new = dict(zip(stored, names, strict=True))
    blocks = (
        _node(node, rates, new)
        if node in rates.formulas and bit not in network.fixed_bits
        else unit
        for bit, node, unit in zip(bits, stored, nodes, strict=True)
    )
    start = [*_stored_start(network, rates, own), *_other_starts(network, rates, own)]
    return "".join(blocks), "".join(_config(rates, start, new))


def _node(node: str, rates: Rates, names: _Names) -> str:
    lines = [f"node {names[node]} {{"]
    for name, formula in rates.formulas[node].items():
        renamed = (names.get(step, step) if isinstance(step, str) else step for step in formula)
        lines.append(f"  {name[1:]} = {formula_text(tuple(renamed))};")
    return "\n".join(lines) + "\n}\n\n"


def _config(rates: Rates, start: list[StartGroup], names: _Names) -> Iterator[str]:
    timed = {} if rates.max_time is None else {"max_time": rates.max_time}
    for name, value in {**timed, **rates.settings, **rates.parameters}.items():
        yield f"{name} = {number_text(value)};\n"
    for nodes, chances in start:
        choices = (f"{number_text(chance)} {list(values)}" for values, chance in chances.items())
        yield f"[{', '.join(names[node] for node in nodes)}].istate = {', '.join(choices)};\n"
    yield from (f"{names[node]}.is_internal = 1;\n" for node in rates.internal)
    yield from (f"{names[node]}.refstate = {value};\n" for node, value in rates.references.items())


def _stored_start(
    network: Network, rates: Rates, own: Mapping[str, tuple[str, ...]]
) -> Iterator[StartGroup]:
    """The distribution of the genes that have no clamp."""
    clamped = {node for gene in network.clamps for node in own[gene]}
    for nodes, chances in rates.start:
        kept = [at for at, node in enumerate(nodes) if node not in clamped]
        marginal: dict[tuple[int, ...], float] = {}
        for values, chance in chances.items():
            rest = tuple(values[at] for at in kept)
            marginal[rest] = marginal.get(rest, 0) + chance
        if kept:
            yield StartGroup(tuple(nodes[at] for at in kept), marginal)


def _other_starts(
    network: Network, rates: Rates, own: Mapping[str, tuple[str, ...]]
) -> Iterator[StartGroup]:
    """Any other gene starts at a possible level, and as the only stored start says, if one does."""
    grouped = {node for group in rates.start for node in group.nodes}
    starts = [] if network.stored.rates else list(network.stored.starts.values())
    given = starts[0] if len(starts) == 1 else {}
    for gene, nodes in own.items():
        possible = network.possible_levels(gene)
        levels = [level for level in given.get(gene, ()) if level in possible] or list(possible)
        is_open = gene in network.clamps or grouped.isdisjoint(nodes)
        if is_open and (len(nodes) > 1 or len(levels) == 1):
            states = (tuple(int(at < level) for at in range(len(nodes))) for level in levels)
            yield StartGroup(nodes, dict.fromkeys(states, 1 / len(levels)))
