"""Follow one state until it repeats or, at random, until it is inside an attractor."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from basinet.api import public
from basinet.errors import InputError, check_at_least
from basinet.model.attractor import Cycle, StateSet, from_smallest
from basinet.model.network import Network
from basinet.model.priorities import Priorities
from basinet.model.rules.algebra import Bits
from basinet.model.rules.levels import level_from
from basinet.model.settings import Cuts, Settings, clamp
from basinet.model.start import left_open, read_state
from basinet.model.update_scheme import Schedule, SchemeLike, UpdateScheme, read_scheme
from basinet.result import ModelResult
from basinet.runtime.run import Certainty


@dataclass(frozen=True, kw_only=True, repr=False)
class Trajectory(ModelResult):
    """The states from a start to its attractor: up to the first repeat, or the first in a set.

    `substeps[t]` follows `states[t]`, block by block. A stored start may leave genes open, which
    are `assumed_off`.
    """

    command = "simulate"
    json_fields = ("states", "attractor", "substeps", "assumed_off")
    schedule: UpdateScheme
    states: tuple[str, ...]
    attractor: Cycle | StateSet | None
    substeps: tuple[tuple[str, ...], ...] | None
    assumed_off: tuple[str, ...] = ()

    @property
    def entry(self) -> int:
        """The number of states before the attractor."""
        inside = (
            self.attractor.length if isinstance(self.attractor, Cycle) else bool(self.attractor)
        )
        return len(self.states) - inside

    def timeline(self) -> Iterator[tuple[int, int | None, str]]:
        """Each state with its step and, part-way through a step, the number of blocks done."""
        for step, state in enumerate(self.states):
            yield step, None, state
            within = self.substeps[step] if self.substeps else ()
            yield from ((step, done, state) for done, state in enumerate(within, start=1))

    def table_rows(self) -> Iterator[Sequence[object]]:
        yield "step", *(["blocks_done"] if self.substeps else []), *self.genes
        for step, done, state in self.timeline():
            yield step, *([done or 0] if self.substeps else []), *map(int, state)


@public
def simulate(
    network: Network,
    *,
    start: Settings,
    schedule: SchemeLike = "parallel",
    fix: Settings | None = None,
    cut: Cuts | None = None,
    inputs: int | None = None,
    substeps: bool = False,
    steps: int = 10_000,
    seed: int = 0,
) -> Trajectory:
    """Follow `start` to its attractor: digits, the genes that are on, or a stored start's name.

    Under `async` or priority classes, it is one random run of many, which `seed` chooses.

    Returns
    -------
    Trajectory
        If no attractor is reached within `steps`, the result is partial and has no attractor.

    Examples
    --------
    >>> from basinet import load
    >>> simulate(load("mammalian"), start="CycD=1").attractor.length
    7
    """
    network = clamp(network, fix, inputs, cut)
    order = read_scheme(network, schedule)
    check_at_least("steps", steps, 1)
    check_at_least("seed", seed, 0)
    levels = read_state(network, start)
    options = {"schedule": str(order), "start": network.state(levels), "steps": steps}
    asked = partial(Trajectory, network=network, options=options, schedule=order)
    asked = partial(asked, assumed_off=left_open(network, start))
    if isinstance(order, Schedule):
        if seed:
            raise InputError("--seed is for async or priority classes: a schedule has one run")
        visited, cycle = _follow(network, order, levels, steps, substeps)
        within = tuple(visited.values()) if substeps else None
        certainty: Certainty = "exact" if cycle else "partial"
        return asked(certainty=certainty, states=tuple(visited), attractor=cycle, substeps=within)
    if substeps:
        raise InputError("--substeps is for blocks, not for async or priority classes")
    from basinet.dynamics.random_run import random_run  # A schedule needs no compiled code.

    priorities = order if isinstance(order, Priorities) else None
    states, found = random_run(network, priorities, levels, seed, steps)
    certainty = "sampled" if found else "partial"
    return asked(certainty=certainty, seed=seed, states=states, attractor=found, substeps=None)


def _follow(
    network: Network, order: Schedule, levels: dict[str, int], steps: int, substeps: bool
) -> tuple[dict[str, tuple[str, ...]], Cycle | None]:
    """Each state with any `substeps` after it, and the cycle if one closed."""
    state, bits, logic = network.state(levels), network.as_bits(levels), Bits()
    digits, stale = bytearray(state, "ascii"), set(network.genes)
    readers = {gene: {gene} for gene in network.genes}
    for gene, rule in network.rules.items():
        for regulator in rule.regulators:
            readers[regulator].add(gene)

    def update(block: tuple[str, ...]) -> bool:
        """Whether any gene moved. One can only if it or a regulator has since its last turn."""
        due = stale.intersection(block)
        network.update(logic, bits, due)
        stale.difference_update(due)
        moved = False
        for gene in due:
            digit = ord("0") + level_from(gene, network.max_level(gene), bits)
            if digits[place := network.place(gene)] != digit:
                digits[place], moved = digit, True
                stale.update(readers[gene])
        return moved

    visited: dict[str, tuple[str, ...]] = {}
    while state not in visited and len(visited) < steps:
        within = [state]
        for moved in map(update, order.blocks):
            if substeps:
                within.append(digits.decode() if moved else within[-1])
        visited[state], state = tuple(within[1:]), digits.decode()
    states = tuple(visited)
    return visited, from_smallest(states[states.index(state) :]) if state in visited else None
