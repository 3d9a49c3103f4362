"""The attractors that an ensemble must have, and the genes that it has them on."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from basinet.dynamics.cycle import Cycle, from_smallest
from basinet.errors import InputError, listing
from basinet.formats.states import States, read_states
from basinet.model.network import Network

StatePair = tuple[str, str]


@dataclass(frozen=True)
class Targets:
    """`network` holds the genes and clamps. It has no rules unless there is a model."""

    network: Network
    cycles: tuple[Cycle, ...]
    name: str
    sources: tuple[Path, ...]
    schedule: str = "parallel"  # unless another is asked for

    @property
    def genes(self) -> tuple[str, ...]:
        return self.network.genes

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr((self.network.digest, self.cycles)).encode()).hexdigest()

    def steps(self) -> list[StatePair]:
        return [step for cycle in self.cycles for step in cycle.steps()]


def read_targets(states: States, model: Network | None) -> Targets:
    """Attractors as a user lists them. The model, if any, settles the order of the genes."""
    path = Path(states) if isinstance(states, str | os.PathLike) else None
    name = path.name if path else "the listed attractors"
    genes, listed, schedule, fixed = read_states(states, model.genes if model else ())
    if model is None and genes is None:
        raise InputError(f"{name} does not name the genes. Give it a header, or add a model")
    network = model or Network(dict.fromkeys(genes or ()), name=name)
    network = network.fix({**fixed, **network.fixed})
    places = _places(network, genes or network.genes, name)
    cycles = {_cycle(list(_reordered(states, places, name))) for states in listed if states}
    if not cycles:
        raise InputError(f"{name} holds no states")
    ordered = tuple(sorted(cycles, key=lambda cycle: (cycle.length, cycle.states)))
    sources = (*network.sources, *([path.absolute()] if path else []))
    targets = Targets(network, ordered, name, sources, schedule)
    _refuse_forks(targets)
    return targets


def check_clamps(targets: Targets) -> None:
    for gene, value in targets.network.fixed.items():
        place = targets.genes.index(gene)
        for state, _ in targets.steps():
            if int(state[place]) != value:
                raise InputError(f"{gene} is clamped to {value}, but not in the state {state}")


def _places(network: Network, genes: Sequence[str], name: str) -> list[int]:
    for gene in genes:
        network.check_gene(gene)
    if missing := [gene for gene in network.genes if gene not in genes]:
        raise InputError(f"{name} gives no value for {listing(missing)}")
    return [genes.index(gene) for gene in network.genes]


def _reordered(states: Sequence[str], places: list[int], name: str) -> Iterator[str]:
    for state in states:
        if not isinstance(state, str) or set(state) - {"0", "1"} or len(state) != len(places):
            raise InputError(
                f"{name}: {str(state)[:60]!r} is not a state, which has one 0 or 1 for each of the "
                f"{len(places)} genes"
            )
        yield "".join(state[place] for place in places)


def _cycle(states: list[str]) -> Cycle:
    """People often close a cycle by writing its first state again."""
    return from_smallest(states[:-1] if len(states) > 1 and states[0] == states[-1] else states)


def _refuse_forks(targets: Targets) -> None:
    seen: set[str] = set()
    for state, _ in targets.steps():
        if state in seen:
            raise InputError(
                f"{targets.name} has the state {state} in two places, but a state has only one "
                "successor, and belongs to one attractor"
            )
        seen.add(state)
