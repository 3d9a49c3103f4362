"""How `check` reads."""

from collections.abc import Iterator, Sequence
from itertools import islice

from basinet.claims.check_result import Check, CheckedClaim
from basinet.errors import listing, printable
from basinet.model.attractor import Cycle
from basinet.model.claim import Counterexample
from basinet.statistics import Share
from basinet.views.text import check_across
from basinet.views.text.finding_and_tables import Page, Table, short_table
from basinet.views.text.verdicts import (
    UNDECIDED_ADVICE,
    heading,
    under_mode,
    under_modes,
    verdict_word,
)
from basinet.views.text.words import (
    a_kind,
    count,
    genes_on,
    only_if,
    percent_interval,
    subject,
    whole_percent,
)

_MOST_CLAIMS, _MOST_COUNTEREXAMPLES, _MOST_NAMED, _MOST_ARCS = 100, 8, 4, 40
_WHY = {
    "always": "on which it is false, at least at times",
    "never": "on which it is true, at least at times",
    "oscillates": "on which it never changes",
}


def describe(result: Check) -> Page:
    """The table of verdicts, and then the counterexamples."""
    if check_across.lacks_model(result):
        said = [check_across.finding(result), _requirement(result)]
        return Page(" ".join(filter(None, said)), [_table(result)])
    examples = list(islice(_counterexamples(result), _MOST_COUNTEREXAMPLES + 1))
    if len(examples) > _MOST_COUNTEREXAMPLES:
        examples[-1] = "There are more counterexamples, which --json gives."
    return Page(_finding(result), [_table(result), *_arc_table(result), *examples])


def _finding(result: Check) -> str:
    model, claims = subject(result.network), result.claims
    if not claims and result.certainty == "partial":
        return f"Partial: time ran out before parallel updating gave any claim about {model}."
    if not claims:
        return (
            f"Nothing was shown of {model} under parallel updating, so there is no claim to check."
        )
    opening = f"Of {count(len(claims), 'claim')} about {model}"
    if result.generated:
        opening = f"Of {count(len(claims), 'conclusion')} that parallel updating gives for {model}"
    groups: dict[str, list[CheckedClaim]] = {"holds": [], "depends": [], "fails": [], "open": []}
    for claim in claims:
        groups[_fate(claim)].append(claim)
    number = len(groups["holds"])
    held = f"{number} {'hold' if number > 1 else 'holds'} {under_modes(result.modes)}"
    if number == 0:  # Naming the modes would read as "fails under each".
        verb = "is proven to hold" if groups["open"] else "holds"
        held = f"none {verb} under every way of updating"
    sentences = [
        f"{opening}, {held}{only_if(number, ' (proven)')}.",
        _named(groups["depends"], "depends", "depend", "on the update order"),
        _named(groups["fails"], "fails", "fail", "both in parallel and asynchronously"),
        _named(groups["open"], "is", "are", "not settled, so the result is partial"),
        check_across.finding(result),
        _requirement(result),
    ]
    return " ".join(filter(None, sentences))


def _fate(claim: CheckedClaim) -> str:
    holds = {verdict.holds for verdict in claim.verdicts.values()}
    if False in holds and (True in holds or (claim.schedules and claim.schedules.share)):
        return "depends"
    if None in holds:
        return "open"
    return "holds" if True in holds else "fails"


def _named(claims: Sequence[CheckedClaim], one: str, many: str, what: str) -> str:
    names = listing(dict.fromkeys(map(_title, claims)), _MOST_NAMED)
    return only_if(claims, f"{len(claims):,} {many if claims[1:] else one} {what}: {names}.")


def _title(claim: CheckedClaim) -> str:
    return f"'{claim.name}'"


def _requirement(result: Check) -> str:
    if not result.required:
        return ""
    outcome = {True: "passes", False: "FAILS", None: "is undecided"}[result.passed]
    where = only_if(check_across.lacks_model(result), " in every network")
    return f"The requirement that all hold{where} {under_modes(result.required)} {outcome}."


def _table(result: Check) -> Table:
    of_model = () if check_across.lacks_model(result) else result.modes
    rows = (
        (
            printable(claim.name),
            statement(claim),
            *(verdict_cell(claim, mode) for mode in of_model),
            *check_across.cells(result, claim),
        )
        for claim in result.claims
    )
    header = ("Claim", "Says", *map(heading, result.modes), *check_across.column(result))
    shares = [claim.schedules for claim in result.claims if claim.schedules]
    sizes = sorted({share.samples for share in shares if share.samples})
    samples = " to ".join(f"{size:,}" for size in dict.fromkeys([*sizes[:1], *sizes[-1:]]))
    notes = (
        only_if(of_model, "Each verdict is a proof, or has a counterexample."),
        check_across.note(result),
        only_if(samples, f"Shares with a 95% interval are from {samples} random schedules."),
        only_if(result.certainty == "partial", UNDECIDED_ADVICE),
        only_if(result.generated, "-o claims.csv writes these claims, to be edited."),
    )
    note = " ".join(filter(None, notes))
    total = len(result.claims)
    return short_table(
        "Verdicts", header, "<" * len(header), rows, total, most=_MOST_CLAIMS, note=note
    )


