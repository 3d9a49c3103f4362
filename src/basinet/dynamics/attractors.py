"""Every attractor of one schedule, with its basin, by visiting every state."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from basinet.dynamics.basins import solve_table
from basinet.dynamics.cycle import Cycle
from basinet.dynamics.packed import Cycles
from basinet.dynamics.space import StateSpace
from basinet.dynamics.table_kernels import count_arrivals
from basinet.errors import TooLargeError
from basinet.model.network import Network
from basinet.model.schedule import Schedule, ScheduleLike, read_schedule
from basinet.model.settings import Settings, clamp
from basinet.result import Json, ModelResult, states_cell
from basinet.runtime.jit import U32
from basinet.runtime.memory import collector_paused, require_memory
from basinet.runtime.progress import Progress, tracked
from basinet.runtime.workers import OutOfTimeError, Workers

MOST_GENES = 30
_STATES_PER_COUNT = 1 << 22


@dataclass(frozen=True)
class Attractor(Cycle):
    """`basin` counts the states of the free genes that end here, the cycle's own included."""

    basin: int

    def to_dict(self) -> Json:
        return {**super().to_dict(), "basin": self.basin}


@dataclass(frozen=True, kw_only=True, repr=False)
class Attractors(ModelResult):
    command = "attractors"
    schedule: Schedule
    state_count: int
    attractors: tuple[Attractor, ...]

    def rows(self) -> Iterator[Sequence[object]]:
        yield "length", "basin", "states"
        for attractor in self.attractors:
            yield attractor.length, attractor.basin, states_cell(attractor.states)

    def _fields(self) -> Json:
        return {
            "state_count": self.state_count,
            "attractors": [attractor.to_dict() for attractor in self.attractors],
        }


def attractors(
    network: Network,
    *,
    schedule: ScheduleLike = "parallel",
    fix: Settings | None = None,
    inputs: int | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
    progress: bool = False,
) -> Attractors:
    """Find all attractors and their exact basins, sorted by length and then by first state.

    >>> from basinet import load
    >>> [(a.length, a.basin) for a in attractors(load("mammalian")).attractors]
    [(1, 512), (7, 512)]
    """
    network = clamp(network, fix, inputs)
    order = read_schedule(network, schedule)
    space = StateSpace(network)
    found: tuple[Attractor, ...] = ()
    with suppress(OutOfTimeError), Workers(jobs, timeout) as workers:
        cycles, basins = search(space, order, workers, progress=progress)
        with collector_paused():
            made = map(Attractor, space.texts(cycles), basins.tolist())
            found = tuple(tracked(made, "Listing attractors", len(basins), shown=progress))
    return Attractors(
        network=network,
        certainty="exact" if found else "partial",
        options={"schedule": str(order)},
        schedule=order,
        state_count=space.size,
        attractors=found,
    )


def search(
    space: StateSpace, schedule: Schedule, workers: Workers, *, progress: bool = False
) -> tuple[Cycles, U32]:
    """The attractors, in the order of every result, and their basins."""
    if len(space.bit) > MOST_GENES:
        raise TooLargeError(
            f"{space.network.name} has {len(space.bit):,} free genes, and visiting every state "
            f"is limited to {MOST_GENES}. Clamp some with --fix or --inputs"
        )
    require_memory(8 * space.size, f"visiting {space.size:,} states")
    with Progress(f"Visiting {space.size:,} states", 2 * space.size, shown=progress) as shown:
        successors = space.step_table(schedule, workers, shown)
        arrivals = np.zeros(space.size, np.uint32)
        for first in range(0, space.size, _STATES_PER_COUNT):
            part = successors[first : first + _STATES_PER_COUNT]
            workers.call(partial(count_arrivals, part, arrivals))
            shown.advance(len(part))
    with Progress("Following them to their attractors", shown=progress):
        cycles, basins = workers.call(partial(solve_table, successors, arrivals))
        order = cycles.sorting()
    return cycles.take(order), basins[order]
