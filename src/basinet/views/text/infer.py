"""How `infer` reads."""

from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

import numpy as np

from basinet.errors import listing
from basinet.inference.calls import LEAST_Q_ALONE, MOST_FALSE
from basinet.inference.connection import Connection
from basinet.inference.problem import Transition
from basinet.inference.ranking import SHORT_LIST, Ranked
from basinet.inference.result import Inference
from basinet.inference.robustness_filter import Selection
from basinet.statistics import CONVERGED
from basinet.views.text.drawn_networks import with_networks
from basinet.views.text.finding_and_tables import Page, Table, short_table
from basinet.views.text.known_edges import scores_table, verdict
from basinet.views.text.words import count, only_if, share

EFFECTS = {-1: "inhibits", 0: "no effect", 1: "activates"}
ESTIMATES = "estimates from the data under a statistical model"
_MOST_DETERMINED, _MOST_PAIRS, _MOST_GENES = 25, 10, 30
_NEAR_MISSES_TRIED = 5


def describe(result: Inference) -> Page:
    """The page for an inference."""
    determined = result.determined()
    is_exact = result.method == "exact"
    finding = _exact_finding(result, determined) if is_exact else _weighed_finding(result)
    if np.isnan(result.presence).all() and not result.conflicts:
        finding = ""
    page = Page(
        " ".join(
            filter(None, [_cut_short(result), finding, *_against_prior(result), verdict(result)])
        ),
        [
            " ".join([*remarks(result), *shortening(result)]),
            _determined_table(determined, trusted=not result.model_fails),
            _called(result),
            _associated(result),
            _likeliest(result),
            _pairs(result),
            _rows(result),
            scores_table(result),
        ],
    )
    return with_networks(page, result)


def _cut_short(result: Inference) -> str:
    if result.certainty != "partial":
        return ""
    if (kept := result.dynamics) and kept.found < kept.wanted:
        return f"Partial: the search found {count(kept.found, 'network')} with such dynamics."
    return why_partial(result)


def why_partial(result: Inference) -> str:
    """The sentence that says what a partial inference lacks."""
    if not result.unsolved:
        return "Partial: every gene has an answer, but time ran out before the rest was done."
    return (
        f"Partial: time or the solver's limit left {count(len(result.unsolved), 'gene')} "
        f"unsolved, of {len(result.findings):,}. Fewer --genes would be quicker."
    )


def shortening(result: Ranked) -> Iterator[str]:
    """A remark, if the result's JSON and CSV leave out some connections."""
    if result.shortened:
        yield (
            f"To end on time, --json and -o list only the first {SHORT_LIST:,} "
            f"of {result.count:,} connections."
        )


def _exact_finding(result: Inference, determined: Sequence[Connection]) -> str:
    fragile = sum(bool(connection.fragile) for connection in determined)
    narrowed = len(result.narrowed())
    text = (
        f"If every bit is right, {result.series.name} determines "
        f"{count(len(determined), 'connection')} "
        f"and rules out one value for {narrowed:,} more ({result.certainty})."
    )
    if determined:
        text += f" One wrong bit could undo {fragile:,} of the {len(determined):,}."
    conflicts, genes = len(result.conflicts), count(len(result.findings), "gene")
    if result.model_fails:
        return (
            f"The exact model does not fit {result.series.name}: no row fits {conflicts:,} of the "
            f"{genes} ({result.certainty}). So no edge is called, and the "
            f"{count(len(determined), 'connection')} that it forces in the other genes cannot be "
            "trusted. Try --method noisy or graded."
        )
    if conflicts:
        text += f" No row fits {conflicts:,} of the {genes}: try --method noisy or graded."
    return text


def _weighed_finding(result: Inference) -> str:
    name, how = result.series.name, f"by the {result.method} method ({result.certainty})"
    if result.check is None:
        return f"No edge of {name} was checked against decoys, so none is called."
    if called := result.called():
        edges = listing((f"{c.regulator} {EFFECTS[c.leaning]} {c.target}" for c in called), most=4)
        text = (
            f"In {name}, the data support {count(len(called), 'directed edge')}, {how}: {edges}. "
            f"Decoys put the share that is chance at {MOST_FALSE:.0%} or less, but an edge may be "
            "indirect, or come from a driver that was not measured."
        )
    else:
        text = (
            f"In {name}, the data support no directed edge, {how}. That does not show that there "
            f"is none. {_near_miss(result) or _what_would_help(result)}"
        )
    if result.associated:
        text += f" Moving together, with no direction: {count(len(result.associated), 'pair')}."
    return text


def _near_miss(result: Inference) -> str:
    """One edge alone cannot be called, however strong, which a reader must not take for doubt."""
    for one in islice(result.likeliest(), _NEAR_MISSES_TRIED):
        if one.q is not None and one.q <= LEAST_Q_ALONE and (one.none or 0) < 0.05:
            return (
                f"The strongest candidate, {one.regulator} {EFFECTS[one.leaning]} {one.target}, "
                f"has a false-discovery rate of {one.q:.0%}. One edge alone can do no better, "
                "however strong, so it is worth a direct test."
            )
    return ""


