"""How `attractors` reads."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import cast

from basinet.dynamics.attractors_result import Attractors, CycleWithBasin
from basinet.model.attractor import Attractor, StateSet
from basinet.model.condition import Holds
from basinet.model.network import Network
from basinet.model.priorities import Priorities
from basinet.model.start import held_down
from basinet.statistics import Share
from basinet.views.text.finding_and_tables import MOST_ROWS_ON_A_PAGE, Page, Table, short_table
from basinet.views.text.outcomes import Outcome, outcome_parts, overridden_start, phenotype_counts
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
_LONGEST_START = 80
_WIDEST_STATE = 30
_METHODS = {
    "exhaustive": "Every state was visited.",
    "sat": "The search was complete, by SAT where needed. It does not count basins.",
}


def describe(result: Attractors) -> Page:
    """The number of attractors, a table of the largest, and the steps of a few cycles."""
    page = _describe_sets(result) if result.is_asynchronous else _describe_cycles(result)
    held = overridden_start(held_down(result.network, result.start) if result.start else ())
    return Page(page.finding + only_if(held, f" {held}"), page.parts)


def _describe_cycles(result: Attractors) -> Page:
    shown, lengths = result.largest(_MOST_LISTED), result.found.cycles.lengths()
    cycles = int((lengths > 1).sum())
    kinds = f"{count(len(lengths) - cycles, 'fixed point')} and {count(cycles, 'limit cycle')}"
    finding = _finding(result, kinds)
    if result.phenotypes and result.found.cycles.number <= MOST_ROWS_ON_A_PAGE:
        finding += _by_phenotype(result, result.largest(MOST_ROWS_ON_A_PAGE))
    if shown and shown[0].basin is not None and not result.cut_by:
        finding += only_if(
            result.start_count > 1 or not result.start,
            f" The largest basin holds {percent(shown[0].basin, result.start_count)} of the "
            f"{count(result.start_count, 'start' if result.start else 'state')}.",
        )
    elif shown and shown[0].share and not result.cut_by:
        finding += f" The largest basin holds {_estimate(shown[0].share)}."
    steps = [
        steps_table(_title(result, cycle), result.network, cycle)
        for cycle in result.largest(_MOST_CYCLES_SHOWN, least_length=2)
        if len(result.genes) <= _WIDEST_STATE
    ]
    remarks, order = " ".join(_remarks(result)), gene_order(result.genes)
    if _is_told_by_genes(result):
        return Page(finding, [*_cycle_outcomes(result), *steps, remarks, only_if(steps, order)])
    return Page(finding, [_table(result, shown), *steps, remarks, only_if(shown, order)])


def _is_told_by_genes(result: Attractors) -> bool:
    """Whether phenotypes and the genes that differ say more than the digits of a state."""
    return bool(result.phenotypes) or len(result.genes) > _WIDEST_STATE


def _outcome(one: CycleWithBasin | StateSet, cells: Sequence[str] = ()) -> Outcome:
    return Outcome(one.lowest, one.highest, cast(Mapping[str, Holds], one.phenotypes), cells)


def _by_phenotype(result: Attractors, listed: Sequence[CycleWithBasin | StateSet]) -> str:
    counts = phenotype_counts(Outcome("", "", _outcome(one).phenotypes) for one in listed)
    return only_if(counts, f" {'Listed' if result.cut_by else 'By phenotype'}: {counts}.")


def _cycle_outcomes(result: Attractors) -> Iterator[Table | str]:
    listed, number = result.largest(MOST_ROWS_ON_A_PAGE), result.found.cycles.number
    outcomes = [_outcome(one, (kind(one), *_basin(result, one))) for one in listed]
    header = ("Attractor", *_basin_header(result, listed))
    complete = not result.cut_by and len(listed) == number
    yield from outcome_parts(result.network, outcomes, "Attractors", header, complete=complete)
    yield only_if(len(listed) < number, f"The tables cover {len(listed):,} of the {number:,}.")


def _basin(result: Attractors, one: CycleWithBasin) -> list[str]:
    if one.basin is not None:
        return [share(one.basin, result.start_count)]
    return [percent_interval(one.share)] if one.share else []


def _basin_header(result: Attractors, shown: Sequence[CycleWithBasin]) -> list[str]:
    name = ("Starts" if result.start else "Basin") + only_if(result.samples, " (95%)")
    return [name] if shown and _basin(result, shown[0]) else []


def _estimate(basin: Share) -> str:
    if (basin.low, basin.high) == (0, 1):
        return "an unknown share of the states, as too few of the random ones settled"
    return f"{percent_interval(basin)} of the states, by a sample of them"


def _finding(result: Attractors, kinds: str) -> str:
    updating, model, has = under(result.scheme), subject(result.network), "has"
    if result.start:
        verb = "can reach" if result.is_asynchronous else "reaches"
        model, has = f"from {_start(result)}, {model}", verb
    if result.certainty == "sampled":
        return (
            f"Under {updating}, {model} {has} {kinds}. That list is exact; the basins are sampled."
        )
    if result.cut_by is None:
        return f"Under {updating}, {model} {has} {kinds} (exact)."
    number = result.attractor_count or result.at_least
    total = f"{'exactly' if result.attractor_count else 'at least'} {rough(number, 10**15)}"
    given = {gene for gene, level in (result.start or {}).items() if isinstance(level, int)}
    inputs = len(set(result.network.free_inputs) - given)
    advice = "Clamp some genes with --fix."
    if inputs:
        advice = (
            f"Each setting of its {count(inputs, 'free input')} has its own: narrow them with "
            "--inputs 0, --inputs 1 or --fix."
        )
    advice += only_if(result.cut_by == "attractors", " --limit N lists more.")
    return (
        f"Partial: {CAUSES[result.cut_by]}. Under {updating}, {model} {has} {total} "
        f"attractor{only_if(number > 1, 's')}, of which {kinds} are listed. {advice}"
    )


def _start(result: Attractors) -> str:
    text = str(result.options["start"])
    written = f" {text}" if len(text) <= _LONGEST_START else " given"
    return (
        f"the {'start' if result.start_count == 1 else count(result.start_count, 'start')}{written}"
    )


def _title(result: Attractors, cycle: CycleWithBasin) -> str:
    basin = "" if cycle.basin is None else f", with basin {cycle.basin:,}"
    basin = only_if(not result.start, basin)
    return f"The {label(result.network, cycle)}{basin}"


def _table(result: Attractors, shown: tuple[CycleWithBasin, ...]) -> Table:
    def listed() -> Iterator[CycleWithBasin]:
        yield from shown
        yield from result.largest(MOST_ROWS_ON_A_PAGE)[len(shown) :]

    basin = _basin_header(result, shown)
    return short_table(
        "Attractors" + only_if(basin, ", largest basin first"),
        ("Attractor", *basin, "State", "Always on"),
        "<><<" if basin else "<<<",
        ((kind(one), *_basin(result, one), *_cells(result.network, one)) for one in listed()),
        result.found.cycles.number,
        most=_MOST_LISTED,
        note=_stars(shown),
    )


def _cells(network: Network, one: Attractor) -> tuple[str, str]:
    return one.pattern, genes_on(network, one)


def _stars(shown: Iterable[Attractor]) -> str:
    return only_if(any(one.length != 1 for one in shown), "* marks a gene that oscillates.")


def _remarks(result: Attractors) -> Iterator[str]:
    if result.start and result.method == "exhaustive":
        yield only_if(not result.cut_by, "Every start was followed.")
    elif not result.cut_by:
        yield _METHODS[result.method]
    if result.samples and result.hits is not None:
        yield f"Basins are sampled, from {count(result.samples, 'random state')}."
        if result.unassigned:
            yield f"Of those, {result.unassigned:,} were not followed to any listed attractor."
    elif result.method == "sat" and not result.cut_by:
        yield "--samples N estimates them."


def _describe_sets(result: Attractors) -> Page:
    found = sorted(result.state_sets, key=lambda one: -one.size_rank)
    cyclic = sum(one.length != 1 for one in found)
    kinds = f"{count(len(found) - cyclic, 'fixed point')} and {count(cyclic, 'cyclic attractor')}"
    finding = _finding(result, kinds) + _by_phenotype(result, found)
    if result.cut_by and result.cut_by != "attractors":
        finding += " " + _what_is_certain(result)
    parts: list[Table | str]
    if _is_told_by_genes(result):
        outcomes = [_outcome(one, [_size(one)]) for one in found]
        complete = not result.cut_by
        parts = outcome_parts(result.network, outcomes, "Attractors", ["States"], complete=complete)
    else:
        rows = ((_size(one), *_cells(result.network, one)) for one in found)
        header, title = ("States", "Pattern", "Always on"), "Attractors, largest first"
        table = short_table(
            title, header, "><<", rows, len(found), most=_MOST_LISTED, note=_stars(found)
        )
        parts = [table, only_if(found, gene_order(result.genes))]
    return Page(
        finding, [*parts, _trap_spaces(result), " ".join(filter(None, _remarks_on_sets(result)))]
    )


def _size(one: StateSet) -> str:
    return rough(one.length, 10**15) if one.length else "not counted"


def _what_is_certain(result: Attractors) -> str:
    spaces = count(len(result.trap_spaces), "more trap space")
    trapped = only_if(result.trap_spaces, f" A cyclic attractor lies in each of {spaces}.")
    if result.attractor_count:
        return only_if(result.has_all_fixed_points, "No fixed point is missing.") + trapped
    if result.has_all_fixed_points:
        return f"No fixed point is missing.{trapped} Other cyclic attractors are not ruled out."
    return "Those listed are certain. Other fixed points and cyclic attractors are not ruled out."


def _trap_spaces(result: Attractors) -> Table:
    def cells(pattern: str) -> tuple[str, str]:
        steady = genes_on(result.network, pattern.replace("*", "0"), most=12)
        return steady, genes_with(result.genes, pattern, "*", most=12)

    return short_table(
        "Trap spaces that each hold an attractor which is not listed",
        ("Always on", "May oscillate"),
        "<<",
        map(cells, result.trap_spaces),
        len(result.trap_spaces),
        most=_MOST_LISTED,
    )


def _remarks_on_sets(result: Attractors) -> Iterator[str]:
    if isinstance(result.scheme, Priorities):
        yield only_if(result.scheme.name, f"The classes are: {result.scheme}.")
        yield "A move waits while an earlier rank has one to make, and there are no basins."
    else:
        yield "Genes update one at a time, in any order, so there are no basins."
    if not result.options["sizes"] and any(one.length is None for one in result.state_sets):
        yield "--sizes counts the states of large attractors, which can take long."
    yield "A state may reach several attractors: `fates` tells how likely each outcome is."
