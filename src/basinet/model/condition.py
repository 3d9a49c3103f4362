"""Conditions on genes, and how they fare on an attractor. A phenotype is a named condition."""

from collections.abc import Iterable, Mapping
from typing import Literal, TypeAlias, get_args

from basinet.errors import InputError, TooLargeError
from basinet.model.attractor import Attractor
from basinet.model.network import Network
from basinet.model.settings import Settings, read_settings

Holds = Literal["always", "sometimes", "never"]
HOLDS: tuple[Holds, ...] = get_args(Holds)

Phenotypes: TypeAlias = str | Iterable[str] | Mapping[str, Settings]
"""Text such as `Apoptosis:CASP3=1,NFkB=0`, several of those, or conditions by name."""


class Condition:
    """That some genes of a network are at given `levels`."""

    def __init__(self, network: Network, levels: Settings) -> None:
        self.levels = read_settings(network, levels)
        self._digits = [(network.place(gene), str(level)) for gene, level in self.levels.items()]

    def holds_in(self, state: str) -> bool:
        """Whether the state meets the condition."""
        return all(state[place] == digit for place, digit in self._digits)

    def holds_on(self, attractor: Attractor) -> Holds:
        """Whether all, some or none of the attractor's states meet the condition."""
        if attractor.states is None:
            raise TooLargeError("this attractor has too many states to test a condition on each")
        met = sum(map(self.holds_in, attractor.states))
        if met == attractor.length:
            return "always"
        return "sometimes" if met else "never"


def read_phenotypes(network: Network, given: Phenotypes) -> dict[str, Condition]:
    """Each phenotype's condition, by name."""
    if isinstance(given, str):
        given = [given]
    phenotypes = {}
    for name, settings in given.items() if isinstance(given, Mapping) else map(_split, given):
        if name in phenotypes:
            raise InputError(f"two phenotypes are called {name}")
        phenotypes[name] = Condition(network, settings)
        if not phenotypes[name].levels:
            raise InputError(f"the phenotype {name} names no gene")
    return phenotypes


def _split(text: str) -> tuple[str, str]:
    name, colon, settings = text.partition(":")
    if not (colon and name.strip()) or "=" in name:
        raise InputError(f"{text!r} is not a phenotype, which is written as NAME:A=1,B=0")
    return name.strip(), settings
