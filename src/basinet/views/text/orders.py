"""How `orders` reads."""

from basinet.schedules.orders.orders import PLACINGS, KeptCycle, Orders, Placing
from basinet.views.text.finding_and_tables import Page, Table, short_table
from basinet.views.text.words import (
    CAUSES,
    count,
    gene_order,
    label,
    only_if,
    share,
    subject,
    under,
)

_MOST_CYCLES_SHOWN = 3
_MOST_PAIRS = 40
PHRASES: dict[tuple[Placing, ...], str] = {
    ("before",): "before",
    ("same",): "in the same block as",
    ("after",): "after",
    ("before", "same"): "before or with",
    ("same", "after"): "with or after",
    ("before", "after"): "not in the same block as",
}


def describe(result: Orders) -> Page:
    """The page of the cycles and the orderings that they need."""
    rows = (
        (
            str(number),
            label(result.network, cycle),
            cycle.states[0],
            "not counted"
            if cycle.schedules is None or result.schedule_count is None
            else share(cycle.schedules, result.schedule_count),
        )
        for number, cycle in enumerate(result.cycles, start=1)
    )
    header = ("", "Cycle", "First state", "Schedules that keep it")
    cycles = short_table("Limit cycles", header, "><<>", rows, len(result.cycles))
    shown = enumerate(result.cycles[:_MOST_CYCLES_SHOWN], start=1)
    pairs = [_orderings(number, cycle) for number, cycle in shown]
    return Page(
        _finding(result), [cycles, *pairs, only_if(result.cycles, gene_order(result.genes))]
    )


def _finding(result: Orders) -> str:
    model, updating = subject(result.network), under(result.schedule)
    if result.cut_by:
        return (
            f"Partial: {CAUSES[result.cut_by]} after "
            f"{count(len(result.cycles), 'limit cycle')} of {model} under {updating}. What is "
            "said of them is exact, but there may be more. --fix and --inputs narrow the search."
        )
    if not result.cycles:
        return (
            f"Under {updating}, {model} has no limit cycle (exact). "
            "Its fixed points are kept by every schedule."
        )
    counts = sorted({cycle.schedules or 0 for cycle in result.cycles})
    if not counts[0] or result.schedule_count is None:
        uncounted = sum(cycle.schedules is None for cycle in result.cycles)
        return (
            f"Under {updating}, {model} has {count(len(result.cycles), 'limit cycle')}, and the "
            f"orderings that each needs are decided (exact). For {uncounted:,} of them, too many "
            "genes are tied together to count the schedules."
        )
    kept = share(counts[0], result.schedule_count)
    if len(counts) > 1:
        kept = f"between {kept} and {share(counts[-1], result.schedule_count)}"
    which = (
        f"The {label(result.network, result.cycles[0])}"
        if len(result.cycles) == 1
        else f"Each of the {len(result.cycles):,} limit cycles"
    )
    return (
        f"{which} that {model} has under {updating} is kept by {kept} "
        f"of the {count(result.schedule_count, 'schedule')} (exact)."
    )


def _orderings(number: int, cycle: KeptCycle) -> Table | str:
    bound = [pair for pair in cycle.pairs if pair.allowed != PLACINGS]
    if not bound:
        return f"Cycle {number}: no single regulator's place relative to its target is ruled out."
    free = len(cycle.pairs) - len(bound)
    note = f"Taken one at a time, any order is possible for {count(free, 'other pair')}."
    return short_table(
        f"Orderings that cycle {number} needs",
        ("Regulator", "must update", "Target"),
        "<<<",
        ((pair.regulator, PHRASES[pair.allowed], pair.target) for pair in bound),
        len(bound),
        most=_MOST_PAIRS,
        note=only_if(free, note),
    )
