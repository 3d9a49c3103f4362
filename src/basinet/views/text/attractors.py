"""How `attractors` reads."""

from collections.abc import Iterable, Iterator

from basinet.dynamics.attractors_result import Attractors, CycleWithBasin
from basinet.model.attractor import Attractor
from basinet.model.network import Network
from basinet.statistics import Share
from basinet.views.text.finding_and_tables import MOST_ROWS_ON_A_PAGE, Page, Table, short_table
from basinet.views.text.words import (
    CAUSES,
    count,
    gene_order,
    genes_on,
    genes_with,
    kind,
    label,
    only_if,
    percent,
    percent_interval,
    rough,
    share,
    steps_table,
    subject,
    under,
)

_MOST_LISTED = 20
_MOST_CYCLES_SHOWN = 3
_WIDEST_STATE = 60
_METHODS = {
    "exhaustive": "Every state was visited.",
    "sat": "The search was complete, by SAT where needed. It does not count basins.",
}


def describe(result: Attractors) -> Page:
    """The number of attractors, a table of the largest, and the steps of a few cycles."""
    if result.is_asynchronous:
        return _describe_async(result)
    shown, lengths = result.largest(_MOST_LISTED), result.found.cycles.lengths()
    cycles = int((lengths > 1).sum())
    kinds = f"{count(len(lengths) - cycles, 'fixed point')} and {count(cycles, 'limit cycle')}"
    finding = _finding(result, kinds, under(result.schedule))
    if shown and shown[0].basin is not None and not result.cut_by:
        finding += (
            f" The largest basin holds {percent(shown[0].basin, result.state_count)} of the "
            f"{count(result.state_count, 'state')}."
        )
    elif shown and shown[0].share and not result.cut_by:
        finding += f" The largest basin holds {_estimate(shown[0].share)}."
    steps = [
        steps_table(_title(result, cycle), result.network, cycle)
        for cycle in result.largest(_MOST_CYCLES_SHOWN, least_length=2)
        if len(result.genes) <= _WIDEST_STATE // 2
    ]
    order = only_if(shown and _fits(result.genes), gene_order(result.genes))
    return Page(finding, [_table(result, shown), *steps, " ".join(_remarks(result)), order])


def _estimate(basin: Share) -> str:
    if (basin.low, basin.high) == (0, 1):
        return "an unknown share of the states, as too few of the random ones settled"
    return f"{percent_interval(basin)} of the states, by a sample of them"


def _finding(result: Attractors, kinds: str, updating: str) -> str:
    model = subject(result.network)
    if result.certainty == "sampled":
        return f"Under {updating}, {model} has {kinds}. That list is exact; the basins are sampled."
    if result.cut_by is None:
        return f"Under {updating}, {model} has {kinds} (exact)."
    number = result.attractor_count or result.at_least
    total = f"{'exactly' if result.attractor_count else 'at least'} {rough(number, 10**15)}"
    inputs = len(result.network.free_inputs)
    advice = "Clamp some genes with --fix."
    if inputs:
        advice = (
            f"Each setting of its {count(inputs, 'free input')} has its own: narrow them with "
            "--inputs 0, --inputs 1 or --fix."
        )
    advice += only_if(result.cut_by == "attractors", " --limit N lists more.")
    return (
        f"Partial: {CAUSES[result.cut_by]}. Under {updating}, {model} has {total} "
        f"attractor{only_if(number > 1, 's')}, of which {kinds} are listed. {advice}"
    )


def _title(result: Attractors, cycle: CycleWithBasin) -> str:
    basin = "" if cycle.basin is None else f", with basin {cycle.basin:,}"
    return f"The {label(result.network, cycle)}{basin}"


def _table(result: Attractors, shown: tuple[CycleWithBasin, ...]) -> Table:
    def basin(attractor: CycleWithBasin) -> list[str]:
        if attractor.basin is not None:
            return [share(attractor.basin, result.state_count)]
        return [percent_interval(attractor.share)] if attractor.share else []

    def listed() -> Iterator[CycleWithBasin]:
        yield from shown
        yield from result.largest(MOST_ROWS_ON_A_PAGE)[len(shown) :]

    title, header, align = "Attractors", ["Attractor"], "<<<"
    if shown and basin(shown[0]):
        title, align = "Attractors, largest basin first", "<><<"
        header.append("Basin (95%)" if result.samples else "Basin")
    return short_table(
        title,
        (*header, *_columns(result.genes, "State")),
        align,
        ((kind(one), *basin(one), *_cells(result.network, one)) for one in listed()),
        result.found.cycles.number,
        most=_MOST_LISTED,
        note=_stars(result.genes, shown),
    )


def _fits(genes: tuple[str, ...]) -> bool:
    return len(genes) <= _WIDEST_STATE


def _columns(genes: tuple[str, ...], state: str) -> tuple[str, str]:
    return (state, "Always on") if _fits(genes) else ("Always on", "Oscillating")


def _cells(network: Network, one: Attractor) -> tuple[str, str]:
    if _fits(network.genes):
        return one.pattern, genes_on(network, one)
    return genes_on(network, one, most=12), genes_with(network.genes, one.pattern, "*", most=8)


def _stars(genes: tuple[str, ...], shown: Iterable[Attractor]) -> str:
    oscillates = any(one.length > 1 for one in shown)
    return only_if(oscillates and _fits(genes), "* marks a gene that oscillates.")


def _remarks(result: Attractors) -> Iterator[str]:
    if not result.cut_by:
        yield _METHODS[result.method]
    if result.samples and result.hits is not None:
        yield f"Basins are sampled, from {count(result.samples, 'random state')}."
        if result.unassigned:
            yield f"Of those, {result.unassigned:,} were not followed to any listed attractor."
    elif result.method == "sat" and not result.cut_by:
        yield "--samples N estimates them."


def _describe_async(result: Attractors) -> Page:
    found = sorted(result.attractors, key=lambda attractor: -attractor.length)
    larger = sum(attractor.length > 1 for attractor in found)
    kinds = f"{count(len(found) - larger, 'fixed point')} and {count(larger, 'larger attractor')}"
    table = short_table(
        "Attractors, largest first",
        ("States", *_columns(result.genes, "Pattern")),
        "><<",
        ((rough(one.length, 10**15), *_cells(result.network, one)) for one in found),
        len(found),
        most=_MOST_LISTED,
        note=_stars(result.genes, found),
    )
    remark = (
        "Genes update one at a time, in any order, so a state may reach several attractors and "
        "there are no basins. AEON did the search."
    )
    order = only_if(found and _fits(result.genes), gene_order(result.genes))
    return Page(_finding(result, kinds, "asynchronous updating"), [table, remark, order])