def _arc_table(result: Check) -> Iterator[Table]:
    if claims := [claim for claim in result.claims if claim.arcs_mode]:
        yield short_table(
            "Arcs that the claims depend on",
            ("Claim", "Holds", "But not without"),
            "<<<",
            (
                (printable(one.name), under_mode(str(one.arcs_mode)), needed_arcs(one, _MOST_ARCS))
                for one in claims
            ),
            len(claims),
            most=_MOST_CLAIMS,
            note="A:B is the arc from A to B. Each is knocked out alone, as by --cut A:B=0, which "
            "makes the rule of B read A as 0.",
        )


def needed_arcs(claim: CheckedClaim, most: int) -> str:
    """The claim's critical arcs, as a cell."""
    critical = listing((cut.removesuffix("=0") for cut in claim.critical_arcs or ()), most)
    if left := len(claim.undecided_arcs):
        return f"{critical or 'none found'}; {count(left, 'arc')} undecided"
    return critical or "(no single arc is needed)"


def statement(claim: CheckedClaim) -> str:
    """What a claim says, and in which setting."""
    said = {
        "always": f"always {claim.phenotype}",
        "never": f"never {claim.phenotype}",
        "possible": f"{claim.phenotype} is possible",
        "oscillates": f"{claim.phenotype} oscillates",
        "settles": "only fixed points",
    }[claim.expect]
    setting = only_if(claim.fix, f" with {listing(str(claim.fix).split(','), 6)}")
    setting += only_if(claim.cut, f" with the cut {listing(str(claim.cut).split(','), 6)}")
    start = only_if(claim.start, f" from {listing(str(claim.start).split(','), 6)}")
    return printable(said) + setting + start


def verdict_cell(claim: CheckedClaim, mode: str) -> str:
    """A verdict, with the share of schedules where that is known."""
    if mode != "all" or (share := claim.schedules) is None:
        return verdict_word(claim.verdicts[mode], mode)
    if share.samples is None:
        return f"holds under {whole_percent(share.share)}" if share.share else "fails under each"
    if share.share == 1:
        return f"not under all; holds under the {share.samples:,} drawn"
    if not share.share:
        return f"not under all; holds under at most {share.high:.1%}"
    return f"holds under {percent_interval(Share(*share[:3]))}"


def _counterexamples(result: Check) -> Iterator[str]:
    """Those of the required modes first. Where parallel updating refutes, `all` adds nothing."""
    pairs = [(claim, mode) for claim in result.claims for mode in result.modes]
    pairs.sort(key=lambda pair: (pair[1] not in result.required, _fate(pair[0]) != "depends"))
    for claim, mode in pairs:
        verdict = claim.verdicts[mode]
        if verdict.holds is not False or (mode == "all" and not claim.verdicts["parallel"].holds):
            continue
        where = "under some schedule" if mode == "all" else under_mode(mode)
        opening = printable(f"{_title(claim)} fails {where}")
        if verdict.counterexample is None:
            yield f"{opening}. The attractor that shows it was too hard to list."
        else:
            shown = _described(result, claim, mode, verdict.counterexample)
            yield f"{opening}: {shown}. To see it:\n  {printable(claim.replays[mode])}"


def _described(result: Check, claim: CheckedClaim, mode: str, example: Counterexample) -> str:
    cycle, network = Cycle(example.states), result.network
    is_cycle = mode in ("parallel", "all") or mode.startswith("(")
    what = a_kind(cycle) if is_cycle else "a cyclic attractor"
    if claim.expect == "possible":
        return f"{printable(claim.phenotype or '')} is true throughout no attractor"
    if claim.expect == "settles":
        return f"there is {what}"
    levels = network.levels(example.states[0])
    inputs = [f"{gene}={levels[gene]}" for gene in network.free_inputs if gene not in claim.fix]
    setting = only_if(inputs, f"at {listing(inputs, 6)}, ")
    why = _WHY[claim.expect].replace(" it ", f" {printable(claim.phenotype or '')} ", 1)
    if is_cycle and cycle.length == 1:
        why = f"{why.removesuffix(', at least at times')} (on: {genes_on(network, cycle, 12)})"
    return f"{setting}there is {what if is_cycle else 'an attractor'} {why}"


def methods_text(result: Check) -> str:
    """A paper's methods."""
    text = (
        f"For {count(len(result.claims), 'claim')}, a proof or a counterexample was sought "
        f"{under_modes(result.modes)}, where a schedule is block-sequential."
    )
    if any(claim.arcs_mode for claim in result.claims):
        text += (
            " Each arc was then knocked out alone, by making its target read the regulator as 0."
        )
    return text
