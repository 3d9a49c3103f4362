"""Turn a census's running totals into its result."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

import numpy as np

from basinet.dynamics.circuit.cycle_arrays import PackedCycles
from basinet.model.state_space import StateSpace
from basinet.model.update_scheme import Schedule
from basinet.runtime.progress import Item, tracked
from basinet.schedules.census.asynchronous_fate import asynchronous_fates
from basinet.schedules.census.cycle_signatures import (
    LENGTH,
    SAME_GENES,
    SAME_ORDER,
    Labeller,
    always_and_ever_on,
    in_order_labels,
    settings,
)
from basinet.schedules.census.exact.cycle_variants import VariantIndex, single_flips
from basinet.schedules.census.exact.result import (
    BasinRange,
    Census,
    CensusAttractor,
    CycleCount,
    CycleLength,
    FrozenGenes,
    MeanByUnit,
    Survival,
)
from basinet.schedules.census.exact.shard_summary import CYCLE_COUNT
from basinet.schedules.census.exact.totals import CensusTotals
from basinet.schedules.census.exact.units import Counts
from basinet.schedules.counting import schedule_count
from basinet.schedules.interaction_graph import InteractionGraph


class CensusBuilder:
    """Builds a `Census` from running totals."""

    def __init__(self, space: StateSpace, graph: InteractionGraph, totals: CensusTotals) -> None:
        self._space, self._graph, self._totals = space, graph, totals
        table = totals.attractors
        unsorted = PackedCycles.from_keys(table.rows)
        self._order = unsorted.sorting()
        self._cycles = unsorted.take(self._order)
        self._counts = totals.limbs.join(table["occurrences"][self._order])
        self._basin_sums = totals.limbs.join(table["basins"][self._order])
        self._attractors = _listed(self._occurrences(), "attractors", self._cycles.number)

    def census(
        self,
        parallel: PackedCycles,
        labels: Mapping[str, Labeller],
        markers: tuple[str, ...],
        seed: int,
    ) -> Census:
        by_cycle_count = self._by_cycle_count()
        totals = _total(row.counts for row in by_cycle_count.values())
        expected = schedule_count(len(self._space.bit))
        cycles = parallel.limit_cycles()
        survival = self._survival(cycles, labels, in_time=totals.schedules == expected)
        return Census(
            network=self._space.network,
            certainty="exact" if totals.schedules == expected else "partial",
            options={"markers": list(markers), "samples": None},
            seed=seed,
            markers=markers,
            state_count=self._space.network.state_count,
            schedule_count=expected,
            totals=totals,
            by_cycle_count=by_cycle_count,
            by_cycle_length=self._by_cycle_length(),
            attractors=self._attractors,
            survival=_listed(survival, "parallel cycles", cycles.number),
            frozen=tuple(self._frozen()),
        )

    def _occurrences(self) -> Iterator[CensusAttractor]:
        genes_in = cache(self._graph.genes_in)

        @cache
        def example(first: int = 0, *rest: int) -> Schedule:
            blocks = (first | self._graph.held, *rest)
            return Schedule(tuple(genes_in(block) for block in blocks if block))

        table = self._totals.attractors
        columns = (table[name][self._order].tolist() for name in ("least", "greatest", "example"))
        for states, counts, basins, least, greatest, blocks in zip(
            self._space.texts(self._cycles), self._counts, self._basin_sums, *columns, strict=True
        ):
            basin = BasinRange(least, basins.schedules / counts.schedules, greatest)
            yield CensusAttractor(states, counts, basin, example(*blocks))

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
                rows[length] = CycleLength(counts, MeanByUnit(*(basins / n for basins, n in sums)))
        return rows

    def _survival(
        self, parallel: PackedCycles, labels: Mapping[str, Labeller], *, in_time: bool
    ) -> Iterator[Survival]:
        found = {attractor.states: attractor.counts for attractor in self._attractors}
        by_genes, by_order = map(self._totals.counts_by, (SAME_GENES, SAME_ORDER))
        variant_index = VariantIndex(self._space, self._cycles, self._attractors, parallel.number)
        oscillating = labels[SAME_GENES](parallel).tolist()
        ordered = in_order_labels(parallel, self._space.inputs).tolist()
        own = labels[SAME_ORDER](parallel).tolist() if SAME_ORDER in labels else None
        texts = self._space.texts(parallel)
        fates = asynchronous_fates(self._space.network, parallel, search=in_time)
        for index, (states, asynchronous) in enumerate(zip(texts, fates, strict=True)):
            variant_count, variants, common_states = variant_index.compare(
                parallel.at(index), states
            )
            yield Survival(
                states=states,
                identical=found.get(states, Counts()),
                same_genes=by_genes.get(oscillating[index], Counts()),
                same_order=by_order.get(ordered[index], Counts()) if own else None,
                has_order=own[index] == ordered[index] if own else None,
                single_flips=single_flips(self._space, parallel.at(index)),
                variant_count=variant_count,
                variants=variants,
                common_states=common_states,
                asynchronous=asynchronous,
            )

    def _frozen(self) -> Iterator[FrozenGenes]:
        space, network = self._space, self._space.network
        distinct, groups = np.unique_inverse(settings(self._cycles, self._space.inputs))
        always, ever = np.full(len(distinct), -1), np.zeros_like(distinct)
        always_on, ever_on = always_and_ever_on(self._cycles)
        np.bitwise_and.at(always, groups, always_on)
        np.bitwise_or.at(ever, groups, ever_on)
        lowest = {gene: network.possible_levels(gene)[0] for gene in network.genes}
        inputs = [(gene, space.bit.get(gene, 0)) for gene in network.inputs]
        others = [(gene, bits) for gene, bits in space.bit.items() if not bits & space.inputs]
        for on, varying in zip(always.tolist(), (always ^ ever).tolist(), strict=True):
            yield FrozenGenes(
                {g: lowest[g] + (on & bits).bit_count() for g, bits in inputs},
                {
                    g: lowest[g] + (on & bits).bit_count()
                    for g, bits in others
                    if not varying & bits
                },
            )


def _listed(items: Iterable[Item], what: str, total: int) -> tuple[Item, ...]:
    return tuple(tracked(items, f"Listing {total:,} {what}", total))


def _total(counts: Iterable[Counts]) -> Counts:
    return Counts(*map(sum, zip(*counts, strict=True)))
