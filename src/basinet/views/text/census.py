"""How `census` reads."""

from collections.abc import Iterator, Mapping, Sequence
from heapq import nlargest

from basinet.errors import listing
from basinet.model.network import Network
from basinet.schedules.census.exact.result import Census, SingleFlip, Survival
from basinet.schedules.census.exact.units import Counts
from basinet.schedules.census.sampled.result import SampledCensus
from basinet.views.text import sampled_census
from basinet.views.text.asynchronous_fate import artefacts, asynchronous_remark
from basinet.views.text.finding_and_tables import MOST_ROWS_ON_A_PAGE, Page, Table, short_table
from basinet.views.text.words import (
    assignments,
    brief,
    count,
    gene_order,
    genes_on,
    genes_with,
    kind,
    label,
    percent,
    share,
    subject,
)

_UNITS = ("Schedules", "Classes", "Dynamics")
_MOST_CYCLES_DETAILED = 2
_MOST_ATTRACTORS = 6


def describe(result: Census | SampledCensus) -> Page:
    """The page of a census."""
    if isinstance(result, SampledCensus):
        return sampled_census.describe(result)
    if not result.totals.schedules:
        return sampled_census.nothing_solved(result.network)
    detailed = result.survival if len(result.survival) <= _MOST_CYCLES_DETAILED else ()
    return Page(
        f"{_coverage(result)}{artefacts(result)}{_finding(result)}",
        [
            _totals(result),
            asynchronous_remark(result),
            *([_survival(result, cycle) for cycle in detailed] or [_survival_in_brief(result)]),
            *(_variants(result, cycle) for cycle in detailed),
            _by_cycle_count(result),
            _by_cycle_length(result),
            _commonest(result),
            _frozen(result),
            gene_order(result.genes),
        ],
    )


def _coverage(result: Census) -> str:
    if result.certainty == "exact":
        return ""
    return (
        f"Partial: time ran out after {percent(result.totals.schedules, result.schedule_count)} "
        f"of the schedules. {result.caveat} "
    )


def _finding(result: Census) -> str:
    model, total = subject(result.network), result.totals.schedules
    schedules = f"the {count(total, 'schedule')} ({result.certainty})"
    if result.certainty == "partial":
        schedules = f"those {count(total, 'schedule')}"
    if not result.survival:
        without = result.by_cycle_count[0].counts.schedules if 0 in result.by_cycle_count else 0
        if without == total:
            return f"{model} has no limit cycle under any of {schedules}."
        return (
            f"{model} has no limit cycle under parallel updating, but has one under "
            f"{percent(total - without, total)} of {schedules}."
        )

    def spread(counts: Sequence[Counts]) -> str:
        low, high = (percent(end(c.schedules for c in counts), total) for end in (min, max))
        return low if low == high else f"{low} to {high}"

    cycles = result.survival
    which = f"The parallel {kind(cycles[0])}"
    if len(cycles) > 1:
        which = f"Each of the {len(cycles):,} parallel limit cycles"
    ordered = [cycle.same_order for cycle in cycles if cycle.same_order is not None]
    in_order = f", and one with {_in_order(result)} under {spread(ordered)}" if ordered else ""
    return (
        f"{which} of {model} survives unchanged under {spread([c.identical for c in cycles])} of "
        f"{schedules}. A cycle in which the same genes oscillate exists under "
        f"{spread([c.same_genes for c in cycles])}{in_order}."
    )


def _in_order(result: Census) -> str:
    manner = ("", " in different steps", " in turn")[min(len(result.markers), 3) - 1]
    lacking = sum(not cycle.has_order for cycle in result.survival)
    subjects = (
        "the parallel cycle" if len(result.survival) == 1 else f"{lacking} of the parallel cycles"
    )
    aside = f" (unlike {subjects})" if lacking else ""
    return f"{', '.join(result.markers)} switching on{manner}{aside}"


def _totals(result: Census) -> str:
    cycles = result.distinct_limit_cycles
    return (
        f"The schedules fall into {count(result.totals.classes, 'class', 'classes')} and give "
        f"{count(result.totals.dynamics, 'distinct dynamics', 'distinct dynamics')}. Between them "
        f"they have {count(cycles, 'distinct limit cycle')} and "
        f"{count(result.fixed_point_count, 'fixed point')}."
    )


def _shares(result: Census, counts: Counts) -> list[str]:
    return list(map(share, counts, result.totals))


