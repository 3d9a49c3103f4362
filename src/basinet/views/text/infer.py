"""How `infer` reads."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

import numpy as np

from basinet.errors import listing
from basinet.inference.attractor_evidence import Selection
from basinet.inference.problem import Transition
from basinet.inference.ranking import SHORT_LIST, Ranked
from basinet.inference.result import Connection, Inference
from basinet.statistics import CONVERGED
from basinet.views.text.page import Page, Table, short_table
from basinet.views.text.words import count, only_if, share

EFFECTS = {-1: "inhibits", 0: "no effect", 1: "activates"}
ESTIMATES = "estimates from the data under a statistical model"
_MOST_DETERMINED, _MOST_PAIRS, _MOST_GENES = 25, 10, 30


def describe(result: Inference) -> Page:
    """The page for an inference."""
    determined = result.determined()
    is_exact = result.method == "exact"
    finding = _exact_finding(result, determined) if is_exact else _weighed_finding(result)
    if np.isnan(result.presence).all() and not result.conflicts:
        finding = ""
    return Page(
        f"{_cut_short(result)} {finding}".strip(),
        [
            " ".join([*remarks(result), *shortening(result)]),
            _determined_table(determined),
            _likeliest(result),
            _pairs(result),
            _rows(result),
            _scores(result),
        ],
    )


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
    if conflicts := len(result.conflicts):
        genes = count(len(result.findings), "gene")
        text += f" No row fits {conflicts:,} of the {genes}: try --method noisy or graded."
    return text


def _weighed_finding(result: Inference) -> str:
    likely = len(result.likely())
    return (
        f"In {result.series.name}, the {result.method} method finds "
        f"{count(likely, 'connection')} between genes more likely than not ({result.certainty}). "
        f"Its probabilities are {ESTIMATES}, and prove nothing."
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
        "a given update order": problem.blocks.any(),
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
    if result.estimates:
        yield (
            f"{result.estimates['noise']:.1%} of bits are taken to be wrong, and "
            f"{result.estimates['misfit']:.1%} of steps to break the rule."
        )
    if result.not_minimal:
        yield (
            f"The solver reached its limit while trimming the explanations for "
            f"{listing(result.not_minimal)}. With --target, one gene gets all of its effort."
        )
    if result.unconverged:
        yield (
            f"The chains disagree for {listing(result.unconverged)}, so those frequencies "
            "and their errors are unreliable. Fewer genes, or a lower --max-regulators, would help."
        )
    elif result.rhat:
        worst = max(result.rhat.values())
        yield f"The chains agree: R-hat is at most {worst:.3f}, below {CONVERGED}."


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


def _determined_table(determined: Sequence[Connection]) -> Table:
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
    return short_table("Determined", header, "<<<<<", rows, len(determined), most=_MOST_DETERMINED)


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

    header = ["Regulator", "Target", "Inhibit", "Activate", "Either", "Prior alone"]
    header += filter(None, [only_if(sampled, "Error"), only_if(exact, "Status")])
    align = "<<>>>>" + only_if(sampled, ">") + only_if(exact, "<")
    note = "Only a frequency well above the prior's is evidence."
    if sampled:
        note += " Error is that of the random draws alone, and not of the data."
    if not result.shortened:
        note += " --json and -o give all connections."
    title = "The likeliest other connections" if exact else "The likeliest connections"
    return short_table(title, header, align, (tuple(row(c)) for c in shown), None, note=note)


def _pairs(result: Inference) -> Table:
    rows = (
        (*pair.genes, f"{pair.score:.2f}", f"{pair.baseline:.2f}")
        for pair in takewhile(lambda pair: pair.score, result.best_pairs())
    )
    header = ("Gene", "Gene", "Score", "Prior alone")
    title = "The best pairs, both directions added"
    note = "" if result.shortened else "--json gives all pairs."
    return short_table(title, header, "<<>>", rows, None, most=_MOST_PAIRS, note=note)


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


def _scores(result: Inference) -> Table:
    scores = result.scores or {}
    measures: dict[str, list[str]] = {}
    for score in scores.values():
        values = {
            f"True in top {top}": (rate, score.chance)
            for top, rate in score.true_positive_rate.items()
        }
        values["Average precision"] = score.average_precision, score.chance
        if score.auroc is not None:
            values["AUROC"] = score.auroc, 0.5
        for name in measures or values:
            measures.setdefault(name, []).extend(f"{v:.2f}" for v in values.get(name, ()))
    header = ("", *(name for kind in scores for name in (kind.capitalize(), "Chance")))
    rows = [
        (name, *cells, *[""] * (len(header) - 1 - len(cells))) for name, cells in measures.items()
    ]
    unscored = result.truth.unscored if result.truth else ()
    note = f"Not scored: {listing(map(' and '.join, unscored), 4)}." if unscored else ""
    return Table("Against the known edges", header, "<" + ">" * (len(header) - 1), rows, note)