def _what_would_help(result: Inference) -> str:
    courses = result.problem.courses
    lengths = [span.stop - span.start for span in courses.spans if span.stop - span.start > 1]
    if not lengths and not courses.clamped.any():
        return "Steady states alone give no direction: that takes knockouts or time courses."
    if len(lengths) == 1:
        return (
            f"One course of {lengths[0]:,} times is little. Courses under different perturbations, "
            "or knockouts, would tell more than further replicates."
        )
    return "More courses under different perturbations, closer samples, or knockouts would help."


def _against_prior(result: Inference) -> Iterator[str]:
    verbs = {**EFFECTS, 0: "has no effect on"}
    if found := [f"{c.regulator} {verbs[c.value]} {c.target}" for c in result.contradictions]:
        yield f"The data contradict the prior: without it, they say that {listing(found, most=4)}."


def _called(result: Inference) -> Table:
    called = result.called() if result.check else []
    rows = (
        (c.regulator, EFFECTS[c.leaning], c.target, f"{1 - (c.none or 0):.2f}", f"{c.q:.3f}")
        for c in called
    )
    header = ("Regulator", "Effect", "Target", "Probability", "q")
    note = "q is the false-discovery rate, as estimated from decoys."
    return short_table(
        "Called edges", header, "<<<>>", rows, len(called), most=_MOST_DETERMINED, note=note
    )


def _associated(result: Inference) -> Table:
    rows = (
        (*pair.genes, f"{pair.probability:.2f}", f"{pair.correlation:+.2f}")
        for pair in result.associated
    )
    title, header = "Moving together", ("Gene", "Gene", "Probability", "Correlation")
    note = "Either may regulate the other, or neither."
    return short_table(
        title, header, "<<>>", rows, len(result.associated), most=_MOST_PAIRS, note=note
    )


def assumptions(result: Inference) -> list[str]:
    """What the user told the method, on which every finding rests."""
    problem, options = result.problem, result.options
    names = np.array(problem.genes)[problem.degrading]
    degrading = "every gene" if problem.degrading.all() else listing(names, 4)
    given = {
        "prior knowledge of some connections": options["knowledge_hash"],
        f"at most {problem.cap} regulators a gene": problem.cap is not None,
        f"self-degradation of {degrading}": problem.degrading.any() and result.method != "graded",
        "a steady state at the end of each series": options["steady_end"],
        "a given update order": problem.blocks.any() and result.method != "graded",
        "series solved apart and mixed equally": options["pool"],
        "that steps with missing levels can be left out": problem.missing.any(),
    }
    return [phrase for phrase, holds in given.items() if holds]


def remarks(result: Inference) -> Iterator[str]:
    """Sentences on what was read, and on how far the frequencies can be trusted."""
    yield f"Read {result.series.summary()}."
    yield from result.notes
    if result.dynamics:
        yield from _selection(result.dynamics, consistent=not result.conflicts)
    if (trust := result.estimates.get("trust")) is not None:
        yield (
            f"As learned from the data, the prior's soft evidence multiplies an edge's odds by up "
            f"to {np.exp(trust):,.1f}."
        )
    if "noise" in result.estimates:
        yield (
            f"{result.estimates['noise']:.1%} of bits are taken to be wrong, and "
            f"{result.estimates['misfit']:.1%} of steps to break the rule."
        )
    if result.not_minimal:
        yield (
            f"The solver reached its limit while trimming the explanations for "
            f"{listing(result.not_minimal)}. With --target, one gene gets all of its effort."
        )
    if result.unconverged and result.method != "exact":
        yield _disagreement(result)
    elif result.unconverged:
        yield (
            f"The chains disagree for {listing(result.unconverged)}, so those frequencies "
            "and their errors are unreliable. Fewer genes, or a lower --max-regulators, would help."
        )
    elif result.rhat:
        worst = max(result.rhat.values())
        yield f"The chains agree: R-hat is at most {worst:.3f}, below {CONVERGED}."


def _disagreement(result: Inference) -> str:
    likely = [one for one in result.likely() if not one.called]
    text = (
        f"The Markov chains differ on some probability for {len(result.unconverged):,} of "
        f"{count(len(result.findings), 'gene')} ({listing(result.unconverged, most=4)}), so read "
        "each beside its error. More --sweeps would narrow that."
    )
    if result.called():
        text += " Every chain supports every called edge."
    if disputed := sum(one.disputed for one in likely):
        text += (
            f" Of the {count(len(likely), 'uncalled edge')} above 0.5, the chains dispute "
            f"{disputed:,}, which another --seed may drop."
        )
    return text


