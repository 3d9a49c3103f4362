"""How `screen` reads."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from basinet.errors import listing
from basinet.model.attractor import Cycle, as_clamped
from basinet.model.intervention import levels_in
from basinet.mutants.result import Agreement, InputCase, Mutant, PhenotypeShares, Screen
from basinet.views.text.finding_and_tables import Page, Table, short_table
from basinet.views.text.words import (
    CAUSES,
    assignments,
    assumed_off,
    count,
    genes_on,
    kind,
    only_if,
    percent,
    percent_interval,
    subject,
    under,
)

_MOST_MUTANTS, _MOST_SETTINGS, _MOST_PREDICTIONS = 40, 2, 120


def describe(result: Screen) -> Page:
    """How many mutants have an effect, with tables of effects, fates and predictions."""
    wild, model = result.wild_type, subject(result.network)
    if wild is None:
        return Page(f"Partial: time ran out before {model} itself was solved.", [])
    changed = sum(bool(mutant.lost or mutant.gained) for mutant in result.mutants)
    finding = (
        f"Under {under(result.schedule)}, {changed:,} of {count(len(result.mutants), 'mutant')} of "
        f"{model} lose or gain an attractor of the other "
        f"genes{_certainty(result)}"
    )
    if unknown := sum(map(_is_open, result.mutants)):
        finding += f" For {unknown:,}, that is not known."
    settings: Sequence[InputCase | None] = wild.by_inputs
    if len(settings) > _MOST_SETTINGS:
        settings = [None]
    tables = [_effects(result, wild, setting) for setting in settings]
    remarks = " ".join(_remarks(result, wild))
    parts = [remarks, *tables, _fates(result, wild), _robustness(result, wild)]
    return Page(" ".join([*_cut_short(result, wild), finding]), parts)


def _certainty(result: Screen) -> str:
    """The end of the finding, which says what part of a sampled screen is exact."""
    if result.certainty != "sampled":
        return " (exact)." if result.certainty == "exact" else "."
    parts = {"the shares of states": result.samples, "the other schedules": result.schedules}
    sampled = " and ".join(name for name, size in parts.items() if size)
    return f". That count is exact; {sampled} are sampled."


def _is_open(found: Mutant | InputCase) -> bool:
    return not (found.lost or found.gained) and None in (found.lost, found.gained)


def _cut_short(result: Screen, wild: Mutant) -> Iterator[str]:
    if result.certainty != "partial":
        return
    yield "Partial:"
    if result.unsolved:
        yield f"Time ran out with {count(len(result.unsolved), 'mutant')} unsolved."
    everyone = (wild, *result.mutants)
    if cut := [mutant for mutant in everyone if mutant.cut_by]:
        cause = CAUSES[cut[0].cut_by or ""]
        yield f"Attractors may be missing for {listing((m.name for m in cut), 4)}: {cause}."
        yield "Clamp more genes with --fix or --inputs, or choose mutants with --genes."
    if any(not one.shares for m in everyone if not m.cut_by for one in m.phenotypes.values()):
        yield "Some random states took too long to settle, so some shares are not known."
    if result.schedules != (result.options["schedules"] or 0):
        yield f"Time ran out after {count(result.schedules, 'other schedule')}."
    if result.options["start"] and not all(mutant.fate for mutant in everyone):
        yield "Some fates were too long to follow."


def _remarks(result: Screen, wild: Mutant) -> Iterator[str]:
    if any(mutant.stored_name for mutant in result.mutants):
        yield "The named mutants are the file's own; --each-gene tries every gene instead."
    yield "Attractors are compared on the genes that are not clamped."
    if any(isinstance(clamp, tuple) for m in result.mutants for clamp in m.fix.values()):
        yield "A gene kept within a range is compared too, with the nearest level in that range."
    if overridden := {g: 0 for m in result.mutants for g in m.fix if g in result.network.fixed}:
        yield f"A mutant's clamp replaces the wild type's on {listing(overridden, 6)}."
    if result.assumed_off:
        yield assumed_off(result.assumed_off)
    if result.phenotypes:
        yield (
            "A phenotype's column has the share of states that end where it always holds, and "
            "after ~ the share that end on a cycle where it sometimes does."
        )
    if result.samples:
        yield f"Shares with a 95% interval are sampled, from {count(result.samples, 'state')}."
    if len(wild.by_inputs) > _MOST_SETTINGS:
        yield f"All {len(wild.by_inputs):,} input settings are pooled; --json and -o have each."


def _kinds(attractors: Sequence[Cycle] | None) -> str:
    if attractors is None:
        return "not known"
    if len(attractors) == len({attractor.length for attractor in attractors}) <= 2:
        return ", ".join(map(kind, attractors))
    cycles = sum(attractor.length > 1 for attractor in attractors)
    parts = ((len(attractors) - cycles, "fixed point"), (cycles, "cycle"))
    return ", ".join(count(*part) for part in parts if part[0])


def _shares(phenotype: PhenotypeShares) -> str:
    if phenotype.shares is None:
        return "not known"
    always, sometimes = (
        percent_interval(share)
        if phenotype.sampled and holds in phenotype.possible
        else _percent(share.share)
        for share, holds in zip(phenotype.shares, ("always", "sometimes"), strict=False)
    )
    return f"{always} ~{sometimes}" if "sometimes" in phenotype.possible else always


def _percent(share: float) -> str:
    return percent(*share.as_integer_ratio())


def _at(mutant: Mutant, setting: InputCase | None) -> Mutant | InputCase | None:
    """The mutant's findings at one setting of the inputs, or at all of them.

    A mutant that clamps an input can lose only what the wild type has at this setting.
    """
    if setting is None:
        return mutant
    found = next((o for o in mutant.by_inputs if o.inputs.items() <= setting.inputs.items()), None)
    if found is None or found.lost is None or found.inputs == setting.inputs:
        return found
    return replace(found, lost=tuple(filter(set(setting.attractors).__contains__, found.lost)))


def by_effect(
    result: Screen, wild: Mutant, setting: InputCase | None
) -> list[tuple[Mutant, Mutant | InputCase]]:
    """The mutants with an effect, the strongest first, each with its findings at this setting."""
    usual = setting or wild

    def shift(found: Mutant | InputCase) -> float:
        pairs = zip(found.phenotypes.values(), usual.phenotypes.values(), strict=True)
        return sum(
            abs(a.shares[2].share - b.shares[2].share) for a, b in pairs if a.shares and b.shares
        )

    def changes(found: Mutant | InputCase) -> int:
        return sum(len(part or ()) for part in (found.lost, found.gained))

    cases = [(mutant, found) for mutant in result.mutants if (found := _at(mutant, setting))]
    notable = [case for case in cases if changes(case[1]) or shift(case[1])]
    return sorted(notable, key=lambda case: (-round(shift(case[1]), 9), -changes(case[1])))


def _effects(result: Screen, wild: Mutant, setting: InputCase | None) -> Table:
    notable = by_effect(result, wild, setting)
    others = sum(_at(mutant, setting) is not None for mutant in result.mutants) - len(notable)
    names_say_all = all(gene in mutant.name for mutant in result.mutants for gene in mutant.fix)
    clamps = [] if names_say_all else ["Clamps"]
    rows = (
        (
            mutant.name,
            *(str(mutant.fix) for _ in clamps),
            only_if(mutant.cut_by, "at least ") + _kinds(found.attractors),
            _kinds(found.lost),
            _kinds(found.gained),
            *map(_shares, found.phenotypes.values()),
        )
        for mutant, found in [(wild, setting or wild), *notable]
    )
    doubt = only_if(result.certainty == "partial", ", or are not known")
    where = f" at {assignments(setting.inputs)}" if setting and setting.inputs else ""
    return short_table(
        f"Mutants with an effect{where}, the strongest first",
        ("Mutant", *clamps, "Attractors", "Lost", "Gained", *result.phenotypes),
        "<" * (4 + len(clamps)) + ">" * len(result.phenotypes),
        rows,
        len(notable) + 1,
        most=_MOST_MUTANTS,
        note=only_if(others, f"{count(others, 'other mutant')} showed none{doubt}."),
    )


def _fates(result: Screen, wild: Mutant) -> Table | str:
    if (usual := wild.fate) is None:
        return ""

    def differs(mutant: Mutant) -> bool:
        clamped = {result.network.place(g): levels_in(clamp) for g, clamp in mutant.fix.items()}
        return mutant.fate is None or (
            as_clamped(mutant.fate.states, clamped) != as_clamped(usual.states, clamped)
            or mutant.fate.phenotypes != usual.phenotypes
        )

    other = list(filter(differs, result.mutants))
    other.sort(key=lambda m: m.fate is not None and m.fate.phenotypes == usual.phenotypes)
    rows = (_fate_row(result, mutant) for mutant in (wild, *other))
    header = ("Mutant", "Ends in", *result.phenotypes, "Always on")
    title = "Mutants in which the start has another fate"
    return short_table(title, header, "<" * len(header), rows, len(other) + 1, most=_MOST_MUTANTS)


def _fate_row(result: Screen, mutant: Mutant) -> tuple[str, ...]:
    if (fate := mutant.fate) is None:
        return mutant.name, "not reached", *[""] * (len(result.phenotypes) + 1)
    always_on = genes_on(result.network, fate, 8)
    return mutant.name, kind(fate), *fate.phenotypes.values(), always_on


def agreement_text(agreement: Agreement) -> str:
    """How many of the random schedules make the same prediction."""
    agree, decided, tried = agreement
    if agree == tried:
        return f"all {tried:,} schedules agree" if tried > 1 else "the one schedule agrees"
    text = f"{agree:,} of {count(tried, 'schedule')} {'agrees' if agree == 1 else 'agree'}"
    return f"{text}, with {tried - decided:,} undecided" if decided < tried else text


def _prediction_rows(mutant: Mutant, wild: Mutant) -> Iterator[tuple[str, str, str]]:
    """A row for each prediction about a phenotype. Others share one if as many schedules agree."""
    others: dict[Agreement, list[str]] = {}
    for name, agreement in mutant.robustness.items():
        if name.startswith("reaches_") or name == "fate":
            yield mutant.name, mutant.prediction(name), agreement_text(agreement)
        elif mutant is not wild or name == "oscillates":  # It cannot differ from itself.
            others.setdefault(agreement, []).append(mutant.prediction(name))
    for agreement, predictions in others.items():
        yield mutant.name, "; ".join(predictions), agreement_text(agreement)


def _robustness(result: Screen, wild: Mutant) -> Table | str:
    if not result.schedules:
        return ""
    strongest = [mutant for mutant, _ in by_effect(result, wild, None)]
    ordered = {mutant.name: mutant for mutant in (wild, *strongest, *result.mutants)}.values()
    rows = [row for mutant in ordered for row in _prediction_rows(mutant, wild)]
    firm = sum(
        bool(m.robustness) and all(one.survives for one in m.robustness.values())
        for m in result.mutants
    )
    return short_table(
        f"Predictions, and whether they hold under {count(result.schedules, 'random schedule')} "
        "(sampled)",
        ("Mutant", f"Under {under(result.schedule)}", "Under the others"),
        "<<<",
        rows,
        len(rows),
        most=_MOST_PREDICTIONS,
        note=f"For {firm:,} of {count(len(result.mutants), 'mutant')}, every prediction held each "
        "time. A schedule agrees if it predicts the same at every setting of the inputs.",
    )
