"""The table that opens a report: each claim against the update order and the wiring."""

from collections.abc import Iterator

from basinet.claims.check_result import Check, CheckedClaim
from basinet.errors import printable
from basinet.views.text.across import share_cell
from basinet.views.text.check import needed_arcs, statement, verdict_cell
from basinet.views.text.finding_and_tables import Page, Quantity, Table, short_table
from basinet.views.text.reconcile import between_columns
from basinet.views.text.verdicts import heading, under_mode, under_modes
from basinet.views.text.words import count, only_if, subject, whole_percent

_MOST_CLAIMS, _MOST_ARCS = 40, 3


def opening(result: Check) -> Page:
    """How many claims survive, their table, and what it means where a row's verdicts differ."""
    if not result.claims:
        return result.page()
    return Page(" ".join(_finding(result)), [_table(result), *between_columns(result)])


def _finding(result: Check) -> Iterator[str]:
    claims, model = result.claims, subject(result.network)
    verdicts = [{one.holds for one in claim.verdicts.values()} for claim in claims]
    firm = [claim for claim, holds in zip(claims, verdicts, strict=True) if holds == {True}]
    whole = f"your {count(len(claims), 'claim')} about {model}"
    if result.generated:
        whole = f"{count(len(claims), 'conclusion')} that parallel updating gives for {model}"
    yield f"Of {whole}, {_number(len(firm), 'is', 'are')} proven {under_modes(result.modes)}."
    if result.across and (shares := [one.networks.share for one in firm if one.networks]):
        ends = " to ".join(dict.fromkeys(map(whole_percent, (min(shares), max(shares)))))
        yield (
            f"With other rules on the same arcs, {'each' if firm[1:] else 'it'} holds in {ends} of "
            f"{count(result.across.size, 'network')}."
        )
    if number := sum(holds >= {True, False} for holds in verdicts):
        yield f"The update order decides {number:,} of the {len(claims):,}."
    if number := sum(holds - {None} == {False} for holds in verdicts):
        yield f"{_number(number, 'is', 'are')} refuted."
    if number := sum(None in holds and False not in holds for holds in verdicts):
        yield f"{_number(number, 'is', 'are')} not settled: `basinet check` works longer."


def _number(number: int, one: str, many: str) -> str:
    return f"{number:,} {many if number > 1 else one}" if number else f"none {one}"


def _table(result: Check) -> Table:
    def row(number: int, claim: CheckedClaim) -> list[str]:
        is_named = (
            claim.name.removeprefix("not ") not in statement(claim) and claim.name != "settles"
        )
        return [
            str(number),
            only_if(is_named, f"{printable(claim.name)}: ") + statement(claim),
            *(verdict_cell(claim, mode) for mode in result.modes),
            *map(share_cell, claim.network_counts.values()),
            _arcs(claim),
        ]

    wiring = [*filter(None, [only_if(result.across, "Other rules")]), "Arcs that it needs"]
    header = [
        "",
        "Conclusion" if result.generated else "Claim",
        *map(heading, result.modes),
        *wiring,
    ]
    rows = (row(*pair) for pair in enumerate(result.claims, start=1))
    align = ">" + "<" * (1 + len(result.modes)) + only_if(result.across, ">") + "<"
    note = " ".join(_notes(result))
    title = "Against the update order and the wiring"
    return short_table(title, header, align, rows, len(result.claims), most=_MOST_CLAIMS, note=note)


def _arcs(claim: CheckedClaim) -> Quantity:
    if claim.critical_arcs is None:
        return Quantity("", -1)
    where = only_if(claim.arcs_mode == "parallel", " (in parallel)")
    return Quantity(needed_arcs(claim, _MOST_ARCS) + where, len(claim.critical_arcs))


def _notes(result: Check) -> Iterator[str]:
    yield "'Holds' is proven, and 'fails' has a counterexample. Brackets have 95% intervals."
    if result.across and result.networks_mode:
        yield (
            f"'Other rules' is the share of {count(result.across.size, 'random network')} in which "
            f"it holds {under_mode(result.networks_mode)}. They keep the model's arcs and fixed "
            "points, so whatever one fixed point shows to be possible holds in all."
        )
    yield "It needs an arc if it fails once that arc alone is cut."
    yield only_if(result.generated, "--claims FILE puts your own here.")
