"""Read the ways in which users give genes values: clamps and states."""

from collections.abc import Iterable, Mapping

from basinet.errors import InputError
from basinet.model.network import Network

Settings = Mapping[str, int] | str
"""Values by gene, as a mapping or as text such as `A=0,B=1`."""


def split_names(names: str | Iterable[str]) -> list[str]:
    """The items of a comma-separated list."""
    items = names.split(",") if isinstance(names, str) else names
    return [item.strip() for item in items if item.strip()]


def read_settings(network: Network, settings: Settings) -> dict[str, int]:
    """Values by gene, checked against the network."""
    if not isinstance(settings, str):
        return dict(network.check_values(settings))
    values: dict[str, int] = {}
    for item in split_names(settings):
        gene, _, value = (part.strip() for part in item.rpartition("="))
        if not gene or value not in ("0", "1"):
            raise InputError(f"{item!r} is not of the form GENE=0 or GENE=1")
        if values.setdefault(network.check_gene(gene), int(value)) != int(value):
            raise InputError(f"{gene} is set to both 0 and 1")
    return values


def settings_text(values: Mapping[str, int]) -> str:
    return ",".join(f"{gene}={value}" for gene, value in values.items())


def state_text(values: Mapping[str, int]) -> str:
    """From every gene's value, in order."""
    return "".join(map(str, values.values()))


def clamp(network: Network, fix: Settings | None, inputs: int | None) -> Network:
    """Apply the `fix` and `inputs` options. A gene clamped by name keeps that value."""
    if not isinstance(network, Network):
        raise InputError(f"expected a Network, not {network!r}. Read one with basinet.load()")
    if inputs not in (None, 0, 1):
        raise InputError(f"inputs can be 0 or 1, not {inputs!r}")
    values = {} if inputs is None else dict.fromkeys(network.inputs, inputs) | dict(network.fixed)
    values |= read_settings(network, fix or {})
    return network.fix(values) if values else network


def read_state(network: Network, state: Settings) -> dict[str, int]:
    """Every gene's value, from a bit string or from settings. Clamps override both."""
    if isinstance(state, str) and "=" not in state:
        bits = state.strip()
        if set(bits) - {"0", "1"} or len(bits) != len(network.genes):
            raise InputError(
                f"{state!r} is not a state of {network.name}. Give one 0 or 1 for each of its "
                f"{len(network.genes)} genes, or the genes that are on, as {network.genes[0]}=1"
            )
        values = dict(zip(network.genes, map(int, bits), strict=True))
    else:
        values = dict.fromkeys(network.genes, 0) | read_settings(network, state)
    return values | dict(network.fixed)
