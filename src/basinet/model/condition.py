"""Named conditions on genes, and whether an attractor meets them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias, get_args

from basinet.errors import InputError
from basinet.model.intervention import Settings, read_settings
from basinet.model.network import Network

Holds = Literal["always", "sometimes", "never"]
HOLDS: tuple[Holds, ...] = get_args(Holds)

Phenotypes: TypeAlias = str | Iterable[str] | Mapping[str, Settings]
"""Text such as `Apoptosis:CASP3=1,NFkB=0`, several of those, or conditions by name."""


class Phenotype(NamedTuple):
    values: dict[str, int]
    digits: tuple[tuple[int, str], ...]

    def holds(self, states: Sequence[str]) -> Holds:
        met = sum(all(state[at] == digit for at, digit in self.digits) for state in states)
        return "always" if met == len(states) else "sometimes" if met else "never"


def read_phenotypes(network: Network, given: Phenotypes) -> dict[str, Phenotype]:
    if isinstance(given, Mapping):
        named = list(given.items())
    else:
        named = [_split(text) for text in ([given] if isinstance(given, str) else given)]
    phenotypes = {}
    for name, settings in named:
        if name in phenotypes:
            raise InputError(f"two phenotypes are called {name}")
        if not (values := read_settings(network, settings)):
            raise InputError(f"the phenotype {name} names no gene")
        digits = tuple((network.genes.index(gene), str(value)) for gene, value in values.items())
        phenotypes[name] = Phenotype(values, digits)
    return phenotypes


def _split(text: str) -> tuple[str, str]:
    name, colon, settings = text.partition(":")
    if not (colon and name.strip()) or "=" in name:
        raise InputError(f"{text!r} is not a phenotype, which is written as NAME:A=1,B=0")
    return name.strip(), settings
