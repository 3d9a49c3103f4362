"""The attractors that an ensemble must have, and the genes that it has them on."""

import hashlib
import os
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from basinet.errors import InputError, listing
from basinet.formats.tables.attractor_lists import States, read_states
from basinet.model.attractor import Cycle, from_smallest
from basinet.model.intervention import Intervention
from basinet.model.network import Network, Note
from basinet.model.rules.algebra import Bits
from basinet.model.settings import Settings, read_settings
from basinet.model.ties import ties_of
from basinet.model.update_scheme import Schedule, ScheduleLike, read_schedule

StatePair = tuple[str, str]


@dataclass(frozen=True)
class Targets:
    """The attractors that are wanted. `network` has no rules unless there is a model.

    `ties` are the model's tie rules, and `schedule` and `fixed` are what a saved list was made
    under. Each is None if that is not recorded. A list that is `unverified` was saved without its
    schedule and clamps, so only the model can tell what it means.
    """

    network: Network
    cycles: tuple[Cycle, ...]
    name: str
    sources: tuple[Path, ...]
    ties: Mapping[str, str] | None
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
        content = repr((self.network.digest, self.cycles))
        if self.ties and not self.network.rules:  # A model's digest covers its own ties.
            content += repr(self.ties)
        return hashlib.sha256(content.encode()).hexdigest()

    def steps(self) -> list[StatePair]:
        """Each state of each attractor, with its successor."""
        return [step for cycle in self.cycles for step in cycle.steps()]

    def broken_steps(
        self, schedule: Schedule, genes: Collection[str]
    ) -> Iterator[tuple[str, StatePair]]:
        """Each step at which the model's rule for one of these genes gives the wrong value."""
        tested = Network({gene: self.network.rule_of(gene) for gene in genes})
        for step in self.steps():
            levels, after = map(self.network.levels, step)
            for block in schedule.substeps(tested, Bits(), levels):
                for gene in block:
                    if gene in genes and levels[gene] != after[gene]:
                        yield gene, step
                    levels[gene] = after[gene]


def read_targets(states: States, model: Network | None, *, allow_extra: bool) -> Targets:
    """Attractors as a user lists them. The model, if any, settles the order of the genes."""
    path = Path(states) if isinstance(states, str | os.PathLike) else None
    name = path.name if path else "the listed attractors"
    source = read_states(states, model.genes if model else ())
    genes, listed = source.genes, filter(None, source.attractors)
    if source.incomplete and not allow_extra:
        raise InputError(
            f"{name} is a partial list: {source.incomplete}. Give the whole list, or use "
            "--allow-extra for networks with at least these attractors"
        )
    if model is None and genes is None:
        raise InputError(f"{name} does not name the genes. Give it a header, or add a model")
    network = model or Network(dict.fromkeys(genes or ()), name=name)
    places = _places(network, genes or network.genes, name)
    fixed = None if source.fixed is None else _clamped_levels(network, source.fixed)
    network = network.fix({**(fixed or {}), **network.fixed})
    cycles = {_cycle([_reordered(state, places, name) for state in states]) for states in listed}
    if not cycles:
        raise InputError(f"{name} holds no states")
    ordered = tuple(sorted(cycles, key=lambda cycle: (cycle.length, cycle.states)))
    sources = (*network.sources, *([path.absolute()] if path else []))
    ties = ties_of(model) if model else source.ties
    targets = Targets(
        network, ordered, name, sources, ties, source.schedule, fixed, source.unverified
    )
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
    """Refuse clamps that a list's record or states contradict."""
    network = targets.network
    if targets.fixed is not None and targets.fixed != network.fixed:
        recorded = str(Intervention(targets.fixed)) or "none"
        raise InputError(
            f"{targets.name} was made under other clamps ({recorded}). Leave out --fix and "
            "--inputs, or list the attractors again with them"
        )
    for state, _ in targets.steps():
        if broken := network.fixed.items() - network.levels(state).items():
            gene, value = min(broken)
            raise InputError(f"{gene} is clamped to {value}, but not in the state {state}")


def _clamped_levels(network: Network, clamps: Settings) -> Mapping[str, int]:
    return network.replace(fixed=read_settings(network, clamps)).fixed


def _places(network: Network, genes: Sequence[str], name: str) -> list[int]:
    """For each of the network's genes, its place among the listed `genes`."""
    for gene in genes:
        network.check_gene(gene)
    if missing := [gene for gene in network.genes if gene not in genes]:
        raise InputError(f"{name} gives no value for {listing(missing)}")
    return [genes.index(gene) for gene in network.genes]


def _reordered(state: str, places: list[int], name: str) -> str:
    if not isinstance(state, str) or set(state) - {"0", "1"} or len(state) != len(places):
        raise InputError(
            f"{name}: {str(state)[:60]!r} is not a state, which has one 0 or 1 for each of the "
            f"{len(places)} genes"
        )
    return "".join(state[place] for place in places)


def _cycle(states: list[str]) -> Cycle:
    """The cycle through these states, which may end with the first one again."""
    return from_smallest(states[:-1] if len(states) > 1 and states[0] == states[-1] else states)


def _refuse_forks(targets: Targets) -> None:
    for state, times in Counter(state for state, _ in targets.steps()).items():
        if times > 1:
            raise InputError(
                f"{targets.name} has the state {state} in two places, but a state has only one "
                "successor, and belongs to one attractor"
            )
