"""How `screen` reads."""

from collections.abc import Iterator

from basinet.errors import listing
from basinet.mutants.ranking import Ranker
from basinet.mutants.result import Mutant, Screen
from basinet.views.text import screen_tables as tables
from basinet.views.text.finding_and_tables import Page
from basinet.views.text.screen_predictions import predictions_finding, predictions_table
from basinet.views.text.words import (
    CAUSES,
    assumed_off,
    count,
    only_if,
    subject,
    under,
    whole_percent,
)

_MOST_NAMED, _MOST_FORCING = 5, 15


def describe(result: Screen) -> Page:
    """How many mutants have an effect and which most, with their fates, effects and predictions."""
    if (wild := result.wild_type) is None:
        return Page(
            f"Partial: time ran out before {subject(result.network)} itself was solved.", []
        )
    sentences = [*_cut_short(result, wild), _finding(result), *_strongest(result, wild)]
    parts = [
        tables.fates(result, wild),
        tables.pairs(result),
        tables.forced(result, wild),
        *tables.effects(result, wild),
        predictions_table(result, wild),
        *tables.wild_attractors(result, wild),
        " ".join(_remarks(result, wild)),
    ]
    return Page(" ".join([*sentences, *predictions_finding(result)]), parts)


def methods_text(result: Screen) -> str:
    """How the screen was done, for a paper."""
    cuts = only_if(any(mutant.cut for mutant in result.mutants), " or arcs cut,")
    sentences = (
        f"In each of {count(len(result.mutants), 'mutant')}, genes were clamped{cuts} and the "
        f"attractors of {under(result.schedule)} compared with the wild type's on the other genes.",
        only_if(result.samples, f"Shares come from {result.samples or 0:,} random states."),
        only_if(result.runs, f"Fates come from {result.runs or 0:,} random runs of each mutant."),
    )
    return " ".join(filter(None, sentences))


def effect_count(result: Screen) -> str:
    """The mutants with an effect, as in `18 of 20 mutants`."""
    return f"{len(result.with_effect):,} of {count(len(result.mutants), 'mutant')}"


def _finding(result: Screen) -> str:
    does = "lose or gain an attractor of the other genes"
    if result.has_start:
        does = "have an effect, on the attractors or on the fate of the start"
    elif not all(mutant.changes for mutant in result.with_effect):
        does += ", or shift a phenotype" + only_if(result.scores, " or a score")
    unknown = sum(
        None in (mutant.lost, mutant.gained) and not any(mutant.effect.strength)
        for mutant in result.mutants
        if mutant.cut_by != "inputs"
    )
    return (
        f"Under {under(result.schedule)}, {effect_count(result)} of {subject(result.network)} "
        f"{does}{_certainty(result)}{only_if(unknown, f' For {unknown:,}, that is not known.')}"
    )


def _certainty(result: Screen) -> str:
    """The end of the finding, which says what part of a sampled screen is exact."""
    if result.certainty != "sampled":
        return " (exact)." if result.certainty == "exact" else "."
    if result.runs:
        return f" (sampled, from {count(result.runs, 'random run')} of each)."
    if not result.samples:
        return ". That count is exact; the other schedules are sampled."
    others = only_if(result.schedules not in (0, "all"), " and the other schedules")
    return f". Attractors are exact; the shares of states{others} are sampled."


def _strongest(result: Screen, wild: Mutant) -> Iterator[str]:
    singles = [mutant for mutant in result.with_effect if mutant.effect.excess is None]
    shifting = [mutant for mutant in singles if mutant.effect.shifts]
    name, *more = result.readouts.genes or [""]
    is_sole = name in result.phenotypes and not (more or result.has_start)
    if is_sole and (forcing := tables.forcing(result, wild, name, "always")):
        named = listing(map(tables.listed_name, forcing), _MOST_FORCING)
        yield f"Every attractor has {name} in {count(len(forcing), 'mutant')}: {named}."
    elif shifting:
        what = "fate" if result.has_start else "scores" if result.scores else "phenotypes"
        yield f"Those that shift the {what} most: {_first(shifting)}."
        yield from _largest_shift(result, wild, shifting[0])
    elif changing := [mutant for mutant in singles if not mutant.effect.own_readouts]:
        yield f"Those that change the attractors most: {_first(changing)}."
    if pairs := sum(mutant.effect.excess is not None for mutant in result.mutants):
        best = only_if(result.synergies, f", led by {_first(result.synergies)}")
        yield f"Pairs that exceed both singles: {len(result.synergies):,} of {pairs:,}{best}."


