"""How a sampled `census` reads."""

from collections.abc import Container, Iterator, Mapping

from basinet.errors import listing
from basinet.runtime.shares import Share
from basinet.schedules.sampled_result import Apart, SampledCensus
from basinet.views.page import Page, Table, short_table
from basinet.views.words import count, genes_with, kind, percent_interval, rough, subject


def describe(result: SampledCensus) -> Page:
    if not result.samples or result.parallel is None:
        return Page(
            f"Partial: time ran out before any schedule of {subject(result.network)} was solved.",
            [],
        )
    return Page(
        _finding(result, result.parallel),
        [
            " ".join(_remarks(result)),
            _survival(result),
            _shares(
                "By number of limit cycles", "Cycles", result.by_cycle_count, result.open_counts
            ),
            _shares("With at least one cycle of each length", "Length", result.by_cycle_length),
            *_moved(result, result.parallel),
        ],
    )


def _finding(result: SampledCensus, parallel: Apart) -> str:
    none = result.by_cycle_count.get(0, Share.of(0, result.samples))
    some = Share(1 - none.share, 1 - none.high, 1 - none.low)
    return (
        f"{'Partial: time ran out. ' * (result.certainty == 'partial')}"
        f"{subject(result.network)} has {_cycles(parallel)} under parallel updating. It has a "
        f"limit cycle under {'at least ' * (0 in result.open_counts)}{percent_interval(some)} of "
        f"schedules (sampled: {result.samples:,} of {rough(result.schedule_count)}, "
        "with 95% intervals)."
    )


def _cycles(one: Apart) -> str:
    return "at least " * one.lower_bound + count(one.cycle_count, "limit cycle")


def _remarks(result: SampledCensus) -> Iterator[str]:
    if result.reason:
        yield f"The census is sampled, because {result.reason}."
    yield (
        "Schedules were drawn uniformly, and nearly all schedules of a large model are almost "
        "sequential, with one or two genes to a block. The sample thus says little about schedules "
        "near the parallel one, which are reported apart."
    )
    if result.incomplete:
        yield (
            f"Under {result.incomplete:,} of them the search was not complete, so numbers of "
            "cycles, and the shares by length and of alike cycles, are lower bounds."
        )
        if result.network.free_inputs:
            yield "Clamping inputs with --inputs or --fix would help."


def _survival(result: SampledCensus) -> Table:
    rows = (
        (
            kind(cycle),
            genes_with(result.genes, cycle.pattern, "*", most=8),
            *map(
                percent_interval,
                filter(None, (cycle.identical, cycle.same_genes, cycle.same_order)),
            ),
        )
        for cycle in sorted(result.survival, key=lambda cycle: -cycle.same_genes.share)
    )
    strengths = ("Identical", "Same genes", "Same order")[: 3 if result.markers else 2]
    header, align = ("Cycle", "Oscillating", *strengths), "<<" + ">" * len(strengths)
    title = "Survival of the parallel cycles, as a share of schedules"
    note = "A cycle that no sampled schedule keeps may still survive under a few: see `orders`."
    return short_table(title, header, align, rows, len(result.survival), note=note)


def _shares(
    title: str, name: str, shares: Mapping[int, Share], least: Container[int] = ()
) -> Table:
    rows = (
        ("at least " * (key in least) + f"{key:,}", percent_interval(share))
        for key, share in shares.items()
    )
    return short_table(title, (name, "Schedules"), ">>", rows, len(shares))


def _moved(result: SampledCensus, parallel: Apart) -> Iterator[Table | str]:
    moves = result.one_gene_moved
    changed = [m for m in moves if not m.cycle_count == m.identical == parallel.cycle_count]
    if moves:
        yield (
            f"Of the {len(moves):,} schedules that move one gene first or last, "
            f"{len(moves) - len(changed):,} were found to have just the parallel limit cycles."
        )
    rows = (
        (
            f"{move.gene} {move.moved}",
            "at least " * move.lower_bound + f"{move.cycle_count:,}",
            listing(map(str, move.lengths), 6),
            f"{move.identical:,}",
            f"{move.same_genes:,}",
        )
        for move in sorted(changed, key=lambda move: (move.same_genes, move.identical))
    )
    header = ("Moved", "Cycles", "Lengths", "Identical", "Same genes")
    note = f"The last two columns count how many of the {_cycles(parallel)} survive."
    yield short_table(
        "Moves that change the cycles", header, "<><>>", rows, len(changed), note=note
    )
