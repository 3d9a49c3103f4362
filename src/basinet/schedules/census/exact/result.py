"""What a census finds, as frozen data."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from basinet.json_values import Json, attributes_as_json
from basinet.model.attractor import Cycle
from basinet.model.update_scheme import Schedule
from basinet.result import ModelResult, states_cell
from basinet.schedules.census.asynchronous_fate import AsynchronousFate
from basinet.schedules.census.exact.units import Counts

UNFAIR_CAVEAT = "The solved schedules are no fair sample, and all results are about them alone."


class MeanByUnit(NamedTuple):
    """A mean, weighted by each of the three units."""

    schedules: float
    classes: float
    dynamics: float


class BasinRange(NamedTuple):
    """An attractor's basin over the schedules that have it. The mean is by schedules."""

    min: int
    mean: float
    max: int


class SingleFlip(NamedTuple):
    """A step of a cycle that changes one gene only, to the level `value`."""

    gene: str
    value: int


@dataclass(frozen=True)
class CycleCount:
    """The schedules with a given number of limit cycles, and the lengths that those have."""

    counts: Counts
    lengths: tuple[int, ...]

    def to_dict(self) -> Json:
        return {**self.counts._asdict(), "lengths": list(self.lengths)}


@dataclass(frozen=True)
class CycleLength:
    """The schedules with at least one cycle of a given length. The mean is over the cycles."""

    counts: Counts
    mean_basin: MeanByUnit

    def to_dict(self) -> Json:
        return {**self.counts._asdict(), "mean_basin": self.mean_basin._asdict()}


@dataclass(frozen=True)
class CensusAttractor(Cycle):
    """One distinct attractor, and the schedules that have it."""

    counts: Counts
    basin: BasinRange
    example_schedule: Schedule

    def to_dict(self) -> Json:
        return {
            **self.counts._asdict(),
            **super().to_dict(),
            "example_schedule": str(self.example_schedule),
            "basin": self.basin._asdict(),
        }


@dataclass(frozen=True)
class Variant:
    """Another cycle with the length and the inputs of a parallel one.

    `distances` has the Hamming distance of each state from the parallel cycle's, with the two
    cycles turned so that the sum is least.
    """

    cycle: CensusAttractor
    shared_states: tuple[str, ...]
    distances: tuple[int, ...]
    turn: int  # this state of it matches the parallel cycle's first
    single_flips: tuple[SingleFlip, ...]

    def to_dict(self) -> Json:
        return {
            **self.cycle.to_dict(),
            "shared_states": list(self.shared_states),
            "hamming_distance": max(self.distances),
            "distances": list(self.distances),
            "single_flips": [flip._asdict() for flip in self.single_flips],
        }


@dataclass(frozen=True)
class Survival(Cycle):
    """A parallel limit cycle, and the schedules that keep it, at three strengths.

    `variants` are the commonest of the `variant_count` other cycles of its length, and
    `common_states` are in this cycle and in every one of those.
    """

    identical: Counts
    same_genes: Counts
    same_order: Counts | None
    has_order: bool | None  # whether the markers switch on in turn in this cycle itself
    single_flips: tuple[SingleFlip, ...]
    variant_count: int
    variants: tuple[Variant, ...]
    common_states: tuple[str, ...]
    asynchronous: AsynchronousFate

    def to_dict(self) -> Json:
        return attributes_as_json(self, ["length", *vars(self)])


@dataclass(frozen=True)
class FrozenGenes:
    """Under one setting of the inputs, the other free genes with one value on every attractor."""

    inputs: Mapping[str, int]
    genes: Mapping[str, int]


@dataclass(frozen=True, kw_only=True, repr=False)
class Census(ModelResult):
    """The attractors of every schedule, and the survival of the parallel limit cycles.

    In a partial census, `totals` and every count cover only the classes that were solved.
    """

    command = "census"
    json_fields = (
        "caveat",
        "state_count",
        "schedule_count",
        "totals",
        "distinct_limit_cycles",
        "fixed_point_count",
        "by_cycle_count",
        "by_cycle_length",
    )
    long_json_fields = ("survival", "frozen", "attractors")
    markers: tuple[str, ...]
    state_count: int
    schedule_count: int
    totals: Counts
    by_cycle_count: Mapping[int, CycleCount]
    by_cycle_length: Mapping[int, CycleLength]
    attractors: tuple[CensusAttractor, ...]
    survival: tuple[Survival, ...]
    frozen: tuple[FrozenGenes, ...]

    @property
    def caveat(self) -> str | None:
        return UNFAIR_CAVEAT if self.certainty == "partial" else None

    @property
    def distinct_limit_cycles(self) -> int:
        return len(self.limit_cycles)

    @property
    def limit_cycles(self) -> tuple[CensusAttractor, ...]:
        return tuple(attractor for attractor in self.attractors if attractor.length > 1)

    @property
    def fixed_point_count(self) -> int:
        return len(self.attractors) - len(self.limit_cycles)

    def table_rows(self) -> Iterator[Sequence[object]]:
        basin = [f"{name}_basin" for name in BasinRange._fields]
        yield "length", *Counts._fields, *basin, "example_schedule", "states"
        for found in self.attractors:
            example, states = str(found.example_schedule), states_cell(found.states)
            yield found.length, *found.counts, *found.basin, example, states
