"""What was read: genes, inputs, signed arcs, and anything suspicious."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from basinet.api import public
from basinet.formats.load import load
from basinet.inspection.comparison import ModelComparison, compare
from basinet.json_values import Json
from basinet.model.intervention import Settings, clamp
from basinet.model.network import Arc, Network, Note
from basinet.result import ModelResult


@dataclass(frozen=True, kw_only=True, repr=False)
class Info(ModelResult):
    command = "info"
    inputs: tuple[str, ...]
    arcs: tuple[Arc, ...]
    notes: tuple[Note, ...]
    against: ModelComparison | None

    def table_rows(self) -> Iterator[Sequence[object]]:
        yield Arc._fields
        yield from self.arcs

    def _fields(self) -> Json:
        return {
            "inputs": list(self.inputs),
            "arcs": [arc._asdict() for arc in self.arcs],
            "rules": {gene: str(rule) for gene, rule in self.network.rules.items()},
            "notes": [note.text for note in self.notes],
            "against": self.against and self.against.to_dict(),
        }


@public
def info(
    network: Network,
    *,
    against: Network | str | os.PathLike[str] | None = None,
    fix: Settings | None = None,
    inputs: int | None = None,
) -> Info:
    """Describe a network's genes, inputs and arcs, and compare its dynamics with another's.

    >>> from basinet import load
    >>> info(load("mammalian"), against="mammalian-threshold").against.same
    True
    """
    network = clamp(network, fix, inputs)
    other = load(against) if isinstance(against, str | os.PathLike) else against
    if other is not None and other.name == network.name:
        other = other.replace(name=f"the other {other.name}")
    return Info(
        network=network,
        inputs=network.inputs,
        arcs=tuple(network.arcs()),
        notes=network.notes,
        against=None if other is None else compare(network, clamp(other, None, None)),
        other_sources=() if other is None else other.sources,
    )
