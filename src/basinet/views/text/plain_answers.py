"""Each result as the plain answer to a biologist's question."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from basinet.claims.control import Control
from basinet.dynamics.attractors_result import Attractors
from basinet.dynamics.fates.result import Fates
from basinet.errors import listing, printable
from basinet.inference.result import Inference
from basinet.model.start import ANY
from basinet.mutants.result import Screen
from basinet.result import Result
from basinet.runtime.run import Certainty
from basinet.schedules.census.exact.result import Census
from basinet.schedules.census.sampled.result import SampledCensus
from basinet.views.text import module_of
from basinet.views.text.asynchronous_fate import artefacts, asynchronous_remark
from basinet.views.text.ensemble import favoured_edges, mandatory_finding
from basinet.views.text.infer import EFFECTS, assumptions
from basinet.views.text.sampled_census import best_survival, untested_cycles
from basinet.views.text.words import count, genes_with, only_if, whole_percent
from basinet.wiring.canalising.result import RuleEnsemble
from basinet.wiring.ensemble.result import Ensemble

_MOST_NAMED = 5
_VERBS = {**EFFECTS, 0: "affects"}


class Topic(NamedTuple):
    """The heading of a report's part. One with no `question` has no place among the findings."""

    title: str
    question: str = ""


_TOPICS = {
    "info": Topic("The model"),
    "simulate": Topic("The trajectory"),
    "check": Topic("Conclusions in detail"),
    "fates": Topic("Fates", "How likely is each outcome?"),
    "mutants": Topic("Mutants", "Which mutations matter?"),
    "attractors": Topic("Attractors under a fixed order", "And if genes keep a fixed order?"),
    "reached": Topic("The start under a fixed order"),
    "census": Topic("Every update schedule", "Do the cycles survive another update order?"),
    "orders": Topic("Orderings that matter"),
    "async": Topic("Asynchronous attractors", "Where does the model settle?"),
    "thresholds": Topic("Rules as weights"),
    "ensemble": Topic("Other wirings", "Which edges are needed?"),
    "rules": Topic("Other rules on the same arcs", "Which rules are guesses?"),
    "screen": Topic("Mutants under a fixed order"),
    "binarize": Topic("The data"),
    "infer": Topic("Inferred connections", "Which connections do the data support?"),
    "exact": Topic("Determined connections", "What do the data determine?"),
    "suggest": Topic("The next experiment", "What should be tested next?"),
}


def topic_of(name: str, result: Result | None = None) -> Topic:
    """The topic of the part with this name, which its result may settle."""
    if isinstance(result, Control):
        goal = printable(result.name or result.phenotype)
        return Topic(f"Forcing {goal}", f"What forces {goal}?")
    if isinstance(result, RuleEnsemble):
        name = "rules"
    elif isinstance(result, Attractors) and result.is_asynchronous:
        name = "async"
    elif isinstance(result, Screen) and result.is_asynchronous:
        name = "mutants"
    return _TOPICS.get(name, Topic(name.capitalize()))


class Finding(NamedTuple):
    """A question, and the answer that a part of the report gives."""

    part: str
    question: str
    answer: str
    certainty: Certainty
    reconciled: str = ""


def findings_of(name: str, result: Result) -> Iterator[Finding]:
    """The findings of the part with this name."""
    is_exact_method = isinstance(result, Inference) and result.method == "exact"
    question = topic_of("exact" if is_exact_method else name, result).question
    if question and isinstance(result, Ensemble) and result.size:
        yield Finding(name, question, _mandatory(result), "exact")
        yield Finding(name, "Which other edges are likely?", _common(result), result.certainty)
    elif question:
        answer = " ".join(
            [unmarked(result.page().finding, result.certainty), *_further_findings(result)]
        )
        yield Finding(name, question, answer, result.certainty)


def unmarked(finding: str, certainty: Certainty) -> str:
    """A finding without its certainty, for a place where that is shown beside it."""
    return finding.replace(f" ({certainty})", "")


def _further_findings(result: Result) -> Iterable[str]:
    """What a report adds to a result's own finding."""
    own = getattr(module_of(result.view or result.command), "further_findings", None)
    write = own or _FURTHER_FINDINGS.get(type(result))
    return write(result) if write else ()


def _about_asynchrony(result: Attractors) -> Iterator[str]:
    largest = max(result.state_sets, key=lambda one: one.size_rank, default=None)
    if largest and largest.length != 1:
        moving = genes_with(result.genes, largest.pattern, "*", most=12)
        size = count(largest.length, "state") if largest.length else "too many states to count"
        yield f"The largest has {size}, over which these genes change: {moving}."