def _selection(kept: Selection, *, consistent: bool) -> Iterator[str]:
    if not consistent:
        yield "No whole network is consistent, so there are no dynamics to choose by."
        return
    if not kept.found:
        yield f"None of {kept.tried:,} consistent networks had such dynamics, which rules none out."
        return
    criteria = [
        f"at most {count(kept.max_attractors, 'attractor')}" if kept.max_attractors else "",
        f"a basin of at least {kept.min_basin:,} for each last state" if kept.min_basin else "",
    ]
    yield (
        f"Frequencies are over {count(kept.found, 'consistent network')} with "
        f"{' and '.join(filter(None, criteria))}, as had {share(kept.accepted, kept.tried)} of "
        f"{kept.tried:,} random ones. What is determined rests on the transitions alone."
    )
    if kept.guarantee == "chain":
        yield "The networks come from Markov chains, and are only about uniform."


def _steps(transitions: Sequence[Transition]) -> str:
    steps = (
        f"{start}>{end}" if start != end else f"{start}(steady)" for _, start, end in transitions
    )
    return listing(steps, most=8)


def _determined_table(determined: Sequence[Connection], *, trusted: bool) -> Table:
    def weakness(connection: Connection) -> str:
        if flip := connection.undone_by:
            return f"{flip.gene} in sample {flip.sample}"
        return "no single bit" if connection.fragile is False else "not settled"

    firmest_first = sorted(determined, key=lambda c: (c.possible == (0,), bool(c.fragile)))
    rows = (
        (c.regulator, EFFECTS[c.possible[0]], c.target, _steps(c.explanation or ()), weakness(c))
        for c in firmest_first
        if c.possible
    )
    header = ("Regulator", "Effect", "Target", "Forced by samples", "Undone by a wrong")
    title = "Determined" if trusted else "Forced only if the model were right"
    return short_table(title, header, "<<<<<", rows, len(determined), most=_MOST_DETERMINED)


def _likeliest(result: Inference) -> Table:
    weighed = takewhile(lambda c: c.none is not None, result.likeliest())
    shown = (c for c in weighed if c.status != "determined")
    sampled, exact = result.monte_carlo, result.method == "exact"

    def row(c: Connection) -> Iterator[str]:
        yield from (c.regulator, c.target)
        yield from (
            f"{part:.2f}" for part in (c.inhibit, c.activate, 1 - (c.none or 0), c.baseline)
        )
        if sampled:
            yield f"{c.error or 0:.2f}"
        if exact:
            yield c.status or "not settled"
        else:
            yield "yes" if c.called else "no" + only_if(c.disputed, ", disputed")

    header = ["Regulator", "Target", "Inhibit", "Activate", "Either", "Prior alone"]
    header += filter(None, [only_if(sampled, "Error"), "Status" if exact else "Called"])
    align = "<<>>>>" + only_if(sampled, ">") + "<"
    note = "Only a frequency well above the prior's is evidence."
    if not exact:
        note = f"These are {ESTIMATES}, and prove nothing. {note}"
    if sampled:
        note += " Error is that of the random draws alone, and not of the data."
    if not result.shortened:
        note += " --json and -o give all connections."
    title = "The likeliest other connections" if exact else "A shortlist to test, not findings"
    return short_table(title, header, align, (tuple(row(c)) for c in shown), None, note=note)


def _pairs(result: Inference) -> Table:
    rows = (
        (*pair.genes, f"{pair.score:.2f}", f"{pair.baseline:.2f}")
        for pair in takewhile(lambda pair: pair.score, result.best_pairs())
    )
    header = ("Gene", "Gene", "Score", "Prior alone")
    title = "The best pairs, both directions added"
    if result.method == "graded":  # Its score has correlation in it, which no prior compares with.
        title = "A shortlist of pairs, by edges and correlation"
    columns = 3 if result.method == "graded" else 4
    note = "" if result.shortened else "--json gives all pairs."
    return short_table(
        title,
        header[:columns],
        "<<>>"[:columns],
        (row[:columns] for row in rows),
        None,
        most=_MOST_PAIRS,
        note=note,
    )


def _rows(result: Inference) -> Table:
    counts, conflicts, left_out = result.rows or {}, result.conflicts, result.left_out

    def remark(gene: str) -> str:
        if gene in left_out:
            return "; ".join(
                f"series {c[0].series} is left out: {_steps(c)}" for c in left_out[gene]
            )
        return _steps(conflicts.get(gene, ()))

    rows = (
        (gene, "not counted" if counts[gene] is None else f"{counts[gene]:,}", remark(gene))
        for gene in sorted(counts, key=lambda gene: not remark(gene))
    )
    header = ("Gene", "Rows", only_if(conflicts or left_out, "Samples in conflict"))
    return short_table("Consistent rows", header, "<><", rows, len(counts), most=_MOST_GENES)
