"""How `attractors` reads."""

from basinet.dynamics.attractors import Attractors
from basinet.views.page import Page, short_table
from basinet.views.words import (
    count,
    gene_order,
    genes_with,
    kind,
    label,
    percent,
    share,
    steps_table,
    subject,
    under,
)

_MOST_LISTED = 20
_MOST_CYCLES_SHOWN = 3


def describe(result: Attractors) -> Page:
    if result.certainty == "partial":
        return Page(
            f"Partial: time ran out before all {result.state_count:,} states of "
            f"{subject(result.network)} were visited, so no attractor is known yet.",
            [],
        )
    largest_first = sorted(result.attractors, key=lambda attractor: -attractor.basin)
    cycles = [attractor for attractor in largest_first if attractor.length > 1]
    finding = (
        f"Under {under(result.schedule)}, {subject(result.network)} has "
        f"{count(len(largest_first) - len(cycles), 'fixed point')} and "
        f"{count(len(cycles), 'limit cycle')} (exact). The largest basin holds "
        f"{percent(largest_first[0].basin, result.state_count)} of the "
        f"{count(result.state_count, 'state')}."
    )
    rows = (
        (
            kind(attractor),
            share(attractor.basin, result.state_count),
            attractor.pattern,
            genes_with(result.genes, attractor.pattern, "1"),
        )
        for attractor in largest_first
    )
    table = short_table(
        "Attractors, largest basin first",
        ("Attractor", "Basin", "State", "Always on"),
        "<><<",
        rows,
        len(largest_first),
        most=_MOST_LISTED,
        note="* marks a gene that oscillates." if cycles else "",
    )
    steps = [
        steps_table(
            f"The {label(result.network, cycle)}, with basin {cycle.basin:,}", result.genes, cycle
        )
        for cycle in cycles[:_MOST_CYCLES_SHOWN]
    ]
    return Page(finding, [table, *steps, gene_order(result.genes)])
