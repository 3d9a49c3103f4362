"""What `attractors` finds under a deterministic schedule."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from basinet.dynamics.attractor_search import Method, SearchResult
from basinet.dynamics.limits import refuse_long_list
from basinet.json_values import Json
from basinet.model.attractor import Cycle
from basinet.model.state_space import StateSpace
from basinet.model.update_scheme import Schedule
from basinet.result import ModelResult, states_cell
from basinet.runtime.arrays import I64
from basinet.runtime.memory import collector_paused
from basinet.statistics import Share, wilson

_DIGITS_PER_BATCH = 1 << 20


@dataclass(frozen=True)
class CycleWithBasin(Cycle):
    """`basin` counts the states of the free genes that end here, the cycle's own included.

    Where they were not counted it is None, and `share` may estimate their share.
    """

    basin: int | None
    share: Share | None = field(default=None, repr=False)

    def __repr__(self) -> str:
        return f"Attractor(states={self.states}, basin={self.basin})"

    def to_dict(self) -> Json:
        estimate = {} if self.share is None else {"basin_share": self.share._asdict()}
        return {**super().to_dict(), "basin": self.basin, **estimate}


def as_attractors(
    space: StateSpace,
    found: SearchResult,
    hits: I64 | None = None,
    samples: int | None = None,
    unsettled: int = 0,
) -> tuple[CycleWithBasin, ...]:
    """`hits` of the `samples` reached each. The `unsettled` could still reach any."""
    refuse_long_list(len(found.cycles.states), found.cycles.number)
    shares: Sequence[Share | None] = [None] * found.cycles.number
    if hits is not None and samples:
        ends = (*wilson(hits, samples)[:2], wilson(hits + unsettled, samples)[2])
        shares = list(map(Share, *(part.tolist() for part in ends)))
    with collector_paused():
        return tuple(map(CycleWithBasin, space.texts(found.cycles), found.basin_sizes(), shares))


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Attractors(ModelResult):
    """There are `at_least` so many attractors. They become text only when they are asked for."""

    command = "attractors"
    schedule: Schedule
    found: SearchResult
    at_least: int
    samples: int | None
    hits: I64 | None
    unsettled: int

    @property
    def method(self) -> Method:
        return self.found.method

    @property
    def state_count(self) -> int:
        return 1 << len(self.network.free)

    @property
    def attractor_count(self) -> int | None:
        """Of all attractors, listed or not, if that is known."""
        return self.found.total

    @property
    def unassigned(self) -> int:
        """The random states that were not followed to any listed attractor."""
        return 0 if self.hits is None else (self.samples or 0) - int(self.hits.sum())

    @cached_property
    def attractors(self) -> tuple[CycleWithBasin, ...]:
        return as_attractors(
            StateSpace(self.network), self.found, self.hits, self.samples, self.unsettled
        )

    def largest(self, number: int, least_length: int = 1) -> tuple[CycleWithBasin, ...]:
        """The first few, by basin where anything is known of that."""
        found = self.found
        sizes = self.hits if found.basins is None else found.basins
        order = (
            np.arange(found.cycles.number) if sizes is None else np.argsort(-sizes, kind="stable")
        )
        return self._at(order[found.cycles.lengths()[order] >= least_length][:number])

    def attractor_through(self, state: str) -> CycleWithBasin | None:
        """The one that has this state, if it is listed."""
        cycles = self.found.cycles
        places = np.flatnonzero((cycles.states == StateSpace(self.network).row(state)).all(axis=1))
        return next(iter(self._at(cycles.bounds.searchsorted(places, "right") - 1)), None)

    def _in_batches(self) -> Iterator[CycleWithBasin]:
        """`attractors`, without holding them all as text."""
        cycles = self.found.cycles
        per_batch = _DIGITS_PER_BATCH * cycles.number // (len(self.genes) * len(cycles.states) + 1)
        for first in range(0, cycles.number, per_batch + 1):
            yield from self._at(np.arange(first, min(first + per_batch + 1, cycles.number)))

    def _at(self, places: I64) -> tuple[CycleWithBasin, ...]:
        hits = None if self.hits is None else self.hits[places]
        return as_attractors(
            StateSpace(self.network), self.found.take(places), hits, self.samples, self.unsettled
        )

    def table_rows(self) -> Iterator[Sequence[object]]:
        """Each row also says what its states mean, so that `ensemble` can read the table back."""
        context = {
            "attractor_count": self.attractor_count,
            "schedule": str(self.schedule) if not self.schedule.is_parallel else "parallel",
            "fix": ",".join(f"{gene}={value}" for gene, value in self.network.fixed.items()),
            "genes": ",".join(self.genes),
        }
        yield "length", "basin", *(Share._fields if self.samples else ()), "states", *context
        for one in self._in_batches():
            states = states_cell(one.states)
            yield one.length, one.basin, *(one.share or ()), states, *context.values()

    def _fields(self) -> Json:
        return {
            "method": self.method,
            "state_count": self.state_count,
            "attractor_count": self.attractor_count,
            "at_least": self.at_least,
            "cut_by": self.found.cut_by,
            "samples": self.samples,
            "unsettled": self.unsettled,
            "unassigned": self.unassigned,
            "attractors": map(CycleWithBasin.to_dict, self._in_batches()),
        }
