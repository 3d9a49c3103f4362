"""How a sampled `census` reads."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from operator import attrgetter

from basinet.errors import listing
from basinet.schedules.census.exact.result import Census
from basinet.schedules.census.sampled.result import (
    MISSED_CAVEAT,
    SEQUENTIAL_CAVEAT,
    NearParallelSchedule,
    SampledCensus,
    SampledSurvival,
)
from basinet.statistics import Share
from basinet.views.text.asynchronous_fate import artefacts, asynchronous_remark, fate_in_brief
from basinet.views.text.every_schedule import describe_possibilities
from basinet.views.text.finding_and_tables import Page, Table, short_table
from basinet.views.text.words import (
    CAUSES,
    count,
    kind,
    only_if,
    percent_interval,
    rough,
    subject,
)


def describe(result: SampledCensus) -> Page:
    """The page of a sampled census."""
    if not result.samples or result.parallel is None:
        return nothing_solved(result)
    open_counts, possible = result.open_counts - {0}, _possibilities(result)
    missed = only_if(result.misses_cycles, MISSED_CAVEAT)
    return Page(
        _finding(result, possible.finding, result.parallel),
        [
            *possible.parts,
            " ".join(_remarks(result)),
            _survival(result),
            _shares(
                "By number of limit cycles", "Cycles", result.by_cycle_count, open_counts, missed
            ),
            _shares("With at least one cycle of each length", "Length", result.by_cycle_length),
            *_moved(result, result.parallel),
        ],
    )


def nothing_solved(result: Census | SampledCensus) -> Page:
    """The page of a census of either kind that had no time for any schedule."""
    text = f"Partial: time ran out before any schedule of {subject(result.network)} was counted."
    if result.every_schedule.limit_cycle is None:
        return Page(text, [])
    possible = _possibilities(result)
    finding = f"{text} {possible.finding} {artefacts(result)}".strip()
    return Page(finding, [*possible.parts, asynchronous_remark(result)])


def _possibilities(result: Census | SampledCensus) -> Page:
    page = describe_possibilities(result.network, result.every_schedule)
    is_outdated = result.every_schedule.limit_cycle is None and result.by_cycle_length
    return Page("", page.parts) if is_outdated else page


def _finding(result: SampledCensus, possible: str, parallel: NearParallelSchedule) -> str:
    cut = f"Partial: {CAUSES[result.cut_by]}. " if result.cut_by else ""
    total = f"of {rough(result.schedule_count)}" if result.schedule_count else "of them"
    sample = f"(sampled: {result.samples:,} {total}, with 95% intervals)"
    if result.every_schedule.limit_cycle is False:
        return f"{cut}{possible} The random schedules agree {sample}."
    model = "it" if possible else subject(result.network)
    first = f"Under parallel updating {model} has {_cycles(parallel)}."
    if parallel.lower_bound and not parallel.cycle_count:
        first = "An incomplete search found no limit cycle under parallel updating."
    proven = f"{possible} {artefacts(result)}".lstrip()
    return f"{cut}{proven}{first} {_share_with_cycles(result)} {sample}."


def _share_with_cycles(result: SampledCensus) -> str:
    none = result.by_cycle_count.get(0, Share.of(0, result.samples))
    some = Share(1 - none.share, 1 - none.high, 1 - none.low)
    if (some.low, some.high) == (0, 1):
        return "It is not known what share of schedules have one, as searches were incomplete"
    if result.by_cycle_length:
        return f"It has a limit cycle under {percent_interval(some)} of schedules"
    bound = f"at most {100 * some.high:.2g}%"
    if result.misses_cycles:
        return f"The schedules that have one are {bound} of all, and the sample missed them"
    return f"Schedules that have one may exist, and are {bound} of all"


def best_survival(cycles: Sequence[SampledSurvival], total: int) -> str:
    """How often these, of so many parallel cycles, survive. Each strength has its own best."""
    by_strength = zip(*((cycle.identical, cycle.same_genes) for cycle in cycles), strict=True)
    identical, same_genes = (max(shares, key=attrgetter("low")) for shares in by_strength)
    which, whose = "The parallel cycle", "its genes oscillate"
    if total > 1:
        aside = "Artefacts aside, the" if len(cycles) < total else "The"
        which = f"{aside} parallel cycle that is most often kept"
        whose = "a cycle's genes oscillate"
    genes = f"{whose} under {percent_interval(same_genes)}{only_if(len(cycles) > 1, ' at best')}"
    if (same_genes.low, same_genes.high) == (0, 1):
        genes = f"it is not known how often {whose}"
    return (
        f"{which} survives unchanged under {percent_interval(identical)} of schedules, and {genes}."
    )


def untested_cycles(result: SampledCensus) -> Iterator[str]:
    """A caveat, if `survival` leaves out some of the parallel cycles that were found."""
    if result.parallel and (tested := result.parallel.identical) < result.parallel.cycle_count:
        yield (
            f"Only {tested:,} of the {result.parallel.cycle_count:,} parallel cycles found were "
            "looked for under other schedules."
        )


def _at_least(number: str, is_bound: bool) -> str:
    if not is_bound:
        return number
    return "not known" if number == "0" else f"at least {number}"


def _cycles(one: NearParallelSchedule) -> str:
    if not one.cycle_count:
        return "no limit cycle"
    return _at_least(count(one.cycle_count, "limit cycle"), one.lower_bound)


def _remarks(result: SampledCensus) -> Iterator[str]:
    if result.reason:
        yield f"The census is sampled, because {result.reason}."
    yield SEQUENTIAL_CAVEAT
    if result.parallel and result.parallel.lower_bound:
        yield "The search under parallel updating was not complete, so it may have more cycles."
    yield from untested_cycles(result)
    if result.incomplete:
        yield (
            f"Under {result.incomplete:,} of the sampled schedules the search was not complete, so "
            "numbers of cycles and shares by length are lower bounds. Survival is a bound only "
            "where it says so."
        )
    if result.lower_bound and result.network.free_inputs:
        yield "Clamping inputs with --inputs or --fix would help."
    if remark := asynchronous_remark(result):
        yield remark


def _survival(result: SampledCensus) -> Table:
    """Cycles that would have the same row, such as those that differ only in inputs, share one."""
    alike = Counter(
        (
            kind(cycle),
            cycle.oscillating,
            fate_in_brief(cycle.asynchronous),
            cycle.identical,
            cycle.same_genes,
            cycle.same_order,
        )
        for cycle in sorted(result.survival, key=lambda cycle: -cycle.same_genes.low)
    )
    rows = (
        (
            name if cycles == 1 else f"{name} (each of {cycles:,})",
            listing(genes, 8),
            fate,
            *(percent_interval(share) for share in shares if share),
        )
        for (name, genes, fate, *shares), cycles in alike.items()
    )
    strengths = ("Identical", "Same genes", "Same order")[: 3 if result.markers else 2]
    header, align = (
        ("Cycle", "Oscillating", "Asynchronously", *strengths),
        "<<<" + ">" * len(strengths),
    )
    title = "Survival of the parallel cycles, as a share of schedules"
    note = "A cycle that no sampled schedule keeps may still survive under a few: see `orders`."
    return short_table(title, header, align, rows, len(alike), note=note)


def _shares(
    title: str, name: str, shares: Mapping[int, Share], least: Container[int] = (), note: str = ""
) -> Table:
    rows = (
        (_at_least(f"{key:,}", key in least), percent_interval(share))
        for key, share in shares.items()
    )
    return short_table(title, (name, "Schedules"), ">>", rows, len(shares), note=note)


def _moved(result: SampledCensus, parallel: NearParallelSchedule) -> Iterator[Table | str]:
    moves = result.one_gene_moved
    changed = [
        move
        for move in moves
        if move.identical < parallel.identical
        or (move.cycle_count > parallel.cycle_count and not parallel.lower_bound)
    ]
    if moves:
        same = len(moves) - len(changed)
        is_bound = any(one.lower_bound for one in (parallel, *moves))
        if not parallel.cycle_count:
            with_cycles = sum(move.cycle_count > 0 for move in moves)
            claim = f"a limit cycle was found under {with_cycles or 'none'}"
        elif is_bound:
            claim = (
                f"{same:,} keep the parallel limit cycles that were looked for, and may have others"
            )
        else:
            claim = f"{same:,} have just the parallel limit cycles"
        yield f"Of the {len(moves):,} schedules that move one gene first or last, {claim}."
    columns = 5 if parallel.cycle_count else 3
    rows = (
        (
            f"{move.gene} {move.moved}",
            _at_least(f"{move.cycle_count:,}", move.lower_bound),
            listing(map(str, move.lengths), 6),
            f"{move.identical:,}",
            _at_least(f"{move.same_genes:,}", move.undecided > 0),
        )[:columns]
        for move in sorted(changed, key=lambda move: (move.same_genes, move.identical))
    )
    header = ("Moved", "Cycles", "Lengths", "Identical", "Same genes")[:columns]
    note = only_if(
        parallel.cycle_count,
        f"The last two columns count the surviving parallel cycles, of {parallel.identical:,}.",
    )
    title = "Moves that change the cycles"
    yield short_table(title, header, "<><>>"[:columns], rows, len(changed), note=note)
