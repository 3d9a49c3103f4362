"""How `simulate` reads."""

from collections.abc import Iterator

from basinet.dynamics.simulate import Trajectory
from basinet.errors import listing
from basinet.views.text.finding_and_tables import Page, short_table
from basinet.views.text.words import assumed_off, count, gene_order, genes_on, kind, subject, under

_MOST_ROWS = 200


def describe(result: Trajectory) -> Page:
    """Where the start leads, and a table of the states on the way."""
    start = f"{under(result.schedule)}, {subject(result.network)} goes from {result.states[0]}"
    if result.attractor is None:
        steps = count(len(result.states), "step")
        finding = f"Partial: under {start} for {steps} with no repeat. Raise --steps to go on."
    else:
        steps = count(len(result.states) - result.attractor.length, "step")
        finding = f"Under {start} to a {kind(result.attractor)} in {steps} (exact)."
    total = len(result.states) + sum(map(len, result.substeps or ()))
    header = ("Step", "State", "Genes on", "")
    table = short_table("Trajectory", header, "><<<", _rows(result), total, most=_MOST_ROWS)
    return Page(finding, [assumed_off(result.assumed_off), table, gene_order(result.genes)])


def _rows(result: Trajectory) -> Iterator[tuple[str, ...]]:
    entry = len(result.states) - (result.attractor.length if result.attractor else 0)
    for step, done, state in result.timeline():
        if done:
            remark = f"after {listing(result.schedule.blocks[done - 1], most=4)}"
        else:
            remark = kind(result.attractor) if result.attractor and step >= entry else ""
        yield "" if done else str(step), state, genes_on(result.network, state), remark