def _survival(result: Census, cycle: Survival) -> Table:
    rows = [("Identical", *_shares(result, cycle.identical))]
    rows.append(("Same genes", *_shares(result, cycle.same_genes)))
    if cycle.same_order is not None:
        rows.append(("Same order", *_shares(result, cycle.same_order)))
    note = f"The genes that oscillate are {genes_with(result.genes, cycle.pattern, '*')}."
    title = f"Survival of the parallel {label(result.network, cycle)}, from {cycle.states[0]}"
    return Table(title, ("Cycle", *_UNITS), "<>>>", rows, note)


def _survival_in_brief(result: Census) -> Table:
    def rows() -> Iterator[tuple[str, ...]]:
        for cycle in result.survival:
            strengths = (cycle.identical, cycle.same_genes, cycle.same_order)
            shares = (percent(c.schedules, result.totals.schedules) for c in strengths if c)
            oscillating = genes_with(result.genes, cycle.pattern, "*")
            yield kind(cycle), cycle.states[0], oscillating, *shares

    strengths = ("Identical", "Same genes", "Same order")[: 3 if result.markers else 2]
    header = ("Cycle", "First state", "Oscillating", *strengths)
    title = "Survival of the parallel cycles, as a share of schedules"
    return short_table(title, header, "<<<" + ">" * len(strengths), rows(), len(result.survival))


def _variants(result: Census, cycle: Survival) -> Table:
    rows = (
        (
            brief(variant.cycle.example_schedule),
            f"{variant.cycle.counts.schedules:,}",
            str(len(variant.shared_states)),
            str(max(variant.distances)),
            _flips(result.network, variant.single_flips),
        )
        for variant in cycle.variants
    )
    return short_table(
        f"How each other {label(result.network, cycle)} differs from it",
        ("Arises under", "Schedules", "Shared states", "Distance", "Single flips"),
        "<>>><",
        rows,
        cycle.variant_count,
        most=_MOST_ATTRACTORS,
        note=(
            "Distance is the most genes in which matching states differ. "
            f"The parallel cycle's single flips: {_flips(result.network, cycle.single_flips)}. "
            f"States common to all: {listing(cycle.common_states) or 'none'}."
        ),
    )


def _flips(network: Network, flips: Sequence[SingleFlip]) -> str:
    def change(gene: str, level: int) -> str:
        return f"to {level}" if gene in network.max_levels else "on" if level else "off"

    return listing(f"{gene} {change(gene, level)}" for gene, level in flips) or "none"


def _by_cycle_count(result: Census) -> Table:
    rows = (
        (str(number), *_shares(result, row.counts), _span(row.lengths))
        for number, row in result.by_cycle_count.items()
    )
    header = ("Cycles", *_UNITS, "Lengths")
    total = len(result.by_cycle_count)
    return short_table("By number of limit cycles", header, ">>>><", rows, total)


def _span(lengths: Sequence[int]) -> str:
    return f"{lengths[0]} to {lengths[-1]}" if len(lengths) > 1 else "".join(map(str, lengths))


def _by_cycle_length(result: Census) -> Table:
    rows = (
        (str(length), *_shares(result, row.counts), f"{row.mean_basin.dynamics:,.1f}")
        for length, row in result.by_cycle_length.items()
    )
    return short_table(
        "With at least one cycle of each length",
        ("Length", *_UNITS, "Mean basin"),
        ">>>>>",
        rows,
        len(result.by_cycle_length),
        note=f"Mean basins are by dynamics, out of {result.state_count:,} states.",
    )


def _commonest(result: Census) -> Table:
    ranked = nlargest(
        MOST_ROWS_ON_A_PAGE, result.attractors, key=lambda a: (a.counts.schedules, a.basin.mean)
    )
    rows = (
        (
            kind(found),
            found.states[0],
            percent(found.counts.schedules, result.totals.schedules),
            f"{found.basin.min:,} / {found.basin.mean:,.1f} / {found.basin.max:,}",
            genes_on(result.network, found),
        )
        for found in ranked
    )
    header = ("Attractor", "First state", "Schedules", "Basin min/mean/max", "Always on")
    title = "The commonest attractors"
    return short_table(title, header, "<<>><", rows, len(result.attractors), most=_MOST_ATTRACTORS)


def _frozen(result: Census) -> Table:
    def genes(levels: Mapping[str, int], *, on: bool) -> str:
        named = (
            f"{gene}={level}" if on and gene in result.network.max_levels else gene
            for gene, level in levels.items()
            if bool(level) == on
        )
        return listing(named, most=30) or "none"

    rows = (
        (assignments(one.inputs) or "none", genes(one.genes, on=True), genes(one.genes, on=False))
        for one in result.frozen
    )
    title = "Genes with one value on every attractor"
    header = ("Inputs", "Always on", "Always off")
    return short_table(title, header, "<<<", rows, len(result.frozen), most=8)
