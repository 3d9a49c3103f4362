"""What a sampled census finds, as frozen data."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from basinet.json_values import Json
from basinet.model.attractor import Cycle
from basinet.result import ModelResult
from basinet.schedules.census.asynchronous_fate import Settling
from basinet.statistics import Share

SEQUENTIAL_CAVEAT = (
    "Schedules were drawn uniformly, and nearly all schedules of a large model are almost "
    "sequential, with one or two genes to a block. The sample thus says little about schedules "
    "near the parallel one, which are reported apart."
)


class NearParallelSchedule(NamedTuple):
    """The parallel schedule, or that with one `gene` `moved` first or last.

    It has `identical` of the parallel limit cycles, and the like of `same_genes` of them. With
    `lower_bound` it may have more cycles, among them the like of `undecided` further ones.
    """

    gene: str | None
    moved: str | None
    cycle_count: int
    lengths: tuple[int, ...]
    identical: int
    same_genes: int
    lower_bound: bool
    undecided: int

    def to_dict(self) -> Json:
        return {**self._asdict(), "lengths": list(self.lengths)}


@dataclass(frozen=True)
class SampledSurvival(Cycle):
    """A parallel limit cycle, and the share of schedules that keep it, at three strengths.

    A share that is only a lower bound has a `high` of 1.
    """

    identical: Share
    same_genes: Share
    same_order: Share | None
    asynchronous: Settling

    def to_dict(self) -> Json:
        return {
            **super().to_dict(),
            "identical": self.identical._asdict(),
            "same_genes": self.same_genes._asdict(),
            "same_order": self.same_order and self.same_order._asdict(),
            "asynchronous": self.asynchronous.to_dict(),
        }


@dataclass(frozen=True, kw_only=True, repr=False)
class SampledCensus(ModelResult):
    """Under `incomplete` of the `samples`, the search may have missed some attractors."""

    command = "census"
    markers: tuple[str, ...]
    reason: str | None
    schedule_count: int | None
    cut_by: str | None
    samples: int
    incomplete: int
    open_counts: frozenset[int]  # the numbers of cycles at which such a search stopped
    by_cycle_count: Mapping[int, Share]
    by_cycle_length: Mapping[int, Share]
    fixed_point_count: int | None  # None if the parallel search was incomplete
    survival: tuple[SampledSurvival, ...]
    parallel: NearParallelSchedule | None
    one_gene_moved: tuple[NearParallelSchedule, ...]

    @property
    def lower_bound(self) -> bool:
        """Whether any search was incomplete, that of a schedule reported apart included."""
        apart = filter(None, [self.parallel, *self.one_gene_moved])
        return bool(self.incomplete) or any(one.lower_bound for one in apart)

    def table_rows(self) -> Iterator[Sequence[object]]:
        yield "measure", "value", *Share._fields, "lower_bound"
        for key, share in self.by_cycle_count.items():
            yield "cycle_count", key, *share, key > 0 and any(n <= key for n in self.open_counts)
        for key, share in self.by_cycle_length.items():
            yield "cycle_length", key, *share, share.share < share.high == 1

    def _fields(self) -> Json:
        return {
            "reason": self.reason,
            "caveat": SEQUENTIAL_CAVEAT,
            "fixed_point_count": self.fixed_point_count,
            "schedule_count": self.schedule_count,
            "cut_by": self.cut_by,
            "samples": self.samples,
            "lower_bound": self.lower_bound,
            "incomplete": self.incomplete,
            "open_counts": sorted(self.open_counts),
            "by_cycle_count": {str(n): row._asdict() for n, row in self.by_cycle_count.items()},
            "by_cycle_length": {str(n): row._asdict() for n, row in self.by_cycle_length.items()},
            "survival": (cycle.to_dict() for cycle in self.survival),
            "parallel": self.parallel and self.parallel.to_dict(),
            "one_gene_moved": [one.to_dict() for one in self.one_gene_moved],
        }
