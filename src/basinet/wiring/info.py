"""What was read: genes, inputs, signed arcs, and anything suspicious."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from basinet.model.network import Network, Note
from basinet.model.settings import Settings, clamp
from basinet.result import Json, ModelResult


class Arc(NamedTuple):
    """`written`: the rule names the regulator. `effective`: the result really depends on it.

    `sign` is 1, -1, or 0 for both. It is the real effect, or as written if there is none.
    """

    regulator: str
    target: str
    sign: int
    written: bool
    effective: bool


@dataclass(frozen=True, kw_only=True, repr=False)
class Info(ModelResult):
    command = "info"
    inputs: tuple[str, ...]
    arcs: tuple[Arc, ...]
    notes: tuple[Note, ...]

    def rows(self) -> Iterator[Sequence[object]]:
        yield Arc._fields
        yield from self.arcs

    def _fields(self) -> Json:
        return {
            "inputs": list(self.inputs),
            "arcs": [arc._asdict() for arc in self.arcs],
            "rules": {gene: str(rule) for gene, rule in self.network.rules.items()},
            "notes": [note.text for note in self.notes],
        }


def info(network: Network, *, fix: Settings | None = None, inputs: int | None = None) -> Info:
    """Describe a network's genes, inputs and arcs.

    >>> from basinet import load
    >>> info(load("mammalian")).inputs
    ('CycD',)
    """
    network = clamp(network, fix, inputs)
    arcs = tuple(arc for gene in network.genes for arc in _arcs_into(network, gene))
    return Info(network=network, inputs=network.inputs, arcs=arcs, notes=network.notes)


def _arcs_into(network: Network, target: str) -> Iterator[Arc]:
    written = network.rules[target].written_signs() if target in network.rules else {}
    effective = network.effective_regulators(target)
    signs = written | effective
    for gene in sorted(signs, key=network.genes.index):
        yield Arc(gene, target, signs[gene], gene in written, gene in effective)
