"""Turn a census's running totals into its result."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

import numpy as np

from basinet.dynamics.circuit.cycle_arrays import PackedCycles
from basinet.model.state_space import StateSpace
from basinet.model.update_scheme import Schedule
from basinet.runtime.progress import tracked
from basinet.schedules.census.asynchronous_fate import Fates
from basinet.schedules.census.cycle_signatures import (
    LENGTH,
    SAME_GENES,
    SAME_ORDER,
    Labeller,
    in_order_labels,
)
from basinet.schedules.census.exact.cycle_variants import VariantIndex, single_flips
from basinet.schedules.census.exact.result import (
    BasinRange,
    Census,
    CensusAttractor,
    CycleCount,
    CycleLength,
    MeanByUnit,
    Survival,
)
from basinet.schedules.census.exact.shard_summary import CYCLE_COUNT
from basinet.schedules.census.exact.totals import CensusTotals
from basinet.schedules.census.exact.units import Counts
from basinet.schedules.census.gene_levels import frozen_genes
from basinet.schedules.counting import schedule_count
from basinet.schedules.interaction_graph import InteractionGraph


class CensusBuilder:
    """Builds a `Census` from running totals."""

    def __init__(
        self, space: StateSpace, graph: InteractionGraph, totals: CensusTotals, fates: Fates
    ) -> None:
        self._space, self._graph, self._totals, self._fates = space, graph, totals, fates
        table = totals.attractors
        unsorted = PackedCycles.from_keys(table.rows)
        self._order = unsorted.sorting()
        self._cycles = unsorted.take(self._order)
        self._counts = totals.counts(table["occurrences"][self._order])
        self._basin_sums = totals.counts(table["basins"][self._order])
        self._attractors = _listed(self._occurrences(), "attractors", self._cycles.number)

    def census(
        self,
        parallel: PackedCycles,
        labels: Mapping[str, Labeller],
        markers: tuple[str, ...],
        seed: int,
        all_genes: int,
    ) -> Census:
        by_cycle_count = self._by_cycle_count()
        totals = Counts(*_total(row.counts for row in by_cycle_count.values()))
        expected = schedule_count(all_genes)
        cycles = parallel.limit_cycles()
        survival = self._survival(cycles, labels)
        return Census(
            network=self._space.network,
            certainty="exact" if totals.schedules == expected else "partial",
            options={"markers": list(markers), "samples": None},
            seed=seed,
            markers=markers,
            state_count=self._space.network.state_count,
            schedule_count=expected,
            totals=totals,
            fixed_point_count=sum(one.length == 1 for one in self._attractors),
            by_cycle_count=by_cycle_count,
            by_cycle_length=self._by_cycle_length(),
            attractors=self._attractors,
            survival=_listed(survival, "parallel cycles", cycles.number),
            frozen=tuple(frozen_genes(self._space.network, [a.states for a in self._attractors])),
        )

    def _occurrences(self) -> Iterator[CensusAttractor]:
        genes_in = cache(self._graph.genes_in)

        @cache
        def example(first: int = 0, *rest: int) -> Schedule:
            blocks = (first | self._graph.held, *rest)
            return Schedule(tuple(genes_in(block) for block in blocks if block))

        table = self._totals.attractors
        columns = (table[name][self._order].tolist() for name in ("least", "greatest", "example"))
        texts = self._space.texts(self._cycles)
        for states, fate, counts, basins, least, greatest, blocks in zip(
            texts, self._fates(texts), self._counts, self._basin_sums, *columns, strict=True
        ):
            basin = BasinRange(least, basins.schedules / counts.schedules, greatest)
            yield CensusAttractor(states, counts, basin, example(*blocks), fate)

    def _by_cycle_count(self) -> dict[int, CycleCount]:
        lengths = defaultdict(list)
        for count, length in sorted(self._totals.cycle_counts_and_lengths):
            lengths[count].append(length)
        totals = self._totals.counts_by(CYCLE_COUNT)
        return {count: CycleCount(totals[count], tuple(lengths[count])) for count in totals}

    def _by_cycle_length(self) -> dict[int, CycleLength]:
        lengths, rows = self._cycles.lengths(), {}
        for length, counts in self._totals.counts_by(LENGTH).items():
            if length > 1:
                span = slice(*np.searchsorted(lengths, [length, length + 1]))
                sums = zip(_total(self._basin_sums[span]), _total(self._counts[span]), strict=True)
                means = (basins / (n or 1) for basins, n in sums)  # A core counts no dynamics.
                rows[length] = CycleLength(counts, MeanByUnit(*means))
        return rows

    def _survival(
        self, parallel: PackedCycles, labels: Mapping[str, Labeller]
    ) -> Iterator[Survival]:
        found = {attractor.states: attractor.counts for attractor in self._attractors}
        by_genes, by_order = map(self._totals.counts_by, (SAME_GENES, SAME_ORDER))
        variant_index = VariantIndex(self._space, self._cycles, self._attractors, parallel.number)
        oscillating = labels[SAME_GENES](parallel).tolist()
        ordered = in_order_labels(parallel, self._space.inputs).tolist()
        own = labels[SAME_ORDER](parallel).tolist() if SAME_ORDER in labels else None
        texts = self._space.texts(parallel)
        for index, (states, asynchronous) in enumerate(zip(texts, self._fates(texts), strict=True)):
            variant_count, variants, common_states = variant_index.compare(
                parallel.at(index), states
            )
            yield Survival(
                states=states,
                identical=found.get(states, Counts()),
                same_genes=by_genes.get(oscillating[index], Counts()),
                same_order=by_order.get(ordered[index], Counts()) if own else None,
                has_order=own[index] == ordered[index] if own else None,
                single_flips=single_flips(self._space, parallel.at(index).tolist()),
                variant_count=variant_count,
                variants=variants,
                common_states=common_states,
                asynchronous=asynchronous,
            )


def _listed[Item](items: Iterable[Item], what: str, total: int) -> tuple[Item, ...]:
    return tuple(tracked(items, f"Listing {total:,} {what}", total))


def _total(counts: Iterable[Counts]) -> list[int]:
    return list(map(sum, zip(*counts, strict=True)))