def _largest_shift(result: Screen, wild: Mutant, mutant: Mutant) -> Iterator[str]:
    if not (result.has_start and result.readouts.genes):
        return
    name = tables.largest(result, mutant.effect.shifts)
    from_start = Ranker(result.network, result.readouts).from_start
    before, after = (from_start(one)[name][0] for one in (wild, mutant))
    if name in result.scores:
        yield f"{mutant.name} takes {name} from {before:.3g} to {after:.3g}."
    elif result.runs:
        ends = f"{whole_percent(before)} to {whole_percent(after)}"
        yield f"{mutant.name} takes {name} from {ends} of runs."


def _first(mutants: list[Mutant]) -> str:
    return listing(map(tables.listed_name, mutants[:_MOST_NAMED]))


def _cut_short(result: Screen, wild: Mutant) -> Iterator[str]:
    if result.certainty != "partial":
        return
    yield "Partial:"
    if result.unsolved:
        untried = count(len(result.unsolved), "more mutant")
        yield f"The limit on time or work left {untried} unsolved, which may have any effect."
    everyone, asked = (wild, *result.mutants), result.options["schedules"]
    if cut := [mutant for mutant in everyone if mutant.cut_by not in (None, "inputs")]:
        cause = CAUSES[cut[0].cut_by or ""]
        yield f"Attractors may be missing for {listing((m.name for m in cut), 4)}: {cause}."
        yield "Clamp more genes with --fix or --inputs, or choose mutants with --genes."
    if any(mutant.unsettled for mutant in everyone):
        yield "Some random states took too long to settle, so some shares are not known."
    if isinstance(asked, int) and isinstance(result.schedules, int) and result.schedules < asked:
        yield f"Time ran out after {count(result.schedules, 'other schedule')}."
    if short := [m.name for m in everyone if m.fates and m.fates.stopped_short]:
        yield f"Some runs were stopped short of the long run, for {listing(short, 4)}."
    if result.has_start and not all(mutant.fate or mutant.fates for mutant in everyone):
        yield "Some fates were too long to follow."


def _remarks(result: Screen, wild: Mutant) -> Iterator[str]:
    network, mutants = result.network, result.mutants
    if any(mutant.stored_name for mutant in mutants):
        yield "The named mutants are the file's own; --each-gene tries every gene instead."
        if unusable := [name for name, m in network.stored.rule_mutants.items() if m.conditional]:
            yield f"Those that clamp a gene only at times cannot be tried: {listing(unusable, 3)}."
    if any(mutant.cut and not mutant.stored_name for mutant in mutants):
        yield "With A:B=0 the rule of B reads A as 0, and other rules are untouched."
    if overridden := {g: 0 for mutant in mutants for g in mutant.fix if g in network.clamps}:
        yield f"A mutant's clamp replaces the wild type's on {listing(overridden, 6)}."
    if result.assumed_off:
        yield assumed_off(result.assumed_off)
    if any(mutant.effect.own_readouts for mutant in result.mutants):
        yield f"{tables.OWN} marks a mutant of the read-out itself, which does not rank it."
    if wild.cut_by == "inputs":
        yield "Attractors are not listed, as the start leaves many inputs open."
    else:
        yield from _about_attractors(result, wild)


def _about_attractors(result: Screen, wild: Mutant) -> Iterator[str]:
    yield "Attractors are compared on the genes that are not clamped."
    if any(isinstance(clamp, tuple) for m in result.mutants for clamp in m.fix.values()):
        yield "A gene kept within a range is compared too, with the nearest level in that range."
    if result.runs:
        yield "They are all those with the start's inputs, whether it reaches them or not."
    if result.phenotypes and result.is_asynchronous:
        yield (
            "Beside attractors, a phenotype's column has the number on which it always holds, and "
            "after ~ the number on which it sometimes does. Those are not probabilities."
        )
    elif result.phenotypes:
        yield (
            "A phenotype's column has the share of states that end where it always holds, and "
            "after ~ the share that end on a cycle where it sometimes does."
        )
    if result.scores:
        yield "Beside attractors, a score has its range over them, after any mean over all states."
    if result.samples:
        yield f"Shares with a 95% interval are sampled, from {count(result.samples, 'state')}."
    if len(wild.by_inputs) > tables.MOST_SETTINGS:
        yield f"All {len(wild.by_inputs):,} input settings are pooled; --json and -o have each."