def _about_the_start(result: Fates) -> Iterator[str]:
    if (start := result.options["start"]) is None:
        yield "The runs start as the model's file says."
    elif start == ANY:
        inputs = only_if(result.network.free_inputs, ", inputs included")
        yield (
            f"The runs start from random states{inputs}, so these are not the fates of one kind "
            "of cell: name that with --start."
        )
        if stored := listing(result.network.stored.starts, _MOST_NAMED):
            yield f"The file's own starts are {stored}."


def _about_control(result: Control) -> Iterator[str]:
    if sets := [one.fix for one in result.interventions if one.fix]:
        smallest = (f"[{fix}]" for fix in sets if len(fix) == len(sets[0]))
        which = "The smallest" if sets[1:] else "The one found"
        yield f"{which}: {listing(smallest, _MOST_NAMED)}."
        yield "Unlike among the mutants, the phenotype's own genes are not tried."


def _about_census(result: Census) -> Iterator[str]:
    total, cycles = result.totals.schedules, result.survival
    identical, same_genes = (
        all(cycle.counted[at].schedules == total for cycle in cycles) for at in (0, 1)
    )
    if result.certainty != "exact" or not cycles or artefacts(result):
        pass  # That schedules keep an artefact does not make it real.
    elif not same_genes:
        which = "the oscillation itself" if len(cycles) == 1 else "some oscillations as such"
        yield f"So another update order can remove {which}."
    elif identical and not any(cycle.in_core for cycle in cycles):
        yield "So no such cycle depends on which deterministic schedule is used."
    elif not identical:
        yield "So the exact states depend on the schedule, but all keep the oscillation."
    if remark := asynchronous_remark(result):
        yield remark


def _about_sample(result: SampledCensus) -> Iterator[str]:
    yield from untested_cycles(result)
    if real := [
        c for c in result.survival if c.asynchronous and c.asynchronous.exists is not False
    ]:
        yield best_survival(real, len(result.survival))
    if remark := asynchronous_remark(result):
        yield remark


def _about_inference(result: Inference) -> Iterator[str]:
    if np.isnan(result.presence).all():
        return
    yield from _determined(result) if result.method == "exact" else _likely(result)
    if assumed := assumptions(result):
        yield f"This assumes {listing(assumed)}."


_FURTHER_FINDINGS: dict[type, Callable[[Any], Iterable[str]]] = {
    Attractors: _about_asynchrony,
    Fates: _about_the_start,
    Control: _about_control,
    Census: _about_census,
    SampledCensus: _about_sample,
    Inference: _about_inference,
}


def _determined(result: Inference) -> Iterator[str]:
    determined = result.determined()
    edges = [
        f"{c.regulator} {EFFECTS[c.leaning]} {c.target}" for c in determined if c.possible != (0,)
    ]
    if result.conflicts:
        yield "So some bits are wrong, or the rule is too simple, and none of this is firm."
    elif edges:
        yield f"The determined edges: {listing(edges, 2 * _MOST_NAMED)}."
    if not result.conflicts and len(edges) < len(determined):
        yield f"Determined to be absent: {len(determined) - len(edges):,}."


def _likely(result: Inference) -> Iterator[str]:
    if pairs := [" with ".join(pair.genes) for pair in result.associated]:
        yield f"These move together, which shows no regulation: {listing(pairs, _MOST_NAMED)}."
    if result.truth and result.truth.unscored:
        edges = count(len(result.truth.unscored), "known edge")
        yield f"Not scored, for a name that is not among the genes: {edges}."


def _mandatory(result: Ensemble) -> str:
    text = mandatory_finding(result)
    written = [edge for edge in result.edges if edge.written is not None]
    if spared := sum(edge.mandatory is False for edge in written):
        text += (
            f" Of the {len(written):,} written in the model, {spared:,} can each be done without."
        )
    if undecided := sum(edge.mandatory is None for edge in result.edges):
        text += f" For {count(undecided, 'edge')} it is undecided."
    return text


def _common(result: Ensemble) -> str:
    edges, usual = favoured_edges(result)
    sample = f"Among {count(result.size, 'such network')}"
    named = (
        f"{edge.regulator} {_VERBS[edge.sign]} {edge.target} ({whole_percent(edge.frequency or 0)}"
        f"{only_if(edge.written is None, ', not in the model')})"
        for edge in edges
    )
    if not edges:
        return f"{sample}, no other edge is clearly above the {usual:.0%} that any edge has."
    return f"{sample}, where any edge has {usual:.0%}: {listing(named, _MOST_NAMED)}."
