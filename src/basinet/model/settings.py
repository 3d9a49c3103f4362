"""Read the levels that users give to genes, as clamps or as states, against a network."""

from collections.abc import Iterable, Mapping

from basinet.errors import InputError
from basinet.model.network import Network

Settings = Mapping[str, int] | str
"""Levels by gene, as a mapping or as text such as `A=0,B=1`."""


def split_names(names: str | Iterable[str]) -> list[str]:
    """The items of a comma-separated list."""
    items = names.split(",") if isinstance(names, str) else names
    return [item.strip() for item in items if item.strip()]


def read_settings(network: Network, settings: Settings) -> dict[str, int]:
    """Levels by gene, checked against the network."""
    if not isinstance(settings, str):
        return dict(network.check_values(settings))
    levels: dict[str, int] = {}
    for item in split_names(settings):
        gene, _, level = (part.strip() for part in item.rpartition("="))
        if not gene or level not in ("0", "1"):
            raise InputError(f"{item!r} is not of the form GENE=0 or GENE=1")
        if levels.setdefault(network.check_gene(gene), int(level)) != int(level):
            raise InputError(f"{gene} is set to both 0 and 1")
    return levels


def clamp(network: Network, fix: Settings | None, inputs: int | None) -> Network:
    """Apply the `fix` and `inputs` options. A gene clamped by name keeps that level."""
    if not isinstance(network, Network):
        raise InputError(f"expected a Network, not {network!r}. Read one with basinet.load()")
    if inputs not in (None, 0, 1):
        raise InputError(f"inputs can be 0 or 1, not {inputs!r}")
    levels = {} if inputs is None else dict.fromkeys(network.free_inputs, inputs)
    levels |= read_settings(network, fix or {})
    return network.fix(levels) if levels else network


def read_state(network: Network, state: Settings) -> dict[str, int]:
    """Every gene's level, from a bit string or from settings. Clamps override both."""
    if isinstance(state, str) and "=" not in state:
        bits = state.strip()
        if set(bits) - {"0", "1"} or len(bits) != len(network.genes):
            raise InputError(
                f"{state!r} is not a state of {network.name}. Give one 0 or 1 for each of its "
                f"{len(network.genes)} genes, or the genes that are on, as {network.genes[0]}=1"
            )
        levels = network.levels(bits)
    else:
        levels = dict.fromkeys(network.genes, 0) | read_settings(network, state)
    return levels | dict(network.fixed)
