"""The attractors that an ensemble must have, and the genes that it has them on."""

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from basinet.errors import InputError, listing
from basinet.formats.tables.attractor_lists import States, read_states
from basinet.model.attractor import Cycle, from_smallest
from basinet.model.intervention import read_settings, read_state, settings_text
from basinet.model.network import Network, Note
from basinet.model.rules.algebra import Bits
from basinet.model.update_scheme import Schedule, ScheduleLike, read_schedule

StatePair = tuple[str, str]


@dataclass(frozen=True)
class Targets:
    """The attractors that are wanted. `network` has no rules unless there is a model.

    `schedule` and `fixed` are what a saved list was made under, if it records them. One that is
    `unverified` was saved without them, so only the model can tell what it means.
    """

    network: Network
    cycles: tuple[Cycle, ...]
    name: str
    sources: tuple[Path, ...]
    schedule: str | None = None
    fixed: Mapping[str, int] | None = None
    unverified: bool = False

    @property
    def genes(self) -> tuple[str, ...]:
        return self.network.genes

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.network.notes

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr((self.network.digest, self.cycles)).encode()).hexdigest()

    def steps(self) -> list[StatePair]:
        return [step for cycle in self.cycles for step in cycle.steps()]

    def made_by_model(self, schedule: Schedule) -> bool:
        """Whether the model makes every step of the targets."""
        for state, after in self.steps():
            values = read_state(self.network, state)
            for block in schedule.blocks:
                self.network.update(Bits(), values, block)
            if values != read_state(self.network, after):
                return False
        return True


def read_targets(states: States, model: Network | None, *, allow_extra: bool) -> Targets:
    """Attractors as a user lists them. The model, if any, settles the order of the genes."""
    path = Path(states) if isinstance(states, str | os.PathLike) else None
    name = path.name if path else "the listed attractors"
    source = read_states(states, model.genes if model else ())
    genes, listed = source.genes, source.attractors
    if source.incomplete and not allow_extra:
        raise InputError(
            f"{name} is a partial list: {source.incomplete}. Give the whole list, or use "
            "--allow-extra for networks with at least these attractors"
        )
    if model is None and genes is None:
        raise InputError(f"{name} does not name the genes. Give it a header, or add a model")
    network = model or Network(dict.fromkeys(genes or ()), name=name)
    places = _places(network, genes or network.genes, name)
    fixed = None if source.fixed is None else read_settings(network, source.fixed)
    network = network.fix({**(fixed or {}), **network.fixed})
    cycles = {_cycle(list(_reordered(states, places, name))) for states in listed if states}
    if not cycles:
        raise InputError(f"{name} holds no states")
    ordered = tuple(sorted(cycles, key=lambda cycle: (cycle.length, cycle.states)))
    sources = (*network.sources, *([path.absolute()] if path else []))
    targets = Targets(network, ordered, name, sources, source.schedule, fixed, source.unverified)
    _refuse_forks(targets)
    return targets


def schedule_for(targets: Targets, asked: ScheduleLike | None) -> Schedule:
    """The schedule that is asked for, which must be that of a list that records one."""
    recorded = read_schedule(targets.network, targets.schedule or "parallel")
    if asked is not None and targets.schedule is None:
        return read_schedule(targets.network, asked)
    if asked is not None and read_schedule(targets.network, asked) != recorded:
        raise InputError(
            f"{targets.name} was made under another schedule, {targets.schedule}. Leave out "
            "--schedule, or list the attractors again under the one that you want"
        )
    return recorded


def check_clamps(targets: Targets) -> None:
    if targets.fixed is not None and targets.fixed != targets.network.fixed:
        raise InputError(
            f"{targets.name} was made under other clamps ({settings_text(targets.fixed) or 'none'})"
            ". Leave out --fix and --inputs, or list the attractors again with them"
        )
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
