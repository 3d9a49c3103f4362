"""What a sampled census finds, as frozen data."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from basinet.dynamics.cycle import Cycle
from basinet.result import Json, ModelResult
from basinet.runtime.shares import Share


class Apart(NamedTuple):
    """The parallel schedule, or that with one `gene` `moved` first or last.

    It has `identical` of the parallel limit cycles, and the like of `same_genes` of them.
    """

    gene: str | None
    moved: str | None
    cycle_count: int
    lengths: tuple[int, ...]
    identical: int
    same_genes: int
    lower_bound: bool

    def to_dict(self) -> Json:
        return {**self._asdict(), "lengths": list(self.lengths)}


@dataclass(frozen=True)
class SampledSurvival(Cycle):
    """A parallel limit cycle, and the share of schedules that keep it, at three strengths."""

    identical: Share
    same_genes: Share
    same_order: Share | None

    def to_dict(self) -> Json:
        return {
            **super().to_dict(),
            "identical": self.identical._asdict(),
            "same_genes": self.same_genes._asdict(),
            "same_order": self.same_order and self.same_order._asdict(),
        }


@dataclass(frozen=True, kw_only=True, repr=False)
class SampledCensus(ModelResult):
    """Under `incomplete` of the `samples`, the search may have missed some attractors."""

    command = "census"
    view = "sampled_census"
    markers: tuple[str, ...]
    reason: str | None
    schedule_count: int
    samples: int
    incomplete: int
    open_counts: frozenset[int]  # the numbers of cycles at which such a search stopped
    by_cycle_count: Mapping[int, Share]
    by_cycle_length: Mapping[int, Share]
    survival: tuple[SampledSurvival, ...]
    parallel: Apart | None
    one_gene_moved: tuple[Apart, ...]

    @property
    def lower_bound(self) -> bool:
        """Whether any search was incomplete, that of a schedule reported apart included."""
        apart = filter(None, [self.parallel, *self.one_gene_moved])
        return bool(self.incomplete) or any(one.lower_bound for one in apart)

    def rows(self) -> Iterator[Sequence[object]]:
        yield "measure", "value", *Share._fields, "lower_bound"
        for key, share in self.by_cycle_count.items():
            yield "cycle_count", key, *share, key in self.open_counts
        for key, share in self.by_cycle_length.items():
            yield "cycle_length", key, *share, bool(self.incomplete)

    def _fields(self) -> Json:
        return {
            "reason": self.reason,
            "schedule_count": self.schedule_count,
            "samples": self.samples,
            "lower_bound": self.lower_bound,
            "incomplete": self.incomplete,
            "open_counts": sorted(self.open_counts),
            "by_cycle_count": {str(n): row._asdict() for n, row in self.by_cycle_count.items()},
            "by_cycle_length": {str(n): row._asdict() for n, row in self.by_cycle_length.items()},
            "survival": [cycle.to_dict() for cycle in self.survival],
            "parallel": self.parallel and self.parallel.to_dict(),
            "one_gene_moved": [one.to_dict() for one in self.one_gene_moved],
        }
